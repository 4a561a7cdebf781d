"""One set of inputs for a probe, with the results that they should give."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Sequence

import numpy as np

from ...interface import backend
from ...reference import distance
from .inputs import Array, CaseRandom, Fill, normal, parse
from .recorder import TYPES
from .slopes import Slopes


def as_list(outputs: Any) -> list[Any]:
    return list(outputs) if isinstance(outputs, (list, tuple)) else [outputs]


def to_array(tensor: Any) -> Array:
    array = backend().to_array(tensor)
    return array.astype("float32") if "float" in array.dtype.name else array


def draw(name: str, shapes: str, fills: Sequence[Fill]) -> tuple[CaseRandom, list[Array]]:
    """An input without a fill of its own is `normal`."""
    sizes = parse(shapes)
    source = CaseRandom(name + shapes, sizes)
    padded = [*fills, *[normal] * len(sizes)]
    return source, [fill(source, size) for fill, size in zip(padded, sizes)]


class Case:
    """`arrays` are the inputs, then a layer's weights. `varied` are those to differentiate by."""

    def __init__(
        self, shape: str, source: CaseRandom, arrays: list[Array], varied: list[int]
    ) -> None:
        self.shape, self.source, self.arrays, self.varied = shape, source, arrays, varied
        self.outputs: list[Array] = []
        self.upstream: Array = None
        """The gradient that reaches the first output."""
        self._slopes: list[Slopes] = []
        self._gradients: list[Array] = []

    def expect(self, reference: Callable[..., Any]) -> None:
        self._expect_outputs(as_list(reference(*self.arrays)))
        value = float(np.sum(self.outputs[0] * self.upstream))
        for at in self.varied:

            def loss(moved: Array, at: int = at) -> float:
                outputs = reference(*self.arrays[:at], moved, *self.arrays[at + 1 :])
                return float(np.sum(as_list(outputs)[0] * self.upstream))

            self._slopes.append(Slopes(loss, self.arrays[at], value, self.source))

    def forward_error(self, outputs: list[Array]) -> float:
        """Without a reference, the first result stands in for it, so the modes must agree."""
        if not self.outputs:
            self._expect_outputs(outputs)
        return max(map(distance.elementwise, outputs, self.outputs))

    def backward_error(self, gradients: list[Array]) -> float:
        if self._slopes:
            return max(slopes.error(g) for slopes, g in zip(self._slopes, gradients))
        self._gradients = self._gradients or gradients
        return max(map(distance.elementwise, gradients, self._gradients))

    def _expect_outputs(self, outputs: list[Array]) -> None:
        self.outputs = [np.asarray(output) for output in outputs]
        self.upstream = np.asarray(normal(self.source, self.outputs[0].shape))


@dataclass
class Op:
    """A probe of a function: what to call, on what, and what it should give."""

    name: str
    call: Any
    """A function, or `ByBackend`."""
    reference: Callable[..., Any] | None
    """In float64 NumPy. Without one, the result is compared with the control's."""
    shapes: str
    """The cases, as in `4x8 8; 1x1 1`. Each input keeps its rank from case to case."""
    fills: Sequence[Fill] = ()
    gradients: int | None = None
    """How many of the leading inputs to differentiate by. Default: all that are floats."""
    types: Sequence[str] = TYPES
    static: bool = False
    """Trace each case with its own shapes, which some of TensorFlow's graph rewrites need."""
    loops: bool = False
    """A recurrent layer takes a second to trace, so its graph holds it only once."""

    def cases(self) -> list[Case]:
        return [self._case(shape.strip()) for shape in self.shapes.split(";")]

    def parameters(self) -> list[Array]:
        return []

    def _case(self, shape: str) -> Case:
        source, inputs = draw(self.name, shape, self.fills)
        arrays = inputs + self.parameters()
        floats = [at for at, array in enumerate(arrays) if array.dtype.kind == "f"]
        case = Case(shape, source, arrays, floats[: self.gradients])
        if self.reference:
            case.expect(self.reference)
        return case


@dataclass
class Layer(Op):
    """`call` makes the layer from a `dtype`. `reference` takes the inputs, then the weights."""

    weights: str = ""
    weight_fills: Sequence[Fill] = ()
    training: bool = False

    def parameters(self) -> list[Array]:
        return draw(self.name, self.weights, self.weight_fills)[1] if self.weights else []

    def make(self, dtype: str) -> Any:
        return self.call(dtype=dtype if dtype == "float32" else f"mixed_{dtype}")

    @property
    def options(self) -> dict[str, bool]:
        return {"training": True} if self.training else {}
