"""The known ways in which two correct releases differ.

Each is measured on every side. Where the sides differ, they run again with it `aligned`, and all
else must then agree.
"""

from __future__ import annotations

import contextlib
import sys
from collections import defaultdict
from typing import Any, Iterator

import numpy as np

from ...data import draws
from ...instrument.patching import like
from ...interface import backend
from ...interface.keras import is_stock, package_of
from ...interface.nests import flatten
from ...protocol import AVERAGE_START, REPEATED_ROWS, Convention
from . import optimizers

aligned: set[str] = set()
"""REPEATED_ROWS makes sparse gradients dense, and AVERAGE_START starts an optimizer's average of
the weights at its first step. An augmentation layer's class turns that layer off."""
workload = ""
"""The one that is being compared. The built-in ones share a process."""
_sparse: defaultdict[str, dict[str, Any]] = defaultdict(dict)
_made_dense: dict[int, bool] = {}
"""For each optimizer of sparse gradients, whether its last traced step makes them dense."""
_averaging: dict[str, Any] = {}
_augmenters: dict[str, tuple[Any, tuple[int, ...]]] = {}


@contextlib.contextmanager
def _watch(optimizer: Any, pairs: optimizers.Pairs) -> Iterator[None]:
    for index, (gradient, weight) in enumerate(pairs):
        if hasattr(gradient, "dense_shape"):
            _sparse[workload].setdefault(type(optimizer).__name__, optimizer)
            _made_dense[id(optimizer)] = REPEATED_ROWS in aligned
            if REPEATED_ROWS in aligned:
                pairs[index] = backend().dense(gradient), weight
    yield


@contextlib.contextmanager
def _watch_average(optimizer: Any, _: optimizers.Pairs) -> Iterator[None]:
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    if not getattr(optimizer, "use_ema", False):
        yield
        return
    _averaging[workload], momentum = optimizer, optimizer.ema_momentum
    if AVERAGE_START in aligned and not hasattr(optimizer, "apply"):  # Keras 2, and so TensorFlow
        started = sys.modules["tensorflow"].cast(optimizer.iterations > 0, "float32")
        vars(optimizer)["ema_momentum"] = momentum * started
    try:
        yield
    finally:
        vars(optimizer)["ema_momentum"] = momentum


optimizers.listeners += [_watch, _watch_average]


def forget_other_step(model: Any) -> None:
    """Make the model trace its training step anew, if that was aligned otherwise than it is now."""
    wanted = REPEATED_ROWS in aligned
    if _made_dense.get(id(getattr(model, "optimizer", None)), wanted) != wanted:
        model.train_function = None


def drew(layer: Any, inputs: Any) -> None:
    name, given = type(layer).__name__, flatten(inputs)[:1]
    if name.startswith("Random") and is_stock(type(layer)) and hasattr(given[0], "shape"):
        shape = tuple(length or 32 for length in tuple(given[0].shape)[-3:])
        _augmenters.setdefault(name, (layer, (4, *shape)))


def turn_off(layer: Any) -> None:
    """Not by passing `training=False`, which Keras 3 would hand on to the layers that follow."""
    if "call" not in vars(layer):
        call = layer.call
        vars(layer)["call"] = like(call, lambda inputs, *_, **__: call(inputs, training=False))


def measure() -> list[Convention]:
    found = []
    with optimizers.unheard():
        for optimizer in _sparse[workload].values():
            with contextlib.suppress(Exception):  # Without an answer, nothing is excused.
                found.append(Convention(REPEATED_ROWS, _repeated_rows(optimizer)))
        with contextlib.suppress(Exception):
            found.append(Convention(AVERAGE_START, _average_start(_averaging[workload])))
    for name, (layer, shape) in list(_augmenters.items()):
        with contextlib.suppress(Exception):
            found.append(_augmentation(name, layer, shape))
    return found


def _repeated_rows(optimizer: Any) -> str:
    """How the optimizer treats a sparse gradient that names row 0 twice, and next only row 1."""
    config = {**optimizer.get_config(), "learning_rate": 0.1}

    def rows_after_each_step(dense: bool) -> Any:
        weight, fresh = (
            backend().variable(np.zeros((2, 1), "float32")),
            type(optimizer).from_config(config),
        )
        seen = []
        for rows, values in (([0, 0], [[0.1], [0.2]]), ([1], [[0.3]])):
            gradient = backend().sparse_rows(values, rows, [2, 1])
            fresh.apply_gradients([(backend().dense(gradient) if dense else gradient, weight)])
            seen.append(backend().to_array(weight)[0, 0].item())
        return np.array(seen)

    sparse, dense = rows_after_each_step(False), rows_after_each_step(True)
    if np.allclose(sparse, dense, rtol=1e-3, atol=0):
        return "summed"
    # Dividing by the root of 0.1^2 + 0.2^2, and not of 0.3^2. Adagrad adds its first accumulator.
    floor = config.get("initial_accumulator_value", 0)
    if np.isclose(sparse[0] / dense[0], np.sqrt((floor + 0.09) / (floor + 0.05)), rtol=1e-2):
        return "squared apart"
    resting = np.isclose(sparse[0], dense[0], rtol=1e-3) and sparse[1] == sparse[0]
    return "unused rows rest" if resting else "unknown"


def _average_start(optimizer: Any) -> str:
    """Return which weights the optimizer's average of them starts from."""
    config = {**optimizer.get_config(), "learning_rate": 0.1, "ema_momentum": 0.5}
    weight, fresh = backend().variable(np.zeros(1, "float32")), type(optimizer).from_config(config)
    fresh.apply_gradients([(backend().to_tensor([1.0]), weight)])
    [average] = fresh._model_variables_moving_average
    share = (backend().to_array(average) / backend().to_array(weight)).item()
    return {0.5: "initial", 1.0: "stepped"}.get(round(share, 3), "unknown")


def _augmentation(name: str, layer: Any, shape: tuple[int, ...]) -> Convention:
    """What a copy of the layer makes of fixed images and fixed draws."""
    images = draws.sample("uniform", "images", shape) * np.linspace(0, 255, shape[-2])[:, None]
    copy = type(layer).from_config(layer.get_config())
    vars(copy)["_pinprobe_key"] = name
    with draws.drawing(draws.Drawer("example")):
        output = backend().to_array(copy(backend().to_tensor(images, "float32"), training=True))
    along = draws.sample("normal", "direction", (8, output.size))
    figures = along @ output.ravel().astype("float64") / np.linalg.norm(output.ravel())
    family = "Keras 3" if hasattr(package_of(layer), "ops") else "Keras 2"
    return Convention(name, family, figures.tolist())
