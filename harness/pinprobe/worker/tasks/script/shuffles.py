"""Try the real shuffle of `fit`, which the script's own calls had replaced by one fixed order."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np

from ... import sites
from ...data import cutting, draws, patterns
from ...interface import backend, keras
from ...task import Task
from .events import FitOrder

ITEMS = 12


class Shuffles:
    def __init__(self) -> None:
        self._asked: dict[str, tuple[Any, bool, bool, bool]] = {}

    def note(self, model: Any, given: dict[str, Any], epochs: int) -> None:
        """Remember how a `fit` was asked to shuffle. It leaves datasets and generators alone."""
        is_table = cutting.is_table(given.get("x"))
        if is_table or cutting.is_sequence(given.get("x")):
            asked = keras.package_of(model), is_table, bool(given["shuffle"]), epochs > 1
            self._asked.setdefault(sites.site_name(), asked)

    def probe(self, task: Task) -> None:
        """Call it once the script has ended, so that the script notices nothing."""
        for name, (package, is_table, shuffles, has_epochs) in self._asked.items():
            orders = _orders(package, is_table) if shuffles else [list(range(ITEMS))]
            if orders:
                patterns.shuffled(patterns.DrawSeries(name, "fit"), orders[-1:])
            site = sites.named(name)
            if orders and site and shuffles and has_epochs:
                task.emit(FitOrder(sites.shown(site.file), site.line, orders[0] != orders[-1]))


@functools.lru_cache(maxsize=None)
def _orders(package: Any, is_table: bool) -> list[list[int]] | None:
    """Return the order in which two epochs give numbered rows, or a Sequence's batches."""
    numbers = np.arange(ITEMS, dtype="float32")[:, None]
    orders: list[list[int]] = []
    batch: list[Any] = []

    def loss(labels: Any, outputs: Any) -> Any:
        batch[:] = [labels]
        return outputs[:, 0] * 0

    def ended(*_: Any, **__: Any) -> None:
        orders[-1] += [int(n) for n in backend().to_array(batch[0]).ravel()]

    hooks = {"on_epoch_begin": lambda *_, **__: orders.append([]), "on_train_batch_end": ended}
    methods = {"__len__": lambda _: ITEMS, "__getitem__": lambda _, n: (numbers[n : n + 1],) * 2}
    data = {"x": numbers, "y": numbers, "batch_size": ITEMS // 2}
    # Where a release can't run this model, its pattern is left out of the comparison.
    with contextlib.suppress(Exception), draws.real():
        model = package.Sequential([package.Input((1,)), package.layers.Dense(1)])
        model.compile("sgd", loss, run_eagerly=True)
        given = data if is_table else {"x": type("Numbers", (package.utils.Sequence,), methods)()}
        callback = type("Order", (package.callbacks.Callback,), hooks)()
        model.fit(**given, epochs=2, shuffle=True, verbose=0, callbacks=[callback])
        return orders
    return None
