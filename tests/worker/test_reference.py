"""The reference's own gradients, against finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pinprobe.worker.reference import distance, graph, kernels

FUNCTIONS = {
    "relu": lambda x: kernels.relu(x, 0),
    "pool": lambda x: graph.largest([x[:, :2], x[:, 1:3], x[:, 2:]], 0),
    "tanh": kernels.tanh,
    "sigmoid": kernels.sigmoid,
    "softplus": kernels.softplus,
    "softmax": kernels.softmax,
    "log_softmax": kernels.log_softmax,
    "normalise": lambda x: (x - x.mean(0)) * ((x * x).mean(0) + 1) ** -0.5,
    "matmul": lambda x: kernels.tanh(x) @ kernels.log(x * x + 1).reshape(4, 3),
    "attention": lambda x: kernels.attention(x[None], kernels.tanh(x)[None], x[None], causal=True),
    "pools": lambda x: kernels.average_pool(kernels.max_pool(x[None] * 1, 2, 1, True), 2, 2, True),
    "dilated": lambda x: kernels.conv(x[None] * 1, x.swap(0, 1)[None] * [[[1]], [[2]]], dilation=2),
    "gelu": lambda x: x * kernels.normal_cdf(x) + kernels.elu(x),
    "gather": lambda x: graph.concatenate([graph.gather(x, np.array([0, 2, 0])), x], 1),
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
@settings(derandomize=True, deadline=None, database=None, max_examples=10)
@given(st.integers(0, 1000))
def test_gradients(function, seed):
    rng = np.random.default_rng(seed)
    value, direction = rng.normal(size=(2, 3, 4))
    x = graph.Node(value)
    weights = rng.normal(size=function(x).shape)
    (function(x) * weights).sum().backward()
    up, down = (
        (function(graph.Node(value + h * direction)).value * weights).sum() for h in (1e-6, -1e-6)
    )
    assert (x.gradient * direction).sum() == pytest.approx((up - down) / 2e-6, abs=1e-6)


def test_leaning_decides_only_what_is_at_a_kink():
    def gradient(lean):
        x = graph.Node(np.array([-1, -1e-7, 0, 1e-7, 1]))
        kernels.relu(x, lean).sum().backward()
        return x.gradient.tolist()

    assert (gradient(1e-6), gradient(-1e-6)) == ([0, 0, 0, 0, 1], [0, 1, 0, 1, 1])


def test_one_wrong_element_is_not_averaged_away():
    want = np.ones(10_000)
    got = np.r_[0, want[1:]]
    assert distance.worst(got, want, 1e-6) == 1
    assert distance.worst(got * np.nan, want, 1e-6) == distance.worst(got[1:], want, 1e-6) == np.inf
