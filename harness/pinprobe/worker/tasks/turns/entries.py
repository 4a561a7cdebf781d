"""Each entry point of a workload as an endless loop, which calls `tick` after every step.

A step's result is fetched before the tick, since devices are asynchronous.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Dict

from ...data.sources import Batch, DataSource, length, named
from ...interface import backend
from ...interface.nests import flatten, is_irregular
from ...loaded import Loaded, LoadedModel

Tick = Callable[[], None]
Entries = Dict[str, Callable[[Tick], None]]
FOR_EVER = 10**9


def _fetch(result: Any) -> None:
    for leaf in flatten(result):
        if hasattr(leaf, "shape") and not is_irregular(leaf):
            backend().to_array(leaf)


def _repeat(step: Callable[[], Any], tick: Tick) -> None:
    while True:
        _fetch(step())
        tick()


def of_steps(workload: Loaded) -> Entries:
    return {"step": partial(_repeat, workload.module.make_step())}


def of_training(workload: LoadedModel) -> Entries:
    workload.state.restore()
    source = workload.source()
    batch = next(source.batches(1))
    model, given, size = workload.model, named(batch), length(batch)
    calls = {
        "train_on_batch": partial(model.train_on_batch, **given, **workload.class_weight),
        "evaluate": partial(model.evaluate, **given, batch_size=size, verbose=0),
        "predict": partial(model.predict, given["x"], batch_size=size, verbose=0),
    }
    entries: Entries = {"fit": lambda tick: _fit(workload, workload.source(), tick)}
    entries.update({name: partial(_repeat, call) for name, call in calls.items()})
    if not source.arrays:
        entries["input"] = partial(_read, workload)
        entries["cached"] = partial(_fit_cached, workload, batch)
    return entries


def _fit(workload: LoadedModel, source: DataSource, tick: Tick) -> None:
    given = source.untouched(None, "")
    if not source.arrays:
        endless = hasattr(source.data, "cardinality") and source.data.cardinality() == -1
        steps = workload.arguments.get("steps_per_epoch", 1000 if endless else None)
        given.update({"steps_per_epoch": steps} if steps else {})
    while True:  # A generator ends `fit` when it runs out.
        _fit_with(workload, given, tick)
        given["x"] = given["x"] if source.arrays else workload.source().data


def _fit_with(workload: LoadedModel, given: dict[str, Any], tick: Tick) -> None:
    def ended(_: int, logs: Any) -> None:
        _fetch(logs)
        tick()

    given = {**given, **workload.class_weight, "epochs": FOR_EVER, "shuffle": False}
    callbacks = [workload.callback(on_train_batch_end=ended)]
    try:
        workload.model.fit(verbose=0, callbacks=callbacks, **given)
    finally:
        backend().sync(workload.model)


def _read(workload: LoadedModel, tick: Tick) -> None:
    """The input pipeline alone."""
    source = workload.source()
    while True:
        items = (source.data[i] for i in range(len(source.data))) if source.indexed else source.data
        for _ in items:
            tick()
        source = workload.source() if hasattr(source.data, "__next__") else source


def _fit_cached(workload: LoadedModel, batch: Batch, tick: Tick) -> None:
    """The model alone."""
    data = workload.source().data
    if hasattr(data, "take"):  # With the dataset's own shapes, the traced graph serves.
        repeated = data.take(1).cache().repeat()
    else:
        repeated = backend().repeated(tuple(named(batch).values()))
    _fit_with(workload, {"x": repeated, "steps_per_epoch": FOR_EVER}, tick)
