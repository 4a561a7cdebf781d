"""Take TensorFlow's random ops from `draws`, and show the real ones' pattern to `patterns`.

The hooks are on the ops themselves, so dropout, augmentation and every sampler that is built on
them still do their own arithmetic.
"""

from __future__ import annotations

import importlib
import inspect
import threading
from functools import partial
from typing import Any, Callable

import numpy as np
import tensorflow as tf
from tensorflow.python.autograph.core import config
from tensorflow.python.eager import context, def_function
from tensorflow.python.ops.resource_variable_ops import ResourceVariable

from ... import sites
from ...data import draws, patterns
from ...instrument.patching import wrap
from ...interface import keras
from . import pipelines

MODULES = ("gen_random_ops", "gen_stateless_random_ops", "gen_stateless_random_ops_v2")
SEEDS = ("seed", "key", "counter")
"""The arguments that decide what a stateless op draws."""


class _Call(threading.local):
    """The user's own call of a `tf.function`, while it lasts."""

    function: Any = None
    number = 0
    """How often that line has called one before."""
    repeats = False
    """Whether the op that is being replaced would really draw the same in every call."""


_call = _Call()
_taps: dict[patterns.DrawSeries, Any] = {}


def graph() -> Any:
    """The function that is being traced, with its loops and branches counted as part of it."""
    if tf.executing_eagerly():
        return None
    found = tf.compat.v1.get_default_graph()
    while any(word in type(found).__name__ for word in ("Cond", "While")):
        found = found.outer_graph
    return found


def from_pool(values: Any, clock: Any, shape: Any, steady: bool = False) -> Any:
    known = tf.get_static_value(shape)
    if tf.executing_eagerly():
        return tf.constant(draws.from_pool(values, int(clock), known, steady))
    shape = tf.cast(shape, "int32")
    rank = shape.shape[0]
    drawn = tf.stack([shape[0], 1, shape[2]]) if steady and rank == 3 else shape
    count = tf.reduce_prod(drawn)
    places = tf.range(count)
    if draws.settings.replicas and rank:
        whole, replicas = draws.settings.replicas
        places %= tf.maximum(1, tf.where(tf.equal(drawn[0], whole), count // replicas, count))
    start = tf.cast(clock % draws.POOL, "int32") * draws.JUMP % draws.POOL
    # Grappler turns the addition of a constant [0] into a BroadcastTo, which a plugin may lack.
    places += draws.POOL
    numbers = tf.reshape(tf.gather(values, (start + places) % draws.POOL), drawn)
    return numbers if drawn is shape else tf.broadcast_to(numbers, shape)


def _draw(kind: str, shape: Any) -> Any:
    drawer = draws.stack()[-1] if draws.stack() else None
    if drawer and drawer.once:
        return tf.convert_to_tensor(draws.draw(kind, tf.get_static_value(shape)))
    return tf.convert_to_tensor(draws.draw(kind, tf.convert_to_tensor(shape), _calls))


def _calls() -> Any:
    """Return the number of the user's call, as an input that is fed anew each time.

    A variable would do too, but a saved model can't hold one that the script doesn't know.
    """
    traced = graph()
    if _call.function is None or _call.repeats or not _feeds_at_call_time(traced):
        return 0
    with tf.init_scope():
        when_saved = tf.constant(0, "int64")
    return traced.capture_call_time_value(
        lambda: tf.constant(_call.number, "int64"),
        tf.TensorSpec((), "int64"),
        key="pinprobe calls",
        default_value=when_saved,
    )


def _feeds_at_call_time(traced: Any) -> bool:
    """Older releases can't save such an input. A dataset's functions are never fed one."""
    capture = getattr(traced, "capture_call_time_value", None)
    in_dataset = any(drawer.key == "map" for drawer in draws.stack())
    return bool(capture and not in_dataset and keras.accepts(capture, "default_value"))


def _is_users_call(function: Any) -> bool:
    """Whether the user's code calls it, or the worker calls the user's step."""
    caller = sites.caller()
    own = getattr(getattr(function, "python_function", None), "__code__", caller.f_code)
    return sites.is_users((own if sites.is_ours(caller) else caller.f_code).co_filename)


def _call_function(original: Any, function: Any, *args: Any, **options: Any) -> Any:
    outermost = draws.settings.sharing and _call.function is None and tf.executing_eagerly()
    if not (outermost and _is_users_call(function)):
        return original(function, *args, **options)
    _call.function, _call.number = function, draws.count_call(f"{sites.site_name()} function")
    try:
        result = original(function, *args, **options)
    finally:
        _call.function = None
    patterns.read_taps()
    return result


def _set_seed(original: Any, *args: Any, **options: Any) -> Any:
    patterns.seen.seeding += 1
    return original(*args, **options)


def _is_constant(tensors: list[Any]) -> bool:
    """Return whether traced tensors depend on no input, variable or random op."""
    ops, visited = [t.op for t in tensors if tf.is_tensor(t) and not hasattr(t, "numpy")], set()
    while ops:
        op = ops.pop()
        if op.type.startswith("Placeholder") or op.op_def.is_stateful:
            return False
        visited.add(op)
        ops += [tensor.op for tensor in op.inputs if tensor.op not in visited]
    return True


def _watch(kind: str, real: Callable[[], Any]) -> None:
    """Let the real op draw too, for the first draw of a line, a layer or a weight."""
    drawer = draws.stack()[-1] if draws.stack() else None
    mapping = next((each for each in draws.stack() if each.key == "map"), None)
    if mapping and not (drawer and drawer.once):  # `pipelines` tries a dataset's function apart.
        if mapping.reals is not None and tf.compat.v1.get_default_graph() is graph():
            mapping.reals.append(tf.reshape(draws.really(real), [-1])[:8])
        return
    if drawer and (drawer.count or not draws.settings.sharing):
        return
    if drawer and drawer.once:
        series = patterns.DrawSeries(drawer.key.partition("/")[0], "initializer", initial=True)
    else:
        owner = drawer.key if drawer and drawer.key != "step" else sites.site_name()
        series = patterns.DrawSeries(owner, f"random {kind}")
    if not patterns.wants(series):
        return
    if tf.executing_eagerly():
        name = drawer.key if drawer and drawer.once else ""
        patterns.drew(series, draws.really(real).numpy(), name)
    elif not series.initial and _can_tap():
        _tap(series, draws.really(real))


def _can_tap() -> bool:
    """A method's graph may be saved with its object, and can then hold no variable of ours."""
    traced, keys = tf.compat.v1.get_default_graph(), [drawer.key for drawer in draws.stack()]
    if traced is not graph() or tf.distribute.has_strategy():
        return False
    if "step" in keys:
        return draws.stack()[-1].graph is traced
    source = getattr(_call.function, "python_function", None)
    return inspect.isfunction(source) and "." not in source.__qualname__


def _tap(series: patterns.DrawSeries, real: Any) -> None:
    """Copy the first numbers of a traced draw to a variable, which is read after the step."""
    empty = np.full(patterns.HEAD, np.nan, "float32")
    if series not in _taps:
        with tf.init_scope():
            _taps[series] = ResourceVariable(empty, trainable=False)
    head = tf.cast(tf.reshape(real, [-1])[: patterns.HEAD], "float32")
    _taps[series].assign(tf.concat([head, empty], 0)[: patterns.HEAD])

    def read() -> Any:
        drawn = _taps[series].numpy()
        _taps[series].assign(empty)
        return drawn[~np.isnan(drawn)]

    patterns.seen.taps[series] = read


def _plain(kind: str, given: dict[str, Any]) -> Any:
    return tf.cast(_draw(kind, given["shape"]), given["dtype"])


def _integers(given: dict[str, Any]) -> Any:
    low, high = (tf.convert_to_tensor(given[name]) for name in ("minval", "maxval"))
    steps = _draw("uniform", given["shape"]) * tf.cast(high - low, "float32")
    return tf.minimum(low + tf.cast(steps, low.dtype), high - 1)


def _shuffle(given: dict[str, Any]) -> Any:
    value = tf.convert_to_tensor(given["value"])
    if value.shape.rank == 0:
        return value
    return tf.gather(value, tf.argsort(_draw("uniform", tf.shape(value)[:1]), stable=True))


def _categories(given: dict[str, Any]) -> Any:
    logits = tf.cast(given["logits"], "float32")
    shape = tf.stack([tf.shape(logits)[0], given["num_samples"], tf.shape(logits)[1]])
    gumbel = -tf.math.log(-tf.math.log(_draw("uniform", shape)))
    return tf.argmax(logits[:, None] + gumbel, -1, output_type=given["output_dtype"] or tf.int64)


def _gamma(appended: bool, given: dict[str, Any]) -> Any:
    """Wilson and Hilferty's approximation for alpha + 1, brought back to alpha."""
    alpha, shape = tf.convert_to_tensor(given["alpha"]), tf.cast(given["shape"], "int32")
    shape = tf.concat([shape, tf.shape(alpha)], 0) if appended else shape
    normal, uniform = (tf.cast(_draw(kind, shape), alpha.dtype) for kind in ("normal", "uniform"))
    scale = alpha + 2 / 3
    cube = tf.maximum(1 + normal / tf.sqrt(9 * scale), 1e-3) ** 3
    return tf.maximum(scale * cube * uniform ** (1 / alpha), 1e-30)


SAMPLERS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "random_uniform": partial(_plain, "uniform"),
    "random_standard_normal": partial(_plain, "normal"),
    "random_normal": partial(_plain, "normal"),
    "truncated_normal": partial(_plain, "truncated"),
    "random_uniform_int": _integers,
    "random_shuffle": _shuffle,
    "shuffle": _shuffle,
    "multinomial": _categories,
}


def _hook(
    sampler: Callable[[dict[str, Any]], Any], original: Any, *args: Any, **options: Any
) -> Any:
    in_initializer = draws.stack() and draws.stack()[-1].once
    if not (draws.is_sharing() or in_initializer):
        return original(*args, **options)
    given = inspect.signature(original).bind(*args, **options)
    given.apply_defaults()
    if isinstance(sampler, partial) and sampler.func is _plain:
        _watch(sampler.args[0], partial(original, *args, **options))
    seeds = [given.arguments[name] for name in SEEDS if name in given.arguments]
    stateless = "stateless" in original.__name__
    _call.repeats = stateless and _call.function is not None and _is_constant(seeds)
    return sampler(given.arguments)


_installed: list[bool] = []


def install() -> None:
    if _installed:
        return
    _installed.append(True)
    # Our hooks are called from users' converted functions, and must run as plain Python.
    config.CONVERSION_RULES = (config.DoNotConvert("pinprobe"), *config.CONVERSION_RULES)
    operations = importlib.import_module("tensorflow.python.ops")
    for module in filter(None, (getattr(operations, name, None) for name in MODULES)):
        for name in list(vars(module)):
            plain = name.replace("stateless_", "").replace("_v2", "").replace("_v3", "")
            if plain == "random_gamma":
                wrap(module, name, partial(_hook, partial(_gamma, name == plain)))
            elif plain in SAMPLERS:
                wrap(module, name, partial(_hook, SAMPLERS[plain]))
    wrap(context, "set_global_seed", _set_seed)
    wrap(def_function.Function, "__call__", _call_function)
    pipelines.install()
