"""The probes of the `ops` check on TensorFlow."""

from __future__ import annotations

from typing import Any, Sequence

import tensorflow as tf

from ....tasks.ops.inputs import Array
from ....tasks.ops.recorder import ProbeRecorder


def to_tensor(array: Array, dtype: str) -> Any:
    if array.dtype.kind != "f":
        return tf.constant(array)
    # Converted on the host, so that no result rests on the device's Cast.
    return tf.constant(array.astype("float32").astype(tf.as_dtype(dtype).as_numpy_dtype))


def usable(recorder: ProbeRecorder, types: Sequence[str]) -> Sequence[str]:
    """Up to 2.3, an op without a kernel is compiled for XLA_CPU, which is slow and can abort.

    That is most ops in bfloat16, and no setting keeps them off it.
    """
    types = recorder.wanted(types)
    if "bfloat16" in types and tf.config.experimental.list_logical_devices("XLA_CPU"):
        recorder.probed.unsupported["bfloat16"] = "this release leaves the type to XLA"
        return [dtype for dtype in types if dtype != "bfloat16"]
    return types
