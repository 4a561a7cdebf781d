"""pinprobe's own workers must not make a pair run out of its GPU's memory."""

import pytest

from pinprobe.model.record import Failure, Trace
from pinprobe.runner.workers.crowding import MOST_ON_A_DEVICE, ran_short
from tests.conftest import ROUGH_TIMING, toy

TAKES_A_SHARE = """
    import fcntl, glob, os, time
    import tensorflow as tf

    def make_step():
        if tf.config.list_physical_devices("GPU") and not hasattr(tf, "share"):
            for path in glob.glob(glob.escape(os.environ["SHARES"]) + "/*"):
                share = os.open(path, os.O_RDONLY)
                try:
                    fcntl.flock(share, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                tf.share = share
                break
            else:
                raise tf.errors.ResourceExhaustedError(None, None, "OOM when allocating tensor")
        x = tf.ones((4, 4))
        return lambda: time.sleep(0.002) or tf.matmul(x, x).numpy()
"""
"""Each process holds one share of the GPU's memory until it ends, paused or not."""


def run_on_one_gpu(project, tmp_path, shares, pairs, *checks):
    (tmp_path / "gpu").mkdir()
    for share in range(shares):
        (tmp_path / "gpu" / str(share)).touch()
    project.write("step.py", TAKES_A_SHARE)
    env = {"SHARES": tmp_path / "gpu"}
    tables = [
        toy("metal-like", id=f"p{n}", baseline="p0", env=env | {"N": n}) for n in range(pairs)
    ]
    project.matrix(*tables, workloads=["step.py"], checks=list(checks), limits=ROUGH_TIMING)
    return project.rows("run", "--jobs=4")


def failures(row):
    return [finding["kind"] for finding in row["findings"] if finding["check"] != "speed"] + [
        cell["summary"] for cell in row["cells"] if cell["verdict"] == "inconclusive"
    ]


def test_pairs_that_each_need_the_whole_gpu_do_not_crash(project, tmp_path):
    rows = run_on_one_gpu(project, tmp_path, 1, 2, "numerics")
    assert [failures(row) for row in rows.values()] == [[], []]
    assert "baseline" in rows["p1"]["cells"][0]["compared_with"]


@pytest.mark.slow
def test_two_that_do_not_fit_together_are_not_timed_together(project, tmp_path):
    rows = run_on_one_gpu(project, tmp_path, 1, 2, "speed")
    assert [failures(row) for row in rows.values()] == [[], []]
    assert "don't fit in memory together" in " ".join(rows["p1"]["cells"][0]["gaps"])


@pytest.mark.slow
def test_a_pair_that_does_not_fit_alone_crashes(project, tmp_path):
    [row] = run_on_one_gpu(project, tmp_path, 0, 1, "numerics").values()
    assert [(f["kind"], f["blames"]) for f in row["findings"]] == [("crashes", "plugin")]


@pytest.mark.slow
def test_only_a_few_workers_are_on_the_gpu_at_once(project, tmp_path):
    run_on_one_gpu(project, tmp_path, MOST_ON_A_DEVICE, MOST_ON_A_DEVICE + 2, "numerics")
    logs = [log.read_text() for log in project.folder.glob("reports/runs/*/*/*.log")]
    assert (len(logs) > MOST_ON_A_DEVICE, any("OOM" in log for log in logs)) == (True, False)


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("RuntimeError: MPS backend out of memory (MPS allocated: 9 GB)", True),
        ("XlaRuntimeError: RESOURCE_EXHAUSTED: while trying to allocate 8 bytes", True),
        ("InternalError: Failed copying input tensor: Dst tensor is not initialized.", True),
        ("killed by SIGKILL", True),
        ("killed by SIGSEGV", False),
        ("ValueError: RandomZoom has no room for a bloom filter", False),
    ],
)
def test_a_shortage_is_known_by_each_frameworks_words(message, wanted):
    assert (
        ran_short(Trace(failure=Failure(cause="exception", phase="fit", message=message))) == wanted
    )


def test_a_shortage_that_is_only_printed_counts():
    assert ran_short(Trace(log_tail="Insufficient Memory (00000008:kIOGPUCommandBufferCallback"))
