"""Keras's common layers, as their documentation defines them."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from ..data import draws
from ..interface import keras
from ..structure import key_of
from . import NotModelled, graph, kernels
from .graph import Node


class Pass:
    """One pass through a model: its mode, and the weights and penalties that it has met."""

    def __init__(
        self, read: Callable[[Any], Any], training: bool, dtype: str, lean: float, clock: int = 0
    ) -> None:
        self.clock = clock
        self.read, self.training, self.dtype, self.lean = read, training, dtype, lean
        self.weights: dict[int, Node] = {}
        self.penalties: list[Node] = []
        self.masks: dict[Node, Any] = {}
        self.modal = False
        """Whether training and inference differ."""
        self.squashed = False
        """Whether the last activation gave probabilities."""

    def weight(self, variable: Any) -> Node:
        if id(variable) not in self.weights:
            self.weights[id(variable)] = Node(self.read(variable).astype(self.dtype))
        return self.weights[id(variable)]

    def activate(self, function: Any, x: Node) -> Node:
        name = getattr(function, "__name__", "")
        need(keras.is_stock(function) and name in ACTIVATIONS, f"the activation {name}")
        self.squashed = name in ("softmax", "sigmoid")
        return ACTIVATIONS[name](x, self.lean)

    def absolute(self, x: Node) -> Node:
        return kernels.relu(x, self.lean) + kernels.relu(x * -1.0, -self.lean)

    def kept(self, layer: Any, shape: tuple[int, ...]) -> Any:
        """Return a Dropout layer's scaled mask, from the draws that the pair was given."""
        self.modal |= bool(layer.rate)
        if not (self.training and layer.rate):
            return 1.0
        need(layer.noise_shape is None and layer.rate < 1, "dropout with a noise shape")
        pool = draws.pool("uniform", f"{key_of(layer)}#0")
        return (draws.from_pool(pool, self.clock, shape) >= np.float32(layer.rate)) / (
            1 - layer.rate
        )


def need(condition: object, what: str) -> None:
    if not condition:
        raise NotModelled(what)


ACTIVATIONS: dict[str, Callable[[Node, float], Node]] = {
    "linear": lambda x, lean: x,
    "relu": kernels.relu,
    "tanh": lambda x, lean: kernels.tanh(x),
    "sigmoid": lambda x, lean: kernels.sigmoid(x),
    "softmax": lambda x, lean: kernels.softmax(x),
    "softplus": lambda x, lean: kernels.softplus(x),
    "elu": lambda x, lean: kernels.elu(x),
    "gelu": lambda x, lean: x * kernels.normal_cdf(x),
    "silu": lambda x, lean: x * kernels.sigmoid(x),
    "swish": lambda x, lean: x * kernels.sigmoid(x),
}


def _finish(run: Pass, layer: Any, x: Node) -> Node:
    return run.activate(layer.activation, x + run.weight(layer.bias) if layer.use_bias else x)


def dense(run: Pass, layer: Any, x: Node) -> Node:
    return _finish(run, layer, x @ run.weight(layer.kernel))


def _is_same(layer: Any) -> bool:
    need(layer.padding in ("valid", "same"), f"{layer.padding} padding")
    return bool(layer.padding == "same")


def convolution(run: Pass, layer: Any, x: Node) -> Node:
    need(getattr(layer, "groups", 1) == 1, "a grouped convolution")
    w = run.weight(layer.kernel)
    y = kernels.conv(x, w, layer.strides, _is_same(layer), layer.dilation_rate)
    return _finish(run, layer, y)


def pooling(run: Pass, layer: Any, x: Node) -> Node:
    window = layer.pool_size, layer.strides, _is_same(layer)
    if type(layer).__name__.startswith("Max"):
        return kernels.max_pool(x, *window, run.lean)
    return kernels.average_pool(x, *window)


def global_average(run: Pass, layer: Any, x: Node) -> Node:
    mean = x.mean(tuple(range(1, len(x.shape) - 1)))
    return mean if getattr(layer, "keepdims", False) else mean.reshape(x.shape[0], -1)


def normalization(run: Pass, layer: Any, x: Node) -> Node:
    last = len(x.shape) - 1
    need(list(np.atleast_1d(layer.axis)) in ([-1], [last]), "normalisation along another axis")
    by_batch = hasattr(layer, "moving_mean")
    run.modal |= by_batch
    need(layer.epsilon > 1.001e-5 or last != 3, "an epsilon that fused kernels round up")
    scale = run.weight(layer.gamma) if layer.scale else 1.0
    offset = run.weight(layer.beta) if layer.center else 0.0
    if by_batch and not (run.training and layer.trainable):
        moving = run.weight(layer.moving_mean), run.weight(layer.moving_variance)
        return kernels.batch_norm(x, scale, offset, *moving, layer.epsilon)
    axes = tuple(range(last)) if by_batch else last
    return kernels.standardise(x, axes, layer.epsilon) * scale + offset


def embedding(run: Pass, layer: Any, x: Node) -> Node:
    tokens = x.value.astype("int64")
    need(tokens.min() >= 0 and tokens.max() < layer.input_dim, "tokens out of range")
    y = graph.gather(run.weight(layer.embeddings), tokens)
    if layer.mask_zero:
        run.masks[y] = tokens != 0
    return y


CELLS = {"LSTM": kernels.lstm, "GRU": kernels.gru, "SimpleRNN": kernels.simple_rnn}


def recurrent(run: Pass, layer: Any, x: Node) -> Node:
    kind, cell, mask = type(layer).__name__, layer.cell, run.masks.get(x)
    need(kind in CELLS and keras.is_stock(type(layer)), kind)
    need(mask is None or not layer.return_sequences, "a masked sequence of outputs")
    gate = getattr(cell, "recurrent_activation", None)
    usual = cell.activation.__name__ == "tanh" and (gate is None or gate.__name__ == "sigmoid")
    need(usual and cell.use_bias and getattr(cell, "reset_after", True), f"such a {kind}")
    drops = bool(layer.dropout or layer.recurrent_dropout)
    run.modal |= drops
    need(not (run.training and drops), "dropout in a recurrent layer")
    if layer.go_backwards:
        x, mask = x[:, ::-1], None if mask is None else mask[:, ::-1]
    weights = map(run.weight, (cell.kernel, cell.recurrent_kernel, cell.bias))
    states = CELLS[kind](x, *weights, mask=mask)
    return states if layer.return_sequences else states[:, -1]


def bidirectional(run: Pass, layer: Any, x: Node) -> Node:
    need(layer.merge_mode == "concat", f"merging by {layer.merge_mode}")
    ahead, back = recurrent(run, layer.forward_layer, x), recurrent(run, layer.backward_layer, x)
    return graph.concatenate([ahead, back[:, ::-1] if layer.return_sequences else back], -1)


def dropout(run: Pass, layer: Any, x: Node) -> Node:
    return x * run.kept(layer, x.shape)


def attention(run: Pass, layer: Any, x: Node, memory: Node, use_causal_mask: bool = False) -> Node:
    plain = len(x.shape) == 3 and layer._use_bias and not getattr(layer, "_use_gate", False)
    need(plain and layer._output_shape is None, "attention with such settings")
    parts = (layer._query_dense, layer._key_dense, layer._value_dense, layer._output_dense)
    weights = [run.weight(weight) for part in parts for weight in (part.kernel, part.bias)]
    scores = (x.shape[0], layer._num_heads, x.shape[1], memory.shape[1])
    keep = run.kept(layer._dropout_layer, scores)
    return kernels.multi_head(x, memory, *weights, causal=use_causal_mask, keep=keep)


def plain_relu(run: Pass, layer: Any, x: Node) -> Node:
    need(layer.max_value is None and not (layer.negative_slope or layer.threshold), "a leaky ReLU")
    return kernels.relu(x, run.lean)


def add(run: Pass, layer: Any, *xs: Node) -> Node:
    need(len({len(x.shape) for x in xs}) == 1, "adding tensors of different ranks")
    return sum(xs[1:], xs[0])


LAYERS: dict[str, Callable[..., Node]] = {
    "Activation": lambda run, layer, x: run.activate(layer.activation, x),
    "Add": add,
    "BatchNormalization": normalization,
    "Bidirectional": bidirectional,
    "Concatenate": lambda run, layer, *xs: graph.concatenate(xs, layer.axis),
    "Dense": dense,
    "Dropout": dropout,
    "Embedding": embedding,
    "Flatten": lambda run, layer, x: x.reshape(x.shape[0], -1),
    "InputLayer": lambda run, layer, x: x,
    "LayerNormalization": normalization,
    "MultiHeadAttention": attention,
    "ReLU": plain_relu,
    "Rescaling": lambda run, layer, x: x * layer.scale + layer.offset,
    "Reshape": lambda run, layer, x: x.reshape(x.shape[0], *layer.target_shape),
    **dict.fromkeys(CELLS, recurrent),
    **{f"Conv{n}D": convolution for n in (1, 2)},
    **{f"{kind}Pooling{n}D": pooling for kind in ("Max", "Average") for n in (1, 2)},
    **{f"GlobalAveragePooling{n}D": global_average for n in (1, 2)},
}
TAKE_MASKS = (*CELLS, "Bidirectional")
