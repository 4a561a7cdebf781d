"""Run one step of a workload, or one probe of `ops`, eagerly, and report its ops and layers."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from functools import partial
from typing import Any

from ... import workloads
from ...backends.keras.layer_source import source_of
from ...backends.ops.recorder import ProbeRecorder
from ...backends.recorded import Compiled, span
from ...data.sources import Examples, named
from ...interface import backend
from ...interface.keras import accepts
from ...interface.nests import flatten
from ...loaded import Loaded, LoadedModel
from ...protocol import Request
from ...task import Task


@dataclass(frozen=True)
class RecordProbe(Request):
    name: str

    def run(self, task: Task) -> None:
        from ...backends.ops.probes import probes  # The harness has no use for the table.

        with backend().record_ops(task):
            probes()[self.name](ProbeRecorder(task, self.name))


@dataclass(frozen=True)
class RecordStep(Request):
    batch_size: int | None

    def worker_label(self) -> str:
        return "eager"  # A step that has been traced would not run op by op.

    def run(self, task: Task) -> None:
        workloads.use(task, partial(self._record, task))

    def _record(self, task: Task, loaded: Loaded) -> None:
        if not isinstance(loaded, LoadedModel):
            step = loaded.module.make_step()
            if accepts(step, "around") and task.workload.whole:
                step(around=backend().record_ops(task))
                return
            with backend().record_ops(task):
                step()
            return
        task.progress("data")
        examples = Examples(loaded.source(), 4)
        batch = examples.take(self.batch_size or examples.batch_size)
        loaded.state.restore()
        _describe(task, loaded.model, batch[1])
        with backend().record_ops(task):
            for entry, data in (("predict", {"x": named(batch)["x"]}), ("train", named(batch))):
                task.progress(entry)
                with contextlib.suppress(Exception):  # A model may be meant for `fit` alone.
                    getattr(loaded.model, entry + "_on_batch")(**data)


def _describe(task: Task, model: Any, y: Any) -> None:
    with contextlib.suppress(ValueError, AttributeError):
        (targets,) = flatten(y)
        optimizer, loss = source_of(model.optimizer), source_of(model.loss)
        task.emit(Compiled(optimizer, loss, span(targets, targets.dtype.name)))
