"""The size of the cache of tasks' results."""

import time

import pytest

from pinprobe.model.job import Settings
from pinprobe.runner.session import open_session
from pinprobe.runner.workers import cache, machine


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PINPROBE_CACHE", str(tmp_path))


def store(name, gigabytes):
    """Store a result, whose sparse file takes no room."""
    time.sleep(0.02)  # A file's time moves in ticks.
    folder = cache.results_dir() / f"{'0' * 16}-{name}"
    (folder / "inner").mkdir(parents=True)
    with (folder / "inner/1.npy").open("wb") as file:
        file.truncate(int(gigabytes * 1e9))
    (folder / cache.TRACE).write_text("{}")
    time.sleep(0.02)


def kept():
    return sorted(folder.name.partition("-")[2] for folder in cache.results_dir().iterdir())


def run():
    return open_session([], Settings(checks=[], workloads=[]))


def test_a_runs_own_results_are_cut_back_and_a_huge_one_displaces_nothing():
    with run():
        for name, gigabytes in {"oldest": 0.9, "older": 0.9, "newer": 0.9, "huge": 3}.items():
            store(name, gigabytes)
    assert kept() == ["newer", "older"]


def test_what_another_run_may_be_reading_stays_until_that_run_has_ended():
    store("before", 3)
    with machine.scratch():
        store("during", 3)
        with run():
            pass
        assert kept() == ["during"]
    with run():
        pass
    assert kept() == []
