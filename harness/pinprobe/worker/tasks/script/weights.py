"""The weights that a run has met: what changed in them, and the leader's in their place."""

from __future__ import annotations

import zlib
from collections import Counter, defaultdict
from typing import Any, Iterable, Iterator, Sequence

import numpy as np

from ... import sites, structure
from ...backends.keras import optimizers
from ...data import draws
from ...interface.nests import is_float
from ...observations import NOISE_SHARE, Value, sample
from ...state import value_of

WEIGHT, SLOT = "weight ", "slot "


def of_layers(layers: Iterable[Any]) -> list[Any]:
    """Scalars and integers that aren't trained are metrics and the states of random generators."""
    found = []
    for layer in layers:
        try:
            found += [*layer.trainable_weights, *layer.non_trainable_weights]
        except ValueError:  # Keras 2 refuses, for a model that isn't built.
            continue
    return [w for w in found if is_float(w) and (len(w.shape) or w.trainable)]


def size(weights: Iterable[Any]) -> int:
    return sum(int(np.prod(weight.shape)) for weight in weights)


def array(weight: Any) -> Any:
    value = value_of(weight)
    return value if value.dtype.kind == "f" else value.astype("float32")  # bfloat16


def digest(values: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)


def fits(theirs: Any, own: Any) -> bool:
    """Return whether the leader's array may replace ours. Its NaN would hide that we had none."""
    return theirs.shape == own.shape and not (_has_nan(theirs) and not _has_nan(own))


def _has_nan(values: Any) -> bool:
    return bool(values.dtype.kind == "f" and np.isnan(values.min(initial=0)))


class Weights:
    def __init__(self) -> None:
        self._known: dict[str, Any] = {}
        """Each one's value when the sides were last made equal."""
        self._aliases: dict[str, str] = {}
        self._unnamed: Counter[str] = Counter()

    def named(self, weights: Iterable[Any], theirs: dict[str, Any] | None) -> dict[str, Any]:
        """By the leader's names. A script may build its model at another line in each release."""
        own = {self._name(weight): weight for weight in weights}
        new = [name for name in own if name not in self._known and name not in self._aliases]
        spare = [n for n in theirs or () if n.startswith(WEIGHT) and n not in (*own, *self._known)]
        for name in (name for name in new if name not in (theirs or ())):
            same = (other for other in spare if other.split()[-1] == name.split()[-1])
            self._aliases[name] = next(same, name)
            spare = [other for other in spare if other != self._aliases[name]]
        return {self._aliases.get(name, name): weight for name, weight in own.items()}

    def values(
        self, weights: dict[str, Any], now: dict[str, Any], stepped: bool
    ) -> Iterator[Value]:
        """Yield each weight, or after a step what that changed in it."""
        renamed = {alias for name, alias in self._aliases.items() if alias != name}
        for name, weight in weights.items():
            label, value, start = structure.label(weight), now[name], self._known.get(name, ())
            if name not in self._known and name in renamed:  # It has other draws on each side.
                continue
            if name not in self._known and stepped:  # It was built within the step.
                about = f"the weight {label} after its first step"
                yield Value.of(f"{name} whole", about, "adopted", value, 0.1)
                continue
            if not stepped:
                yield Value.of(name, f"the weight {label}", "weight", value, 1e-2)
                continue
            floor = NOISE_SHARE * float(max(np.max(start, initial=0), -np.min(start, initial=0)))
            if weight.trainable:
                floor = max(floor * getattr(weight, "noise_share", NOISE_SHARE) / NOISE_SHARE, 1e-6)
                yield Value.of(name, f"the update of {label}", "update", value - start, floor)
            else:
                floor = max(10 * floor, 1e-3)
                yield Value.of(name, f"the change of {label}", "state", value - start, floor)

    def changed(self, now: dict[str, Any]) -> dict[str, Any]:
        return {
            n: value
            for n, value in now.items()
            if not np.array_equal(value, self._known.get(n, ()))
        }

    def adopt(
        self, weights: dict[str, Any], now: dict[str, Any], theirs: dict[str, Any] | None
    ) -> None:
        """The leader keeps only those that have changed."""
        for name, weight in weights.items():
            wanted = now[name]
            if theirs is not None:
                other = draws.nudged(theirs[name]) if name in theirs else self._known.get(name)
                if other is not None and fits(other, wanted) and not np.array_equal(other, wanted):
                    weight.assign(other.astype(wanted.dtype, copy=False))
                    wanted = other
            self._known[name] = wanted

    def _name(self, weight: Any) -> str:
        if structure.key_of(weight) is None:
            site = sites.site_name()
            self._unnamed[site] += 1
            vars(weight)[structure.KEY] = f"{site}/variable{self._unnamed[site]}"
        return f"{WEIGHT}{structure.key_of(weight)} {'x'.join(map(str, weight.shape))}."


def slots(held: Sequence[Any]) -> dict[str, Any]:
    return {
        f"{SLOT}{number} {name}": slot
        for number, optimizer in enumerate(held)
        for name, slot in optimizers.slots_of(optimizer).items()
    }


class Slots:
    """The optimizers' variables for each weight, such as Adam's two averages."""

    def __init__(self) -> None:
        self._known: dict[str, Any] = {}
        """Each one's sampled elements when the sides were last made equal."""

    def values(self, own: dict[str, Any], now: dict[str, Any]) -> list[Value]:
        """Return each one, and its change, which is far smaller in a slow average."""
        kinds: defaultdict[tuple[str, bool], list[Value]] = defaultdict(list)
        for name, slot in own.items():
            label, kind = f"the optimizer's {structure.label(slot)}", name.rpartition("/")[2]
            whole = Value.of(name, label, "adopted", now[name], 1e-30)
            kinds[kind, False].append(whole)
            if name in self._known:
                change, floor = whole.elements - self._known[name], 1e-4 * _largest(whole) + 1e-30
                about = f"the change of {label}"
                kinds[kind, True].append(
                    Value.of(f"{name} change", about, "adopted", change, floor)
                )
        for some in kinds.values():
            floor = NOISE_SHARE * max(map(_largest, some))
            for value in some:
                value.floor = max(value.floor, floor)
        return [value for some in kinds.values() for value in some]

    def adopt(self, own: dict[str, Any], now: dict[str, Any], theirs: dict[str, Any]) -> None:
        for name, slot in own.items():
            wanted = now[name]
            if name in theirs and fits(theirs[name], wanted):
                wanted = theirs[name]
                slot.assign(wanted)
            self._known[name] = sample(wanted)


def _largest(value: Value) -> float:
    return float(np.abs(value.elements[np.isfinite(value.elements)]).max(initial=0))
