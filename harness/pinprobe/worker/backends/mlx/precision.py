"""Whether MLX rounds the inputs of float32 matrix products to TF32."""

from __future__ import annotations

import os
import platform
import re
from typing import Any

FIRST_GENERATION = 17
FIRST_MACOS = (26, 2)


def uses_tf32(mx: Any) -> bool:
    """Return whether `mlx.core` uses TF32, as it does by default on CUDA and new Apple GPUs."""
    # MLX reads the variable as a C integer, so a word such as "true" is 0.
    enabled = re.match(r"\s*[-+]?0*[1-9]", os.environ.get("MLX_ENABLE_TF32", "1"))
    if not enabled or mx.default_device().type != mx.gpu:
        return False
    if not mx.metal.is_available():
        return True
    if hasattr(mx.metal, "is_nax_available"):  # Older releases keep this test to themselves.
        return mx.metal.is_nax_available()
    generation = re.search(r"_g(\d+)", mx.metal.device_info()["architecture"])
    macos = tuple(map(int, re.findall(r"\d+", platform.mac_ver()[0])))
    return (
        generation is not None and int(generation[1]) >= FIRST_GENERATION and macos >= FIRST_MACOS
    )
