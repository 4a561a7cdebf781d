"""Which of torch's ops ran, and where.

Watching turns off torch.compile and some of torch's shortcuts, so only each module's first call
is watched.
"""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ...interface.nests import flatten
from ..keras3.backend import Ran

COPIES = ("_to_copy", "copy_", "clone", "lift_fresh", "scalar_tensor", "empty", "_unsafe_view")
_waiting: list[_DispatchWatch] = []


class _DispatchWatch(TorchDispatchMode):
    def __init__(self, ran: Ran) -> None:
        super().__init__()
        self.ran = ran

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), options: Any = None) -> Any:
        result = op(*args, **(options or {}))
        name = op.overloadpacket.__name__
        if not (getattr(op, "is_view", False) or name in COPIES):
            for tensor in filter(torch.is_tensor, flatten(result)):
                if not tensor.is_meta:
                    self.ran(name, tensor.device.type.upper())
        return result


def call(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Watch this call, if that is wanted and isn't being done already."""
    if not _waiting:
        return function(*args, **options)
    watch = _waiting.pop()
    try:
        with watch:
            return function(*args, **options)
    finally:
        _waiting.append(watch)


@contextlib.contextmanager
def watching(ran: Ran) -> Iterator[None]:
    original, seen = torch.nn.Module.__call__, set()

    def first_call(module: Any, *args: Any, **options: Any) -> Any:
        if torch._dynamo.is_compiling() or id(module) in seen:
            return original(module, *args, **options)
        if any(torch.is_tensor(leaf) and not leaf.is_meta for leaf in flatten(args)):
            seen.add(id(module))
        return call(original, module, *args, **options)

    _waiting.append(_DispatchWatch(ran))
    try:
        with mock.patch.object(torch.nn.Module, "__call__", first_call):
            yield
    finally:
        _waiting.pop()
