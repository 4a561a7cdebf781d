import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from pinprobe.config.pins import requirement, tensorflow_pin
from pinprobe.environments import releases
from pinprobe.environments.cache import EnvironmentCache
from pinprobe.environments.install import STAMP
from pinprobe.environments.interpreters import Interpreters
from pinprobe.environments.uv import NoEnvironment
from pinprobe.model.job import Pair
from pinprobe.support.paths import cache_dir
from tests.environments.conftest import PASSWORD, address, publish


def pair(tensorflow="framework==1.0", *extra, **keys):
    pins = [requirement(text, Path()) for text in extra]
    return Pair(
        id="p",
        framework=tensorflow_pin(tensorflow, Path()),
        extra=pins,
        **{"python": "3.11"} | keys,
    )


def build(wanted, upgrade=False):
    environments = EnvironmentCache(threading.Event(), [], upgrade)
    return environments.python(environments.lock(wanted))


def numpy_of(python):
    code = "import numpy; print(numpy.VERSION)"
    return subprocess.check_output([python, "-Bc", code], text=True).strip()


def obstacle(wanted):
    with pytest.raises(NoEnvironment) as caught:
        build(wanted)
    assert PASSWORD not in str(caught.value)
    return caught.value.problem


@pytest.mark.parametrize(
    ("wanted", "cause", "words"),
    [
        (pair("framework==1.0", "numpy==2.0"), "conflict", "numpy"),
        (pair("framework==9"), "no-such-release", "framework==9"),
        (pair("old==1.0"), "wrong-python", 'python = "3.9"'),
        (pair("apple==1.0", platform="linux-x86_64"), "wrong-platform", "macos-arm64"),
        (pair("apple==1.0"), "other-platform", "macos-arm64"),
        (pair(python="3.11.99"), "missing-python", "3.11.99"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_cause_is_told_apart(index, wanted, cause, words):
    publish(index, "old", "1.0", tag="cp39-none-any")
    publish(index, "apple", "1.0", tag="py3-none-macosx_12_0_arm64")
    problem = obstacle(wanted)
    assert (problem.cause, words in problem.message) == (cause, True)


def test_without_python_it_takes_the_baselines_else_one_that_resolves(index):
    publish(index, "old", "1.0", tag="cp39-none-any")
    environments = EnvironmentCache(threading.Event(), [], False)
    assert environments.lock(pair(python=None), "3.10").python == "3.10"
    assert environments.lock(pair("old==1.0", python=None), "3.10").python == "3.9"


@pytest.mark.parametrize("fault", ["refuses", "stalls", "cuts"])
def test_an_index_that_fails_for_a_while_is_waited_out(index, fault):
    index.fault, index.faults_left = fault, 2
    assert numpy_of(build(pair())) == "1.0"
    assert index.faults_left == 0


def test_an_index_that_stays_down_is_no_verdict_and_the_next_run_works(index):
    index.fault, index.faults_left = "refuses", 1000
    assert obstacle(pair()).cause == "unreachable"
    index.faults_left = 0
    assert numpy_of(build(pair())) == "1.0"


def test_wrong_credentials_are_not_a_missing_release(index, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", address(index, "you"))
    assert obstacle(pair()).cause == "unreachable"


def test_a_lock_is_kept_until_upgrade_needs_no_index_and_holds_no_credentials(index):
    first = build(pair())
    publish(index, "numpy", "1.5")
    index.fault, index.faults_left = "refuses", 1000
    assert (build(pair()), index.faults_left) == (first, 1000)
    index.faults_left = 0
    assert numpy_of(build(pair(), upgrade=True)) == "1.5"
    files = [path for path in cache_dir().rglob("*") if path.is_file() and not path.is_symlink()]
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]


def test_the_shell_and_a_parent_folder_change_nothing(index, tmp_path, monkeypatch):
    (tmp_path / "override.txt").write_text("numpy==2.0")
    (tmp_path / "uv.toml").write_text('override-dependencies = ["numpy==2.0"]')
    monkeypatch.setenv("UV_OVERRIDE", str(tmp_path / "override.txt"))
    monkeypatch.chdir(tmp_path)
    assert numpy_of(build(pair())) == "1.0"


def numpy_file(venv):
    return next(venv.glob("lib/*/site-packages/numpy/__init__.py"))


def lose_python(venv):
    (venv / "bin/python").unlink()
    (venv / "bin/python").symlink_to(venv / "gone")


def half_build(venv):
    (venv / STAMP).unlink()
    numpy_file(venv).unlink()


DAMAGE = {
    "edited": lambda venv: numpy_file(venv).write_text("VERSION = 'x.y'\n"),
    "deleted": lambda venv: shutil.rmtree(numpy_file(venv).parent),
    "no python": lose_python,
    "half built": half_build,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_environment_is_built_anew(index, damage):
    damage(build(pair()).parent.parent)
    assert numpy_of(build(pair())) == "1.0"
    assert numpy_of(build(pair("numpy==1.0"))) == "1.0"  # another environment, from uv's cache


def test_a_bare_version_gets_its_distribution_and_caps_and_a_written_one_none():
    assert releases.requirements(pair("2.14"), "macos-arm64") == ["tensorflow-macos==2.14.0"]
    assert releases.requirements(pair("2.16.2"), "macos-arm64") == ["tensorflow==2.16.2"]
    assert releases.requirements(pair("2.14"), "linux-aarch64") == ["tensorflow==2.14.0"]
    assert releases.added_caps(pair("2.14")) == ["numpy<2"]
    assert releases.added_caps(pair("tensorflow-cpu==2.14.0")) == []
    assert releases.broken_caps("2.14.0", {"numpy": "2.2.6"}) == ["numpy<2"]


def user_settings(tmp_path, text):
    (tmp_path / "user/uv").mkdir(parents=True)
    (tmp_path / "user/uv/uv.toml").write_text(text)


def test_an_index_that_needs_the_keyring_of_the_users_uv_toml(index, tmp_path, monkeypatch):
    keyring = tmp_path / "bin/keyring"
    keyring.parent.mkdir()
    keyring.write_text('#!/bin/sh\necho "$COMPANY_VAULT"\n')
    keyring.chmod(0o755)
    monkeypatch.setenv("PATH", f"{keyring.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("COMPANY_VAULT", PASSWORD)
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    entry = f'{{url = "{index.url.replace("//", "//me@")}", default = true}}'
    settings = f'keyring-provider = "subprocess"\nindex = [{entry}]\npip.generate-hashes = true'
    user_settings(tmp_path, settings)
    assert numpy_of(build(pair())) == "1.0"


def test_python_comes_from_the_mirror_of_the_users_uv_toml(index, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "automatic")
    monkeypatch.setenv("UV_PYTHON_INSTALL_DIR", str(tmp_path / "pythons"))
    user_settings(tmp_path, f'python-install-mirror = "{index.origin}/mirror"')
    assert obstacle(pair(python="3.11.1")).cause == "missing-python"
    assert any(path.startswith("/mirror/") for path, _ in index.requests)


def test_an_override_in_the_users_uv_toml_is_not_installed_in_silence(index, tmp_path):
    user_settings(tmp_path, 'override-dependencies = ["numpy==2.0"]')
    assert "override" in obstacle(pair("numpy==1.0")).message


def test_a_download_comes_before_an_old_python_unless_it_fails(index, monkeypatch):
    installed = Interpreters(EnvironmentCache(threading.Event(), [], False).uv).installed()
    apples = {"3.9.6": installed[next(iter(installed))]}
    monkeypatch.setattr(Interpreters, "_search", lambda self: apples)
    environments = EnvironmentCache(threading.Event(), [], False)
    order = environments.interpreters.candidates()
    assert order.index("3.11") < order.index("3.9") < order.index("3.10")
    assert environments.lock(pair(python=None)).python == "3.9"  # Downloads are off here.
