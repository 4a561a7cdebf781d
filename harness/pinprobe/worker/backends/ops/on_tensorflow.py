"""Run the table on TensorFlow: eagerly and in a graph, forward and backward."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, Sequence

import numpy as np
import tensorflow as tf

from .cases import Case, Layer, Op, as_list, to_array
from .events import OpTrial
from .inputs import Array
from .recorder import TYPES, ProbeRecorder
from .stateful import Draw, Probe

BOTH = "forward+backward"


def run(probe: Probe, recorder: ProbeRecorder) -> None:
    if isinstance(probe, Op):
        cases = probe.cases()
        for dtype in _usable(recorder, probe.types if probe.reference else TYPES[:1]):
            small = [case for case in cases if case.source.small]
            _Run(probe, recorder, dtype).run(cases if dtype == TYPES[0] else small)
    elif isinstance(probe, Draw):
        replace(probe, types=_usable(recorder, probe.types), as_count=tf.constant).run(recorder)
    else:
        probe.run(recorder)


def _usable(recorder: ProbeRecorder, types: Sequence[str]) -> Sequence[str]:
    """Return the types to probe.

    Up to 2.3, an op without a kernel is compiled for XLA_CPU, which is slow and can abort. That is
    most ops in bfloat16, and no setting keeps them off it.
    """
    types = recorder.wanted(types)
    if "bfloat16" in types and tf.config.experimental.list_logical_devices("XLA_CPU"):
        recorder.probed.unsupported["bfloat16"] = "this release leaves the type to XLA"
        return [dtype for dtype in types if dtype != "bfloat16"]
    return types


def _tensor(array: Array, dtype: str) -> Any:
    if array.dtype.kind != "f":
        return tf.constant(array)
    # Converted on the host, so that no result rests on the device's Cast.
    return tf.constant(array.astype("float32").astype(tf.as_dtype(dtype).as_numpy_dtype))


def _build(op: Op, dtype: str, inputs: list[Any]) -> tuple[Callable[..., Any], list[Any]]:
    """Return the function to call, and the variables that hold its parameters."""
    if not isinstance(op, Layer):
        return op.call, []
    layer, options = op.make(dtype), op.options
    layer(*inputs, **options)
    layer.set_weights([array.astype("float32") for array in op.parameters()])
    return lambda *tensors: layer(*tensors, **options), list(layer.weights)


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

    def _trial(self, mode: str, direction: str, case: Case) -> OpTrial:
        return OpTrial(self.dtype, mode, direction, case.shape)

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
            inputs = [_tensor(array, self.dtype) for array in case.arrays[: self.count]]
            if self.call is None:
                self.call, self.variables = _build(self.op, self.dtype, inputs)
            self._note(trial, case, self._forward(inputs))
            self.inputs[case] = inputs

    def _eager_backward(self, case: Case) -> None:
        trial = self._trial("eager", "backward", case)
        with self.recorder.attempt(trial):
            upstream = _tensor(case.upstream, self.dtype)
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

    def _check_inputs(self, trial: OpTrial, case: Case) -> None:
        """A fused kernel that works in place can overwrite a tensor that is still in use."""
        if not all(map(np.array_equal, map(to_array, self.inputs[case]), case.arrays)):
            self.recorder.record(replace(trial, direction="inputs"), 1)

    def _note(self, trial: OpTrial, case: Case, tensors: list[Any]) -> None:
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
