"""`list` and `clean`, in a cache of the test's own."""

import json
import shutil
from datetime import timedelta

import pytest

from pinprobe.cli import main
from pinprobe.config.matrix import load
from pinprobe.environments import bytecode
from pinprobe.environments.cache import add_user
from pinprobe.runner.inventory import environments_of
from pinprobe.runner.workers import machine
from pinprobe.store import records as store
from pinprobe.support.paths import cache_dir
from tests.report.real_run import BAD, GOOD

OTHER, FOREIGN, SHARED = (digit * 16 for digit in "012")
KEPT = {FOREIGN, SHARED, "not ours"}


@pytest.fixture
def environments(ran, tmp_path, monkeypatch):
    """Small folders, under the names that the real locks give the environments."""
    shutil.copytree(cache_dir() / "locks", tmp_path / "cache/locks")
    monkeypatch.setenv("PINPROBE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(ran.folder)
    folders = environments_of(load(ran.folder / "matrix.toml"))
    folders |= {name: tmp_path / "cache/environments" / name for name in (OTHER, *KEPT)}
    for folder in folders.values():
        (folder / "lib").mkdir(parents=True)
        (folder / "lib/file").write_bytes(bytes(range(256)) * 400)
    for name in (OTHER, SHARED):
        add_user(folders[name], str(ran.folder.resolve() / "matrix.toml"))
    for name in (FOREIGN, SHARED):
        add_user(folders[name], "/another/project/matrix.toml")
    return folders


@pytest.fixture
def pinprobe(environments, capsys):
    def call(*arguments):
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def left(environments):
    return {name for name, folder in environments.items() if folder.exists()}


def runs(ran):
    return sorted(path.name for path in (ran.folder / "reports/runs").iterdir())


def copy_run(ran, days, pair, /, **changes):
    """The real record again, as if it had been made this many days later."""
    out = ran.folder / "reports"
    record = store.load([out]).records[pair][0]
    date = record.date + timedelta(days=days)
    run = f"{date:%Y%m%d-%H%M%S}-000-test"
    store.save(out, record.model_copy(update={"run": run, "date": date, **changes}))
    return run


def test_list_has_each_pairs_disk_use(ran, environments, pinprobe):
    shutil.rmtree(environments[BAD])
    listed = pinprobe("list")
    assert [pair["id"] for pair in listed["pairs"]] == [GOOD, BAD]
    assert 100_000 < listed["pairs"][0]["environment"]["bytes"] < 200_000
    assert listed["pairs"][1]["environment"] is None
    assert [e["path"] for e in listed["unused_environments"]] == [str(environments[OTHER])]
    assert len(listed["other_environments"]) == 3
    assert "not built" in ran.pinprobe("list").stdout


def test_clean_leaves_the_report_as_it_was(ran, environments, pinprobe):
    (first,) = runs(ran)
    replaced = copy_run(ran, 1, GOOD)
    other_pins = copy_run(ran, 2, BAD, pins="older")
    kept = [
        first,
        copy_run(ran, 3, GOOD),
        copy_run(ran, 4, GOOD, variables={"CUDA_VISIBLE_DEVICES": "7"}),
        copy_run(ran, 5, GOOD, pair="of-another-matrix"),
        copy_run(ran, 6, BAD, results=[], planned=[]),
    ]
    before = pinprobe("report")["pairs"]
    planned = pinprobe("clean", "--dry-run")
    assert [run["path"].rsplit("/")[-1] for run in planned["runs"]] == [replaced, other_pins]
    assert len(runs(ran)) == 7
    assert pinprobe("clean") == planned | {"removed": True}
    assert runs(ran) == kept
    assert left(environments) == {GOOD, BAD, *KEPT}
    assert pinprobe("report")["pairs"] == before


def test_what_is_current_goes_only_when_asked_for(ran, environments, pinprobe):
    pinprobe("clean", "--pair", BAD)
    assert left(environments) == {GOOD, OTHER, *KEPT}
    pinprobe("clean", "--all-environments")
    assert (left(environments), len(runs(ran))) == ({"not ours"}, 1)
    pinprobe("clean", "--all-runs")
    assert runs(ran) == []


def test_bytecode_goes_with_the_last_environment_that_uses_it(environments, pinprobe):
    for name in (GOOD, OTHER):
        marker = environments[name] / f"lib/python3.11/site-packages/only_{name[0]}/__init__.py"
        marker.parent.mkdir(parents=True)
        marker.touch()
        bytecode.share(environments[name])
    pinprobe("clean")
    kept = [folder.name.split("-")[0] for folder in bytecode.prefix().glob("shared/*")]
    assert kept == [f"only_{GOOD[0]}"]
    pinprobe("clean", "--all-environments")
    assert not list(bytecode.prefix().rglob("only_*"))


def test_nothing_goes_while_a_run_is_in_progress(ran, environments):
    with machine.scratch():
        refused = ran.pinprobe("clean", "--all-environments", "--all-runs", code=3)
    assert "in progress" in refused.stderr
    assert (left(environments), len(runs(ran))) == (set(environments), 1)


def test_a_link_is_never_followed(environments, pinprobe):
    (environments[OTHER] / "link").symlink_to(environments["not ours"])
    environments[OTHER].with_name("f" * 16).symlink_to(environments["not ours"])
    pinprobe("clean")
    assert (environments["not ours"] / "lib/file").exists()


def test_an_unknown_pair_removes_nothing(ran, environments):
    assert "unknown pair" in ran.pinprobe("clean", "--pair", GOOD, "--pair", "x", code=2).stderr
    assert left(environments) == set(environments)


def test_folders_that_are_only_named_like_ours_stay(ran, environments, pinprobe):
    theirs = [
        ran.folder / "reports/runs/20200101-120000-001-base/train",
        cache_dir() / "scratch/notes",
        cache_dir() / "bytecode/shared/notes",
    ]
    for folder in theirs:
        folder.mkdir(parents=True)
    pinprobe("clean", "--all-runs", "--all-environments")
    assert [list(folder.iterdir()) for folder in theirs] == [[]] * 3
