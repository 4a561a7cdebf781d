"""One hook on every optimizer's update, for those who want to see or change the gradients."""

from __future__ import annotations

import contextlib
import threading
from collections import Counter
from typing import Any, Callable, ContextManager, List, Tuple

from ... import structure
from ...instrument.patching import wrap

Pairs = List[Tuple[Any, Any]]
"""Gradients with their weights. A listener may replace them in the list."""
listeners: list[Callable[[Any, Pairs], ContextManager[object]]] = []
_inside = threading.local()
SLOTS = "_pinprobe_slots"


def install(package: Any) -> None:
    homes = [
        package.optimizers,
        *(getattr(package.optimizers, n, None) for n in ("legacy", "experimental")),
    ]
    kinds = {getattr(home, "Optimizer", None) for home in homes}
    # Keras 3's legacy one only raises an error.
    for kind in [kind for kind in kinds if hasattr(kind, "apply_gradients")] or [None]:
        if hasattr(kind, "apply"):
            wrap(kind, "apply", _apply)
        else:
            wrap(kind, "apply_gradients", _apply_gradients)
        makers = [
            name for name in ("add_variable_from_reference", "add_slot") if hasattr(kind, name)
        ]
        for name in makers or ["add_variable_from_reference"]:
            wrap(kind, name, _add_slot)


def slots_of(optimizer: Any) -> dict[str, Any]:
    """Return an optimizer's variables for each weight, named alike in every release."""
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    return dict(getattr(optimizer, "__dict__", {}).get(SLOTS, ()))


def _add_slot(original: Any, optimizer: Any, *args: Any, **options: Any) -> Any:
    slot = original(optimizer, *args, **options)
    weight = [
        *args,
        *(options.get(name) for name in ("reference_variable", "model_variable", "var")),
    ]
    key = structure.key_of(next((each for each in weight if each is not None), None))
    known = vars(optimizer).get(SLOTS, ())
    if key and all(slot is not other for _, other in known):
        number = Counter(name.rpartition("/")[0] for name, _ in known)[key]
        vars(optimizer)[SLOTS] = _Slots((*known, (f"{key}/slot{number}", slot)))
    return slot


class _Slots:
    """Opaque to Keras, which would track and save the variables in a list or a tuple."""

    def __init__(self, slots: tuple[tuple[str, Any], ...]) -> None:
        self._slots = slots

    def __iter__(self) -> Any:
        return iter(self._slots)


def _apply(original: Any, optimizer: Any, grads: Any, trainable_variables: Any = None) -> Any:
    weights = list(trainable_variables or getattr(optimizer, "_trainable_variables", ()))
    if not listeners or len(weights) != len(grads):
        return original(optimizer, grads, trainable_variables)
    pairs = list(zip(grads, weights))
    with _heard(optimizer, pairs):
        return original(
            optimizer, [gradient for gradient, _ in pairs], trainable_variables and weights
        )


def _apply_gradients(
    original: Any, optimizer: Any, grads_and_vars: Any, *args: Any, **options: Any
) -> Any:
    pairs = list(grads_and_vars)
    with _heard(optimizer, pairs):
        return original(optimizer, pairs, *args, **options)


@contextlib.contextmanager
def unheard() -> Any:
    before, _inside.quiet = getattr(_inside, "quiet", False), True
    try:
        yield
    finally:
        _inside.quiet = before


@contextlib.contextmanager
def _heard(optimizer: Any, pairs: Pairs) -> Any:
    """Tell the listeners of an update once, though one optimizer may wrap or extend another."""
    with contextlib.ExitStack() as stack:
        for listener in () if getattr(_inside, "quiet", False) else listeners:
            stack.enter_context(listener(optimizer, pairs))
        with unheard():
            yield
