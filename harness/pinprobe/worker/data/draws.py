"""Random draws that are the same in every environment.

A seed means different things in different releases and on different devices. So each draw takes
its numbers from NumPy, by who draws, which of its draws this is, and a clock. None of these depends
on the order in which a release calls layers, or on how often it traces them.

The clock is the optimizer's step inside a training step, the element's number inside a dataset's
`map`, and the number of earlier calls in eager code and in a `tf.function` of the user's.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import random
import threading
import weakref
import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Any, Callable, Iterator

import numpy as np

from .. import sites
from ..instrument.patching import wrap
from ..interface import backend

POOL = 32749
"""A prime, so that no row length divides it, whose square fits in 32 bits."""
JUMP = 12289
"""How far one tick of the clock moves a draw in its pool."""
LIBRARIES = ("keras", "tf_keras", "tensorflow")


@dataclass
class Drawer:
    """A layer's call, a training step, a dataset's function or a weight's initializer."""

    key: str
    clock: Any = 0
    graph: Any = None
    """The graph that the clock belongs to, if it is a tensor."""
    once: bool = False
    """It never draws again, so it needs no pool."""
    recurrent: bool = False
    is_real: bool = False
    """Whether the framework's own samplers draw under it, so that their pattern can be seen."""
    count: int = 0
    reals: list[Any] | None = None
    """A list that is to get the first numbers of each real draw under it, as traced tensors."""


class _Settings:
    sharing = True
    reshuffles = False
    """Whether a shuffled dataset gets a new order for each pass, where it really would."""
    nudge, pattern = 0.0, 0
    replicas: tuple[int, int] | None = None
    """A global batch and its number of replicas, each of which draws for its own rows alike."""
    made = 0
    """How many draws have been shared, other than those of initial weights."""


settings = _Settings()
_calls: Counter[str] = Counter()
_traces: weakref.WeakKeyDictionary[Any, Drawer] = weakref.WeakKeyDictionary()
_local = threading.local()
_library_seeds = random.Random(0)
_default_rng = np.random.default_rng


def stack() -> list[Drawer]:
    return vars(_local).setdefault("stack", [])


@contextlib.contextmanager
def drawing(drawer: Drawer) -> Iterator[Drawer]:
    stack().append(drawer)
    try:
        yield drawer
    finally:
        stack().pop()


@contextlib.contextmanager
def real() -> Iterator[None]:
    """Inside the block, the framework's own samplers draw."""
    before, settings.sharing = settings.sharing, False
    try:
        yield
    finally:
        settings.sharing = before


def is_sharing() -> bool:
    """Return whether this thread's samplers take their numbers from `draw` just now."""
    return settings.sharing and not (stack() and stack()[-1].is_real)


def really(original: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Call a sampler or an initializer with the framework's own draws, in this thread alone."""
    with drawing(Drawer("real", is_real=True)):
        return original(*args, **options)


def inner(key: str, recurrent: bool = False) -> Drawer:
    """A drawer on the clock of the one that calls it. An outermost eager one counts its calls."""
    if stack():
        return Drawer(key, stack()[-1].clock, stack()[-1].graph, recurrent=recurrent)
    return Drawer(key, count_call(key) if backend().graph() is None else 0, recurrent=recurrent)


def count_call(key: str) -> int:
    _calls[key] += 1
    return _calls[key] - 1


def draw(kind: str, shape: Any, calls: Callable[[], Any] = int) -> Any:
    """Return float32 `uniform`, `normal` or `truncated` numbers, in a tensor or a NumPy array.

    `calls` gives the clock of a traced function that has no other.
    """
    graph = backend().graph()
    drawer = stack()[-1] if stack() else _outside_any_layer(graph)
    key, drawer.count = f"{drawer.key}#{drawer.count}", drawer.count + 1
    if drawer.once:
        return nudged(sample(kind, key, tuple(map(int, shape))))
    settings.made += 1
    clock = drawer.clock
    # A clock can't cross into a function of the user's, whose trace outlives this one.
    if drawer.graph is not graph:
        clock = int(clock) if drawer.graph is None else 0
        clock += 0 if graph is None else calls()
    if drawer.recurrent:
        # Releases draw one mask or one for each gate, for each sequence or for each time step.
        return backend().from_pool(pool(kind, drawer.key), clock, shape, steady=True)
    return backend().from_pool(pool(kind, key), clock, shape)


def _outside_any_layer(graph: Any) -> Drawer:
    if graph is None:
        name = sites.site_name()
        return Drawer(f"{name}@{count_call(name)}", once=True)
    # A function may be traced more often in one release than in another, so each trace counts anew.
    return _traces.setdefault(graph, Drawer("function"))


def generator(key: str) -> Any:
    return np.random.RandomState(zlib.crc32(key.encode()))


def sample(kind: str, key: str, shape: tuple[int, ...]) -> Any:
    if kind == "uniform":
        return (generator(key).randint(1, 1 << 23, shape) / (1 << 23)).astype("float32")
    values = np.asarray(generator(key).standard_normal(shape), "float32")
    return np.fmod(values, 2) if kind == "truncated" else values


@functools.lru_cache(maxsize=256)
def pool(kind: str, key: str) -> Any:
    return sample(kind, key, (POOL,))


def from_pool(values: Any, clock: int, shape: Any, steady: bool = False) -> Any:
    """In NumPy, what a back end's `from_pool` must give. `steady` repeats along time."""
    shape = tuple(map(int, shape))
    drawn = (shape[0], 1, shape[2]) if steady and len(shape) == 3 else shape
    count = int(np.prod(drawn))
    whole, replicas = settings.replicas or (None, 1)
    period = max(1, count // replicas if drawn[:1] == (whole,) else count)
    places = (clock % POOL * JUMP + np.arange(count) % period) % POOL
    return np.broadcast_to(values[places].reshape(drawn), shape)


def nudged(value: Any, nudge: float | None = None, pattern: int | None = None) -> Any:
    """Move each element by about `nudge` of itself, as rounding would, but further."""
    nudge = settings.nudge if nudge is None else nudge
    if not nudge or value.dtype.kind != "f":
        return value
    noise = np.random.RandomState(pattern or settings.pattern).standard_normal(value.shape)
    return np.asarray(value * (1 + nudge * noise), value.dtype)


def next_pass() -> None:
    """Count an event after which a dataset that is read anew has another order."""
    count_call("pass")


def passes() -> int:
    return _calls["pass"]


def restart() -> None:
    _calls.clear()


def seed(framework: bool = True) -> None:
    """Start every stream of the workload's anew.

    Seeding TensorFlow also makes it optimize each traced graph again, which takes seconds for a
    recurrent model.
    """
    restart()
    if framework:
        backend().seed(0)
    random.seed(0)
    np.random.seed(0)
    seeds = itertools.count(1)

    def seeded_rng(seed: Any = None) -> Any:
        return _default_rng(next(seeds) if seed is None else seed)

    vars(np.random)["default_rng"] = seeded_rng
    for name in ("randint", "shuffle"):
        wrap(random, name, _python_apart)
    for name in ("randint", "shuffle", "permutation"):
        wrap(np.random, name, _numpy_apart)


def _apart(make: Callable[[str], Any]) -> Callable[..., Any]:
    """Releases take different numbers of seeds from the global streams, which are the user's."""

    def hook(original: Any, *args: Any, **options: Any) -> Any:
        if settings.sharing and sites.caller().f_globals.get("__name__", "").startswith(LIBRARIES):
            # Keras draws each initializer's seed from up to 1e9, and no two may be equal.
            is_seed = make is random.Random and args == (1, 10**9)
            stream = _library_seeds if is_seed else make(sites.site_name())
            original = getattr(stream, original.__name__)
        return original(*args, **options)

    return hook


_python_apart, _numpy_apart = _apart(random.Random), _apart(generator)
