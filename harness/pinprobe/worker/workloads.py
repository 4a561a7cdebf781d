"""Load a workload in any of its three forms, once for all of a worker's tasks."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Callable, ContextManager, NoReturn

from . import heap, milestones, script, sites
from .backends.keras import conventions, hooks
from .data import draws
from .data.cutting import is_table
from .data.sources import replayable
from .interface import backend, is_without_keras, keras
from .loaded import Loaded, LoadedModel, Steps
from .own_loop import OwnLoop, Step
from .protocol import Described, Skipped, Spent, WorkloadFile
from .task import Task, Unusable, endings

KEPT_ARGUMENTS = ("class_weight", "steps_per_epoch")
NO_STEP = "The script has no fit, no training loop and no predict of an array to repeat."
_loaded: dict[WorkloadFile, Loaded] = {}


def use(
    task: Task,
    check: Callable[[Any], None],
    scope: Callable[[Any], ContextManager[object]] = lambda module: contextlib.nullcontext(),
) -> None:
    """Call `check` with the task's workload, as `Steps` or `Training`.

    The model is built inside `scope(module)`; a script has no module before it has run.
    """

    def start(workload: Loaded) -> None:
        _loaded[task.workload] = workload
        for ending in endings:  # The runner needs to know the devices before a task that it times.
            ending()
        if isinstance(workload, LoadedModel):
            conventions.forget_other_step(workload.model)
        check(workload)
        gc.collect()
        gc.freeze()  # A traced graph is millions of objects, which each collection would visit.
        heap.give_back()

    if task.workload.whole and draws.settings.sharing and is_without_keras():
        task.emit(Skipped("Without Keras, the script check compares each of a script's steps."))
        return
    if task.workload in _loaded:
        start(_loaded[task.workload])
        return
    path = prepare(task)
    with contextlib.ExitStack() as loading:
        drew = loading.enter_context(backend().random_ops())
        if task.workload.form == "script":
            with scope(None):
                _run_script(task, start, loading, drew)
        module = script.import_workload(path)
        if task.workload.form == "step":
            workload: Loaded = Steps(module, drew)
        else:
            with scope(module):
                model = _compiled(module.build_model())
                workload = LoadedModel(module, drew, model, module.make_data)
                workload.data_may_draw = not task.workload.builtin
    start(workload)


def _run_script(
    task: Task, start: Callable[[Loaded], None], loading: contextlib.ExitStack, drew: set[str]
) -> NoReturn:
    """Run it as far as its first `fit`, or if it is whole, the first step of its own loop."""

    def reached(model: Any, given: dict[str, Any]) -> NoReturn:
        loading.close()
        if own:
            own.remove()
        task.finish(lambda: start(_from_fit(model, given, drew)))

    def found(step: Step | None, seconds: float) -> NoReturn:
        steps = Steps(SimpleNamespace(make_step=lambda: step or (lambda: None)), drew)
        steps.ran(ops)
        steps.first_calls.update({"step": seconds} if seconds else {})
        task.emit(Spent())
        task.emit(Described(own_loop=True) if step else Skipped(NO_STEP))
        task.finish(lambda: start(steps))

    own = OwnLoop(loading.close, found) if task.workload.whole else None
    script.stop_at_fit(reached, lambda: not (own and own.is_stepping))
    if own:
        ops = loading.enter_context(backend().executed())
        own.install()
        own.run(lambda: script.run(task.workload))
    script.run(task.workload)
    raise Unusable(script.STEP_FORM)


def prepare(task: Task) -> Path:
    """Get ready to run the workload with our hooks and seeds, and return its file."""
    path = enter_folder(task)
    milestones.imported.then(hooks.install)
    draws.seed()
    return path


def enter_folder(task: Task) -> Path:
    """Give the workload its folder, import path and arguments, and return its file."""
    path = Path(task.workload.path)
    task.progress("load")
    os.environ["PINPROBE_PROFILE"] = task.profile
    if not task.workload.builtin:
        os.chdir(task.workload.folder)
        depth = (task.workload.module or "").count(".") + (
            bool(task.workload.module) and path.stem == "__main__"
        )
        sys.path.insert(0, str(path.parents[depth]))
    sys.argv = [str(path), *task.workload.args]
    return path


def _compiled(model: Any) -> Any:
    own_step = hasattr(model, "fit") and keras.has_own_step(model)
    if getattr(model, "optimizer", None) is None and not own_step:
        raise Unusable("build_model() must return a compiled Keras model.")
    return model


def _from_fit(model: Any, given: dict[str, Any], drew: set[str]) -> LoadedModel:
    x = given.get("x")
    data = (x, given.get("y"), given.get("sample_weight")) if is_table(x) else x
    training = LoadedModel(sys.modules["__main__"], drew, model, replayable(data))
    training.is_script, training.data_may_draw = True, False
    training.batch_size = given.get("batch_size", 32)
    training.arguments = {name: given[name] for name in KEPT_ARGUMENTS if name in given}
    training.validation_split = given.get("validation_split", 0.0)
    if "validation_data" in given:
        training.validation = replayable(given["validation_data"])
    training.stopped_at = sites.site()
    return training
