"""Released wheels, against what happened when they were really imported."""

import os
import platform
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.version import Version
from uv import find_uv_bin

from pinprobe.checks.links.reading.check import check_links
from pinprobe.checks.links.reading.grid import build_grid
from pinprobe.environments.index.settings import uv_index_variables
from tests.plugin.build import build_wheel

TESTED = tomllib.loads(Path(__file__).with_name("metal_loads.toml").read_text())["pairs"]
ZENTF = "zentf==2.21.0.0"


def assert_agrees(pairs):
    grid = build_grid([p["tensorflow"] for p in pairs], [p["plugin"] for p in pairs])
    cells = {(cell.tensorflow, cell.plugin): cell for cell in grid.cells}
    for pair in pairs:
        cell = cells[str(Version(pair["tensorflow"])), pair["plugin"]]
        assert cell.loads is pair["loads"], (pair, cell.summary())
        assert pair["loads"] or pair["missing"] in cell.missing


def test_one_tensorflow_agrees_with_a_mac():
    pairs = [pair for pair in TESTED if pair["tensorflow"] == "2.11.0"]
    assert {pair["loads"] for pair in pairs} == {True, False}
    assert_agrees(pairs)


@pytest.mark.slow
def test_every_pair_agrees_with_a_mac():
    assert_agrees(TESTED)


@pytest.mark.slow
@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="x86 Linux")
@pytest.mark.parametrize(
    ("tensorflow", "plugin", "loads"),
    [
        ("tensorflow-cpu==2.21.0", ZENTF, True),
        ("tensorflow-cpu==2.19.1", ZENTF, False),
        ("tensorflow-cpu==2.15.1", ZENTF, False),
        ("tensorflow==2.15.1", "intel-extension-for-tensorflow[cpu]==2.15.0.0", True),
        ("tensorflow-cpu==2.15.1", "healthy", True),
        ("tensorflow-cpu==2.15.1", "wont-load", False),
        ("tensorflow-cpu==2.19.1", "healthy", False),
    ],
)
def test_linux_agrees_with_a_real_import(tmp_path, tensorflow, plugin, loads):
    plugin = plugin if "==" in plugin else str(build_wheel(plugin, tmp_path))
    uv, python = [find_uv_bin(), "--no-config", "-q"], tmp_path / "venv/bin/python"
    subprocess.run([*uv, "venv", "-p", "3.11", tmp_path / "venv"], check=True)
    install = [*uv, "pip", "install", "-p", python, tensorflow, plugin]
    subprocess.run(install, env=os.environ | uv_index_variables(), check=True)
    real = subprocess.run([python, "-c", "import tensorflow"], capture_output=True, text=True)
    assert (real.returncode == 0) is loads, real.stderr

    site_packages = tmp_path / "venv/lib/python3.11/site-packages"
    installed = check_links([], [], "linux-x86_64", "3.11", site_packages=site_packages)
    (from_wheels,) = build_grid([tensorflow], [plugin], "linux-x86_64").cells
    assert (installed.loads, from_wheels.loads) == (loads, loads)
    assert installed.missing == from_wheels.missing
    assert loads or any(name in real.stderr for name in installed.missing), real.stderr
