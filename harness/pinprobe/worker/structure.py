"""Name each layer and weight by its place, in a way that holds from release to release.

A layer is known by the layer or the line of the user's that made it, its class, and how many of
that class came from there before. Keras's own names and orders differ between releases.
"""

from __future__ import annotations

import weakref
from collections import Counter
from typing import Any, Sequence

from . import sites
from .data import draws
from .instrument.patching import wrap

KEY = "_pinprobe_key"
_made: Counter[str] = Counter()
_classes: list[type] = []
layers: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


def install(package: Any) -> None:
    layer = package.layers.Layer
    _classes.append(layer)
    wrap(layer, "__new__", _new)
    wrap(layer, "add_weight", _add_weight)
    for base in getattr(getattr(package, "Variable", None), "__mro__", ()):
        if "_deferred_initialize" in vars(base):
            wrap(base, "_deferred_initialize", _initialize_later)


def key_of(thing: Any) -> str | None:
    return getattr(thing, "__dict__", {}).get(KEY)


def names(weights: Sequence[Any]) -> list[str]:
    """Return each weight's name. One that no layer made is named by its shape and order."""
    seen: Counter[str] = Counter()
    found = []
    for weight in weights:
        name = f"{key_of(weight) or 'variable'} {'x'.join(map(str, weight.shape))}"
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found


def label(weight: Any) -> str:
    return str(getattr(weight, "path", None) or weight.name).split(":")[0]


def _next(place: str) -> str:
    _made[place] += 1
    return f"{place}{_made[place]}"


def _new(original: Any, kind: type, *args: Any, **options: Any) -> Any:
    layer = original(kind) if original is object.__new__ else original(kind, *args, **options)
    if key_of(layer) is None:
        key = _next(f"{_owner() or sites.site_name()}/{type(layer).__name__}")
        vars(layer)[KEY], layers[key] = key, layer
    return layer


def _owner() -> str | None:
    for frame in sites.frames():
        if frame.f_code.co_varnames[:1] == ("self",) and frame.f_code.co_name != "fit":
            found = frame.f_locals.get("self")
            if isinstance(found, tuple(_classes)):
                return key_of(found)
    return None


def _add_weight(original: Any, layer: Any, *args: Any, **options: Any) -> Any:
    key = _next(f"{key_of(layer)}/w")
    with draws.drawing(draws.Drawer(key, once=True)):
        weight = original(layer, *args, **options)
    vars(weight)[KEY] = key
    return weight


def _initialize_later(original: Any, weight: Any) -> Any:
    with draws.drawing(draws.Drawer(key_of(weight) or "", once=True)):
        return original(weight)
