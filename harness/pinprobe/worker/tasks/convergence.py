"""The `convergence` check: train at each batch size, and keep the history."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import workloads
from ..compared import Compared, report_instruments
from ..data.sources import Batch, DataSource, Examples, length, named
from ..interface import backend, keras
from ..interface.nests import each
from ..loaded import Loaded, LoadedModel
from ..protocol import Event, Gap, Skipped
from ..task import Task, describe
from .numerics.events import Randomness
from .numerics.untouched import validation

HELD_OUT = 0.2


class Unfinite(Exception):
    """There is nothing more to learn from this run."""


@dataclass
class Started(Event, tag="training"):
    batch: int
    own: bool
    """Whether this is the workload's own batch size."""
    examples: int
    custom: bool = False
    """The model has its own train_step, so its loss need not fall: a GAN's doesn't."""


@dataclass
class Epoch(Event, tag="epoch"):
    batch: int
    epoch: int
    logs: dict[str, float]


@dataclass(frozen=True)
class TrainSweep(Compared):
    batch_sizes: tuple[int, ...] = ()
    with_own_size: bool = True
    epochs: int = 1
    examples: int = 0
    nudge: float = 0
    """How far to move the initial weights, to see how far rounding moves the curves."""

    def measure(self, task: Task) -> None:
        workloads.use(task, partial(self._check, task))

    def _sizes(self, own: int) -> list[int]:
        if not self.with_own_size:
            return sorted(self.batch_sizes)
        return [own] if self.brief else sorted({own, *self.batch_sizes})

    def _check(self, task: Task, loaded: Loaded) -> None:
        if not isinstance(loaded, LoadedModel):
            task.emit(Skipped("A workload in the step form has no loss history."))
            return
        task.progress("data")
        own = length(next(loaded.source().batches(1)))
        examples = Examples(loaded.source(), -(-self.examples // own))
        loaded.describe(task)
        if examples.complete:
            examples.shuffle()
        sizes = self._sizes(own)
        if not (examples.complete or loaded.rebatches):
            task.emit(Gap("one-batch-size", {"size": own}))
            sizes = [own]
        odd = task.workload.builtin and len(sizes) > 1
        for size in sizes:
            loaded.state.restore(self.nudge)
            given, count = (
                _from_table(examples, size, self.examples, odd)
                if examples.complete
                else _as_batched(loaded, size, self.examples)
            )
            given.update(validation(loaded, 50) if loaded.validation else {})
            task.emit(Started(size, size == own, count, keras.has_own_step(loaded.model)))
            try:
                with loaded.watched(task) if size == sizes[0] else contextlib.nullcontext():
                    with backend().random_ops() as drew:
                        _train(task, loaded, size, {**given, "epochs": self.epochs})
                    task.emit(Randomness(training=bool(drew or loaded.drew)))
            except Exception as error:
                if size == own or task.workload.builtin:
                    raise
                fields = {"call": f"batch size {size}", "error": describe(error)[:200]}
                task.emit(Gap("call-refused", fields))
        report_instruments(task)


def _from_table(examples: Examples, size: int, most: int, odd: bool) -> tuple[dict[str, Any], int]:
    """An `odd` count ends in a short batch, so that one traced graph serves every batch size."""
    total = min(len(examples), most)
    count = max(1, int(total * (1 - HELD_OUT)))
    count -= odd and count % 2 == 0
    held: Batch = each(lambda leaf: leaf[count - (count == total) : total], examples.table)
    given = named(each(lambda leaf: leaf[:count], examples.table))
    held_out = {"validation_data": tuple(named(held).values())} if "y" in given else {}
    return {**given, **held_out, "batch_size": size}, count


def _as_batched(loaded: LoadedModel, size: int, most: int) -> tuple[dict[str, Any], int]:
    source: DataSource = loaded.source(size)
    steps = source.steps(-(-most // size)) or -(-most // size)
    train = max(1, int(steps * (1 - HELD_OUT)))
    source = loaded.source(size)
    count = sum(length(batch) for batch in loaded.source(size).batches(train))
    if not hasattr(source.data, "take"):
        return source.untouched(train, "steps_per_epoch"), count
    held = {"validation_data": source.data.take(steps).skip(train)} if steps > train else {}
    return {"x": source.data.take(train), **held}, count


def _train(task: Task, loaded: LoadedModel, size: int, given: dict[str, Any]) -> None:
    def ended(epoch: int, logs: dict[str, Any]) -> None:
        scalars = {
            key: float(value)
            for key, value in logs.items()
            if np.size(value) == 1 and not isinstance(value, dict)
        }
        task.emit(Epoch(size, epoch + 1, scalars))
        if not np.isfinite(scalars.get("loss", 0)):
            raise Unfinite

    with contextlib.suppress(Unfinite):
        loaded.fit(task, "fit", {"on_epoch_end": ended}, **given)
