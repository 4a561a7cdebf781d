"""Each kind of source gives the same two sides, and leaves the project's folder as it was."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from pinprobe.config import sources
from pinprobe.config.matrix import load
from pinprobe.environments.identity import pair_digest
from pinprobe.support.errors import BadInput
from tests.environments.conftest import PASSWORD, address
from tests.upgrade.conftest import publish

PINS = ["tensorflow-cpu==2.15.1", "numpy==1.23.5", "pandas==2.1.4", "tqdm==4.0"]
TODAY = dict(pin.split("==") for pin in PINS) | {"keras": "2.15.0"}
FROZEN = [*PINS, "keras==2.15.0", "tensorflow-estimator==2.15.0"]
PYPROJECT = f"""
    [project]
    name = "demo"
    version = "1.0"
    requires-python = ">=3.11"
    dependencies = {json.dumps(PINS)}
"""
POETRY = """
    [tool.poetry]
    package-mode = false
    [tool.poetry.dependencies]
    python = "^3.11"
    tensorflow-cpu = "~2.15"
    pandas = {version = "^2.0", python = ">=3.9"}
    tqdm = "*"
    jax = {version = "*", optional = true}
"""
POETRY_LOCK = "".join(
    '[[package]]\nname = "{}"\nversion = "{}"\n'.format(*pin.split("=="))
    + '[package.dependencies]\nnumpy = "*"\nkeras = "*"\ntensorflow-estimator = "*"\n' * (n == 0)
    for n, pin in enumerate(FROZEN)
)
CONDA = """
    name: demo
    channels: [conda-forge]
    dependencies:
      - python=3.11.7=hab00c5b_0_cpython
      - libzlib=1.3.1=hb9d3cd8_2
      - conda-forge::numpy=1.23.5=py311h7d28db0_0
      - pandas=2.1
      - only-in-conda
      - pip
      - pip:
          - tensorflow-cpu==2.15.1
          - tqdm==4.0
"""
FILES = {
    "plain": {"requirements.txt": "\n".join(PINS)},
    "powershell": {"requirements.txt": "\r\n".join([*FROZEN, "pywin32==306"]).encode("utf-16")},
    "nested": {
        "requirements.txt": "\ufeff-r more/base.txt  # shared\n-c more/limits.txt\npandas\n",
        "more/base.txt": """
            --require-hashes
            -r ../requirements.txt
            TensorFlow_CPU == 2.15.1 \\
                --hash=sha256:00 \\
                --hash=sha256:11
            tensorflow-macos==2.15.0 ; sys_platform == "darwin"
            tqdm
        """,
        "more/limits.txt": "\n".join(PINS[1:]),
    },
    "pyproject": {"pyproject.toml": PYPROJECT},
    "editable": {"requirements.txt": "-e .\n", "pyproject.toml": PYPROJECT},
    "poetry": {"pyproject.toml": POETRY, "poetry.lock": POETRY_LOCK},
    "poetry-alone": {"poetry.lock": POETRY_LOCK},
    "conda": {"environment.yml": CONDA},
}


def uv(project, *arguments):
    subprocess.run([find_uv_bin(), "-q", *arguments], cwd=project.folder, check=True)


def make(project, kind):
    for name, text in FILES.get(kind, {}).items():
        path = project.write(name, "" if isinstance(text, bytes) else text)
        if isinstance(text, bytes):
            path.write_bytes(text)
    if kind in ("uv.lock", "pylock.toml"):
        own = project.write("pyproject.toml", PYPROJECT)
        uv(project, "lock", f"--python={sys.executable}")
        if kind == "pylock.toml":
            uv(project, "export", "--frozen", "-o", kind)
            own.unlink(), own.with_name("uv.lock").unlink()
    if kind == "venv":
        uv(project, "venv", f"--python={sys.executable}")
        uv(project, "pip", "install", "--python=.venv", *PINS)


def files_of(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("kind", [*FILES, "uv.lock", "pylock.toml", "venv"])
def test_only_what_the_pins_force_moves(small, kind):
    make(small.project, kind)
    before = files_of(small.project.folder)
    today, new = small.locks(small.matrix("tensorflow==2.19.1"))
    assert today.packages.items() >= TODAY.items() and not today.moved
    moved = {"tensorflow": "2.19.1", "keras": "3.6.0", "numpy": "1.26.4", "namex": "0.1"}
    kept = {"pandas": "2.1.4", "tqdm": "4.0"}
    assert {n: v for n, v in new.packages.items() if "estimator" not in n} == moved | kept
    assert {move.name: move.why for move in new.moved if move.cause == "forced"} == {
        "keras": "tensorflow==2.19.1 needs keras>=3.5",
        "numpy": "tensorflow==2.19.1 needs numpy>=1.26",
    }
    assert files_of(small.project.folder) == before


def edits(row):
    return [(edit.file, edit.line, edit.before, edit.after) for edit in row.edits]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (
            "nested",
            [
                ("more/base.txt", 4, "TensorFlow_CPU == 2.15.1", "tensorflow==2.19.1"),
                ("more/limits.txt", 1, "numpy==1.23.5", "numpy==1.26.4"),
            ],
        ),
        ("poetry", [("pyproject.toml", 6, 'tensorflow-cpu = "~2.15"', 'tensorflow = "2.19.1"')]),
        (
            "powershell",
            [
                ("requirements.txt", 1, "tensorflow-cpu==2.15.1", "tensorflow==2.19.1"),
                ("requirements.txt", 2, "numpy==1.23.5", "numpy==1.26.4"),
                ("requirements.txt", 5, "keras==2.15.0", "keras==3.6.0"),
                ("requirements.txt", None, None, "namex==0.1"),
            ],
        ),
    ],
)
def test_the_lines_to_change(small, kind, expected):
    make(small.project, kind)
    today, new = small.rows(small.matrix("tensorflow==2.19.1"))
    assert (edits(today), edits(new)) == ([], expected)


def test_a_local_package_is_imported_from_its_folder_and_its_edits_outdate_results(small):
    make(small.project, "editable")
    module = small.project.write("src/demo/__init__.py", "")
    matrix = small.matrix("2.19.1")
    python = small.environments(matrix).python(small.locks(matrix)[1])
    code = "import demo, importlib.metadata as m; print(demo.__file__, m.version('demo'))"
    assert subprocess.check_output([python, "-Bc", code], text=True).strip() == f"{module} 1.0"
    module.write_text("RATE = 2\n")
    assert pair_digest(small.matrix("2.19.1").pairs[0], []) != pair_digest(matrix.pairs[0], [])


def test_a_package_with_a_build_of_its_own_is_asked_on_a_copy(small):
    small.project.write("requirements.txt", "-e .[plots]\n")
    small.project.write(
        "pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]'
    )
    small.project.write("setup.py", "")
    requires = ["tensorflow-cpu==2.15.1", "tqdm; extra == 'plots'", "jax; extra == 'other'"]
    wheel = publish(small.project.folder.parent, "demo", "1.0", requires)
    small.project.write(
        "b.py",
        f"""
        import os, shutil
        def build_editable(folder, *_, **__):
            open("demo.egg-info", "w").close()
            return os.path.basename(shutil.copy({str(wheel)!r}, folder))
        """,
    )
    before = files_of(small.project.folder)
    today, _ = small.locks(small.matrix("2.19.1"))
    assert ("tqdm" in today.packages, "jax" in today.packages) == (True, False)
    assert files_of(small.project.folder) == before


def test_a_files_own_index_and_wheels_are_used_and_its_password_is_not_kept(small, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", "file:///nonexistent")
    wheel = publish(small.project.folder / "wheels", "private", "1.0")
    lines = [f"--index-url {address(small.server)}", PINS[0], f"./wheels/{wheel.name}"]
    small.project.write("requirements.txt", "\n".join(lines))
    matrix = small.matrix("2.19.1")
    _, row = small.rows(matrix)
    assert row.lock["private"] == "1.0"
    assert PASSWORD not in row.model_dump_json() + repr(matrix.pairs)


def test_condas_freeze_is_read_without_its_build_folders(small):
    lines = [PINS[0], "tqdm @ file:///croot/tqdm_1716395931952/work", "mkl-fft @ file:///io/work"]
    small.project.write("requirements.txt", "\n".join(lines))
    today, _ = small.locks(small.matrix("2.19.1"))
    assert "tqdm" in today.packages and "mkl-fft" in today.notes[-1]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("requirements.txt", "numpy\ntensorflow=2.15\n", "line 2: 'tensorflow=2.15' is not a pip"),
        ("requirements.txt", "-r gone.txt", "line 1: there is no file"),
        ("requirements.txt", "-e ./gone", "line 1: there is nothing at"),
        ("requirements.txt", "a @ https://me:secret@example.invalid/a.whl", "holds credentials"),
        ("pyproject.toml", "[project\n", "not valid TOML"),
        ("pyproject.toml", "[tool.ruff]\n", "lists no dependencies"),
        ("poetry.lock", "a = 1", "isn't laid out"),
        ("uv.lock", "version = 1\n[[package]]\n", "uv can't read"),
        ("environment.yml", "dependencies: [a", "not valid YAML"),
        ("environment.yml", "name: a", "isn't laid out"),
        ("Pipfile", "[packages]", "can't be read as a list"),
    ],
)
def test_a_broken_source_is_named(project, name, text, words):
    with pytest.raises(BadInput, match=words) as raised:
        sources.read(project.write(name, text))
    assert name in str(raised.value) and "secret" not in str(raised.value)


def test_comments_order_and_place_do_not_change_what_a_pair_is(project, tmp_path):
    def digest(folder, text):
        (folder / "requirements.txt").write_text(text)
        path = Path(folder, "matrix.toml")
        path.write_text('requirements = "requirements.txt"\n[[pair]]\ntensorflow = "2.19"')
        return pair_digest(load(path).pairs[0], [])

    first = digest(project.folder, "pandas==2.1.4\ntqdm")
    assert digest(tmp_path, "# Mine\nTQDM\n\npandas == 2.1.4") == first
    assert digest(tmp_path, "pandas==2.2.3\ntqdm") != first


def test_a_version_that_the_file_leaves_open_is_told(small):
    small.project.write("requirements.txt", "tensorflow>=2.15")
    today, _ = small.locks(small.matrix("2.19.1"))
    assert "taken to mean tensorflow 2.20.0, keras 3.6.0" in today.notes[0]
