"""The `replicas` check: train under one strategy. It is run for one device and for many."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator
from unittest import mock

import numpy as np

from . import compat, heap, placement, workload
from .compat import tf
from .data import Batch, Examples, each, leaves, named
from .state import State, value_of
from .task import Task

EQUAL_STEPS = 3
NOISE_SETTINGS = ("rate", "dropout", "recurrent_dropout", "stddev", "_dropout")


def run(task: Task) -> None:
    if task.workload["form"] == "step":
        task.emit("skipped", reason="A workload in the step form has no model to replicate.")
        return
    heap.keep_freed_pages()
    many = task.options["many"]
    default = _mirrored(task.options.get("most")) if many else tf.distribute.get_strategy()

    original = tf.distribute.MirroredStrategy

    @contextlib.contextmanager
    def scope(module: Any) -> Iterator[None]:
        strategy = default
        if many and hasattr(module, "make_strategy"):
            with mock.patch.object(tf.distribute, "MirroredStrategy", original):
                strategy = module.make_strategy()
        with _instead_of_mirrored(strategy), strategy.scope() if many else contextlib.nullcontext():
            yield

    with _instead_of_mirrored(default):
        workload.use(task, lambda loaded: _check(task, loaded), scope)


def _mirrored(most: int | None) -> Any:
    """Over real devices where there are several of a kind, else over the logical CPUs."""
    devices = compat.logical_devices()
    kinds = [device.device_type for device in devices]
    kind = next((kind for kind in kinds if kind != "CPU" and kinds.count(kind) > 1), "CPU")
    names = [device.name for device in devices if device.device_type == kind][:most]
    return tf.distribute.MirroredStrategy(
        names, tf.distribute.ReductionToOneDevice() if kind == "CPU" else None
    )


def _instead_of_mirrored(strategy: Any) -> Any:
    """A workload that makes its own MirroredStrategy gets the strategy under test."""
    return mock.patch.object(tf.distribute, "MirroredStrategy", lambda *_, **__: strategy)


def _check(task: Task, loaded: workload.Training) -> None:
    model, options = loaded.model, task.options
    strategy = compat.strategy_of(model)
    replicas = strategy.num_replicas_in_sync if options["many"] else options["replicas"]
    if replicas < 2 or (strategy.num_replicas_in_sync > 1) != options["many"]:
        task.emit("skipped", reason="The workload's own strategy fixes its number of replicas.")
        return
    task.progress("data")
    examples = Examples(loaded.source(), options["budget"])
    if not examples.regular:
        task.emit("skipped", reason="Ragged or sparse data can't be dealt out to replicas here.")
        return
    examples.forget_order()
    loaded.describe(task)
    _silence_noise(model)
    size = options.get("batch_size") or examples.batch_size
    trainer = _Trainer(task, loaded, examples, size, replicas)
    kinds = (
        {tf.DeviceSpec.from_string(d).device_type for d in strategy.extended.worker_devices}
        if options["many"]
        else ()
    )
    task.emit("replicas", count=replicas, batch=size, devices=sorted(kinds))
    with placement.random_ops() as drew:
        trainer.at_equal_global_batch()
    task.emit("randomness", training=bool(placement.drawing_values(drew)))
    if not options.get("fit_only"):
        trainer.at_equal_batch_per_replica()


def _silence_noise(model: Any) -> None:
    """Each replica rightly draws its own dropout, which would hide any real difference."""
    for layer in compat.layers_of(model):
        for part in (layer, getattr(layer, "cell", None)):
            for name in NOISE_SETTINGS if compat.is_stock(type(part)) else ():
                if isinstance(vars(part).get(name), float):
                    vars(part)[name] = 0.0


def _mixes_examples(model: Any) -> bool:
    """Whether an example's loss may depend on the rest of its batch. Unknown code might."""
    parts = [type(layer) for layer in compat.layers_of(model) if layer is not model]
    parts += [loss for loss in leaves(getattr(model, "loss", None)) if not isinstance(loss, str)]
    normalizes = any(hasattr(layer, "moving_mean") for layer in compat.layers_of(model))
    return normalizes or compat.has_own_step(model) or not all(map(compat.is_stock, parts))


class _Trainer:
    """`size` is one replica's batch. One device trains at the global batch of `replicas` too."""

    def __init__(
        self, task: Task, loaded: workload.Training, examples: Examples, size: int, replicas: int
    ) -> None:
        self.task, self.loaded, self.examples = task, loaded, examples
        self.size, self.replicas, self.whole = size, replicas, size * replicas
        self.state = State(loaded.model, examples.take(size))

    def at_equal_global_batch(self) -> None:
        rows, weights = self._global_batches(), self.state.trainable
        self.state.restore()
        start = [value_of(weight) for weight in weights]
        history = self.loaded.fit(self.task, "fit", **named(rows), batch_size=self.whole)
        changes = [(value_of(weight) - first).reshape(-1) for weight, first in zip(weights, start)]
        self._keep("the weights' change", np.concatenate(changes))
        if "loss" in history:
            self._keep("the loss that fit reports", history["loss"][0])
        if not self.task.options.get("fit_only") and not compat.has_own_step(self.loaded.model):
            self.state.restore()
            self.task.progress("evaluate", 1)
            loss = self._loss(each(lambda leaf: leaf[: self.whole], rows))
            self._keep("the loss that evaluate reports", loss)

    def at_equal_batch_per_replica(self) -> None:
        """What users do: keep the batch per replica, with the learning rate as it was or scaled."""
        model, options = self.loaded.model, self.task.options
        rate: Any = getattr(getattr(model, "optimizer", None), "learning_rate", None)
        if not hasattr(rate, "assign") or compat.has_own_step(model) or len(self.examples) < 5:
            return
        train, held_out = self._split()
        first = float(value_of(rate))
        batch, scales = (self.whole, (1, self.replicas)) if options["many"] else (self.size, (1,))
        for scale in scales:
            self.state.restore()
            rate.assign(first * scale)
            given = {"batch_size": batch, "epochs": options["epochs"]}
            self.loaded.fit(self.task, "fit", **named(train), **given)
            loss = self._loss(held_out)
            self.task.emit("replica_score", batch=batch, rate=first * scale, loss=loss)

    def _global_batches(self) -> Batch:
        rows = self.examples.take(self.whole * EQUAL_STEPS)
        if not _mixes_examples(self.loaded.model):
            return rows
        # With the same examples on every replica, statistics per replica are the global ones.
        batches = np.arange(self.size * EQUAL_STEPS).reshape(-1, self.size)
        order = np.tile(batches, self.replicas).reshape(-1)
        self.task.emit(
            "note", text="The model may work per batch, so each replica got the same examples."
        )
        return each(lambda leaf: leaf[order], rows)

    def _split(self) -> tuple[Batch, Batch]:
        """Rows to train on and to hold out, both in whole global batches."""
        whole, table = self.whole, self.examples.table
        held = min(len(self.examples) // 5, 4 * whole)
        rest = len(self.examples) - held
        steps = max(1, min(rest // whole, self.task.options["steps"]))
        train = np.arange(steps * whole) % rest
        held_out = rest + np.arange(-(-held // whole) * whole) % held
        return each(lambda leaf: leaf[train], table), each(lambda leaf: leaf[held_out], table)

    def _loss(self, rows: Batch) -> float:
        given = {**named(rows), "batch_size": self.whole}
        return float(compat.logs(self.loaded.model, "evaluate", **given, verbose=0)["loss"])

    def _keep(self, name: str, value: Any) -> None:
        file = self.task.save(np.asarray(value, "float64"))
        self.task.emit("replica_value", name=name, file=file)
