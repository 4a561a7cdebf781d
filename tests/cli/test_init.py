"""From an installation to a first verdict, outside the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from pinprobe.config import starter
from pinprobe.config.matrix import load
from tests.conftest import DENSE

ROOT = Path(__file__).parents[2]
METAL = ("2.12-0.8.0", "2.14-1.1.0")
QUICK = ("--pair=2.15.1-cpu", "--check=numerics", f"--workload={DENSE}")


def call(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The working tree's package, so that what is not yet committed is tested too."""
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "harness", folder / "harness", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def as_wheel(source):
    call(find_uv_bin(), "build", "--wheel", source)
    (wheel,) = source.glob("dist/*.whl")
    files = (path for path in (source / "harness").rglob("*") if path.is_file())
    wanted = {path.relative_to(source / "harness").as_posix() for path in files}
    assert {
        "pinprobe/workloads/cnn.py",
        "pinprobe/report/render/templates/report.html",
    } < wanted
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())
    return wheel.as_uri()


def as_git_url(source):
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (
        ["init"],
        ["add", "."],
        ["commit", "--no-gpg-sign", "--no-verify", "-m", "All"],
    ):
        call(*git, *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(
    ("publish", "options"),
    [
        (as_wheel, QUICK),
        pytest.param(as_git_url, QUICK, marks=pytest.mark.slow),
        pytest.param(as_wheel, (), marks=pytest.mark.slow),
    ],
)
def test_init_and_run_give_a_verdict(project, source, tmp_path, publish, options, monkeypatch):
    monkeypatch.delenv("NOX_SCRIPT_MODE", raising=False)  # left by the nox that runs these tests
    url, programs = publish(source), tmp_path / "venv/bin"
    call(find_uv_bin(), "venv", f"--python={sys.executable}", programs.parent)
    call(find_uv_bin(), "pip", "install", f"--python={programs}/python", f"pinprobe @ {url}")
    call(programs / "pinprobe", "init", cwd=project.folder)
    assert f'"pinprobe @ {url}' in (project.folder / "noxfile.py").read_text()
    report = json.loads(call(programs / "pinprobe", "run", "--json", *options, cwd=project.folder))
    assert report["pairs"][0]["packages"]["tensorflow-cpu"] == "2.15.1"
    assert report["pairs"][0]["verdict"] == "ok"
    assert (project.folder / "reports/report.html").exists()
    if publish is as_git_url:
        # This nox has no pinprobe from that URL, so it installs one as the noxfile says.
        assert "probe-2.15.1-cpu" in call(sys.executable, "-m", "nox", "-l", cwd=project.folder)
        assert list(project.folder.glob(".nox/*/bin/pinprobe"))


def test_init_overwrites_nothing(project):
    own = project.write("noxfile.py", "# Mine.\n")
    assert "add_sessions()" in project.pinprobe("init").stdout
    matrix = project.write("matrix.toml", "# Edited.\n")
    assert project.json("init") == {"written": [], "kept": ["matrix.toml", "noxfile.py"]}
    assert (own.read_text(), matrix.read_text()) == ("# Mine.\n", "# Edited.\n")


@pytest.mark.parametrize(
    ("platform", "macos", "ids"),
    [
        ("macos-arm64", "15.1", [*METAL, "2.19-1.2.0", "2.21.0-cpu", "torch-2.13.0", "mlx-0.32.5"]),
        ("macos-arm64", "12.0.1", [*METAL, "2.16.2-1.1.0", "2.21.0-cpu"]),
        ("linux-aarch64", "", ["2.15.1-cpu", "2.21.0-cpu", "jax-0.10.2"]),
    ],
)
def test_the_matrix_suits_the_machine(project, platform, macos, ids):
    path = project.write("matrix.toml", starter.matrix(platform, macos))
    assert [pair.id for pair in load(path).pairs] == ids


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.parametrize(
    ("record", "url"),
    [
        (
            {"url": "https://me:secret@example.invalid/p", **GIT},
            "git+https://example.invalid/p@abc",
        ),
        ({"url": "ssh://git@example.invalid/p", **GIT}, "git+ssh://git@example.invalid/p@abc"),
        ({"url": "https://example.invalid/p.whl?token=secret"}, "https://example.invalid/p.whl"),
        ({"url": "file:///", "subdirectory": "a"}, "file:///#subdirectory=a"),
        ({"url": "file:///no/such/file.whl"}, None),
    ],
)
def test_the_origin_holds_no_credentials(record, url):
    assert starter.origin(json.dumps(record)) == url


def test_without_an_origin_the_noxfile_installs_nothing():
    assert "dependencies" not in starter.noxfile("matrix.toml", None)
