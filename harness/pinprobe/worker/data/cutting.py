"""Cut the data that Keras is given, so that it still ends as it really would."""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import dataclass
from typing import Any, Iterator, Sequence

import numpy as np

from ..interface import backend
from ..interface.nests import each, flatten
from . import batches, datasets, draws

PARTS = ("x", "y", "sample_weight")
"""Keras's arguments that hold the data."""


@dataclass
class Cut:
    had: int | None
    """How many batches there were in an epoch, if that is known."""
    shorter: bool


def is_table(data: Any) -> bool:
    """Return whether the data is arrays, as opposed to a source of batches."""
    return isinstance(data, (list, tuple, dict)) or hasattr(data, "shape")


def is_generator(data: Any) -> bool:
    return hasattr(data, "__next__") and not hasattr(data, "__getitem__")


def is_sequence(data: Any) -> bool:
    return hasattr(data, "__getitem__") and hasattr(data, "on_epoch_end")


def cut(
    given: dict[str, Any],
    count_as: str,
    most: int,
    epochs: Sequence[int] = (0,),
    ends_short: bool = False,
) -> Cut:
    """Change the arguments of `fit`, `evaluate` or `predict` to take at most `most` batches.

    `count_as` names the argument that counts steps, and `epochs` are those that will run, from 0.
    A Sequence stays short until it is rewound, or `batches.restoring` ends.
    """
    data, steps = given.get("x"), given.get(count_as)
    if is_table(data):
        return _cut_table(given, count_as, most, ends_short)
    length = _count(data)
    had, count = steps or length, min(steps or most, most)
    shorter = (had or most + 1) > most
    if datasets.is_dataset(data):
        given["x"] = datasets.cut(data, steps, most, epochs)
        count_given = bool(steps)
    elif is_sequence(data):
        batches.shorten(data, most)
        count_given = bool(steps) or not length
    elif hasattr(data, "__next__"):
        given["x"] = _replayed(data, count, endless=bool(steps))
        count_given = bool(steps)
    else:
        count_given = bool(steps) or shorter
    given.update({count_as: count} if count_given else {})
    return Cut(had, shorter)


def columns(table: Any) -> list[Any]:
    return [table] if _is_column(table) else [c for part in _parts(table) for c in columns(part)]


def _parts(table: Any) -> list[Any]:
    return [
        p for p in (table.values() if isinstance(table, dict) else table or ()) if p is not None
    ]


def _is_column(table: Any) -> bool:
    """A plain list of numbers, or of such lists, is one column, as Keras reads it."""
    first = table
    while isinstance(first, list) and first:
        first = first[0]
    return hasattr(table, "shape") or (first is not table and isinstance(first, (int, float, str)))


def row_count(table: Any) -> int | None:
    """Return None unless all columns agree, so that Keras gets to say what is wrong."""
    shapes = ([len(part)] if isinstance(part, list) else part.shape for part in columns(table))
    found = {next(iter(shape), None) for shape in shapes}
    return found.pop() if len(found) == 1 else None


def rows(table: Any, wanted: Any) -> Any:
    if table is None:
        return None
    if not _is_column(table):
        if isinstance(table, dict):
            return {name: rows(part, wanted) for name, part in table.items()}
        return type(table)(rows(part, wanted) for part in table)
    if isinstance(table, list):
        return [table[index] for index in wanted]
    if hasattr(table, "iloc"):
        return table.iloc[wanted]
    if isinstance(table, np.ndarray) or hasattr(table, "tocsr"):
        return (table if isinstance(table, np.ndarray) else table.tocsr())[wanted]
    if hasattr(table, "read_direct"):  # HDF5 reads only in order.
        return table[np.sort(wanted).tolist()]
    return backend().gather(table, wanted)


def _cut_table(given: dict[str, Any], count_as: str, most: int, ends_short: bool) -> Cut:
    """Keep a short last batch where there was one, and shuffle alike on every side."""
    table, steps = tuple(given.get(name) for name in PARTS), given.get(count_as)
    count = row_count(table)
    if not count:
        return Cut(None, False)
    if steps and not given.get("batch_size"):
        given["batch_size"] = -(-count // steps)
    size, held_out = given.get("batch_size") or 32, given.get("validation_split") or 0
    trained = int(count * (1 - held_out))  # Keras takes the held-out rows from the end.
    had, order = -(-trained // size), np.arange(count)
    if given.get("shuffle"):
        order[:trained] = draws.generator("order").permutation(trained)
    if had > most:
        last = trained % size or (size - size // 2 if ends_short else size)
        kept = (most - 1) * size + last if most > 1 else size
        others = int(np.ceil(kept * held_out / (1 - held_out)))
        order = np.concatenate([order[:kept], order[trained:][:others]])
    if had > most or given.get("shuffle"):
        given.update({n: part for n, part in zip(PARTS, rows(table, order)) if part is not None})
    given.update({count_as: min(steps, most)} if steps else {})
    return Cut(had, had > most)


def _count(data: Any) -> int | None:
    with contextlib.suppress(TypeError, NotImplementedError):
        return len(data)
    return None


def _replayed(generator: Any, count: int, endless: bool) -> Iterator[Any]:
    """Releases read ahead by different amounts, and some give the first two batches again in each
    epoch. So those two, and all after the first epoch, are one and the same."""
    kept = [each(_own, batch) for batch in itertools.islice(generator, count)]
    shapes = {str([getattr(leaf, "shape", None) for leaf in flatten(batch)]) for batch in kept}
    if not endless or len(kept) < count:
        yield from kept
    elif len(shapes) > 1:
        yield from itertools.cycle(kept)
    else:
        yield from (kept[0], *kept[:-1])
        yield from itertools.repeat(kept[0])


def _own(leaf: Any) -> Any:
    """A generator may fill the same array again."""
    return leaf.copy() if isinstance(leaf, np.ndarray) else leaf
