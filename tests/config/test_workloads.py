import json

import pytest

from pinprobe.config.workloads import find
from pinprobe.support.errors import BadInput
from pinprobe.worker.source import read_source


@pytest.fixture
def workload(project):
    def workload(text, name="w.py"):
        project.write(name, text)
        return find(name, project.folder, project.folder)

    return workload


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("def build_model(): ...\ndef make_data(batch_size=3): ...", "keras"),
        ("from models import build_model, make_data", "keras"),
        ("def make_step(): ...", "step"),
        ("def build_model(): ...\nbuild_model().fit()", "script"),
        ("def build_model(width): ...\ndef make_data(path): ...", "script"),
    ],
)
def test_forms(workload, text, form):
    assert workload(text).form == form


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("w.py", "x = 1\ndef (", "w.py, line 2"),
        ("w.py", "def build_model(): ...", r"no make_data\(\)"),
        ("w.ipynb", "{}", "no Python file or notebook"),
    ],
)
def test_a_file_that_cant_be_used_is_named(workload, name, text, words):
    with pytest.raises(BadInput, match=words):
        workload(text, name)


def test_a_misspelt_built_in_gets_the_nearest(project):
    with pytest.raises(BadInput, match="Did you mean 'bilstm'"):
        find("lstm", project.folder, project.folder)


def test_the_digest_follows_imported_neighbours_and_not_line_endings(project, workload):
    project.write("nets/__init__.py", "from .deep import x")
    project.write("nets/deep.py", "x = 1")
    first = workload("import nets\nimport os\n")
    assert first.files == ["nets/__init__.py", "nets/deep.py"]
    assert workload("\ufeffimport nets\r\nimport os\r\n").code == first.code
    project.write("nets/deep.py", "x = 2")
    assert workload("import nets\nimport os\n").code != first.code


def test_variables_set_at_the_top_are_known_before_the_import(workload):
    text = 'import os\nos.environ["A"] = "1"\nos.environ.setdefault("B", "2")\nos.environ["C"] = x'
    assert workload(text).env == {"A": "1", "B": "2"}


def test_a_notebooks_magics_are_skipped_and_its_python_is_not(project):
    cells = [
        "%matplotlib inline\n!pip install a \\\n  b\nif True:\n    !ls\nfiles = !ls",
        "%%bash\nexit 1",
        "%%time\na = (7\n% 4)",
        "%time b = a + 1\nb?",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    names = {}
    exec(read_source(project.write("n.ipynb", json.dumps(notebook))), names)
    assert (names["a"], names["b"]) == (3, 4)
