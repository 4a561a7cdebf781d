"""The `convergence` check: train at each batch size, and keep the history."""

from __future__ import annotations

import contextlib
from functools import partial
from typing import Any

import numpy as np

from . import compat, heap, placement, workload
from .data import Batch, Examples, Source, each, length, named
from .numerics.untouched import validation
from .state import State
from .task import Task, describe

HELD_OUT = 0.2


class Unfinite(Exception):
    """There is nothing more to learn from this run."""


def run(task: Task) -> None:
    heap.keep_freed_pages()
    workload.use(task, partial(_check, task))


def _check(task: Task, loaded: Any) -> None:
    if isinstance(loaded, workload.Steps):
        task.emit("skipped", reason="A workload in the step form has no loss history.")
        return
    task.progress("data")
    source = loaded.source()
    own = length(next(source.batches(1)))
    most = task.options["examples"]
    examples = Examples(loaded.source(), -(-most // own))
    loaded.describe(task)
    state = State(loaded.model, examples.take(own))
    if examples.complete:
        examples.shuffle()
    sizes = task.options["batch_sizes"] or sorted({*task.options["usual_sizes"], own})
    if not (examples.complete or loaded.rebatches):
        task.emit("note", text=f"The data can't be batched anew, so it trained at {own} only.")
        sizes = [own]
    for number, size in enumerate(sizes):
        state.restore()
        given, count = (
            _from_table(examples, size, most, odd=task.workload["builtin"])
            if examples.complete
            else _as_batched(loaded, size, most)
        )
        given.update(validation(loaded, 50) if loaded.validation else {})
        task.emit(
            "training",
            batch=size,
            own=size == own,
            examples=count,
            custom=compat.has_own_step(loaded.model),
        )
        try:
            with placement.reported(task) if number == 0 else contextlib.nullcontext():
                _train(task, loaded, size, given)
        except Exception as error:
            if size == own or task.workload["builtin"]:
                raise
            task.emit("note", text=f"The model refuses batch size {size}: {describe(error)[:200]}")


def _from_table(examples: Examples, size: int, most: int, odd: bool) -> tuple[dict[str, Any], int]:
    """An `odd` count ends in a short batch, so that one traced graph serves every batch size."""
    total = min(len(examples), most)
    count = max(1, int(total * (1 - HELD_OUT)))
    count -= odd and count % 2 == 0
    held: Batch = each(lambda leaf: leaf[count - (count == total) : total], examples.table)
    given = named(each(lambda leaf: leaf[:count], examples.table))
    held_out = {"validation_data": tuple(named(held).values())} if "y" in given else {}
    return {**given, **held_out, "batch_size": size}, count


def _as_batched(loaded: workload.Training, size: int, most: int) -> tuple[dict[str, Any], int]:
    source: Source = loaded.source(size)
    steps = source.steps(-(-most // size)) or -(-most // size)
    train = max(1, int(steps * (1 - HELD_OUT)))
    source = loaded.source(size)
    count = sum(length(batch) for batch in loaded.source(size).batches(train))
    if not hasattr(source.data, "take"):
        return source.untouched(train, "steps_per_epoch"), count
    held = {"validation_data": source.data.take(steps).skip(train)} if steps > train else {}
    return {"x": source.data.take(train), **held}, count


def _train(task: Task, loaded: workload.Training, size: int, given: dict[str, Any]) -> None:
    def ended(epoch: int, logs: dict[str, Any]) -> None:
        scalars = {
            key: float(value)
            for key, value in logs.items()
            if np.size(value) == 1 and not isinstance(value, dict)
        }
        task.emit("epoch", batch=size, epoch=epoch + 1, logs=scalars)
        if not np.isfinite(scalars.get("loss", 0)):
            raise Unfinite

    with contextlib.suppress(Unfinite):
        loaded.fit(task, "fit", {"on_epoch_end": ended}, epochs=task.options["epochs"], **given)
