"""The update that an optimizer should make, given the pair's own gradients."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..backends import keras
from .layers import need

UNKNOWN_SETTINGS = (
    *("amsgrad", "clipnorm", "clipvalue", "global_clipnorm", "decay", "weight_decay", "use_ema"),
    *("gradient_accumulation_steps", "loss_scale_factor"),
)


class Updates:
    def __init__(self, optimizer: Any) -> None:
        self.kind = type(optimizer).__name__
        need(keras.is_stock(type(optimizer)) and self.kind in ("SGD", "Adam"), self.kind)
        self.config = optimizer.get_config()
        need(not isinstance(self.config["learning_rate"], dict), "a learning rate schedule")
        for setting in UNKNOWN_SETTINGS:
            need(not self.config.get(setting), f"{self.kind} with {setting}")
        self.slots: dict[int, Any] = {}

    def next(self, index: int, gradient: Any, step: int) -> Any:
        config, g = self.config, gradient.astype("float64")
        rate = float(config["learning_rate"])
        if self.kind == "SGD":
            momentum = float(config["momentum"])
            velocity = self.slots[index] = momentum * self.slots.get(index, 0) - rate * g
            return momentum * velocity - rate * g if config["nesterov"] else velocity
        b1, b2 = float(config["beta_1"]), float(config["beta_2"])
        m, v = self.slots.get(index, (0, 0))
        m, v = self.slots[index] = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
        return -rate * np.sqrt(1 - b2**step) / (1 - b1**step) * m / (np.sqrt(v) + config["epsilon"])
