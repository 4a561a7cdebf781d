"""The recommendation, from records and stored timings."""

import pytest

from pinprobe.store import races
from pinprobe.worker.protocol import Described, ExecutedOp, Placement
from tests.checks.recorded import result, trace
from tests.checks.test_speed import timings
from tests.report.test_rows import BUILTIN, numerics

OLD, METAL, CPU = "2.12-0.8.0", "2.14-1.1.0", "2.19.0-cpu"


def against_the_baseline(seconds, noise=0.01):
    ours, theirs = timings(seconds, noise), timings(0.1, noise)
    return result("speed", trace(*ours), baseline=trace(*theirs), **BUILTIN)


def race(stored, **ratios):
    for wanted in stored.report().recommendation.to_time:
        ratio = ratios[wanted.workload]
        figures = {"ratio": ratio, "interval": (ratio * 0.98, ratio * 1.02), "seconds": 0.1}
        races.save(stored.out, wanted.model_copy(update=figures))


@pytest.mark.parametrize(
    ("metal", "cpu", "noise", "best", "words"),
    [
        (0.05, 0.099, 0.01, METAL, f"is the fastest to train cnn: {CPU} takes 1.9"),
        (0.2, 0.3, 0.01, OLD, f"{CPU} takes 3.0"),
        (0.098, 0.101, 0.01, CPU, "newest that isn't shown to train cnn over 5% slower than"),
        (
            0.09,
            0.105,
            0.8,
            CPU,
            f"than the fastest: {METAL} takes 0.77 times as long (0.27 to 2.17)",
        ),
    ],
)
def test_the_fastest_wins_and_the_newest_of_a_tie(stored, metal, cpu, noise, best, words):
    stored.add(OLD, numerics())
    stored.add(METAL, numerics(), against_the_baseline(metal, noise))
    stored.add(CPU, numerics(ops=[]), against_the_baseline(cpu, noise))
    report = stored.report()
    advice = report.recommendation
    assert (report.recommended, advice.to_time, advice.provisional) == (best, [], None)
    assert words in advice.reason and "macos-arm64" in advice.reason
    ratios = [standing.ratio for standing in advice.ranking]
    assert ratios == sorted(ratios) and len(ratios) == 3


def test_ratios_against_an_unsound_baseline_still_rank_the_others(stored):
    stored.add(OLD, numerics(0.5))
    stored.add(METAL, numerics(), against_the_baseline(0.05))
    stored.add(CPU, numerics(ops=[]), against_the_baseline(0.1001))
    first, second = stored.report().recommendation.ranking
    assert (first.id, first.ratio, second.id) == (METAL, 1, CPU)
    assert second.interval[0] < 2 < second.interval[1] + 0.02
    assert first.seconds["cnn"] == pytest.approx(0.05, rel=0.02)


def test_pairs_that_no_ratio_connects_are_timed_once_until_one_runs_again(stored):
    stored.add(OLD, numerics())
    stored.add(METAL, numerics(), against_the_baseline(0.2))
    stored.add(CPU, numerics(ops=[]))
    advice = stored.report().recommendation
    assert [(wanted.pair, wanted.other) for wanted in advice.to_time] == [(CPU, OLD)]
    assert "not been timed" in advice.reason and "--check speed" in advice.caveats[-1]
    race(stored, cnn=1.5)
    assert (stored.report().recommended, stored.report().recommendation.to_time) == (OLD, [])
    stored.add(CPU, numerics(ops=[]))
    assert len(stored.report().recommendation.to_time) == 1


def test_a_shrunken_workload_has_no_say_beside_a_real_one(stored):
    for pair in (OLD, CPU):
        toy = numerics()
        toy.workload, toy.subject = "resnet", toy.subject.plus([Described(shrunken=True)])
        stored.add(pair, numerics(), toy)
    assert [wanted.workload for wanted in stored.report().recommendation.to_time] == ["cnn"]


def test_another_back_end_wins_by_speed_and_never_by_its_version(stored):
    stored.pairs[2] = {"id": CPU, "backend": "torch", "framework": "9.0"}
    stored.add(OLD, numerics())
    for ratio, best in ((0.99, OLD), (0.5, CPU)):
        stored.add(CPU, numerics(ops=[]))
        race(stored, cnn=ratio)
        assert stored.report().recommended == best
    command = stored.report().recommendation.command
    assert command == "pip install t==1 keras==3.0 && export KERAS_BACKEND=torch"


def test_a_pair_whose_plugin_is_idle_never_beats_the_same_release_without_it(stored):
    stored.pairs[2] = {"id": CPU, "tensorflow": "2.14"}
    idle = numerics(ops=[])
    idle.subject = idle.subject.plus([Placement(ops=[ExecutedOp("MatMul", "CPU", plugin=False)])])
    stored.add(METAL, idle, against_the_baseline(0.05))
    stored.add(CPU, numerics(ops=[]), against_the_baseline(0.1))
    report = stored.report()
    assert (report.pairs[1].verdict, report.recommended) == ("plugin-idle", CPU)
    assert f"{METAL}'s plugin does none of the work" in report.recommendation.reason


def test_where_the_plugin_diverges_it_is_the_pair_without_it(stored):
    assert stored.report().recommended is None
    stored.add(METAL, numerics(0.5))
    stored.add(CPU, numerics(ops=[]))
    report = stored.report()
    assert (report.recommended, "only pair" in report.recommendation.reason) == (CPU, True)


def test_after_some_of_the_checks_the_leader_is_only_provisional(stored):
    stored.keys["checks"] += ["speed", "memory"]
    stored.add(OLD, numerics())
    stored.add(METAL, numerics())
    report = stored.report()
    advice = report.recommendation
    assert (report.recommended, advice.command, advice.to_time) == (None, None, [])
    assert (advice.provisional, advice.lacking) == (METAL, ["speed", "memory"])
    assert "lacks speed, memory" in advice.summary
