"""Probes of a function or a layer: eagerly and compiled, forward and backward."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Callable, Sequence, cast

import keras
from keras import ops

from ....tasks.ops.cases import Case, Function, as_list, draw, to_array
from ....tasks.ops.events import Trial
from ....tasks.ops.inputs import Array, Fill
from ....tasks.ops.recorder import TYPES, ProbeRecorder
from ... import backend
from ..backend import Keras3


class Op(Function):
    def run(self, recorder: ProbeRecorder) -> None:
        """Compiling is the whole cost, so only the cheaper mode gets every case."""
        cases, framework = self.cases(), cast(Keras3, backend())
        mode = "graph" if framework.compiles_each_op else "eager"
        if framework.compiles_each_op:
            self._try(recorder, cases[0], TYPES[0], "eager", gradients=False)
        elif framework.jit:
            self._try(recorder, cases[0], TYPES[0], "graph", bool(cases[0].varied))
        for dtype in recorder.wanted(self.types):
            for case in cases if dtype == TYPES[0] else cases[:1]:
                self._try(recorder, case, dtype, mode, bool(case.varied))

    def build(self, dtype: str, inputs: list[Any]) -> Callable[..., Any]:
        """A pure function of the inputs and then the parameters."""
        return self.call

    def _try(
        self, recorder: ProbeRecorder, case: Case, dtype: str, mode: str, gradients: bool
    ) -> None:
        """Where there is no backward pass, the forward one is still compared."""
        for backward in (True, False) if gradients else (False,):
            trial = Trial(dtype, mode, "forward+backward" if backward else "forward", case.shape)
            with recorder.attempt(trial), recorder.watch(dtype):
                outputs, slopes = self._compute(case, trial, backward)
                recorder.record(replace(trial, direction="forward"), case.forward_error(outputs))
                if backward:
                    error = case.backward_error(slopes)
                    recorder.record(replace(trial, direction="backward"), error)
                return

    def _compute(self, case: Case, trial: Trial, backward: bool) -> list[list[Array]]:
        framework, count = cast(Keras3, backend()), len(case.shape.split())
        tensors = [
            _tensor(array, trial.dtype if at < count else TYPES[0])
            for at, array in enumerate(case.arrays)
        ]
        call = self.build(trial.dtype, tensors[:count])

        def compute(tensors: list[Any], upstream: Any) -> tuple[list[Any], list[Any]]:
            def weighted(values: list[Any]) -> tuple[Any, list[Any]]:
                given = {**dict(enumerate(tensors)), **dict(zip(case.varied, values))}
                outputs = as_list(call(*given.values()))
                return ops.sum(ops.cast(outputs[0], "float32") * upstream), outputs

            if not backward:
                return as_list(call(*tensors)), []
            return framework.differentiate(weighted, [tensors[at] for at in case.varied])

        run = framework.jit(compute) if framework.jit and trial.mode == "graph" else compute
        results = framework.watched(run, tensors, _tensor(case.upstream, TYPES[0]))
        return [[to_array(tensor) for tensor in part] for part in results]


@dataclass
class Layer(Op):
    """`call` makes the layer from a `dtype`. `reference` takes the inputs, then the weights."""

    weights: str = ""
    weight_fills: Sequence[Fill] = ()
    training: bool = False

    def parameters(self) -> list[Array]:
        return draw(self.name, self.weights, self.weight_fills)[1] if self.weights else []

    def build(self, dtype: str, inputs: list[Any]) -> Callable[..., Any]:
        layer = self.call(dtype=dtype if dtype == "float32" else f"mixed_{dtype}")
        layer(*(keras.KerasTensor(tuple(x.shape), x.dtype) for x in inputs))
        options = {"training": True} if self.training else {}

        def call(*tensors: Any) -> Any:
            with keras.StatelessScope(list(zip(layer.weights, tensors[len(inputs) :]))):
                return layer(*tensors[: len(inputs)], **options)

        return call


def _tensor(array: Array, dtype: str) -> Any:
    # Converted on the host, so that no result rests on the device's cast.
    return backend().to_tensor(array.astype(dtype) if array.dtype.kind == "f" else array)
