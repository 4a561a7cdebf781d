"""Probes of a function or a Keras layer: eagerly and in a graph, forward and backward."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Callable, Sequence

import numpy as np
import tensorflow as tf

from ....tasks.ops.cases import Case, Function, as_list, draw, to_array
from ....tasks.ops.events import Trial
from ....tasks.ops.inputs import Array, Fill
from ....tasks.ops.recorder import TYPES, ProbeRecorder
from . import to_tensor, usable

BOTH = "forward+backward"


@dataclass
class Op(Function):
    static: bool = False
    """Trace each case with its own shapes, which some graph rewrites need."""
    loops: bool = False
    """A recurrent layer takes a second to trace, so its graph holds it only once."""

    def run(self, recorder: ProbeRecorder) -> None:
        cases = self.cases()
        for dtype in usable(recorder, self.types if self.reference else TYPES[:1]):
            _Run(self, recorder, dtype).run(
                [c for c in cases if c.source.small or dtype == TYPES[0]]
            )

    def build(self, dtype: str, inputs: list[Any]) -> tuple[Callable[..., Any], list[Any]]:
        """The function to call, and the variables that hold its parameters."""
        return self.call, []


@dataclass
class Layer(Op):
    """`call` makes the layer from a `dtype`. `reference` takes the inputs, then the weights."""

    weights: str = ""
    weight_fills: Sequence[Fill] = ()
    training: bool = False

    def parameters(self) -> list[Array]:
        return draw(self.name, self.weights, self.weight_fills)[1] if self.weights else []

    def build(self, dtype: str, inputs: list[Any]) -> tuple[Callable[..., Any], list[Any]]:
        layer = self.call(dtype=dtype if dtype == "float32" else f"mixed_{dtype}")

        def call(*tensors: Any) -> Any:
            return layer(*tensors, training=True) if self.training else layer(*tensors)

        call(*inputs)
        layer.set_weights([array.astype("float32") for array in self.parameters()])
        return call, list(layer.weights)


class _Run:
    """One probe in one type."""

    def __init__(self, op: Op, recorder: ProbeRecorder, dtype: str) -> None:
        self.op, self.recorder, self.dtype = op, recorder, dtype
        self.count = len(op.shapes.split(";")[0].split())
        self.call: Callable[..., Any] | None = None
        self.variables: list[Any] = []
        self.inputs: dict[Case, list[Any]] = {}
        self.upstream: dict[Case, Any] = {}
        """For the cases whose backward pass ran eagerly."""

    def run(self, cases: list[Case]) -> None:
        for case in cases:
            self._eager_forward(case)
            if case in self.inputs and case.varied:
                self._eager_backward(case)
        # Only what ran eagerly is traced, so that one missing kernel can't sink a whole graph.
        groups: dict[Any, list[Case]] = {}
        for case in self.inputs:
            groups.setdefault((case in self.upstream, self.op.static and case), []).append(case)
        for (backward, _), group in groups.items():
            if not self._in_graph(group, backward) and backward:
                self._in_graph(group, backward=False)

    def _trial(self, mode: str, direction: str, case: Case) -> Trial:
        return Trial(self.dtype, mode, direction, case.shape)

    def _forward(self, inputs: list[Any]) -> list[Any]:
        assert self.call
        return as_list(self.call(*inputs))

    def _backward(self, varied: list[int], inputs: list[Any], upstream: Any) -> tuple[Any, Any]:
        sources = [[*inputs, *self.variables][at] for at in varied]
        with tf.GradientTape() as tape:
            tape.watch([inputs[at] for at in varied if at < self.count])
            outputs = self._forward(inputs)
        gradients = tape.gradient(outputs[0], sources, tf.cast(upstream, outputs[0].dtype))
        return outputs, [
            tf.zeros_like(source) if gradient is None else tf.convert_to_tensor(gradient)
            for source, gradient in zip(sources, gradients)
        ]

    def _eager_forward(self, case: Case) -> None:
        trial = self._trial("eager", "forward", case)
        with self.recorder.attempt(trial):
            inputs = [to_tensor(array, self.dtype) for array in case.arrays[: self.count]]
            if self.call is None:
                self.call, self.variables = self.op.build(self.dtype, inputs)
            self._note(trial, case, self._forward(inputs))
            self.inputs[case] = inputs

    def _eager_backward(self, case: Case) -> None:
        trial = self._trial("eager", "backward", case)
        with self.recorder.attempt(trial):
            upstream = to_tensor(case.upstream, self.dtype)
            self._note(trial, case, self._backward(case.varied, self.inputs[case], upstream)[1])
            self.upstream[case] = upstream

    def _in_graph(self, cases: list[Case], backward: bool) -> bool:
        """Returns whether the graph could be built and run."""
        graph = None
        for case in cases:
            trial = self._trial("graph", "forward", case)
            with self.recorder.attempt(replace(trial, direction=BOTH) if backward else trial):
                arguments = self._arguments(case, backward)
                if graph is None:
                    traced = self._trace(cases, backward)
                    with self.recorder.watch(self.dtype):
                        outputs, gradients = traced(*arguments)
                    graph = traced
                else:
                    outputs, gradients = graph(*arguments)
                self._note(trial, case, outputs)
                self._check_inputs(trial, case)
                if backward:
                    self._note(replace(trial, direction="backward"), case, gradients)
            if graph is None:
                return False
        return True

    def _arguments(self, case: Case, backward: bool) -> list[Any]:
        inputs = self.inputs[case]
        return [*inputs, *inputs, self.upstream[case]] if backward else inputs

    def _trace(self, cases: list[Case], backward: bool) -> Any:
        """One graph for all cases. With a backward pass, it holds the op twice, on separate inputs.

        Back ends fuse a forward pass differently when no gradient needs its inner values.
        """

        def both(*tensors: Any) -> tuple[list[Any], list[Any]]:
            alone, rest = list(tensors[: self.count]), list(tensors[self.count :])
            if not backward:
                return self._forward(alone), []
            outputs, gradients = self._backward(cases[0].varied, rest[:-1], rest[-1])
            return (outputs if self.op.loops else self._forward(alone)), gradients

        arguments = [self._arguments(case, backward) for case in cases]
        specs = [_covering(tensors) for tensors in zip(*arguments)]
        return tf.function(both, autograph=False).get_concrete_function(*specs)

    def _check_inputs(self, trial: Trial, case: Case) -> None:
        """A fused kernel that works in place can overwrite a tensor that is still in use."""
        if not all(map(np.array_equal, map(to_array, self.inputs[case]), case.arrays)):
            self.recorder.record(replace(trial, direction="inputs"), 1)

    def _note(self, trial: Trial, case: Case, tensors: list[Any]) -> None:
        if any(tensor.shape == [0] and tensor.dtype != self.dtype for tensor in tensors):
            # As 2.8 has for bfloat16 convolutions, when oneDNN is off.
            raise NotImplementedError("the kernel is a placeholder, which gives no output")
        arrays = [to_array(tensor) for tensor in tensors]
        measure = case.forward_error if trial.direction == "forward" else case.backward_error
        self.recorder.record(trial, measure(arrays))
        if self.op.reference is None and trial.mode == "eager":
            self.recorder.save(trial, np.concatenate([array.ravel() for array in arrays]))


def _covering(tensors: Sequence[Any]) -> Any:
    """A size that differs between the cases is left open."""
    sizes = zip(*(tensor.shape.as_list() for tensor in tensors))
    return tf.TensorSpec([s[0] if len(set(s)) == 1 else None for s in sizes], tensors[0].dtype)
