"""Load a workload in any of its three forms."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path
from typing import Any, Callable, NoReturn

from . import compat, draws, placement, script
from .data import Source, replayable
from .task import Task, Unusable

KEPT_ARGUMENTS = ("class_weight", "steps_per_epoch")


class Steps:
    """The step form."""

    def __init__(self, module: Any, drew: set[str]) -> None:
        self.make_step: Callable[[], Callable[[], Any]] = module.make_step
        self.drew = drew


class Training:
    """The Keras form, or what a script gave to `fit`."""

    def __init__(self, module: Any, model: Any, make_data: Callable[..., Any]) -> None:
        self.module = module
        self.model = model
        self.make_data = make_data
        self.batch_size: int = getattr(module, "BATCH_SIZE", 32)
        self.arguments: dict[str, Any] = {}
        self.validation: Any = None
        self.validation_split = 0.0
        self.is_script = False
        self._arrays: Any = None
        self.drew: set[str] = set()
        """The random op types seen while it was loaded."""

    def source(self, batch_size: int | None = None) -> Source:
        """The data, made anew where the workload can do that."""
        if self._arrays is not None:
            return Source(self._arrays, batch_size or self.batch_size)
        draws.seed()
        sized = batch_size is not None and self.rebatches
        data = self.make_data(batch_size=batch_size) if sized else self.make_data()
        self._arrays = data if Source.is_array(data) else None  # Reading doesn't use these up.
        return Source(data, batch_size or self.batch_size)

    @property
    def only_fits(self) -> bool:
        """Whether its author may never have meant it for any other entry point."""
        return self.is_script or compat.has_own_step(self.model)

    def may_refuse(self, entry: str) -> bool:
        """Some releases don't offer `train_on_batch` under a strategy."""
        distributed = compat.strategy_of(self.model) is not compat.NO_STRATEGY
        return self.only_fits or (distributed and entry == "train_on_batch")

    @property
    def rebatches(self) -> bool:
        return compat.accepts(self.make_data, "batch_size")

    @property
    def class_weight(self) -> dict[str, Any]:
        return {k: v for k, v in self.arguments.items() if k == "class_weight"}

    def callback(self, **hooks: Callable[..., None]) -> Any:
        """A Keras callback with these methods, less their `self`."""
        base = compat.keras_of(self.model).callbacks.Callback
        return type("Hooks", (base,), {k: _method(v) for k, v in hooks.items()})()

    def fit(self, task: Task, phase: str, hooks: dict[str, Any] | None = None, **given: Any) -> Any:
        """`fit` in order and in silence, telling the hang watch of each batch."""
        steps = [0]

        def begin(*_: Any) -> None:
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
        task.emit(
            "workload",
            optimizer=f"{optimizer.__module__}.{optimizer.__name__}",
            precision=compat.precision(self.model),
            batch_size=self.batch_size,
            data=getattr(self.module, "DATA", None) if task.workload["builtin"] else None,
            recurrent=any(hasattr(layer, "cell") for layer in compat.layers_of(self.model)),
            shrunken=getattr(self.module, "SHRUNKEN", False) is True,
        )


def _method(hook: Callable[..., None]) -> Callable[..., None]:
    return lambda self, index, logs=None: hook(index, logs)


def use(
    task: Task,
    check: Callable[[Any], None],
    scope: Callable[[Any], Any] = lambda module: contextlib.nullcontext(),
) -> None:
    """Load the task's workload and call `check` with it, as `Steps` or `Training`.

    The model is built inside `scope(module)`; a script has no module before it has run.
    """
    path = Path(task.workload["path"])
    task.progress("load")
    os.environ["PINPROBE_PROFILE"] = task.options["profile"]
    if not task.workload["builtin"]:
        os.chdir(path.parent)
        sys.path.insert(0, str(path.parent))
    sys.argv = [str(path), *task.workload["args"]]
    draws.seed()
    with contextlib.ExitStack() as loading:
        drew = loading.enter_context(placement.random_ops())
        if task.workload["form"] == "script":
            outer = contextlib.ExitStack()
            outer.enter_context(scope(None))

            def reached(model: Any, given: dict[str, Any]) -> NoReturn:
                loading.close()
                task.attempt(lambda: check(_from_fit(task, model, given, drew)))
                while True:
                    task.receive()  # until the harness ends this process

            script.run_to_fit(path, reached)
        draws.start()
        module = script.import_workload(path)
        draws.start()  # It may have imported another Keras.
        if task.workload["form"] == "step":
            workload: Any = Steps(module, drew)
        else:
            with scope(module):
                workload = Training(module, module.build_model(), module.make_data)
            workload.drew = drew
            if getattr(workload.model, "optimizer", None) is None and not _self_taught(workload):
                raise Unusable("build_model() must return a compiled Keras model.")
    check(workload)


def _self_taught(workload: Training) -> bool:
    return hasattr(workload.model, "fit") and compat.has_own_step(workload.model)


def _from_fit(task: Task, model: Any, given: dict[str, Any], drew: set[str]) -> Training:
    x = given.get("x")
    data = (x, given.get("y"), given.get("sample_weight")) if Source.is_array(x) else x
    training = Training(sys.modules["__main__"], model, replayable(data))
    training.is_script, training.drew = True, drew
    training.batch_size = given.get("batch_size", 32)
    training.arguments = {name: given[name] for name in KEPT_ARGUMENTS if name in given}
    training.validation_split = given.get("validation_split", 0.0)
    if "validation_data" in given:
        training.validation = replayable(given["validation_data"])
    if given.get("callbacks"):
        task.emit("note", text="The script's callbacks were left out, since they may write files.")
    return training
