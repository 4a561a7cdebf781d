"""Tasks' results, known by their inputs, so that a witness is computed once for all pairs."""

import hashlib
import inspect
import shutil
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import inf
from pathlib import Path

from pinprobe.checks.sides import Outcome
from pinprobe.environments.variables import device_variables
from pinprobe.model.job import Workload, digest
from pinprobe.model.record import Trace
from pinprobe.sandbox.target import BOOT, Target
from pinprobe.support.files import write_whole
from pinprobe.support.paths import cache_dir
from pinprobe.support.system import this_machine
from pinprobe.worker.protocol import Request

LARGEST = 2_000_000_000
"""The most bytes of results that are kept once no run is in progress."""
TRACE = "trace.json"
NAMES = "[0-9a-f]" * 16 + "-*"


def results_dir() -> Path:
    return cache_dir() / "results"


class TaskCache:
    def __init__(self) -> None:
        self._outcomes: dict[str, Outcome] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(
        self, key: str, compute: Callable[[], Outcome], *, lasts: bool, recall: bool, again: bool
    ) -> Outcome:
        """What this run has computed, else with `recall` an earlier run's, else a new outcome."""
        with self._locks[key]:
            known = None if again else self._outcomes.get(key)
            if known and (known.trace.failure or known.folder.exists()):
                return known
            if recall and lasts and (stored := _stored(key)):
                return stored
            outcome = compute()
            failure = outcome.trace.failure
            if lasts and not failure:
                outcome = _store(key, outcome)
            if not failure or failure.cause != "timeout":
                self._outcomes[key] = outcome
            return outcome


def key_of(target: Target, workload: Workload | None, request: Request, profile: str) -> str:
    """An environment's folder is named after its lock."""
    code = _code(Path(inspect.getfile(type(request))))
    shell = device_variables(), this_machine().model_dump()
    return digest(
        repr(target), shell, workload and workload.model_dump(), repr(request), profile, code
    )


@cache
def _code(module: Path) -> str:
    package = BOOT.parents[1]
    files = [module, *sorted(BOOT.parent.rglob("*.py")), *sorted(package.glob("workloads/*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _stored(key: str) -> Outcome | None:
    for path in sorted(results_dir().glob(f"{key}-*/{TRACE}"), reverse=True):
        with suppress(OSError, ValueError):
            path.touch()
            return Outcome(Trace.model_validate_json(path.read_bytes()), path.parent, recalled=True)
    return None


def _store(key: str, outcome: Outcome) -> Outcome:
    folder = results_dir() / f"{key}-{time.time_ns()}-{uuid.uuid4().hex[:4]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    write_whole(outcome.folder / TRACE, outcome.trace.model_dump_json())
    shutil.move(outcome.folder, folder)
    return replace(outcome, folder=folder)


def prune(most: int = LARGEST, needed_since: float = inf) -> None:
    """Keep the most recently used results that fit in `most` bytes, and those used since a time."""
    for used, folder in sorted(_last_uses(), reverse=True):
        with suppress(FileNotFoundError):
            held = sum(file.lstat().st_size for file in folder.rglob("*"))
            if held <= most or used >= needed_since:
                most -= held
            else:
                (folder / TRACE).unlink()  # First, so that no run recalls half of it.
                shutil.rmtree(folder, ignore_errors=True)


def _last_uses() -> Iterator[tuple[float, Path]]:
    for folder in results_dir().glob(NAMES):
        with suppress(FileNotFoundError):
            yield (folder / TRACE).stat().st_mtime, folder
