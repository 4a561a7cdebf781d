"""Probes of Keras's layers."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

from keras import layers

from ....reference import kernels as ref
from ....reference import values
from ....tasks.ops.inputs import below, eighths, halves, narrow, normal, positive
from ....tasks.ops.shapes import SINGLE
from .functions import Layer

IMAGE = "2x7x6x17; 1x257x257x1"
WEIGHTS = [narrow] * 8
STATISTICS = [normal, normal, normal, positive]


def _layer(
    name: str, make: Callable[..., Any], reference: Callable[..., Any], shapes: str, weights: str
) -> Layer:
    return Layer(name, make, reference, shapes, types=SINGLE, weights=weights, weight_fills=WEIGHTS)


def _both_ways(dtype: str) -> Any:
    return layers.Bidirectional(layers.LSTM(4, return_sequences=True, dtype=dtype), dtype=dtype)


LAYERS = [
    Layer(
        "dense-relu",
        partial(layers.Dense, 19, "relu"),
        lambda x, w, b: ref.relu(x @ w + b),
        "3x17; 1x17; 2x5x17",
        [halves],
        weights="17x19 19",
        weight_fills=[halves, eighths],
    ),
    Layer(
        "conv2d-relu",
        partial(layers.Conv2D, 4, 3, activation="relu"),
        lambda x, w, b: ref.relu(ref.conv(x, w, same=False) + b),
        "2x8x8x1; 3x28x28x1",
        [halves],
        weights="3x3x1x4 4",
        weight_fills=[halves, eighths],
    ),
    _layer(
        "conv2d-transpose",
        partial(layers.Conv2DTranspose, 4, 3, 2, "same", use_bias=False),
        values.conv_transpose,
        "2x3x5x3",
        "3x3x4x3",
    ),
    Layer(
        "embedding",
        partial(layers.Embedding, 65537, 2),
        lambda i, w: w[i],
        "3x17",
        [below(65537)],
        types=SINGLE,
        weights="65537x2",
    ),
    Layer(
        "batch-norm-training",
        layers.BatchNormalization,
        lambda x, a, b, *_: ref.standardise(x, (0, 1, 2)) * a + b,
        "4x3x3x5; 1x257x257x5",
        gradients=3,
        weights="5 5 5 5",
        weight_fills=STATISTICS,
        training=True,
    ),
    Layer(
        "batch-norm-inference",
        layers.BatchNormalization,
        ref.batch_norm,
        "4x3x3x5",
        gradients=3,
        weights="5 5 5 5",
        weight_fills=STATISTICS,
    ),
    Layer(
        "layer-norm",
        layers.LayerNormalization,
        lambda x, a, b: ref.standardise(x, -1) * a + b,
        "2x4x17; 1x4099x17",
        weights="17 17",
    ),
    _layer(
        "group-norm", partial(layers.GroupNormalization, 2), values.group_norm, "2x4x4x6", "6 6"
    ),
    _layer(
        "simple-rnn",
        partial(layers.SimpleRNN, 4, return_sequences=True),
        ref.simple_rnn,
        "3x5x3",
        "3x4 4x4 4",
    ),
    _layer(
        "lstm",
        partial(layers.LSTM, 4),
        lambda *a: ref.lstm(*a)[:, -1],
        "3x5x3; 1x17x3",
        "3x16 4x16 16",
    ),
    _layer(
        "gru", partial(layers.GRU, 4, return_sequences=True), ref.gru, "3x5x3", "3x12 4x12 2x12"
    ),
    _layer(
        "bidirectional-lstm",
        _both_ways,
        partial(values.bidirectional, ref.lstm),
        "3x5x3",
        "3x16 4x16 16 " * 2,
    ),
    _layer(
        "multi-head-attention",
        partial(layers.MultiHeadAttention, 2, 4),
        ref.multi_head,
        "2x4x6 2x5x6; 1x17x6 1x19x6",
        "6x2x4 2x4 " * 3 + "2x4x6 6",
    ),
]
