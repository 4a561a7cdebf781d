"""A workload once it is loaded, with all that its tasks share."""

from __future__ import annotations

import contextlib
import os
import time
from typing import Any, Callable, Iterator

from .backends.keras.gradients import GradientRecorder
from .data import draws
from .data.cutting import is_table
from .data.sources import DataSource
from .interface import backend, keras
from .protocol import Described, ExecutedOp, Note, Placement, StoppedAtFit
from .sites import Site
from .state import State
from .task import Task


class Loaded:
    def __init__(self, module: Any, drew: set[str]) -> None:
        self.module = module
        self.drew = drew
        """The random op types seen while it was loaded."""
        self.first_calls: dict[str, float] = {}
        """The seconds of each entry point's first call, in whichever task made it."""
        self._ops: dict[tuple[str, str], ExecutedOp] = {}

    @contextlib.contextmanager
    def watched(self, task: Task) -> Iterator[None]:
        """Report what has run for this workload. A graph shows only in the task that traced it."""
        with backend().executed() as ops:
            yield
        self.ran(ops)
        task.emit(Placement([op for _, op in sorted(self._ops.items())]))

    def ran(self, ops: list[ExecutedOp]) -> None:
        self._ops.update({(op.op, op.device): op for op in ops})

    @contextlib.contextmanager
    def calling(self, entry: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.first_calls.setdefault(entry, time.perf_counter() - began)


class Steps(Loaded):
    """The step form."""


class LoadedModel(Loaded):
    """The Keras form, or what a script gave to `fit`."""

    def __init__(self, module: Any, drew: set[str], model: Any, make_data: Any) -> None:
        super().__init__(module, drew)
        self.model, self.make_data = model, make_data
        self.batch_size: int = getattr(module, "BATCH_SIZE", 32)
        self.arguments: dict[str, Any] = {}
        self.validation: Any = None
        self.validation_split = 0.0
        self.is_script = False
        self.data_may_draw = True
        """Whether `make_data` may call the framework's own samplers."""
        self.stopped_at: Site | None = None
        self.gradients: GradientRecorder | None = None
        self._arrays: Any = None
        self._state: State | None = None
        self._draws_before = draws.settings.made

    def source(self, batch_size: int | None = None) -> DataSource:
        """The data, made anew where the workload can do that."""
        if self._arrays is not None:
            return DataSource(self._arrays, batch_size or self.batch_size)
        draws.seed(framework=self.data_may_draw)
        sized = batch_size is not None and self.rebatches
        data = self.make_data(batch_size=batch_size) if sized else self.make_data()
        self._arrays = data if is_table(data) else None  # Reading doesn't use these up.
        return DataSource(data, batch_size or self.batch_size).rewound()

    @property
    def state(self) -> State:
        """The model as it was built."""
        if self._state is None:
            self._state = State(self.model, next(self.source().batches(1)))
        return self._state

    @property
    def only_fits(self) -> bool:
        """Whether its author may never have meant it for any other entry point."""
        return self.is_script or keras.has_own_step(self.model)

    def may_refuse(self, entry: str) -> bool:
        """Some releases don't offer `train_on_batch` under a strategy."""
        distributed = backend().replicas_of(self.model) is not None
        return self.only_fits or (distributed and entry == "train_on_batch")

    @property
    def rebatches(self) -> bool:
        return keras.accepts(self.make_data, "batch_size")

    @property
    def class_weight(self) -> dict[str, Any]:
        return {k: v for k, v in self.arguments.items() if k == "class_weight"}

    def callback(self, **hooks: Callable[..., None]) -> Any:
        """A Keras callback with these methods, less their `self`."""
        base = keras.package_of(self.model).callbacks.Callback
        return type("Hooks", (base,), {k: _method(v) for k, v in hooks.items()})()

    def fit(self, task: Task, phase: str, hooks: dict[str, Any] | None = None, **given: Any) -> Any:
        """`fit` in order and in silence, telling the hang watch of each batch."""
        steps, began = [0], time.perf_counter()

        def begin(*_: Any) -> None:
            if steps[0] == 1:
                self.first_calls.setdefault("fit", time.perf_counter() - began)
            steps[0] += 1
            task.progress(phase, steps[0])

        def alive(*_: Any) -> None:
            task.progress(phase, steps[0])

        task.progress(phase, 1)
        callbacks = [self.callback(on_train_batch_begin=begin, on_test_batch_begin=alive)]
        callbacks += [self.callback(**hooks)] if hooks else []
        self.model.reset_metrics()
        given = {**self.class_weight, **given}
        return self.model.fit(shuffle=False, verbose=0, callbacks=callbacks, **given).history

    def describe(self, task: Task) -> None:
        optimizer = type(getattr(self.model, "optimizer", None))
        described = Described(
            optimizer=f"{optimizer.__module__}.{optimizer.__name__}",
            precision=keras.precision(self.model),
            batch_size=self.batch_size,
            data=getattr(self.module, "DATA", None) if task.workload.builtin else None,
            recurrent=keras.is_recurrent(self.model),
            shrunken=getattr(self.module, "SHRUNKEN", False) is True,
        )
        task.emit(described)
        asked, ours = os.environ.get("KERAS_BACKEND"), backend().runtime().backend
        if asked and asked != ours:
            task.emit(Note(f"It asks Keras for {asked}. It was run on this pair's {ours} instead."))
        if self.stopped_at:
            task.emit(StoppedAtFit(*self.stopped_at))

    def make_plain(self) -> None:
        """Take our instruments out of the training step, so that it is timed as users run it.

        A small recurrent model keeps its recorder: it takes seconds to trace, and the recorder
        adds a few copies to a step of thousands of ops.
        """
        drew = draws.settings.made > self._draws_before
        light = keras.is_recurrent(self.model) and self.gradients and self.gradients.is_light
        if self.gradients and (drew or not light):
            self.gradients.remove()
            self.gradients = self.model.train_function = None
        if drew:
            keras.forget_graphs(self.model)
            self._draws_before = draws.settings.made


def _method(hook: Callable[..., None]) -> Callable[..., None]:
    return lambda self, index, logs=None: hook(index, logs)
