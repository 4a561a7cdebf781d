"""The part of a `Backend` that a workload without Keras needs."""

from __future__ import annotations

import contextlib
import platform
from typing import Any, ContextManager

import numpy as np

from ...interface.base import Feeding, Inspection, Replication
from ...protocol import Device, ExecutedOp, Runtime


class Numpy(Inspection, Replication, Feeding):
    keras = None
    is_stateless = False

    def runtime(self) -> Runtime:
        return Runtime(
            platform.python_version(), np.__version__, "", [Device("CPU")], 0, False, "numpy"
        )

    def to_array(self, tensor: Any) -> Any:
        return np.asarray(tensor)

    def graph(self) -> Any:
        return None

    def seed(self, value: int) -> None:
        """Do nothing, since every task seeds Python and NumPy."""

    def share_draws(self) -> None:
        """Do nothing, since NumPy's seeded draws are the same in every release."""

    def random_ops(self, seen: set[str] | None = None) -> ContextManager[set[str]]:
        return contextlib.nullcontext(set())

    def executed(self, found: list[ExecutedOp] | None = None) -> ContextManager[list[ExecutedOp]]:
        return contextlib.nullcontext([])

    def device_memory(self) -> int:
        return 0
