"""Element-wise arithmetic, comparisons and casts."""

from __future__ import annotations

import numpy as np

from ....reference import kernels as ref
from ..calls import ByBackend, ops, tf
from ..cases import Op
from ..inputs import below, halves, narrow, normal, positive, wide
from ..shapes import ONE, ROW, SINGLE, TWO

PROBES = [
    Op("add", ByBackend(lambda a, b: a + b, ops.add), np.add, ROW),
    Op("subtract", tf.subtract, np.subtract, "4x8 4x1; 1x1 1x1; 3x17 3x1; 65537x2 65537x1"),
    Op(
        "multiply",
        ByBackend(tf.multiply, ops.multiply, shapes="3x17 3x1; 65537x2 65537x1"),
        np.multiply,
        ROW,
    ),
    Op("divide", ByBackend(tf.divide, ops.divide), np.divide, TWO, [normal, positive]),
    Op(
        "divide-no-nan",
        tf.math.divide_no_nan,
        lambda a, b: a * b / np.maximum(b * b, 0.1),
        TWO,
        [normal, halves],
        1,
    ),
    Op("power", ByBackend(tf.pow, ops.power), np.power, TWO, [positive, narrow]),
    Op("maximum", ByBackend(tf.maximum, ops.maximum), np.maximum, TWO, [normal, halves]),
    Op("minimum", tf.minimum, np.minimum, TWO, [normal, halves]),
    Op("squared-difference", tf.math.squared_difference, lambda a, b: (a - b) ** 2, TWO),
    Op("add-n", lambda a, b: tf.add_n([a, b, a]), lambda a, b: 2 * a + b, TWO),
    Op("bias-add", tf.nn.bias_add, np.add, ROW),
    Op("exp", ByBackend(tf.exp, ops.exp), np.exp, ONE),
    Op("log", ByBackend(tf.math.log, ops.log), np.log, ONE, [positive]),
    Op("log1p", tf.math.log1p, np.log1p, ONE, [positive]),
    Op("sqrt", tf.sqrt, np.sqrt, ONE, [positive]),
    Op("rsqrt", ByBackend(tf.math.rsqrt, ops.rsqrt), lambda x: 1 / np.sqrt(x), ONE, [positive]),
    Op("square", tf.square, np.square, ONE),
    Op("abs", tf.abs, np.abs, ONE),
    Op("sin", ByBackend(tf.sin, ops.sin), np.sin, ONE),
    Op("cos", tf.cos, np.cos, ONE),
    Op("erf", tf.math.erf, ref.erf, ONE),
    Op("floor", tf.floor, np.floor, ONE, [wide], 0),
    Op("round", ByBackend(tf.round, ops.round), np.round, ONE, [halves], 0),
    Op("sign", tf.sign, np.sign, ONE, [halves], 0),
    Op(
        "clip",
        ByBackend(lambda x: tf.clip_by_value(x, -0.5, 1), lambda x: ops.clip(x, -0.5, 1)),
        lambda x: np.clip(x, -0.5, 1),
        ONE,
    ),
    Op(
        "compare",
        lambda a, b: (a > b, tf.equal(a, b)),
        lambda a, b: (a > b, a == b),
        TWO,
        [halves, halves],
        0,
    ),
    Op(
        "select",
        ByBackend(lambda a, b: tf.where(a > 0, a, b), lambda a, b: ops.where(a > 0, a, b)),
        lambda a, b: np.where(a > 0, a, b),
        TWO,
    ),
    Op(
        "cast",
        ByBackend(lambda x: tf.cast(x, "int32"), lambda x: ops.cast(x, "int32")),
        lambda x: x.astype("int32"),
        ONE,
        [wide],
        0,
    ),
    Op(
        "integer-division",
        ByBackend(lambda n: (n // 7, n % 7), lambda n: (ops.floor_divide(n, 7), ops.mod(n, 7))),
        lambda n: divmod(n, 7),
        ONE,
        [below(2**31 - 1)],
        types=SINGLE,
    ),
]
