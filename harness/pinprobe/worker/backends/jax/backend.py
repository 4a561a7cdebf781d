"""JAX as a `Backend`."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator
from unittest import mock

import jax
from jax._src import monitoring, xla_bridge
from jax._src.interpreters import pxla

from ...protocol import Device, Setup
from ..keras3.backend import CPU, Ran
from ..keras3.stateless import Stateless

SAMPLERS = (
    "uniform normal truncated_normal randint bernoulli categorical permutation choice gamma beta "
    "binomial poisson exponential gumbel laplace dirichlet"
)


class Jax(Stateless):
    native_samplers = [(jax.random, SAMPLERS)]
    jit = staticmethod(jax.jit)
    compiles_each_op = True

    def __init__(self, setup: Setup) -> None:
        first = jax.devices()[0]
        tf32 = float(getattr(first, "compute_capability", 0)) >= 8
        super().__init__(
            setup, jax.__version__, Device(_type(first.client), first.device_kind), tf32
        )

    def differentiate(
        self, function: Callable[[list[Any]], tuple[Any, Any]], values: list[Any]
    ) -> tuple[Any, list[Any]]:
        gradients, result = jax.grad(function, has_aux=True)(values)
        return result, gradients

    def watching(self, ran: Ran) -> ContextManager[object]:
        """All that JAX executes is an XLA program on one device. Its first run passes by here."""
        execute = pxla.ExecuteReplicated.__call__

        def watched(program: Any, *args: Any) -> Any:
            ran("XlaLaunch", _type(program.backend))
            return execute(program, *args)

        return mock.patch.object(pxla.ExecuteReplicated, "__call__", watched)

    def eagerly(self) -> ContextManager[object]:
        return jax.disable_jit()

    def device_memory(self) -> int:
        if self.device.type == CPU.type:
            return 0
        counts = jax.devices()[0].memory_stats() or {}
        return counts.get("bytes_in_use") or sum(array.nbytes for array in jax.live_arrays())

    @contextlib.contextmanager
    def profile(self, scratch: Path) -> Iterator[dict[str, Any]]:
        found = {"tracing": 0.0}

        def add(event: str, seconds: float, **_: Any) -> None:
            found["tracing"] += seconds if "/compile/" in event else 0

        with mock.patch.object(monitoring, "_event_duration_secs_listeners", [add]):
            yield found


def _type(client: Any) -> str:
    """The name under which its plugin registered it, such as METAL or CUDA."""
    names = (name for name, known in xla_bridge.backends().items() if known is client)
    return next(names, client.platform).upper()
