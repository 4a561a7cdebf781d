"""What a Mac would install, resolved from here. Nothing is run on one."""

import json
import threading
import tomllib
from pathlib import Path

import pytest

from pinprobe.config import starter
from pinprobe.config.matrix import load
from pinprobe.environments.cache import EnvironmentCache
from pinprobe.environments.resolve import TRIPLES
from pinprobe.environments.uv import Uv
from pinprobe.model.job import Settings
from pinprobe.runner.session import open_session
from pinprobe.support.system import OLDEST_MACOS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MATRIX = load(ROOT / "matrix.toml")
APPLES = [pair for pair in MATRIX.pairs if pair.plugin and pair.plugin.name == "tensorflow-metal"]


def assert_all_have_wheels(requirements, python, folder, macos=OLDEST_MACOS):
    """A Mac may have no compiler."""
    (folder / "wanted.in").write_text("\n".join(requirements))
    done = Uv(threading.Event()).pip(
        *("compile", str(folder / "wanted.in"), "--only-binary=:all:"),
        *(f"--python-version={python}", f"--python-platform={TRIPLES['macos-arm64']}"),
        settled=(0, 1),
        env={"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"},
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
def test_pinprobe_itself(python, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    assert_all_have_wheels(project["dependencies"] + extras, python, tmp_path)


@pytest.mark.parametrize("pair", APPLES, ids=lambda pair: pair.id)
def test_each_of_apples_pairs_with_a_python_that_uv_offers(pair, tmp_path):
    with open_session(MATRIX.pairs, Settings(checks=[], workloads=[])) as session:
        lock = session.lock(pair)
    assert lock.platform == "macos-arm64"
    assert_all_have_wheels(lock.requirements + lock.caps, lock.python, tmp_path)
    wanted = f"cpython-{lock.python}-macos-aarch64"
    everywhere = ("--all-platforms", "--all-arches", "--only-downloads", "--output-format=json")
    assert json.loads(Uv().call("python", "list", wanted, *everywhere).stdout)


@pytest.mark.parametrize("source", ["the default matrix", "init"])
def test_the_pairs_without_apples_plugin(source, tmp_path):
    pairs = [pair for pair in MATRIX.pairs if pair.platform == "macos-arm64"]
    if source == "init":
        pairs = load(tmp_path / "matrix.toml", starter.matrix("macos-arm64", "14.0")).pairs
    pairs = [p.model_copy(update={"platform": "macos-arm64"}) for p in pairs if not p.plugin]
    assert [pair.backend for pair in pairs] == ["tensorflow", "torch", "mlx"]
    environments = EnvironmentCache(threading.Event(), [], upgrade=False)
    for pair in pairs:
        lock, oldest = environments.lock(pair), starter.OLDEST_FOR_BACK_ENDS
        assert lock.packages["keras"].startswith("3.")
        assert not any(name.startswith("nvidia") for name in lock.packages)
        macos = OLDEST_MACOS if pair.backend == "tensorflow" else oldest
        assert_all_have_wheels(lock.requirements, lock.python, tmp_path, macos)
