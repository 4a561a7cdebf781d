"""A worker's output: in a file, of bounded size, and free of secrets once it is stored."""

import os
from pathlib import Path

from pinprobe.support.privacy import scrub

LARGEST = 4_000_000
KEPT = 500_000
TAIL = 3000


class Log:
    def __init__(self, scratch: Path) -> None:
        self.file = scratch.open("a+b", buffering=0)
        self.writes = 0
        self._size = 0

    def tend(self) -> None:
        """Count new output, and cut a flood back to its end."""
        size = os.fstat(self.file.fileno()).st_size
        self.writes += size != self._size
        if size > LARGEST:
            kept = self._end(KEPT)
            self.file.truncate(0)
            size = self.file.write(b"[earlier output dropped]\n" + kept)
        self._size = size

    def tail(self, count: int = TAIL) -> str:
        # Cut after scrubbing, since half of a secret would not be recognised.
        return scrub(self._end(count + TAIL).decode(errors="replace"))[-count:]

    def move_to(self, destination: Path) -> None:
        """Store what has been written since the last task."""
        destination.parent.mkdir(parents=True, exist_ok=True)
        with destination.open("a", encoding="utf-8") as stored:
            stored.write(self.tail(KEPT))
        self.file.truncate(0)

    def _end(self, count: int) -> bytes:
        size = os.fstat(self.file.fileno()).st_size
        return os.pread(self.file.fileno(), count, max(0, size - count))
