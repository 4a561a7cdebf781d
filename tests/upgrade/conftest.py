"""Real uv against a small index whose packages depend on each other as TensorFlow's do."""

import contextlib
import threading
from datetime import UTC, datetime

import pytest

from pinprobe.config.schema import WorkloadTable
from pinprobe.environments.cache import EnvironmentCache
from pinprobe.model.record import Record
from pinprobe.report.collector import collect, present_of
from pinprobe.store import records as store
from pinprobe.support.system import this_machine
from pinprobe.upgrade.matrix import CompareRequest, prepare
from tests.checks.links.wheels import make_wheel
from tests.environments.conftest import cache, index, no_settings, start_index  # noqa: F401

RELEASES = {
    "numpy": {"1.23.5": [], "1.26.4": [], "2.1.0": []},
    "keras": {"2.15.0": [], "3.5.0": ["namex"], "3.6.0": ["namex"]},
    "namex": {"0.1": []},
    "tensorflow_estimator": {"2.15.0": []},
    "pandas": {"2.1.4": ["numpy<2"], "2.2.3": ["numpy"]},
    "tqdm": {"4.0": [], "4.1": []},
    "tensorflow_text": {"0.1": [], "2.15.0": ["tensorflow<2.16"], "2.19.0": ["tensorflow==2.19.*"]},
    "addons": {"0.1": [], "0.23": ["tensorflow<2.16"]},
    "jax": {"0.9.0": ["numpy"], "0.10.0": ["numpy>=2"]},
    "tensorflow_metal": {"1.1.0": []},
}
TENSORFLOW = {
    "2.15.1": ["numpy>=1.23,<2", "keras>=2.15,<2.16", "tensorflow-estimator"],
    "2.19.1": ["numpy>=1.26", "keras>=3.5"],
    "2.20.0": ["numpy>=1.26", "keras>=3.6"],
}


def publish(folder, name, version, requires=(), tag="py3-none-any"):
    module = "tensorflow" if name == "tensorflow_cpu" else name
    return make_wheel(folder, f"{name}-{version}-{tag}", {f"{module}/__init__.py": ""}, requires)


class Small:
    def __init__(self, project, server):
        self.project, self.server, self.said = project, server, []
        project.write("train.py", "import keras\nmodel.fit(x, y)\n")

    def matrix(self, *to, source=None):
        with contextlib.chdir(self.project.folder):
            script, out = (
                WorkloadTable(path="train.py", whole=True),
                self.project.folder / "reports",
            )
            return prepare(CompareRequest(script, out, source, to), self.said.append)[0]

    def environments(self, matrix):
        return EnvironmentCache(threading.Event(), matrix.find_links, False, matrix.project)

    def locks(self, matrix):
        return [self.environments(matrix).lock(pair) for pair in matrix.pairs]

    def rows(self, matrix):
        """As the report has them once the pairs are locked."""
        present, out = present_of(matrix), self.project.folder / "reports"
        known = {"run": "1", "machine": this_machine(), "variables": present.variables}
        for pair, lock in zip(matrix.pairs, self.locks(matrix), strict=True):
            own = {"pair": pair.id, "pins": present.pins[pair.id], "lock": lock}
            store.save(out, Record(date=datetime.now(UTC), **known, **own))
        return collect(matrix, out).pairs


@pytest.fixture
def small(index, project, monkeypatch):  # noqa: F811
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "KERAS_BACKEND"):
        monkeypatch.delenv(name, raising=False)
    both = dict.fromkeys(("tensorflow", "tensorflow_cpu"), TENSORFLOW)
    for name, releases in (RELEASES | both).items():
        for version, requires in releases.items():
            publish(index.folder, name, version, requires)
    return Small(project, index)
