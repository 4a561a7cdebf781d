"""Runs made of arrays, for the pure comparer."""

from pinprobe.comparison.comparer import Noise
from pinprobe.comparison.lines import by_line
from pinprobe.comparison.tolerances import CPU
from pinprobe.worker.observations import Observation, Value


def value(array, role="output", **options):
    return Value.of("v", f"the {role}", role, array, **options)


def run(*arrays, role="output", rounding=0, **fields):
    """One event at line 3 for each array."""
    return {
        str(n): Observation(
            str(n), "train.py", 3, "fit", values=[value(array, role, rounding=rounding)], **fields
        )
        for n, array in enumerate(arrays)
    }


def line(ours, theirs, *reruns):
    [found] = by_line(ours, theirs, Noise(theirs, reruns), CPU)
    return found


def wrong(found):
    return [apart for apart in found.kept if apart.wrong]
