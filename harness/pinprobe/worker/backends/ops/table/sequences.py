"""Recurrent and attention layers. Tracing a loop is slow, so those run in float32 alone."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

from ....reference import kernels as ref
from ....reference import values
from ..calls import keras, same, tf
from ..cases import Layer, Op
from ..inputs import narrow, normal
from ..shapes import SINGLE

layers = keras.layers
STEPS = "3x5x3; 1x1x3; 2x17x3"
WEIGHTS = [narrow] * 8
HEADS = "2x2x4x8 2x2x6x8 2x2x6x4; 1x1x1x1 1x1x1x1 1x1x1x1; 1x3x17x5 1x3x17x5 1x3x17x3"


def _rnn(name: str, make: Callable[..., Any], reference: Callable[..., Any], weights: str) -> Layer:
    return Layer(
        name,
        same(make),
        reference,
        STEPS,
        types=SINGLE,
        loops=True,
        weights=weights,
        weight_fills=WEIGHTS,
    )


def _both_ways(dtype: str) -> Any:
    return layers.Bidirectional(layers.LSTM(4, return_sequences=True, dtype=dtype), dtype=dtype)


def _attend(query: Any, key: Any, value: Any, causal: bool = False) -> Any:
    scores = tf.matmul(query, key, transpose_b=True)
    if causal:
        scores -= 1e4 * (1 - tf.linalg.band_part(tf.ones_like(scores), -1, 0))
    return tf.nn.softmax(scores) @ value


PROBES = [
    _rnn(
        "simple-rnn",
        partial(layers.SimpleRNN, 4, return_sequences=True),
        ref.simple_rnn,
        "3x4 4x4 4",
    ),
    _rnn("lstm", partial(layers.LSTM, 4), lambda *a: ref.lstm(*a)[:, -1], "3x16 4x16 16"),
    _rnn("gru", partial(layers.GRU, 4, return_sequences=True), ref.gru, "3x12 4x12 2x12"),
    _rnn(
        "bidirectional-lstm",
        _both_ways,
        partial(values.bidirectional, ref.lstm),
        "3x16 4x16 16 " * 2,
    ),
    Op("attention", _attend, ref.attention, HEADS, [normal, narrow]),
    Op(
        "attention-causal",
        partial(_attend, causal=True),
        partial(ref.attention, causal=True),
        HEADS,
        [normal, narrow],
    ),
    Layer(
        "multi-head-attention",
        same(partial(layers.MultiHeadAttention, 2, 4)),
        ref.multi_head,
        "2x4x6 2x5x6; 1x1x6 1x1x6; 1x17x6 1x19x6",
        types=SINGLE,
        weights="6x2x4 2x4 " * 3 + "2x4x6 6",
        weight_fills=WEIGHTS,
    ),
]
