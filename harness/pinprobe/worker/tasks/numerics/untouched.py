"""Hand the workload's data to Keras as it is. Some faults show only when a dataset runs out."""

from __future__ import annotations

from typing import Any

from ...data import datasets
from ...data.sources import DataSource
from ...interface import keras
from ...loaded import LoadedModel
from ...state import State
from .recorder import EntryCall, Recorder

EPOCHS = 2


def _cut(workload: LoadedModel, budget: int) -> int | None:
    """The steps to stop at, or None to go to the data's end."""
    return None if workload.source().steps(budget) is not None else budget


def fit(workload: LoadedModel, state: State, recorder: Recorder, budget: int) -> None:
    cut, asked = _cut(workload, budget), workload.arguments.get("steps_per_epoch")
    source = workload.source()
    if asked and not source.arrays:
        given = {"x": source.data, "steps_per_epoch": min(asked, budget)}
        if datasets.is_dataset(source.data):
            given["x"] = datasets.cut(source.data, asked, budget, range(EPOCHS))
    else:
        given = source.untouched(cut, "steps_per_epoch")
        given.update({"steps_per_epoch": asked} if asked and cut is None else {})
    given.update(validation(workload, budget))
    state.restore(recorder.nudge, recorder.pattern)
    history = workload.fit(recorder.task, "fit", epochs=EPOCHS, **given)
    for epoch in range(EPOCHS):
        logs = {key: values[epoch] for key, values in history.items() if epoch < len(values)}
        recorder.logs(EntryCall("fit on the data", epoch + 1, None, True, True), logs)


def validation(workload: LoadedModel, budget: int) -> dict[str, Any]:
    """A script's own validation data, as arguments of `fit`."""
    if workload.validation is None:
        return {"validation_split": workload.validation_split} if workload.validation_split else {}
    steps = DataSource(workload.validation(), workload.batch_size).rewound().steps(budget)
    source = DataSource(workload.validation(), workload.batch_size)
    given = source.untouched(budget if steps is None else None, "validation_steps")
    parts = tuple(given.pop(name) for name in ("x", "y", "sample_weight") if name in given)
    given.pop("batch_size", None)
    return {"validation_data": parts if source.arrays else parts[0], **given}


def evaluate(workload: LoadedModel, state: State, recorder: Recorder, budget: int) -> None:
    task = recorder.task
    cut = _cut(workload, budget)
    alive = workload.callback(on_test_batch_begin=lambda i, _: task.progress("evaluate", i + 1))
    # First with the weights that `fit` left, which shows what it did beyond the loss it told.
    for trained in (True, False):
        given = workload.source().untouched(cut, "steps")
        logs = keras.logs(workload.model, "evaluate", verbose=0, callbacks=[alive], **given)
        entry = "evaluate after fit" if trained else "evaluate on the data"
        recorder.logs(EntryCall(entry, 1, None, trained), logs)
        state.restore(recorder.nudge, recorder.pattern)
