"""One real run, of stock TensorFlow and a faulty plugin, for every test that reads a run."""

import shutil
from functools import cache

import pytest

from pinprobe.model.report import Report
from tests.conftest import DENSE, STOCK, Project, toy

GOOD, BAD = "2.15.1-cpu", "wrong-forward"


@cache
def _run(folder):
    folder.mkdir()
    shutil.copy(DENSE, folder)
    pairs = [STOCK, toy(BAD, baseline=GOOD)]
    Project(folder).matrix(*pairs, workloads=["dense.py"], checks=["numerics"]).pinprobe("run")
    return folder


@pytest.fixture
def ran(tmp_path_factory, project):
    """A test's own copy of the project after that run."""
    original = _run(tmp_path_factory.getbasetemp() / "real-run")
    shutil.copytree(original, project.folder, dirs_exist_ok=True)
    return project


@pytest.fixture
def report(ran):
    return Report.model_validate_json((ran.folder / "reports/report.json").read_bytes())
