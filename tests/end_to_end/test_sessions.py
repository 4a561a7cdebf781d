"""The nox door, through real nox and the project's own noxfile."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import nox.project
import pytest

ROOT = Path(__file__).parents[2]


def run_nox(project, *arguments, code=0):
    files = [f"--matrix={project.folder / 'matrix.toml'}"]
    command = [
        sys.executable,
        "-m",
        "nox",
        "--script-mode=none",
        *arguments,
        *["--"] * ("--" not in arguments),
        *files,
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done


@pytest.fixture
def apple(project):
    pins = {"python": "3.11", "platform": "macos-arm64", "tensorflow": "2.12", "plugin": "0.8.0"}
    return project.matrix(
        {"id": "2.2-cpu", **pins}, {"id": "2.20-cpu", **pins}, checks=["numerics"]
    )


def test_the_noxfile_brings_the_packages_dependencies():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(wanted) <= set(nox.project.load_toml(ROOT / "noxfile.py")["dependencies"])


def test_each_pair_has_a_session(apple):
    listed = {session["session"] for session in json.loads(run_nox(apple, "-l", "--json").stdout)}
    assert "matrix" in listed
    assert {"probe-2.2-cpu", "probe-2.20-cpu", "report"} <= set(run_nox(apple, "-l").stdout.split())


@pytest.mark.skipif(sys.platform == "darwin", reason="there the pair would run")
def test_a_name_selects_one_session_which_says_that_its_pair_is_for_a_mac(apple):
    done = run_nox(apple, "-s", "probe-2.2-cpu", "--", "--json")
    rows = json.loads(done.stdout)["pairs"]
    assert "probe-2.20-cpu" not in done.stderr
    assert [(row["verdict"], "macos-arm64" in row["reason"]) for row in rows] == [
        ("not-run", True),
        ("not-run", False),
    ]
    run_nox(apple, "-s", "report", "--", "--strict", code=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-s", "probe-2.200-cpu"], "unknown pair '2.200-cpu'"),
        (["-s", "matrix", "--", "--check=sped"], "Did you mean 'speed'"),
        (["-s", "matrix", "--", "--workload=gone.py"], "gone.py"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(apple, arguments, words):
    assert words in run_nox(apple, *arguments, code=2).stderr
    assert [path.name for path in apple.folder.iterdir()] == ["matrix.toml"]
