"""What the tasks need of a framework."""

from __future__ import annotations

import abc
import contextlib
import itertools
from pathlib import Path
from typing import Any, Callable, ContextManager, Sequence

from ..protocol import ExecutedOp, Runtime
from ..task import Task


class Tap(abc.ABC):
    """Carries a value out of a compiled training step."""

    @abc.abstractmethod
    def write(self, tensor: Any) -> None: ...

    @abc.abstractmethod
    def read(self) -> Any:
        """None where the value couldn't be carried out."""


class Backend(abc.ABC):
    keras: Any
    """The Keras that a workload gets unless it imports another."""
    compiles_each_op = False
    """Whether eager code is compiled too, one op and one shape at a time, which is slow."""
    is_stateless = False
    """Whether a loop of the user's own may hold its weights outside Keras's variables."""

    @abc.abstractmethod
    def runtime(self) -> Runtime: ...

    @abc.abstractmethod
    def seed(self, value: int) -> None: ...

    @abc.abstractmethod
    def to_tensor(self, array: Any, dtype: Any = None) -> Any: ...

    @abc.abstractmethod
    def to_array(self, tensor: Any) -> Any:
        """Waits for the device. A sparse gradient becomes dense."""

    @abc.abstractmethod
    def gather(self, tensor: Any, rows: Any) -> Any: ...

    @abc.abstractmethod
    def variable(self, array: Any) -> Any: ...

    @abc.abstractmethod
    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function as a graph, where the framework has graphs."""

    @abc.abstractmethod
    def gradients(
        self, model: Any, x: Any, weights: Sequence[Any], along: Callable[[Any], Any]
    ) -> tuple[Any, list[Any]]:
        """The first output in inference, and the gradients of the outputs weighted by `along`."""

    @abc.abstractmethod
    def share_draws(self) -> None:
        """Make the samplers take their numbers from `draws.draw`."""

    @abc.abstractmethod
    def graph(self) -> Any:
        """What is being traced, or None in eager code."""

    @abc.abstractmethod
    def from_pool(self, values: Any, clock: Any, shape: Any, steady: bool = False) -> Any:
        """As `draws.from_pool`, for a clock and a shape that may be traced."""

    @abc.abstractmethod
    def step_count(self, model: Any, optimizer: Any, arguments: Sequence[Any]) -> Any:
        """The optimizer's steps so far, at the start of a `train_step` with these arguments."""

    @abc.abstractmethod
    def tap(self, shape: Sequence[int]) -> Tap: ...

    @abc.abstractmethod
    def executed(self, found: list[ExecutedOp] | None = None) -> ContextManager[list[ExecutedOp]]:
        """The list is filled in when the block ends, with the ops that first ran inside it."""

    @abc.abstractmethod
    def random_ops(self, seen: set[str] | None = None) -> ContextManager[set[str]]:
        """Collect the samplers that draw inside the block and aren't shared."""

    @abc.abstractmethod
    def device_memory(self) -> int:
        """Bytes in use by the devices' own count; 0 where they keep none."""

    def training_call(self, model: Any) -> Callable[[Any], Any]:
        """The model with training on, as a graph whose random generators move with each call."""
        return self.compiled(lambda x: model(x, training=True))

    def entry_points(self) -> dict[str, list[tuple[Any, str]]]:
        """The framework's own calls that a script is followed through, as owners and names.

        The kinds are `function` (a compiled function's call), `gradient`, `save` and `restore`.
        """
        return {}

    def sync(self, model: Any) -> None:  # noqa: B027
        """Make the model's variables readable in the middle of `fit`, or after it has failed."""

    def profile(self, scratch: Path) -> ContextManager[dict[str, Any]]:
        """The dict is filled in when the block ends, with the fields of `Profiled` in seconds."""
        return contextlib.nullcontext({})

    def scope_of(self, model: Any) -> ContextManager[object]:
        """Where the model's variables must be made."""
        return contextlib.nullcontext()

    def replicas_of(self, model: Any) -> list[str] | None:
        """The device type of each of the model's replicas, or None if it isn't distributed."""
        return None

    def replicated(self, most: int) -> Callable[[Any], ContextManager[object]]:
        """Given a workload's module, a scope in which its model gets up to `most` replicas."""
        raise NotImplementedError

    def record_ops(self, task: Task) -> ContextManager[object]:
        """Run eagerly inside the block, and report each op and layer for `diagnose`."""
        return contextlib.nullcontext()

    def tune_input(self, allowed: bool) -> None:  # noqa: B027
        """Whether input pipelines that start from now on may tune their threads and buffers."""

    def repeated(self, batch: tuple[Any, ...]) -> Any:
        """One batch over and over, as data for `fit`."""
        return (batch for _ in itertools.count())

    def sparse_rows(self, values: Any, rows: Any, shape: Sequence[int]) -> Any:
        """This and the next are needed only where gradients can be sparse."""
        raise NotImplementedError

    def dense(self, gradient: Any) -> Any:
        raise NotImplementedError
