"""Image ops."""

from __future__ import annotations

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, ops, tf
from ..cases import Op
from ..inputs import Array, unit
from ..shapes import IMAGE, SINGLE

image = tf.image
COLOUR = "2x6x6x3; 1x1x1x3; 1x17x5x3"
SIZE = (16, 4)
"""Powers of two, so that no pixel's centre is rounded to the other side of a border."""


def _depth_to_space(x: Array) -> Array:
    count, height, width, _ = x.shape
    blocks = x.reshape(count, height, width, 2, 2, -1).swapaxes(2, 3)
    return blocks.reshape(count, 2 * height, 2 * width, -1)


def _contrast(x: Array) -> Array:
    return 2 * x - x.mean((1, 2), keepdims=True)


PROBES = [
    Op(
        "resize-bilinear",
        ByBackend(
            lambda x: image.resize(x, SIZE),
            lambda x: ops.image.resize(x, SIZE),
            shapes="2x7x5x3",
            types=SINGLE,
        ),
        lambda x: values.resize(x, SIZE, True),
        IMAGE,
    ),
    Op(
        "resize-nearest",
        lambda x: image.resize(x, SIZE, "nearest"),
        lambda x: values.resize(x, SIZE, False),
        "2x6x6x3; 1x1x1x1; 1x7x5x17; 1x257x257x1",
    ),
    Op("resize-bicubic", lambda x: image.resize(x, SIZE, "bicubic"), None, COLOUR),
    Op("resize-lanczos", lambda x: image.resize(x, SIZE, "lanczos3", antialias=True), None, COLOUR),
    Op(
        "crop-and-resize",
        lambda x: image.crop_and_resize(x, [[0.1, 0.2, 0.8, 0.9]], [0], SIZE),
        None,
        COLOUR,
    ),
    Op("flip", lambda x: tf.reverse(x, [2]), lambda x: x[:, :, ::-1], IMAGE),
    Op(
        "depth-to-space",
        lambda x: tf.nn.depth_to_space(x, 2),
        _depth_to_space,
        "2x4x4x8; 1x1x1x4; 1x3x17x12",
    ),
    Op(
        "extract-patches",
        lambda x: image.extract_patches(x, [1, 2, 2, 1], [1] * 4, [1] * 4, "VALID"),
        lambda x: ref.patches(x, (2, 2), 1, False),
        IMAGE,
        gradients=0,
    ),
    Op(
        "grayscale",
        image.rgb_to_grayscale,
        lambda x: x @ [[0.2989], [0.587], [0.114]],
        COLOUR,
        [unit],
        types=SINGLE,
    ),
    Op("adjust-contrast", lambda x: image.adjust_contrast(x, 2), _contrast, COLOUR, [unit], 0),
    Op("adjust-hue", lambda x: image.adjust_hue(x, 0.2), None, COLOUR, [unit], 0),
]
