"""Take TensorFlow's random ops and tf.data's shuffles from `draws`.

The hooks are on the ops themselves, so dropout, augmentation and every sampler that is built on
them still do their own arithmetic.
"""

from __future__ import annotations

import importlib
import inspect
import zlib
from functools import partial
from typing import Any, Callable

import tensorflow as tf
from tensorflow.python.autograph.core import ag_ctx, config
from tensorflow.python.autograph.impl.api import tf_convert

from ... import draws, sites
from ...data import datasets
from ...patching import wrap

MODULES = ("gen_random_ops", "gen_stateless_random_ops", "gen_stateless_random_ops_v2")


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
    numbers = tf.reshape(tf.gather(values, (start + places) % draws.POOL), drawn)
    return numbers if drawn is shape else tf.broadcast_to(numbers, shape)


def _draw(kind: str, shape: Any) -> Any:
    drawer = draws.stack()[-1] if draws.stack() else None
    if drawer and drawer.once:
        return tf.convert_to_tensor(draws.draw(kind, tf.get_static_value(shape)))
    return tf.convert_to_tensor(draws.draw(kind, tf.convert_to_tensor(shape)))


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
    if not (draws.settings.sharing or in_initializer):
        return original(*args, **options)
    given = inspect.signature(original).bind(*args, **options)
    given.apply_defaults()
    return sampler(given.arguments)


def _shuffle_dataset(original: Any, dataset: Any, *args: Any, **options: Any) -> Any:
    """One order for all epochs, since releases make different numbers of iterators."""
    if not draws.settings.sharing:
        return original(dataset, *args, **options)
    given = inspect.signature(original).bind(dataset, *args, **options).arguments
    name = sites.site_name()
    seed = zlib.crc32(f"{name}@{draws.count_call(name)}".encode()) >> 1
    seed = seed if given.get("seed") is None else given["seed"]
    return original(dataset, given["buffer_size"], seed=seed, reshuffle_each_iteration=False)


def _map(original: Any, dataset: Any, map_func: Any, *args: Any, **options: Any) -> Any:
    """A function that draws is traced again, with its element's number as the clock."""
    before = draws.settings.made
    with draws.drawing(draws.Drawer("map")):
        plain = original(dataset, map_func, *args, **options)
    if draws.settings.made == before:
        return plain
    key = sites.site_name()
    key += f"@{draws.count_call(key)}"

    def numbered(number: Any, element: Any) -> Any:
        function = tf_convert(map_func, ag_ctx.ControlStatusCtx(ag_ctx.Status.ENABLED))
        with draws.drawing(draws.Drawer(key, number, graph())):
            return function(*element) if type(element) is tuple else function(element)

    return original(dataset.enumerate(), numbered, *args, **options)


def _from_generator(original: Any, *args: Any, **options: Any) -> Any:
    dataset = original(*args, **options)
    vars(dataset)[datasets.FROM_PYTHON] = True
    return dataset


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
    wrap(tf.data.Dataset, "shuffle", _shuffle_dataset)
    wrap(tf.data.Dataset, "map", _map)
    wrap(tf.data.Dataset, "from_generator", _from_generator)
