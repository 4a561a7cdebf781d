"""Whether an upgrade is called safe, from the two rows."""

import pytest

from pinprobe.checks.cells import unfinished
from pinprobe.model.dependencies import Dependencies, Move
from pinprobe.model.report import Cell, Coverage, Finding, KnownDifference, Listing, Row
from pinprobe.report.upgrade import describe
from pinprobe.report.words import plain

SAME = Cell(check="script", workload="t.py", verdict="ok", summary="", compared_with=["baseline"])
NUMERICS = SAME.model_copy(update={"check": "numerics"})
WRONG = Finding(kind="diverges", check="numerics", summary="Off.")
AT_A_LINE = Finding(kind="diverges", check="script", summary="Off.", file="t.py", line=7)
SLOWER = Finding(kind="regresses", summary="Slower.")
KNOWN = [KnownDifference(code="repeated-rows", summary="No fault.")]


def but(cell, **fields):
    return cell.model_copy(update=fields)


def upgrade(cells, findings=(), /, **today):
    present = Row(id="current", verdict="ok", lock={"a": "1"}, **today)
    row = Row(id="new", verdict="ok", baseline="current", cells=cells, findings=findings)
    describe(row, Dependencies(), [present, row])
    return row.upgrade


@pytest.mark.parametrize(
    ("cells", "findings", "answer"),
    [
        ([SAME, NUMERICS], [], "safe"),
        ([SAME], [SLOWER], "slower"),
        ([SAME], [WRONG], "unsafe"),
        ([], [], "unknown"),
        ([but(SAME, check="speed"), but(SAME, check="memory")], [], "unknown"),
        ([but(SAME, verdict="measured"), NUMERICS], [], "unknown"),
        ([but(SAME, verdict="not-run"), NUMERICS], [], "unknown"),
        ([but(SAME, compared_with=["control"])], [], "unknown"),
        ([SAME, but(NUMERICS, verdict="inconclusive")], [], "unknown"),
        ([SAME, unfinished("speed", "t.py")], [], "unknown"),
        ([SAME, unfinished("memory", "t.py")], [SLOWER], "unknown"),
        ([but(SAME, known_differences=KNOWN)], [SLOWER], "differs"),
        ([but(SAME, known_differences=KNOWN)], [WRONG], "unsafe"),
        ([but(SAME, known_differences=KNOWN), unfinished("speed", "t.py")], [], "unknown"),
        ([but(SAME, known_differences=[but(KNOWN[0], against="control")])], [], "safe"),
    ],
)
def test_it_is_safe_only_if_its_results_were_held_to_todays(cells, findings, answer):
    assert upgrade(cells, findings).answer == answer


def test_an_upgrade_that_mends_todays_fault_differs():
    mended = [SAME, but(NUMERICS, known_differences=KNOWN)]
    assert upgrade(mended, findings=[WRONG]).answer == "differs"
    assert upgrade([SAME, NUMERICS], findings=[WRONG]).answer == "unknown"


def test_todays_wrong_training_excuses_a_difference_in_that_fit_alone():
    known = [KnownDifference(code="baseline-is-wrong", summary="Wrong today.", line=7)]
    cells = [SAME, but(NUMERICS, known_differences=known)]
    in_fit = but(AT_A_LINE, workload="t.py", against="baseline")
    assert upgrade(cells, [in_fit]).answer == "differs"
    assert upgrade(cells, [in_fit, but(in_fit, line=9)]).answer == "unsafe"
    assert upgrade(cells, [but(in_fit, against="control")]).answer == "unsafe"


def test_a_pair_has_wrong_results_only_if_more_than_the_baseline_says_so():
    baseline, reference = (but(WRONG, against=who) for who in ("baseline", "reference"))
    assert plain("diverges", [baseline, SLOWER]) == "differs from the baseline"
    assert plain("diverges", [baseline, reference]) == "wrong results"


def test_unknown_says_what_was_and_was_not_seen():
    stopped = but(
        SAME,
        verdict="inconclusive",
        summary="The rest didn't run.",
        coverage=[Coverage(code="unusable", open=True, file="t.py", line=32)],
        listings=[Listing(file="t.py", text="", marks={9: "agrees", 31: "agrees", 40: "agrees"})],
    )
    assert upgrade([stopped]).summary.endswith("up to line 31. The rest didn't run.")
    interrupted = upgrade([SAME, NUMERICS, unfinished("speed", "t.py")]).summary
    assert "No difference in script, numerics, but speed is undecided. The run ended" in interrupted


def test_the_finding_with_a_line_is_the_one_told():
    assert upgrade([SAME], [WRONG, AT_A_LINE]).finding == AT_A_LINE


def test_a_fault_that_today_has_too_is_not_held_against_the_upgrade():
    assert upgrade([SAME], [WRONG], findings=[WRONG]).answer == "unknown"


def test_a_baseline_with_other_pins_than_the_projects_gives_no_answer():
    moved = [Move(name="tensorflow", before="1", after="2", cause="pinned", why="")]
    assert upgrade([SAME], moved=moved) is None
