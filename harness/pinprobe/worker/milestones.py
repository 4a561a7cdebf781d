"""The two moments that our hooks wait for, so that nothing happens before the workload does it."""

from __future__ import annotations

import contextlib
from typing import Callable, ContextManager, Iterator


class Milestone:
    """Something that happens once in a worker's life."""

    def __init__(self) -> None:
        self.is_reached = False
        self._actions: list[Callable[[], object]] = []

    def then(self, action: Callable[[], object]) -> None:
        """Do this when the moment comes, or now if it has passed."""
        if self.is_reached:
            action()
        else:
            self._actions.append(action)

    def reach(self) -> None:
        self.is_reached = True
        while self._actions:
            self._actions.pop(0)()

    @contextlib.contextmanager
    def from_then_on(self, make: Callable[[], ContextManager[object]]) -> Iterator[None]:
        """Be inside `make()` from the moment until the end of the block."""
        with contextlib.ExitStack() as stack:

            def enter() -> None:
                stack.enter_context(make())

            self.then(enter)
            try:
                yield
            finally:
                if enter in self._actions:
                    self._actions.remove(enter)


imported = Milestone()
"""The workload has imported the framework. A hook may now patch it, but must make no tensor."""
started = Milestone()
"""The framework has opened its devices, so its settings can no longer change."""
