"""Cut a tf.data pipeline in proportion. Only its own methods are used, on any back end."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any, Iterator, Sequence

from ..interface.nests import each, flatten

INFINITE, UNKNOWN = -1, -2
MOST_COUNTED = 1024
"""How many batches may be read, to find the end of a dataset that doesn't know its length."""
FROM_PYTHON = "_pinprobe_from_python"
"""Marks a dataset that Python code feeds. Reading ahead in one changes what comes next."""
RESHUFFLED = "_pinprobe_reshuffled"
MOST_REFILLED = 100_000
"""How many elements shuffle buffers may read in all, to give a cut dataset new orders."""


@dataclass
class Reshuffled:
    """What stands behind a shuffle of ours that has a new order for each pass."""

    source: Any
    buffer: int
    clock: Any
    step: Any
    """Two variables. Each pass adds the step to the clock, and the clock to its seed."""


def is_dataset(data: Any) -> bool:
    return hasattr(data, "take") and hasattr(data, "_inputs")


def stages(dataset: Any) -> Iterator[Any]:
    """Yield the dataset and each one that feeds it."""
    yield dataset
    ours = vars(dataset).get(RESHUFFLED)
    for source in [ours.source] if ours else dataset._inputs():
        yield from stages(source)


def reshuffles(dataset: Any) -> list[Reshuffled]:
    return [vars(stage)[RESHUFFLED] for stage in stages(dataset) if RESHUFFLED in vars(stage)]


def for_epochs(dataset: Any, epochs: int) -> Any:
    """Return a cut dataset that is read only once, unless new orders for it cost little."""
    refilled = epochs * sum(abs(found.buffer) for found in reshuffles(dataset))
    is_cheap = epochs > 1 and 0 < refilled <= MOST_REFILLED and not is_from_python(dataset)
    return dataset if is_cheap else dataset.cache()


def is_from_python(dataset: Any) -> bool:
    return any(FROM_PYTHON in vars(stage) for stage in stages(dataset))


def _cardinality(dataset: Any) -> int:
    return int(dataset.cardinality()) if hasattr(dataset, "cardinality") else UNKNOWN


def cut(dataset: Any, steps: int | None, most: int, epochs: Sequence[int]) -> Any:
    """Return the dataset for a run of at most `most` steps in each of these epochs.

    `steps` is how many the script asked for. The data then runs out in the same epoch as it
    really would, or as exactly at the end of one.
    """
    length = _cardinality(dataset)
    if not steps:
        return dataset if 0 <= length <= most else _first(dataset, most, length)
    if length == UNKNOWN and most < steps < MOST_COUNTED and not is_from_python(dataset):
        read = sum(1 for _ in itertools.islice(dataset, steps + 1))
        length = read if read <= steps else UNKNOWN
    if not 0 < length <= steps * (max(epochs, default=0) + 1):
        return dataset
    whole, rest = divmod(length, steps)
    most = min(most, steps)
    count = most * sum(epoch < whole for epoch in epochs)
    count += max(1, rest * most // steps) if rest else 0
    return dataset if count >= length else _first(dataset, count, _cardinality(dataset))


def _first(dataset: Any, count: int, length: int) -> Any:
    """Return its first batches, ending in a short one where the whole dataset does."""
    rows = _last_rows(dataset) if length > 0 and count > 1 else 0
    if not rows:
        return dataset.take(count)
    short = dataset.take(1).map(lambda *batch: _rows(batch, dataset.element_spec, rows))
    return dataset.take(count - 1).concatenate(short)


def _rows(batch: tuple[Any, ...], spec: Any, count: int) -> Any:
    return each(lambda leaf: leaf[:count], batch if type(spec) is tuple else batch[0])


def _last_rows(dataset: Any) -> int:
    """Return the size of a short last batch, or 0 where there is none or that can't be told."""
    specs = flatten(dataset.element_spec)
    if not all(type(s).__name__ == "TensorSpec" and s.shape and s.shape[0] is None for s in specs):
        return 0
    for stage in stages(dataset):
        if _cardinality(stage) != _cardinality(dataset) or len(stage._inputs()) != 1:
            break
        if hasattr(stage, "_batch_size"):
            return max(_cardinality(stage._inputs()[0]), 0) % int(stage._batch_size)
    return 0
