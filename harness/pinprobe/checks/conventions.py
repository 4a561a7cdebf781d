"""Where two sides take different right ways, and what that means to the user."""

from dataclasses import dataclass
from math import dist

from pinprobe.checks.judgement import Judgement, side_name
from pinprobe.model import codes
from pinprobe.model.record import Result, Side, Trace
from pinprobe.worker.protocol import AVERAGE_START, REPEATED_ROWS, Convention, Event, Gap

ROWS = {
    "summed": "adds up the row's gradients first",
    "squared apart": "squares each use of the row separately, which makes its step larger",
    "unused rows rest": "adds them up, and leaves alone the rows that a batch doesn't use",
}
STARTS = {"initial": "the initial weights", "stepped": "the weights after the first step"}
APART = (
    "Only Keras 3 on TensorFlow squares them separately: with Adam, a word that comes 100 times in "
    "a batch can move 10 times as far there."
)


@dataclass
class Aligned(Event, tag="aligned"):
    name: str
    side: Side
    ours: str
    theirs: str


def differing(subject: Trace, side: Side, witness: Trace) -> list[Aligned]:
    dense = {REPEATED_ROWS: Convention(REPEATED_ROWS, "summed")}
    ours, theirs = (
        ({} if trace.failure else dense) | {c.name: c for c in trace.of(Convention)}
        for trace in (subject, witness)
    )
    return [
        Aligned(name, side, ours[name].value, theirs[name].value)
        for name in sorted(ours.keys() & theirs.keys())
        if _excused(ours[name], theirs[name])
    ]


def _excused(ours: Convention, theirs: Convention) -> bool:
    if ours.value == theirs.value:
        return False
    if ours.name == REPEATED_ROWS:
        return ours.value in ROWS and theirs.value in ROWS
    if ours.name == AVERAGE_START:
        return ours.value in STARTS and theirs.value in STARTS
    return dist(ours.figures, theirs.figures) > 1e-4


def only_on_one_side(statement: str, holds_here: bool, who: str) -> str:
    """Return a fact about the real draws that holds for the pair or the witness, and not both."""
    return f"{statement}, but not {who}" if holds_here else f"{statement} {who}, but not here"


def explain(result: Result, judgement: Judgement) -> None:
    for found in result.subject.of(Aligned):
        if found.name == REPEATED_ROWS:
            known = codes.known_difference(
                "repeated-rows",
                against=found.side,
                workload=result.workload,
                who=side_name(result, found.side),
                ours=ROWS[found.ours],
                theirs=ROWS[found.theirs],
                more=APART if "squared apart" in (found.ours, found.theirs) else None,
            )
            judgement.known.append(known)
        elif found.name == AVERAGE_START:
            known = codes.known_difference(
                "average-start",
                against=found.side,
                who=side_name(result, found.side),
                ours=STARTS[found.ours],
                theirs=STARTS[found.theirs],
            )
            judgement.known.append(known)
        else:
            fields = {"name": found.name, "ours": found.ours, "theirs": found.theirs}
            judgement.gaps.append(Gap("layer-turned-off", fields))
