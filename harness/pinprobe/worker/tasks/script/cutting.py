"""Cut the data that a script gives to Keras, and put it in one order on every side."""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import dataclass
from typing import Any, Iterator

import numpy as np

from ... import draws
from ...backends import backend
from ...backends.keras import batches
from ...nests import each, flatten


@dataclass
class Cut:
    data: Any
    steps: int | None
    """For Keras's argument of that name."""
    had: int | None
    """How many batches there were, if that is known."""
    shorter: bool


def is_table(data: Any) -> bool:
    return isinstance(data, (list, tuple, dict)) or hasattr(data, "shape")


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


def length(table: Any) -> int | None:
    """None unless all columns agree, so that Keras gets to say what is wrong."""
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


def cut_table(
    table: Any, size: int, most: int, shuffled: bool = False, held_out: float = 0
) -> Cut | None:
    """Keeps a short last batch where there was one. Keras takes `held_out` from the end."""
    count = length(table)
    if not count:
        return None
    trained = int(count * (1 - held_out))
    had, order = -(-trained // size), np.arange(count)
    if shuffled:
        order[:trained] = draws.generator("order").permutation(trained)
    if had > most:
        kept = (most - 1) * size + (trained % size or size) if most > 1 else size
        order = np.concatenate(
            [order[:kept], order[trained:][: int(np.ceil(kept * held_out / (1 - held_out)))]]
        )
    same = had <= most and not shuffled
    return Cut(table if same else rows(table, order), None, had, had > most)


def cut_batches(data: Any, steps: int | None, most: int, stack: contextlib.ExitStack) -> Cut:
    """A dataset, a Sequence or a generator."""
    if hasattr(data, "__getitem__") and hasattr(data, "on_epoch_end"):
        had = steps or _count(data)
        stack.enter_context(batches.shortened(data, most))
        return Cut(
            data,
            min(steps, most) if steps else None if had else most,
            had,
            (had or most + 1) > most,
        )
    had = steps or _count(data)
    if had and had <= most and not hasattr(data, "__next__"):
        return Cut(data, steps, had, False)
    if hasattr(data, "take") and not steps:
        return Cut(data.take(most).cache(), None, had, True)
    count = min(steps or most, most)
    if hasattr(data, "__next__"):
        data = _replayed(data, count, endless=bool(steps))
        return Cut(data, count if steps else None, had, count != had)
    return Cut(data, count, had, True)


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
