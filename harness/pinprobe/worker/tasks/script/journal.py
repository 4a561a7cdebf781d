"""A run's own observations, and the state and the choices of the run that it follows."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable

from ...observations import FILE, Leader, Observation, Writer


class Journal:
    def __init__(self, folder: Path, leader: Path | None) -> None:
        self.count, self.leads = 0, leader is None
        self._file = Writer(folder / FILE)
        self._leader = Leader(leader / FILE) if leader else None
        self._choices = self._leader.choices if self._leader else {}

    def write(self, observation: Observation, state: dict[str, Any] | None = None) -> None:
        """Keep an observation, with the state that a follower is to adopt there."""
        self._file.write(observation, state)
        self.count += 1

    def leaders(self, key: str) -> dict[str, Any] | None:
        """Return the state that the leader kept at this event, or None if it never got there."""
        return self._leader.state(key) if self._leader else None

    def choose(self, key: str, choice: Callable[[], Any]) -> Any:
        """Return what the leader chose, so that every side does the same work."""
        if key not in self._choices:
            self._choices[key] = choice()
            self._file.write_choice(key, self._choices[key])
        return self._choices[key]
