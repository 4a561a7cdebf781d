"""Comparing two journals of a script."""

import numpy as np
import pytest

from pinprobe.checks.script.comparing import Spreads, compare
from pinprobe.checks.tolerances import CPU
from pinprobe.worker.tasks.script.journal import Moment, Value


def journal(update):
    value = Value("w", "the update of w", "update", [len(update)], floor=1e-9)
    return {"1": (Moment("1", "train.py", 3, "fit", values=[value]), {"w": np.array(update)})}


@pytest.mark.parametrize(
    ("ours", "label", "figures"),
    [([1.0, 1, 1, 1], "the mean", (1, 0)), ([2.0, -2, 2, -2], "the size", (2, 1))],
)
def test_a_wrong_update_is_shown_by_the_figure_that_differs(ours, label, figures):
    [line] = compare(journal(ours), journal([1.0, -1, 1, -1]), Spreads({}, []), CPU)
    [apart] = line.kept
    assert apart.wrong
    assert (apart.label, (apart.ours, apart.theirs)) == (f"{label} of the update of w", figures)
