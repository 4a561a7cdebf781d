"""Reduce a list to the items that matter."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def fewest(items: list[T], holds: Callable[[list[T]], bool]) -> list[T]:
    """Return few items for which `holds` is still true, by leaving out ever shorter runs."""
    size = len(items)
    while size:
        for run in [items[start : start + size] for start in range(0, len(items), size)]:
            if holds(rest := [item for item in items if item not in run]):
                items = rest
        size //= 2
    return items
