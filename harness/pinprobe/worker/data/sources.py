"""A workload's data: as it was given, and as rows from which to cut batches of any size."""

from __future__ import annotations

import itertools
from typing import Any, Callable, Iterator, Tuple

import numpy as np

from ..interface import backend
from ..interface.nests import each, flatten, is_irregular
from ..task import Unusable
from . import batches as sequences
from . import cutting

Batch = Tuple[Any, Any, Any]
"""x, y and sample weights; the last two may be None."""

MOST_BYTES = 1_000_000_000
REPLAYED_BATCHES = 200


def length(nest: Any) -> int:
    return int(flatten(nest)[0].shape[0])


def named(batch: Batch) -> dict[str, Any]:
    """As the keyword arguments of `fit`, `evaluate` and `train_on_batch`."""
    parts = each(_text_as_tensor, batch)
    return {k: v for k, v in zip(cutting.PARTS, parts) if v is not None}


def _text_as_tensor(leaf: Any) -> Any:
    is_text = isinstance(leaf, np.ndarray) and leaf.dtype.kind in "OSU"
    return backend().to_tensor(leaf) if is_text else leaf


def _arrays(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _arrays(value) for key, value in part.items()}
    if isinstance(part, (list, tuple)) and part and all(map(_is_nest_of_arrays, part)):
        return (list if isinstance(part, list) else tuple)(map(_arrays, part))
    return part if part is None or is_irregular(part) else backend().to_array(part)


def _is_nest_of_arrays(item: Any) -> bool:
    if isinstance(item, (list, tuple)):
        return bool(item) and _is_nest_of_arrays(item[0])
    return isinstance(item, dict) or len(getattr(item, "shape", ())) > 0


def _batch(item: Any) -> Batch:
    parts = list(item) if isinstance(item, tuple) else [item]
    x, y, weights = map(_arrays, [*parts, None, None][:3])
    return x, y, weights


def replayable(data: Any) -> Callable[[], Any]:
    """A generator can be read only once, so its first batches are kept and repeated."""
    if not cutting.is_generator(data):
        return lambda: data
    kept = list(DataSource(data, 0).batches(REPLAYED_BATCHES))
    return lambda: (tuple(p for p in batch if p is not None) for batch in itertools.cycle(kept))


class DataSource:
    """Arrays, a dataset, a Keras Sequence or a generator."""

    def __init__(self, data: Any, batch_size: int) -> None:
        if data is None:
            raise Unusable("make_data() must return (x, y), a tf.data.Dataset or a Sequence.")
        self.data = tuple(data) if isinstance(data, list) else data
        self.batch_size = batch_size
        self.arrays = cutting.is_table(data)

    @property
    def indexed(self) -> bool:
        return not self.arrays and hasattr(self.data, "__getitem__")

    @property
    def is_sequence(self) -> bool:
        return self.indexed and hasattr(self.data, "__dict__")

    def rewound(self) -> DataSource:
        if self.is_sequence:
            sequences.rewind(self.data)
        return self

    def batches(self, most: int) -> Iterator[Batch]:
        if self.arrays:
            whole, size = _batch(self.data), self.batch_size
            for start in range(0, min(length(whole), most * size), size):
                yield each(lambda leaf, start=start: leaf[start : start + size], whole)
            return
        items = (self.data[i] for i in range(len(self.data))) if self.indexed else self.data
        used = 0
        for item in itertools.islice(items, most):
            batch = _batch(tuple(item) if isinstance(item, list) else item)
            yield batch
            used += sum(getattr(leaf, "nbytes", 0) for leaf in flatten(batch))
            if used > MOST_BYTES:
                return

    def steps(self, most: int) -> int | None:
        """How many batches there are, or None where that is more than `most`."""
        if self.indexed:
            count = len(self.data)
        elif self.arrays:
            count = -(-length(_batch(self.data)) // self.batch_size)
        else:
            count = sum(1 for _ in itertools.islice(self.data, most + 1))
        return count if count <= most else None

    def untouched(self, most: int | None, count_as: str) -> dict[str, Any]:
        """Return arguments that hand the data to Keras as it is, or cut to `most` batches."""
        parts = self.data if self.arrays and isinstance(self.data, tuple) else (self.data,)
        given = {name: part for name, part in zip(cutting.PARTS, parts) if part is not None}
        given.update({"batch_size": self.batch_size} if self.arrays else {})
        if most is None:
            return given
        if cutting.is_generator(self.data):  # `replayable` has made it safe to read on.
            return {**given, count_as: most}
        # With a short last batch, one traced graph serves every batch size.
        cutting.cut(given, count_as, most, ends_short=True)
        return given


class Examples:
    """The first batches of a source, joined into one table where their shapes allow."""

    def __init__(self, source: DataSource, most_batches: int) -> None:
        self.batches = list(source.batches(most_batches))
        if not self.batches:
            raise Unusable("The workload's data is empty.")
        first = self.batches[0]
        self.batch_size = length(first)
        self.regular = all(isinstance(x, np.ndarray) and x.ndim for x in flatten(first))
        alike = [b for b in self.batches if _shapes(b) == _shapes(first)] if self.regular else []
        self.complete = len(alike) == len(self.batches)
        """False where batches are padded to different lengths: the table has those of one."""
        self.table: Batch = each(lambda *parts: np.concatenate(parts), *alike) if alike else first

    def __len__(self) -> int:
        return length(self.table)

    def take(self, count: int, start: int = 0) -> Batch:
        """Rows, going round again if need be. Ragged data comes only in its own batches."""
        if not self.regular:
            return self.batches[start // self.batch_size % len(self.batches)]
        rows = np.arange(start, start + count) % len(self)
        return each(lambda leaf: leaf[rows], self.table)

    def shuffle(self) -> None:
        if self.regular:
            order = np.random.RandomState(0).permutation(len(self))
            self.table = each(lambda leaf: leaf[order], self.table)


def _shapes(batch: Batch) -> list[Any]:
    return [leaf.shape[1:] for leaf in flatten(batch)]
