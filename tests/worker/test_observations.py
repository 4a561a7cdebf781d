"""The file of observations."""

import json

import numpy as np
import pytest

from pinprobe.comparison.comparer import Distance, Noise, compare
from pinprobe.worker.observations import HEADER, Damaged, Leader, Writer, places, read
from tests.comparison.runs import run

ARRAYS = [np.nan, [True, False], np.zeros((0, 3)), np.arange(30_000).reshape(-1, 3).T]
STATE = {"kernel": np.arange(6, dtype="float16").reshape(2, 3).T, "loss": np.array(0.5)}


@pytest.fixture
def path(tmp_path):
    writer = Writer(tmp_path / "observations")
    writer.write_choice("steps", 8)
    for observation in run(*ARRAYS, stage="naïve\n").values():
        writer.write(observation, STATE if observation.key == "1" else None)
    return tmp_path / "observations"


def test_what_is_read_later_compares_as_what_was_written(path):
    found = read(path)
    assert [d.distance for d in compare(found, run(*ARRAYS), Noise())] == [Distance()] * 4
    assert (found["3"].stage, found["3"].line, found["3"].values[0].shape) == (
        "naïve\n",
        3,
        [3, 10_000],
    )


def test_a_follower_gets_the_state_and_the_choices(path):
    leader = Leader(path)
    np.testing.assert_equal(leader.state("1"), STATE)
    assert (leader.state("0"), leader.state("9"), leader.choices) == ({}, None, {"steps": 8})


def test_a_file_that_a_crash_cut_short_keeps_its_whole_records(path):
    whole, counts = path.read_bytes(), []
    for end in [*range(len(HEADER), 1500, 7), len(whole) - 1]:
        path.write_bytes(whole[:end])
        counts.append(len(read(path)))
    assert counts == sorted(counts)
    assert set(counts) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "content",
    [
        b"pinprobe observations 2\n",
        HEADER + b"not json\n",
        HEADER + b"[]\n",
        HEADER + json.dumps({"arrays": {"a": ["O", [0]]}}).encode() + b"\n",
        HEADER + json.dumps({"arrays": {"a": ["<f4", [-9]]}}).encode() + b"\n",
    ],
)
def test_a_damaged_or_later_file_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(Damaged, match="observations"):
        read(path)


def test_the_sampled_places_are_fixed_and_reach_every_column():
    assert places(1000, 4).tolist() == [163, 278, 737, 870]
    assert set(places(2048 * 3, 4096) % 3) == {0, 1, 2}
