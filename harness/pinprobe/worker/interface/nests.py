"""Lists, tuples and dicts of arrays or tensors."""

from __future__ import annotations

from typing import Any, Callable, Iterator, Mapping

import numpy as np

from . import backend


def flatten(nest: Any) -> list[Any]:
    """Return the leaves that aren't None, with a dict's in the order of its keys."""
    if isinstance(nest, Mapping):
        nest = [nest[key] for key in sorted(nest, key=str)]
    if isinstance(nest, (list, tuple)):
        return [leaf for item in nest for leaf in flatten(item)]
    return [] if nest is None else [nest]


def each(function: Callable[..., Any], *nests: Any) -> Any:
    """Apply a function to the leaves that stand in the same place."""
    first = nests[0]
    if isinstance(first, Mapping):
        return {key: each(function, *(nest[key] for nest in nests)) for key in first}
    if isinstance(first, (list, tuple)):
        items = [each(function, *parts) for parts in zip(*nests)]
        if hasattr(first, "_fields"):
            return type(first)(*items)
        return items if isinstance(first, list) else tuple(items)
    return None if first is None else function(*nests)


def is_irregular(leaf: Any) -> bool:
    return type(leaf).__name__ in ("RaggedTensor", "SparseTensor") or hasattr(leaf, "tocsr")


def is_float(tensor: Any) -> bool:
    return "float" in str(
        getattr(tensor, "dtype", "")
    )  # Keras 2 counts a lookup table as a weight.


def numbers(nest: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield the numeric arrays in a nest of anything, with their paths."""
    if isinstance(nest, Mapping):
        for key in sorted(nest, key=str):
            yield from numbers(nest[key], f"{path}[{key!r}]")
    elif isinstance(nest, (list, tuple)) and not all(np.isscalar(item) for item in nest):
        for index, item in enumerate(nest):
            yield from numbers(item, f"{path}[{index}]")
    elif is_irregular(nest):
        yield from numbers(nest.data if hasattr(nest, "tocsr") else nest.values, path)
    elif nest is not None:
        array = backend().to_array(nest)
        if array.dtype.kind == "c":
            yield path, np.stack([array.real, array.imag])
        elif array.dtype.kind in "biuf":
            yield path, array
        elif "float" in array.dtype.name:  # bfloat16
            yield path, array.astype("float32")
