"""Make a Keras Sequence give the same batches on every side.

Releases look ahead by different numbers of batches, and in other threads. That must not move the
random streams from which a Sequence augments or shuffles.
"""

from __future__ import annotations

import contextlib
import copy
import random
import threading
import weakref
from dataclasses import dataclass, field
from typing import Any, Iterator

import numpy as np

from ..instrument.patching import wrap
from ..interface.keras import callback_list
from . import draws

LOOKED_AT = 4
"""Keras reads this many of the first batches, or fewer, to learn their shapes."""
_lock = threading.RLock()


@dataclass
class _State:
    attributes: dict[str, Any]
    most: int | None = None
    length: int = 0
    """Its real number of batches, once Keras has asked a shortened one."""
    epoch: int = 0
    read: bool = False
    used: bool = False
    """Whether a step has been taken since it was read. Releases end empty epochs too."""
    first: dict[int, Any] = field(default_factory=dict)


_states: weakref.WeakKeyDictionary[Any, _State] = weakref.WeakKeyDictionary()


def install(package: Any) -> None:
    for mode in ("train", "test", "predict"):
        wrap(callback_list(package), f"on_{mode}_batch_end", _batch_end)
    wrap(callback_list(package), "_call_batch_hook", _batch_end)


def _batch_end(original: Any, *args: Any, **options: Any) -> Any:
    for state in list(_states.values()):
        state.used = state.read
    return original(*args, **options)


def steady(sequence: Any) -> None:
    if sequence not in _states:
        kept = (np.random.RandomState, np.random.Generator, random.Random, list, np.ndarray)
        small = {k: v for k, v in vars(sequence).items() if isinstance(v, kept)}
        _states[sequence] = _State({k: _copy(v) for k, v in small.items()})
        wrap(type(sequence), "__getitem__", _item)
        wrap(type(sequence), "__len__", _length)
        wrap(type(sequence), "on_epoch_end", _epoch_end)


def rewind(sequence: Any) -> None:
    """Put its order and its generators back as they were when it was first seen."""
    steady(sequence)
    state = _states[sequence]
    vars(sequence).update({name: _copy(value) for name, value in state.attributes.items()})
    _states[sequence] = _State(state.attributes)


def shorten(sequence: Any, most: int) -> None:
    """Make a Sequence report at most this many batches, until it is rewound.

    `steps_per_epoch` would not do, since some releases then read on before it reshuffles.
    """
    steady(sequence)
    _states[sequence].most = most


@contextlib.contextmanager
def restoring() -> Iterator[None]:
    """Give the Sequences that are shortened inside the block their length back at its end."""
    before = {id(state): state.most for state in _states.values()}
    try:
        yield
    finally:
        for state in _states.values():
            state.most = before.get(id(state))


def _copy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy() if value.ndim == 1 else value  # An order has one axis; data has more.
    return list(value) if isinstance(value, list) else copy.deepcopy(value)


@contextlib.contextmanager
def _seeded(*key: int) -> Iterator[None]:
    with _lock, draws.drawing(draws.Drawer(f"batch {key}", once=True)):
        before = random.getstate(), np.random.get_state()
        random.seed(str(key))
        np.random.seed(key)
        try:
            yield
        finally:
            random.setstate(before[0])
            np.random.set_state(before[1])


def _state(sequence: Any) -> _State | None:
    return _states.get(sequence) if draws.settings.sharing else None


def _item(original: Any, sequence: Any, index: Any) -> Any:
    state = _state(sequence)
    if state is None or not isinstance(index, (int, np.integer)) or index < 0:
        return original(sequence, index)
    state.read = True
    if index in state.first:
        return state.first[int(index)]
    with _seeded(state.epoch, int(index)):
        batch = original(sequence, _real_index(state, index))
    return state.first.setdefault(int(index), batch) if index < LOOKED_AT else batch


def _real_index(state: _State, index: Any) -> Any:
    """Return the real index of a batch, so that a shortened Sequence ends with its own last one."""
    most = state.most
    if not (most and state.length and index == most - 1 > 0):
        return index
    return max(index, state.length - 1)


def _length(original: Any, sequence: Any) -> int:
    state = _states.get(sequence)
    if not (state and state.most):
        return original(sequence)
    state.length = original(sequence)
    return min(state.length, state.most)


def _epoch_end(original: Any, sequence: Any) -> Any:
    state = _state(sequence)
    if state is None:
        return original(sequence)
    if not state.used:
        return None
    state.epoch, state.first, state.read, state.used = state.epoch + 1, {}, False, False
    with _seeded(state.epoch):
        return original(sequence)
