"""Hook the libraries whose own loops train a script's model: Lightning and Hugging Face's."""

from __future__ import annotations

import re
from functools import partial
from typing import Any, Callable

from ...instrument.patching import when_imported, wrap
from ...interface.base import TorchListener

NOT_RESULTS = re.compile(
    r"runtime|per_second|(^|_)time$|flos|epoch|step$|learning_rate|tokens|grad_norm"
)
"""Logs of times, of progress, and of what releases measure at different moments of a step."""


def _lightning(
    listener: Callable[[], TorchListener], name: str, original: Any, trainer: Any
) -> Any:
    with listener().training(trainer, name, partial(setattr, trainer, "should_stop", True)) as logs:
        result = original()
        logs.update(trainer.callback_metrics)
    return result


def _transformers(
    listener: Callable[[], TorchListener], name: str, original: Any, trainer: Any
) -> Any:
    def stop() -> None:
        trainer.control.should_training_stop = True

    with listener().training(trainer, name, stop) as logs:
        result = original()
        for logged in trainer.state.log_history if name == "train" else [result or {}]:
            logs.update({key: logged[key] for key in logged if not NOT_RESULTS.search(key)})
    return result


TRAINERS = {
    "lightning.pytorch.trainer.trainer": (_lightning, "fit validate test"),
    "pytorch_lightning.trainer.trainer": (_lightning, "fit validate test"),
    "transformers.trainer": (_transformers, "train evaluate"),
}


def _run(follow: Any, original: Any, trainer: Any, *args: Any, **options: Any) -> Any:
    return follow(partial(original, trainer, *args, **options), trainer)


def install(listener: Callable[[], TorchListener]) -> None:
    def hook(follow: Any, names: str, module: Any) -> None:
        for name in names.split():
            wrap(module.Trainer, name, partial(_run, partial(follow, listener, name)))

    for module, (follow, names) in TRAINERS.items():
        when_imported(module, partial(hook, follow, names))
