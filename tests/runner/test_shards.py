import json
import shutil

import pytest

from pinprobe.runner.plan import Options, make_plan
from tests.runner.machines import MAC, VERDICTS, judged, known_faults, records


@pytest.mark.parametrize("count", [1, 2, 3, 7, 9])
def test_shards_split_the_pairs_evenly_and_leave_none_out(project, count):
    project.matrix(*({"tensorflow": f"2.{minor}"} for minor in range(10, 17)))
    matrix = project.folder / "matrix.toml"
    shards = [make_plan(Options(matrix, shard=(k + 1, count))).pairs for k in range(count)]
    whole = make_plan(Options(matrix)).pairs
    assert sorted(pair.id for shard in shards for pair in shard) == [pair.id for pair in whole]
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1/0", "half"])
def test_a_bad_shard_is_refused(project, shard):
    done = project.matrix(MAC).pinprobe("run", "--shard", shard, code=2)
    assert "is no shard" in done.stderr
    assert not (project.folder / "reports").exists()


def test_a_shard_without_pairs_can_be_merged_and_a_stray_folder_cannot(project):
    project.matrix(MAC).pinprobe("run", "--shard", "2/2", "--out", "empty")
    done = project.pinprobe("report", "empty", "--strict", code=1)
    assert "mac has no current result" in done.stderr
    assert "holds no runs" in project.pinprobe("report", "nowhere", code=2).stderr


@pytest.mark.slow
def test_two_shards_merge_to_the_verdicts_of_one_run(project, tmp_path):
    whole = known_faults(project).rows("run", "--out", "whole")
    assert {name: row["verdict"] for name, row in whole.items()} == VERDICTS
    project.pinprobe("run", "--shard", "1/2", "--out", "one")
    project.pinprobe("run", "--shard", "2/2", "--out", "two")
    second = records(project.folder / "two")
    assert set(second) == {"wrong-forward", "mac"}
    assert second["wrong-forward"]["results"][0]["baseline"]["events"]

    # The merge is often made in another checkout, at another path.
    project.folder = project.folder.rename(tmp_path / "moved")
    assert judged(project.rows("report", "one", "two", "--strict")) == judged(whole)
    assert judged(project.rows("report", "two", "one", "two")) == judged(whole)
    lacking = project.pinprobe("report", "one", "--strict", code=1)
    assert "wrong-forward has no current result" in lacking.stderr

    # The same records as another machine's: rows of their own, and no say in the recommendation.
    shutil.copytree(project.folder / "one", project.folder / "far")
    for path in project.folder.glob("far/runs/*/*/record.json"):
        record = json.loads(path.read_text())
        record["machine"]["id"] = "far"
        path.write_text(json.dumps(record))
    assert project.json("report", "far", "two", "--strict")["recommended"] is None
    report = project.json("report", "one", "two", "far")
    assert [row["id"] for row in report["pairs"]].count("healthy") == 2
    assert report["recommended"] == "healthy"
    assert report["recommended"] == project.json("report", "one", "two")["recommended"]
