"""Every command that a report prints works as it is printed."""

import html
import re
import shlex
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.conftest import STOCK, toy
from tests.end_to_end.test_docs import TRAIN, shortened


def printed(folder):
    """The page's, and whether each is for a Mac. report.md has none that the page lacks."""
    page = (folder / "report.html").read_text()
    found = {}
    for part in re.split(r'(?=<details class="pair"|<section class="" id="about")', page):
        for text in map(html.unescape, re.findall(r'(?s)class="command"><pre>(.*?)</pre>', part)):
            found[text] = 'id="pair/2.14-1.1.0"' in part
    fenced = re.findall(r"(?ms)^```sh\n(.*?)\n```$", (folder / "report.md").read_text())
    assert fenced and set(fenced) <= set(found)
    return found


@pytest.mark.slow
def test_each_runs_here_or_resolves_for_its_platform(project, tmp_path):
    project.write("train.py", TRAIN)
    pairs = STOCK, toy("wrong-forward"), {"tensorflow": "2.14", "plugin": "1.1.0"}
    project.matrix(*pairs, workloads=["train.py"], checks=["numerics"])
    (project.folder / "matrix.toml").rename(project.folder / "my pairs.toml")
    project.pinprobe("run", "--matrix=my pairs.toml", "--out=o u t")
    venv, uv, ran = tmp_path / "venv", find_uv_bin(), set()
    subprocess.run([uv, "venv", "--python=3.11", venv], check=True)
    for text, for_a_mac in printed(project.folder / "o u t").items():
        if "&&" in text or "\n" in text:  # It is for a Mac's reader, who has no matrix.
            folder = tmp_path / f"empty-{len(ran)}"
            folder.mkdir()
            short = f'pinprobe() {{ "{sys.executable}" -m pinprobe "$@" $(only "$1"); }}'
            only = 'only() { [ "$1" != run ] || echo --check=links; }'
            subprocess.run(["sh", "-ec", f"{short}\n{only}\n{text}"], cwd=folder, check=True)
            assert list(folder.rglob("report.html"))
            ran.add("one pair" if for_a_mac else "init")
            continue
        words = shlex.split(text)
        if words[0] == "pinprobe":
            project.pinprobe(*shortened(words[1:]), env={"VIRTUAL_ENV": str(venv)})
            ran.add(words[1])
            continue
        mac = ["--dry-run", "--python-platform=aarch64-apple-darwin"] * for_a_mac
        subprocess.run([uv, *words, "--python", venv, *mac], cwd=project.folder, check=True)
        ran.add("resolve" if for_a_mac else "install")
    assert ran == {"one pair", "init", "diagnose", "install", "resolve"}
