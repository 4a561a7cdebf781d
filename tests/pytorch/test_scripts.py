"""Plain PyTorch scripts, followed in real environments."""

import subprocess
from pathlib import Path

import pytest

import pinprobe
from pinprobe.environments import bytecode
from tests.conftest import ROUGH_TIMING
from tests.pytorch.pairs import SCRIPTS, compared, pair

pytestmark = pytest.mark.slow
OTHER_ROUNDING = {"ATEN_CPU_CAPABILITY": "default", "FAULT": "other-stream"}


def line_of(script, text):
    lines = (SCRIPTS / f"{script}.py").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize(
    ("script", "fault", "at", "words"),
    [
        ("images", "activation", "model(x.to(device)), y", "differs is `model.2` (ReLU)"),
        ("images", "same-mask", "model(x.to(device)), y", "differs is `model.5` (Dropout)"),
        ("sequences", "same-weights", "model(tokens, lengths), labels", "copies of others"),
        ("language", "buffer", "model(rows", "model.positions"),
        ("adversarial", "step-size", "for_critic.step", "the update of critic."),
        ("sequences", "same-order", "in loader", "pass 2, batch 1"),
        ("with_lightning", "schedule", "trainer.fit", "the learning rate"),
        ("with_trainer", "clipping", "trainer.train", "the gradient of model."),
    ],
)
def test_a_fault_is_found_at_its_line_and_rounding_is_none(project, script, fault, at, words):
    rows = compared(project, script, {"sound": OTHER_ROUNDING, "wrong": {"FAULT": fault}})
    assert rows["sound"]["verdict"] == "ok", rows["sound"]["cells"][0]["summary"]
    finding = rows["wrong"]["findings"][0]
    assert words in finding["summary"]
    assert finding["line"] == line_of(script, at)


def test_the_hooks_change_nothing_that_a_script_can_see(project):
    project.write("train.py", Path(__file__).with_name("unusual.py").read_text())
    project.matrix(pair("baseline"), pair("other", **OTHER_ROUNDING), workloads=["train.py"])
    row = project.rows("run", "--whole", "--check=script")["other"]
    assert row["verdict"] == "ok", row["cells"][0]["summary"]
    assert str(row).count("of its 100,000 turns") >= 2
    assert "not been tested on a GPU" in str(row)


@pytest.mark.parametrize("script", ["images", "with_lightning"])
def test_the_scripts_own_step_is_timed_and_watched_for_leaks(project, script):
    variants = {"slow": {"FAULT": "slow"}, "leaks": {"FAULT": "leak"}}
    rows = compared(project, script, variants, ("speed", "memory"), limits=ROUGH_TIMING)
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "slow": "regresses",
        "leaks": "leaks",
    }


def test_the_control_keeps_a_script_that_names_its_gpu_on_the_cpu(project):
    """The CPU build refuses every one of these without the control's hooks."""
    code = """
        from pinprobe.worker.backends import torch as part
        from pinprobe.worker.interface import not_imported
        from pinprobe.worker.protocol import Setup

        not_imported.name, setup = "torch", Setup("torch", hide_plugin=True)
        part.prepare(setup)
        import torch
        backend = part.load(setup)
        x = torch.ones(2, device="mps").cuda().to(torch.device("cuda", 0))
        y = torch.nn.Linear(2, 2).to("mps")(x)
        print(y.device, torch.backends.mps.is_available(), backend.runtime().has_device)
    """
    script = project.write("control.py", code)
    python = project.matrix(pair("baseline"), workloads=[script]).python("baseline")
    variables = {"PYTHONPATH": str(Path(pinprobe.__file__).parents[1])}
    variables["PYTHONPYCACHEPREFIX"] = str(bytecode.prefix())
    done = subprocess.run([python, script], env=variables, capture_output=True, text=True)
    assert done.stdout.split() == ["cpu", "False", "False"], done.stderr


def test_a_long_script_that_only_predicts_is_cut_compared_and_timed(project):
    project.write(
        "predict.py",
        """
        import torch

        model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU()).eval()
        for _ in range(10_000_000):
            model(torch.randn(4, 8))
        """,
    )
    pairs = pair("baseline"), pair("sound"), pair("wrong", FAULT="activation")
    project.matrix(*pairs, workloads=["predict.py"], checks=["speed"], limits=ROUGH_TIMING)
    rows = project.rows("run", "--whole")
    assert {cell["check"]: cell["verdict"] for cell in rows["sound"]["cells"]} == {
        "script": "ok",
        "speed": "ok",
    }
    assert rows["wrong"]["findings"][0]["line"] == 6
