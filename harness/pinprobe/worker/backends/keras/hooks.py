"""Put our hooks into each Keras that a workload imports, and tell `draws` who is drawing."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Callable, Iterator

from ... import structure
from ...data import batches, draws, patterns
from ...instrument.patching import when_imported, wrap
from ...interface import backend
from ...interface.keras import callback_list, optimizers_of
from . import conventions, initial, optimizers

INFERENCE = ("evaluate", "predict", "test_on_batch", "predict_on_batch")
_installed: set[int] = set()


def install(listener: Callable[[Any], None] | None = None) -> None:
    """Hook each Keras, now or when it is imported, and then call `listener` with it."""

    def hook(package: Any) -> None:
        if hasattr(package, "Model") and id(package.Model) not in _installed:
            _installed.add(id(package.Model))
            _hook(package)
        if hasattr(package, "Model") and listener:
            listener(package)

    backend().share_draws()
    if backend().keras is None:
        return
    hook(backend().keras)
    for name in ("keras", "tf_keras"):
        when_imported(name, hook)


def _hook(package: Any) -> None:
    for part in (batches, initial, structure, optimizers):
        part.install(package)
    wrap(package.layers.Layer, "__call__", _call)
    wrap(package.layers.Layer, "_maybe_build", _build)
    for name in ("fit", "train_on_batch"):
        wrap(package.Model, name, _train)
    wrap(getattr(package, "config", None), "set_backend", _keep_backend)
    wrap(callback_list(package), "on_train_batch_end", _after_step)
    for name in INFERENCE:
        wrap(package.Model, name, _infer)


def _keep_backend(original: Any, backend: str) -> None:
    """Keep the pair's back end, since a change would import Keras anew without our hooks."""
    os.environ["KERAS_BACKEND"] = backend


def _call(original: Any, layer: Any, *args: Any, **options: Any) -> Any:
    # Some releases draw a recurrent layer's masks in the layer, and some in its cell.
    is_cell = hasattr(type(layer), "get_dropout_mask") or hasattr(layer, "_dropout_mask_cache")
    if not draws.settings.sharing or (is_cell and draws.stack() and draws.stack()[-1].recurrent):
        return original(layer, *args, **options)
    if type(layer).__name__ in conventions.aligned:
        conventions.turn_off(layer)
    drawer = draws.inner(structure.key_of(layer) or "", recurrent=hasattr(layer, "cell"))
    with draws.drawing(drawer):
        result = original(layer, *args, **options)
    if drawer.count:
        conventions.drew(layer, args)
    return result


def _build(original: Any, *args: Any, **options: Any) -> Any:
    """Build a layer under a key of its own, since Keras 3 may call it and so make it draw."""
    with draws.drawing(draws.Drawer("build")):
        return original(*args, **options)


def _train(original: Any, model: Any, *args: Any, **options: Any) -> Any:
    _count_pass()
    with _clocked(model), draws.drawing(draws.Drawer("fit")):
        return original(model, *args, **options)


def _infer(original: Any, *args: Any, **options: Any) -> Any:
    _count_pass()
    with draws.drawing(draws.Drawer("inference")):
        return original(*args, **options)


def _count_pass() -> None:
    """Count a pass over the data, unless inside another: releases nest these calls differently."""
    if not draws.stack():
        draws.next_pass()


def _after_step(original: Any, *args: Any, **options: Any) -> Any:
    if draws.settings.sharing:
        draws.next_pass()
        patterns.read_taps()
    return original(*args, **options)


@contextlib.contextmanager
def _clocked(model: Any) -> Iterator[None]:
    step, found = getattr(model, "train_step", None), optimizers_of(model)
    if not (draws.settings.sharing and step and found) or "train_step" in vars(model):
        yield
        return
    # A model that holds optimizers of its own may never use the one that `compile` made.
    counter = getattr(found[-1], "inner_optimizer", found[-1])

    def train_step(*args: Any) -> Any:
        clock = backend().step_count(model, counter, args)
        with draws.drawing(draws.Drawer("step", clock, backend().graph())):
            return step(*args)

    vars(model)["train_step"] = train_step
    try:
        yield
    finally:
        del vars(model)["train_step"]
