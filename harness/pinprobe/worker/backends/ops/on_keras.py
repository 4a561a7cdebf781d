"""Run the table on Keras's other back ends: eagerly and compiled, forward and backward."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, cast
from unittest import mock

import keras
import numpy as np

from ...interface import backend
from ..keras3.backend import Keras3
from .cases import Case, Layer, Op, as_list, to_array
from .events import OpTrial
from .inputs import SMALL, Array, parse
from .recorder import TYPES, ProbeRecorder
from .stateful import Draw, Probe, Update


def reduced(probe: Probe) -> Probe:
    """Return the probe with fewer cases, since these back ends compile each shape anew.

    A function keeps its last small case, which has odd sizes past 16, and its large ones.
    """
    if isinstance(probe, Op):
        cases = probe.shapes.split(";")
        large = [case for case in cases if max(map(np.prod, parse(case))) > SMALL]
        small = [case for case in cases if case not in large]
        return replace(probe, shapes=";".join(small[-1:] + large))
    if isinstance(probe, Update):
        return replace(probe, shapes="3x17", modes=("eager",))
    return replace(probe, types=TYPES[:1], modes=("eager",)) if isinstance(probe, Draw) else probe


def run(probe: Probe, recorder: ProbeRecorder) -> None:
    """Run one probe. Compiling is the whole cost, so only the cheaper mode gets every case."""
    if not isinstance(probe, Op):
        probe.run(recorder)
        return
    framework = cast(Keras3, backend())
    mode = "graph" if framework.compiles_each_op else "eager"
    if mode == "graph" and recorder.brief:
        probe = replace(probe, shapes=probe.shapes.split(";")[0])
    cases = probe.cases()
    if mode == "graph" and not recorder.brief:
        _try(probe, recorder, cases[0], TYPES[0], "eager", gradients=False)
    elif mode == "eager" and framework.jit:
        _try(probe, recorder, cases[0], TYPES[0], "graph")
    for dtype in recorder.wanted(probe.types):
        for case in cases if dtype == TYPES[0] else cases[:1]:
            _try(probe, recorder, case, dtype, mode)


def _try(
    op: Op, recorder: ProbeRecorder, case: Case, dtype: str, mode: str, gradients: bool = True
) -> None:
    """Compare one case. Where there is no backward pass, the forward one is still compared."""
    for backward in (True, False) if gradients and case.varied else (False,):
        trial = OpTrial(dtype, mode, "forward+backward" if backward else "forward", case.shape)
        with recorder.attempt(trial), recorder.watch(dtype):
            outputs, slopes = _compute(op, case, trial, backward)
            recorder.record(replace(trial, direction="forward"), case.forward_error(outputs))
            if backward:
                recorder.record(replace(trial, direction="backward"), case.backward_error(slopes))
            return


def _compute(op: Op, case: Case, trial: OpTrial, backward: bool) -> list[list[Array]]:
    framework, count = cast(Keras3, backend()), len(case.shape.split())
    tensors = [
        _tensor(array, trial.dtype if at < count else TYPES[0])
        for at, array in enumerate(case.arrays)
    ]
    call = _pure(op, trial.dtype, tensors[:count]) if isinstance(op, Layer) else op.call

    def compute(tensors: list[Any], upstream: Any) -> tuple[list[Any], list[Any]]:
        def weighted(values: list[Any]) -> tuple[Any, list[Any]]:
            given = {**dict(enumerate(tensors)), **dict(zip(case.varied, values))}
            outputs = as_list(call(*given.values()))
            return keras.ops.sum(keras.ops.cast(outputs[0], "float32") * upstream), outputs

        if not backward:
            return as_list(call(*tensors)), []
        return framework.differentiate(weighted, [tensors[at] for at in case.varied])

    function = framework.jit(compute) if framework.jit and trial.mode == "graph" else compute
    results = framework.watched(function, tensors, _tensor(case.upstream, TYPES[0]))
    return [[to_array(tensor) for tensor in part] for part in results]


def _pure(op: Layer, dtype: str, inputs: list[Any]) -> Callable[..., Any]:
    """Return the layer as a pure function of its inputs and then its weights."""
    layer, add_weight = op.make(dtype), keras.layers.Layer.add_weight

    def add_zeros(*args: Any, **options: Any) -> Any:
        """Add a weight without its initializer, which would be compiled only to be replaced."""
        return add_weight(*args, **{**options, "initializer": _zeros})

    with mock.patch.object(keras.layers.Layer, "add_weight", add_zeros):
        layer(*(keras.KerasTensor(tuple(x.shape), x.dtype) for x in inputs))

    def call(*tensors: Any) -> Any:
        with keras.StatelessScope(list(zip(layer.weights, tensors[len(inputs) :]))):
            return layer(*tensors[: len(inputs)], **op.options)

    return call


def _zeros(shape: Any, dtype: Any = None) -> Array:
    return np.zeros(shape, "float32")


def _tensor(array: Array, dtype: str) -> Any:
    # Converted on the host, so that no result rests on the device's cast.
    return backend().to_tensor(array.astype(dtype) if array.dtype.kind == "f" else array)
