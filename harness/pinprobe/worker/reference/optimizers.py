"""The updates that an optimizer should make, given the pair's own gradients."""

from __future__ import annotations

from typing import Any, Container

import numpy as np

from ..interface import keras
from .layers import need

UNKNOWN_SETTINGS = (
    *("amsgrad", "centered", "decay", "use_ema"),
    *("gradient_accumulation_steps", "loss_scale_factor"),
)


class Updates:
    def __init__(self, model: Any) -> None:
        found = keras.optimizers_of(model)
        need(len(found) == 1, "several optimizers")
        self.optimizer, kind = found[0], type(found[0]).__name__
        rules = {"SGD": self._sgd, "Adam": self._adam, "AdamW": self._adam}
        rules.update({"RMSprop": self._rmsprop, "Adagrad": self._adagrad})
        need(keras.is_stock(type(self.optimizer)) and kind in rules, f"the optimizer {kind}")
        self.rule, self.config = rules[kind], self.optimizer.get_config()
        need(not isinstance(self.config["learning_rate"], dict), "a learning rate schedule")
        for setting in UNKNOWN_SETTINGS:
            need(not self.config.get(setting), f"{kind} with {setting}")
        self.rate = float(self.config["learning_rate"])
        self.is_legacy = hasattr(self.optimizer, "_set_hyper")
        self.slots: dict[int, Any] = {}

    def next(
        self,
        weights: list[Any],
        values: list[Any],
        gradients: dict[int, Any],
        sparse: Container[int],
        step: int,
    ) -> dict[int, Any]:
        """Return the next step's updates by weight index, less those of sparse gradients."""
        if self.config.get("global_clipnorm") and (len(gradients) < len(weights) or sparse):
            return {}
        updates = {}
        for index, gradient in self._clipped(gradients).items():
            decays = getattr(self.optimizer, "_use_weight_decay", lambda weight: True)
            decay = (self.config.get("weight_decay") or 0) * decays(weights[index])
            if index not in sparse:
                updates[index] = (
                    self.rule(index, gradient, step) - self.rate * decay * values[index]
                )
        return updates

    def _clipped(self, gradients: dict[int, Any]) -> dict[int, Any]:
        each, whole, value = map(self.config.get, ("clipnorm", "global_clipnorm", "clipvalue"))
        found = {index: gradient.astype("float64") for index, gradient in gradients.items()}
        norms = {index: np.linalg.norm(gradient.ravel()) for index, gradient in found.items()}
        if each:
            return {index: g * each / max(norms[index], each) for index, g in found.items()}
        if whole:
            scale = whole / max(np.linalg.norm(list(norms.values())), whole)
            return {index: g * scale for index, g in found.items()}
        return {index: g.clip(-value, value) for index, g in found.items()} if value else found

    def _sgd(self, index: int, g: Any, step: int) -> Any:
        momentum = float(self.config["momentum"])
        velocity = self.slots[index] = momentum * self.slots.get(index, 0) - self.rate * g
        return momentum * velocity - self.rate * g if self.config["nesterov"] else velocity

    def _adam(self, index: int, g: Any, step: int) -> Any:
        b1, b2 = float(self.config["beta_1"]), float(self.config["beta_2"])
        m, v = self.slots.get(index, (0, 0))
        m, v = self.slots[index] = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
        rate = self.rate * np.sqrt(1 - b2**step) / (1 - b1**step)
        return -rate * m / (np.sqrt(v) + self.config["epsilon"])

    def _rmsprop(self, index: int, g: Any, step: int) -> Any:
        rho, momentum, epsilon = (float(self.config[n]) for n in ("rho", "momentum", "epsilon"))
        m, v = self.slots.get(index, (0, 0))
        v = rho * v + (1 - rho) * g * g
        # Only the legacy class without momentum adds epsilon after the root.
        root = np.sqrt(v) + epsilon if self.is_legacy and not momentum else np.sqrt(v + epsilon)
        self.slots[index] = momentum * m + self.rate * g / root, v
        return -self.slots[index][0]

    def _adagrad(self, index: int, g: Any, step: int) -> Any:
        epsilon = self.config["epsilon"]
        v = self.slots[index] = (
            self.slots.get(index, self.config["initial_accumulator_value"]) + g * g
        )
        return -self.rate * g / (np.sqrt(v) + epsilon if self.is_legacy else np.sqrt(v + epsilon))
