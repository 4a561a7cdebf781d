"""The `replicas` check: train under one strategy. It is run for one device and for many."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from functools import partial
from typing import Any, Iterator

import numpy as np

from .. import workloads
from ..compared import Compared
from ..data import draws
from ..data.sources import Batch, Examples, named
from ..interface import backend, keras
from ..interface.nests import each, flatten
from ..loaded import LoadedModel
from ..observations import FILE, Observation, Value, Writer
from ..protocol import Event, Gap, Skipped
from ..state import value_of
from ..task import Task
from .numerics.events import Randomness

MOST_REPLICAS = 8
EQUAL_STEPS = 3
MOST_ELEMENTS = 1 << 18


@dataclass
class Replicas(Event, tag="replicas"):
    count: int
    batch: int
    """Per replica."""
    devices: list[str]
    own: bool = False
    """Whether the devices are real or the workload's own, and not parts of the CPU that we made."""


@dataclass
class OnlyOnCpus(Event, tag="replicas_only_on_cpus"):
    """The replicas are on CPUs, while a model without replicas would be on a device."""


@dataclass
class Score(Event, tag="replica_score"):
    """The validation loss after training with this global batch and learning rate."""

    batch: int
    rate: float
    loss: float


@dataclass(frozen=True)
class Train(Compared):
    budget: int = 0
    """The most batches to read."""
    steps: int = 0
    """The most global batches in an epoch of the comparison of settings; 0 leaves that out."""
    epochs: int = 0
    batch_size: int | None = None
    cpus: int = MOST_REPLICAS
    """How many parts the CPU is split into, for want of several real devices."""
    instead_of: int | None = None
    """Train on one device, at the global batch of this many replicas."""
    apart: bool = True
    """Whether the model is built anew, in a worker of its own."""

    def logical_cpus(self) -> int:
        return 1 if self.instead_of else self.cpus

    def worker_label(self) -> str:
        return "replicas" if self.apart else ""

    def measure(self, task: Task) -> None:
        if task.workload.form == "step":
            task.emit(Skipped("A workload in the step form has no model to replicate."))
        elif not self.apart:
            workloads.use(task, partial(self._check, task))
        else:
            scope = backend().replicated(1 if self.instead_of else MOST_REPLICAS)
            workloads.use(task, partial(self._check, task), scope)

    def _check(self, task: Task, loaded: LoadedModel) -> None:
        devices = backend().replicas_of(loaded.model) or ["CPU"]
        if (len(devices) > 1) == bool(self.instead_of):
            task.emit(Skipped("The workload's own strategy fixes its number of replicas."))
            return
        if not self.instead_of and devices[0] == "CPU" and backend().runtime().has_device:
            task.emit(OnlyOnCpus())
            return
        task.progress("data")
        examples = Examples(loaded.source(), self.budget)
        if not examples.regular:
            task.emit(Skipped("Ragged or sparse data can't be dealt out to replicas here."))
            return
        examples.shuffle()
        loaded.describe(task)
        trainer = _Trainer(task, self, loaded, examples, self.instead_of or len(devices))
        own = hasattr(loaded.module, "make_strategy") or devices[0] != "CPU"
        task.emit(Replicas(trainer.replicas, trainer.size, sorted(set(devices)), own))
        with backend().random_ops() as drew, self._drawing_as_replicas(trainer):
            trainer.at_equal_global_batch()
        task.emit(Randomness(training=bool(drew)))
        if self.steps:
            trainer.at_equal_batch_per_replica()

    @contextlib.contextmanager
    def _drawing_as_replicas(self, trainer: _Trainer) -> Iterator[None]:
        """Every replica gets the same draws, so one device repeats them for each one's rows."""
        draws.settings.replicas = (trainer.whole, trainer.replicas) if self.instead_of else None
        if draws.settings.made:
            keras.forget_graphs(trainer.loaded.model)
        try:
            yield
        finally:
            draws.settings.replicas = None
            if draws.settings.made:
                keras.forget_graphs(trainer.loaded.model)


def _mixes_examples(model: Any) -> bool:
    """Whether an example's loss may depend on the rest of its batch. Unknown code might."""
    parts = [type(layer) for layer in keras.layers_of(model) if layer is not model]
    parts += [loss for loss in flatten(getattr(model, "loss", None)) if not isinstance(loss, str)]
    normalizes = any(hasattr(layer, "moving_mean") for layer in keras.layers_of(model))
    return normalizes or keras.has_own_step(model) or not all(map(keras.is_stock, parts))


class _Trainer:
    """`size` is one replica's batch. One device trains at the global batch of `replicas` too."""

    def __init__(
        self, task: Task, request: Train, loaded: LoadedModel, examples: Examples, replicas: int
    ) -> None:
        self.task, self.loaded, self.examples = task, loaded, examples
        self.request, self.state = request, loaded.state
        self.size = request.batch_size or examples.batch_size
        self._file = Writer(task.folder / FILE)
        self.replicas, self.whole = replicas, self.size * replicas

    def at_equal_global_batch(self) -> None:
        rows, weights = self._global_batches(), self.state.trainable
        self.state.restore()
        start = [value_of(weight) for weight in weights]
        history = self.loaded.fit(self.task, "fit", **named(rows), batch_size=self.whole)
        changes = [(value_of(weight) - first).reshape(-1) for weight, first in zip(weights, start)]
        self._keep("the weights' change", np.concatenate(changes))
        if "loss" in history:
            self._keep("the loss that fit reports", history["loss"][0])
        if self.request.steps and not keras.has_own_step(self.loaded.model):
            self.state.restore()
            self.task.progress("evaluate", 1)
            loss = self._loss(each(lambda leaf: leaf[: self.whole], rows))
            self._keep("the loss that evaluate reports", loss)

    def at_equal_batch_per_replica(self) -> None:
        """What users do: keep the batch per replica, with the learning rate as it was or scaled."""
        model, many = self.loaded.model, not self.request.instead_of
        rate: Any = getattr(getattr(model, "optimizer", None), "learning_rate", None)
        if not hasattr(rate, "assign") or keras.has_own_step(model) or len(self.examples) < 5:
            return
        train, held_out = self._split()
        first = float(value_of(rate))
        batch, scales = (self.whole, (1, self.replicas)) if many else (self.size, (1,))
        for scale in scales:
            self.state.restore()
            rate.assign(first * scale)
            given: dict[str, Any] = {"batch_size": batch, "epochs": self.request.epochs}
            self.loaded.fit(self.task, "fit", **named(train), **given)
            loss = self._loss(held_out)
            self.task.emit(Score(batch, first * scale, loss))

    def _global_batches(self) -> Batch:
        rows = self.examples.take(self.whole * EQUAL_STEPS)
        if not _mixes_examples(self.loaded.model):
            return rows
        # With the same examples on every replica, statistics per replica are the global ones.
        batches = np.arange(self.size * EQUAL_STEPS).reshape(-1, self.size)
        order = np.tile(batches, self.replicas).reshape(-1)
        self.task.emit(Gap("replicas-same-examples"))
        return each(lambda leaf: leaf[order], rows)

    def _split(self) -> tuple[Batch, Batch]:
        """Rows to train on and to hold out, both in whole global batches."""
        whole, table = self.whole, self.examples.table
        held = min(len(self.examples) // 5, 4 * whole)
        rest = len(self.examples) - held
        steps = max(1, min(rest // whole, self.request.steps))
        train = np.arange(steps * whole) % rest
        held_out = rest + np.arange(-(-held // whole) * whole) % held
        return each(lambda leaf: leaf[train], table), each(lambda leaf: leaf[held_out], table)

    def _loss(self, rows: Batch) -> float:
        given = {**named(rows), "batch_size": self.whole}
        return float(keras.logs(self.loaded.model, "evaluate", **given, verbose=0)["loss"])

    def _keep(self, name: str, array: Any) -> None:
        role, floor = ("update", 1e-8) if np.ndim(array) else ("loss", 0)
        value = Value.of(name, name, role, array, floor, most=MOST_ELEMENTS)
        self._file.write(Observation(name, values=[value]))
