"""Follow saving and loading. A load must bring back what was saved, whatever other sides do."""

from __future__ import annotations

import hashlib
import itertools
import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ... import sites, structure
from ...data import patterns
from ...instrument.patching import wrap, wrap_everywhere
from . import weights as held
from .events import BadReload
from .follower import Follower, Place

ORIGIN = "_pinprobe_origin"
_origins = itertools.count()


def origin(model: Any) -> int:
    """Return a number that changes when the model is compiled, and that a loaded copy inherits."""
    return vars(_compiled_part(model)).setdefault(ORIGIN, next(_origins))


def _compiled_part(model: Any) -> Any:
    """`compile` can't be hooked: Keras 3 would take it for an override, and skip it in a load."""
    return vars(model).get("_compile_loss") or vars(model).get("compiled_loss") or model


class _Saved(NamedTuple):
    line: int
    changed: object
    weights: list[tuple[str, bytes]]
    """Each one's shape and type, and a digest of its value."""
    origin: int


def _fingerprints(weights: list[Any]) -> list[tuple[str, bytes]]:
    arrays = map(held.array, weights)
    return [(f"{a.shape} {a.dtype}", hashlib.sha256(a.tobytes()).digest()) for a in arrays]


def _file(args: tuple[Any, ...], options: dict[str, Any]) -> tuple[str, object] | None:
    """Its path, and what changes when something else replaces it."""
    given = [*args, options.get("filepath")][0]
    if not isinstance(given, (str, os.PathLike)):
        return None
    path = Path(given).absolute()
    return str(path), path.stat().st_mtime_ns if path.exists() else None


class Saving:
    def __init__(self, follower: Follower) -> None:
        self.follower = follower
        self._saved: dict[str, _Saved] = {}
        self._hooked: set[int] = set()

    def hook(self, package: Any) -> None:
        if id(package.Model) in self._hooked:
            return
        self._hooked.add(id(package.Model))
        for name in ("save", "save_weights", "export"):
            wrap(package.Model, name, partial(self._save, name))
        wrap(package.Model, "load_weights", self._load_weights)
        hooks: dict[str, Any] = {
            "load_model": self._load_model,
            "save_model": partial(self._save, "save_model"),
        }
        for name, hook in hooks.items():
            wrap_everywhere(package.models, name, hook)
            if hasattr(getattr(package, "saving", None), name):
                wrap_everywhere(package.saving, name, hook)

    def framework(self, kind: str, name: str, original: Any, *args: Any, **options: Any) -> Any:
        owner = (
            args[0] if args and hasattr(args[0], "save") and not hasattr(args[0], "fit") else None
        )
        with self.follower.entering(name, owner) as place:
            result = original(*args, **options)
            if place:
                layers = list(structure.layers.values()) if kind == "restore" else []
                models = [layer for layer in layers if hasattr(layer, "fit")]
                self.follower.record(place, weights=held.of_layers(models))
            return result

    def _save(self, name: str, original: Any, model: Any, *args: Any, **options: Any) -> Any:
        with self.follower.entering(name, None if name == "save_model" else model) as place:
            result = original(model, *args, **options)
            file = _file(args, options)
            if file and name != "export" and hasattr(model, "trainable_weights"):
                found = _fingerprints(held.of_layers([model]))
                self._saved[file[0]] = _Saved(sites.site().line, file[1], found, origin(model))
            if place:
                self.follower.record(place)
            return result

    def _load_weights(self, original: Any, model: Any, *args: Any, **options: Any) -> Any:
        with self.follower.entering("load_weights", model) as place:
            result = original(model, *args, **options)
            partly = len(args) > 1 or options.get("by_name") or options.get("skip_mismatch")
            if place:
                self._loaded(place, model, None if partly else _file(args, options))
            return result

    def _load_model(self, original: Any, *args: Any, **options: Any) -> Any:
        with self.follower.entering("load_model") as place:
            with patterns.unwatched():
                model = original(*args, **options)
            if place and hasattr(model, "trainable_weights"):
                file = _file(args, options)
                self._loaded(place, model, file)
                if file and file[0] in self._saved and options.get("compile", True):
                    vars(_compiled_part(model))[ORIGIN] = self._saved[file[0]].origin
            return model

    def _loaded(self, place: Place, model: Any, file: tuple[str, object] | None) -> None:
        weights, saved = held.of_layers([model]), self._saved.get(file[0]) if file else None
        if saved and file and saved.changed == file[1]:
            now = _fingerprints(weights)
            alike = Counter(shape for shape, _ in now) == Counter(s for s, _ in saved.weights)
            lost = [
                structure.label(w) for w, mark in zip(weights, now) if mark not in saved.weights
            ]
            if alike and lost:
                self.follower.task.emit(
                    BadReload(place.file, place.line, place.call, saved.line, lost[:20])
                )
        self.follower.record(place, weights=weights)
