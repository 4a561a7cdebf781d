"""The docs' commands, matrices, links and generated tables are true of the product."""

import functools
import json
import re
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import pytest

from pinprobe.checks.registry import CHECKS
from pinprobe.cli import COMMANDS, _parse
from pinprobe.config.matrix import load
from pinprobe.config.schema import GridTable, MatrixFile, PairTable, WorkloadTable
from pinprobe.model.base import KINDS
from pinprobe.model.job import Limits, Sweep
from tests.conftest import STOCK
from tests.plugin.build import build_wheel

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
MOST_LINES = 1667
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
NOX_COMMANDS = {"matrix": "run", **{n: n for n in ("report", "diagnose", "bisect", "grid")}}
GOOD, BAD = "2.12-0.8.0", "2.14-1.1.0"
"""The docs' ids. In the sample project, builds of the test plugin stand in for Apple's."""
TRAIN = """
    import argparse

    import keras
    import numpy as np

    parser = argparse.ArgumentParser()
    parser.add_argument("--epochs", type=int, default=2)
    x = np.random.default_rng(0).normal(size=(64, 12)).astype("float32")
    y = np.abs(x[:, :1])
    layers = [keras.Input((12,)), keras.layers.Dense(24, "relu"), keras.layers.Dense(1)]
    model = keras.Sequential(layers)
    model.compile("sgd", "mse")
    model.fit(x, y, epochs=parser.parse_args().epochs, verbose=0)
    print(model.evaluate(x, y, verbose=0))
"""


def blocks(page: Path, *languages: str) -> list[str]:
    return [text for language, text in FENCE.findall(page.read_text()) if language in languages]


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def split(line: str) -> Iterator[list[str]]:
    """Each `pinprobe` or `nox` command of a shell line, without its redirections."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for part in re.split(r"\0[&|;<>]+\0", "\0".join(lexer)):
        words = part.split("\0")
        words = words[1:] if words[0] == "time" else words
        if words and (program := Path(words[0]).name) in ("pinprobe", "nox"):
            yield [program, *words[1:]]


def commands(page: Path) -> list[list[str]]:
    """Those in code blocks, in order. In a `console` block, all but the `$` lines are output."""
    found = []
    for language, text in FENCE.findall(page.read_text()):
        lines = text.replace("\\\n", " ").splitlines()
        if language == "console":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        if language in ("sh", "bash", "shell", "console"):
            found += [words for line in lines for words in split(line)]
    return found


def mentioned(page: Path) -> list[list[str]]:
    """Those inside a sentence or a table."""
    spans = re.findall(r"`((?:pinprobe|nox)\s[^`]+)`", prose(page))
    return [words for span in spans for words in split(span)]


def matrices(page: Path) -> list[str]:
    return [text for text in blocks(page, "toml") if {"pair", "grid"} & tomllib.loads(text).keys()]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def table(page: Path, header: str) -> list[list[str]]:
    """The rows of the table whose first line starts so."""
    text = page.read_text().partition(f"\n{header}")[2].partition("\n\n")[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()[2:]]


def for_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@functools.cache
def nox_sessions() -> set[str]:
    command = [sys.executable, "-m", "nox", "--script-mode=none", "--list"]
    listed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return set(re.findall(r"(?m)^[*-] (\S+)", listed))


@pytest.fixture
def sample(project):
    project.write("train.py", TRAIN)
    project.write("trainer/__init__.py", "")
    project.write("trainer/task.py", TRAIN)
    project.write("requirements.txt", f"{STOCK['tensorflow']}\n")
    (project.folder / "dist").mkdir()
    return project


def test_commands_are_found_in_shell_lines():
    line = 'cd a && .venv/bin/nox -s b; time pinprobe c --to "d<2 e" > f  # pinprobe g'
    assert list(split(line)) == [["nox", "-s", "b"], ["pinprobe", "c", "--to", "d<2 e"]]
    assert ["pinprobe", "compare", "train.py"] in commands(ROOT / "README.md")


@for_pages(PAGES)
def test_the_parser_and_nox_accept_every_command(page):
    # A sentence may name a command without its arguments.
    whole = [words for words in mentioned(page) if len(words) > 2 or words[1] not in COMMANDS]
    for program, *words in [*commands(page), *whole]:
        if program == "nox" and "-s" in words:
            session = words[words.index("-s") + 1]
            assert session in nox_sessions(), words
            command = "run" if session.startswith("probe-") else NOX_COMMANDS.get(session)
            words = [command, *words[words.index("--") + 1 :]] if command and "--" in words else []
        elif program == "nox":
            continue
        if words:
            assert _parse(words).command == words[0]


@for_pages([page for page in PAGES if blocks(page, "toml")])
def test_every_matrix_loads(page, sample):
    for text in blocks(page, "toml"):
        pair = "" if text in matrices(page) else '\n[[pair]]\ntensorflow = "2.19"\n'
        matrix = load(sample.write("matrix.toml", text + pair))
        assert matrix.pairs and matrix.workloads()


@for_pages([*PAGES, ROOT / "examples/README.md"])
def test_every_relative_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme]


def test_the_docs_stay_short():
    assert sum(len(page.read_text().splitlines()) for page in PAGES[1:]) <= MOST_LINES


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands", [f"pinprobe {name}" for name in COMMANDS]),
        ("matrix", [*CHECKS, *PairTable.model_fields, *GridTable.model_fields]),
        ("matrix", MatrixFile.model_fields.keys() - {"pair", "grid", "convergence", "limits"}),
        ("matrix", [f"limits.{name}" for name in Limits.model_fields]),
        ("matrix", [f"convergence.{name}" for name in Sweep.model_fields]),
        ("workloads", WorkloadTable.model_fields),
        ("report", KINDS),
    ],
)
def test_the_reference_names_every_command_key_and_kind(page, names):
    text = (DOCS / f"reference/{page}.md").read_text()
    assert not [name for name in names if not re.search(f"`{name}[` ]", text)]


def test_the_ops_table_has_every_family():
    folder = ROOT / "harness/pinprobe/worker/backends/ops/table"
    rows = table(DOCS / "reference/ops.md", "| family |")
    listed = {name for row in rows for name in re.findall(r"`(\w+)`", row[0])}
    assert listed == {path.stem for path in folder.glob("[!_]*.py")}


@pytest.mark.slow
def test_the_grid_is_what_the_wheels_say_at_both_ends_of_each_row(project):
    documented = {
        version: set(re.findall(r"[\d.]+", plugins))
        for versions, plugins in table(DOCS / "reference/grid.md", "| TensorFlow |")
        for version in versions.split(" to ")
    }
    # Later releases of the plugin can't make the table wrong for its date.
    options = ["--plugin=<=1.2.0", *(f"--tensorflow={version}" for version in documented)]
    cells = project.json("grid", *options)["cells"]
    found = {
        v: {c["plugin"] for c in cells if c["tensorflow"] == v and c["loads"]} for v in documented
    }
    assert {cell["tensorflow"] for cell in cells} == documented.keys()
    assert found == documented


def shortened(words: list[str]) -> list[str]:
    """With one check and one small workload, where the command leaves those open."""
    args, more = _parse(words), []
    if getattr(args, "check", None) == [] and "--matrix" not in words:
        whole = args.command == "compare" or args.whole
        more.append("--check=script" if whole else "--check=numerics")
        if args.command != "compare" and not (args.workload or getattr(args, "module", None)):
            more.append("--workload=train.py")
    words = [
        "3s" if before == "--soak" else word
        for before, word in zip(["", *words], words, strict=False)
    ]
    return [words[0], *more, *words[1:]]


def runnable(page: Path) -> list[list[str]]:
    """The figures' commands are benchmarks, and test_cluster_tls.py runs the cluster's."""
    found = [] if page.name == "figures.md" else commands(page)
    own = [words[1:] for words in found if words[0] == "pinprobe"]
    return [words for words in own if "--scheduler" not in words]


@pytest.mark.slow
@for_pages([page for page in PAGES if runnable(page)])
def test_a_pages_commands_run_in_order(page, sample):
    """On the page's own matrix if it has one. `run` only resolves another platform's pairs."""
    for version, fault in {"1.0": "healthy", "1.1rc1": "healthy", "1.1": "wrong-forward"}.items():
        build_wheel(fault, sample.folder / "dist", version)
    sample.matrix({"id": "stock", **STOCK})
    environment = sample.folder / ".venv"
    environment.symlink_to(sample.python("stock").parents[1])
    for script in (text for text in blocks(page, "python") if ".fit(" in text):
        sample.write("train.py", script)
    if own := matrices(page):
        sample.write("matrix.toml", own[0])
    else:
        sample.matrix(
            {"id": GOOD, **STOCK, "plugin": "toy-plugin==1.0"},
            {"id": BAD, **STOCK, "plugin": "toy-plugin==1.1", "expect": ["diverges"]},
            baseline=GOOD,
            find_links=["dist"],
            workloads=["train.py"],
            checks=["numerics"],
        )
    for words in runnable(page):
        done = sample.pinprobe(*shortened(words), env={"VIRTUAL_ENV": str(environment)})
        assert done.stdout.strip(), words
    for path in sample.folder.glob("*/report.json"):
        for row in json.loads(path.read_text())["pairs"]:
            assert row["verdict"] not in ("wont-install", "inconclusive"), row["id"]
