"""What the tasks need of a framework, as one small interface for each job."""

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
        """Return the last value written, or None where it couldn't be carried out."""


class TorchListener:
    """Hears how a script uses PyTorch without Keras. By default it does nothing."""

    def batches(self, length: int, is_shuffled: bool) -> int:
        """Return how many of a loader's batches the script gets."""
        return length

    def loaded(self, name: str, earlier: int, number: int, batch: Any) -> None:
        """Hear of a batch, with the number of earlier passes over its data and its own number."""

    def calling(self, module: Any, args: Any, options: Any) -> ContextManager[list[Any]]:
        """Surround the call of an outermost module, and give a list for its result."""
        return contextlib.nullcontext([])

    def inner(self, module: Any, result: Any) -> None:
        """Hear what a module has returned to another."""

    def backward(self, losses: Any, scale: float) -> ContextManager[None]:
        return contextlib.nullcontext()

    def gradients(self, optimizer: Any, loss: Any) -> None:
        """Hear that an optimizer is about to use its gradients, with its closure's result."""

    def stepped(self, optimizer: Any) -> None:
        """Hear that an optimizer has taken a step."""

    def training(self, trainer: Any, name: str, stop: Callable[[], None]) -> ContextManager[Any]:
        """Surround a call of a library's trainer. Give a dict for what it has logged."""
        return contextlib.nullcontext({})


class Tensors(abc.ABC):
    """Moves values between NumPy and the framework."""

    @abc.abstractmethod
    def to_tensor(self, array: Any, dtype: Any = None) -> Any: ...

    @abc.abstractmethod
    def to_array(self, tensor: Any) -> Any:
        """Return a tensor as an array, once the device is done. A sparse one becomes dense."""

    @abc.abstractmethod
    def gather(self, tensor: Any, rows: Any) -> Any: ...

    @abc.abstractmethod
    def variable(self, array: Any) -> Any: ...

    def sparse_rows(self, values: Any, rows: Any, shape: Sequence[int]) -> Any:
        """Return a sparse gradient. Only a framework that has those needs this and `dense`."""
        raise NotImplementedError

    def dense(self, gradient: Any) -> Any:
        raise NotImplementedError


class Graphs(abc.ABC):
    """Compiles and differentiates a model's code."""

    compiles_each_op = False
    """Whether eager code is compiled too, one op and one shape at a time, which is slow."""
    is_stateless = False
    """Whether a loop of the user's own may hold its weights outside Keras's variables."""

    @abc.abstractmethod
    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return the function as a graph, where the framework has graphs."""

    def training_call(self, model: Any) -> Callable[[Any], Any]:
        """Return the model in training mode, as a graph that draws anew in each call."""
        return self.compiled(lambda x: model(x, training=True))

    @abc.abstractmethod
    def gradients(
        self, model: Any, x: Any, weights: Sequence[Any], along: Callable[[Any], Any]
    ) -> tuple[Any, list[Any]]:
        """Return the first output in inference, and the gradients of all, weighted by `along`."""

    @abc.abstractmethod
    def tap(self, shape: Sequence[int]) -> Tap: ...

    def sync(self, model: Any) -> None:  # noqa: B027
        """Make the model's variables readable in the middle of `fit`, or after it has failed."""


class Sampling(abc.ABC):
    """Gives every side the same random draws."""

    @abc.abstractmethod
    def seed(self, value: int) -> None: ...

    @abc.abstractmethod
    def share_draws(self) -> None:
        """Make the samplers take their numbers from `draws.draw`."""

    @abc.abstractmethod
    def graph(self) -> Any:
        """Return what is being traced, or None in eager code."""

    @abc.abstractmethod
    def from_pool(self, values: Any, clock: Any, shape: Any, steady: bool = False) -> Any:
        """Do as `draws.from_pool` does, for a clock and a shape that may be traced."""

    @abc.abstractmethod
    def step_count(self, model: Any, optimizer: Any, arguments: Sequence[Any]) -> Any:
        """Return the optimizer's steps at the start of a `train_step` with these arguments."""

    @abc.abstractmethod
    def random_ops(self, seen: set[str] | None = None) -> ContextManager[set[str]]:
        """Collect the samplers that draw inside the block and aren't shared."""


class Inspection(abc.ABC):
    """Says what the framework runs, where, and at what cost."""

    @abc.abstractmethod
    def executed(self, found: list[ExecutedOp] | None = None) -> ContextManager[list[ExecutedOp]]:
        """Give a list that is filled when the block ends, with the ops that first ran in it."""

    @abc.abstractmethod
    def device_memory(self) -> int:
        """Return the bytes in use by the devices' own count; 0 where they keep none."""

    def entry_points(self) -> dict[str, list[tuple[Any, str]]]:
        """Return the framework's calls that a script is followed through, as owners and names.

        The kinds are `function` (a compiled function's call), `gradient`, `save` and `restore`.
        """
        return {}

    def listen(self, listener: TorchListener) -> None:  # noqa: B027
        """Tell the listener how the script uses the framework, where that is without Keras."""

    def has_optimizer(self) -> bool:
        """For a listener, return whether the script holds an optimizer."""
        return False

    def inference(self, module: Any, args: Any, options: Any) -> Callable[[], Any] | None:
        """For a listener, return a function that repeats a model's call, if it can be repeated."""
        return None

    def profile(self, scratch: Path) -> ContextManager[dict[str, Any]]:
        """Give a dict that is filled when the block ends, with the fields of `Profiled`."""
        return contextlib.nullcontext({})

    def record_ops(self, task: Task) -> ContextManager[object]:
        """Run eagerly inside the block, and report each op and layer for `diagnose`."""
        return contextlib.nullcontext()


class Replication:
    """Trains a model on several devices. By default a back end has only one."""

    def scope_of(self, model: Any) -> ContextManager[object]:
        """Return the scope in which the model's variables must be made."""
        return contextlib.nullcontext()

    def replicas_of(self, model: Any) -> list[str] | None:
        """Return each replica's device type, or None if the model isn't distributed."""
        return None

    def replicated(self, most: int) -> Callable[[Any], ContextManager[object]]:
        """Return a function from a workload's module to a scope with up to `most` replicas."""
        raise NotImplementedError


class Feeding:
    """Controls the framework's own input pipelines. By default it has none."""

    def tune_input(self, allowed: bool) -> None:
        """Set whether input pipelines that start from now on may tune their threads and buffers."""

    def repeated(self, batch: tuple[Any, ...]) -> Any:
        """Return one batch over and over, as data for `fit`."""
        return (batch for _ in itertools.count())


class Backend(Tensors, Graphs, Sampling, Inspection, Replication, Feeding):
    """One framework, once it is loaded."""

    keras: Any
    """The Keras that a workload gets unless it imports another. None where it uses no Keras."""

    @abc.abstractmethod
    def runtime(self) -> Runtime: ...
