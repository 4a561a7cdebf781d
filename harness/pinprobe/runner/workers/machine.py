"""Share this machine among all of pinprobe's runs: its processor, and a scratch folder each."""

import contextlib
import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from pinprobe.support.paths import cache_dir
from pinprobe.support.processes import Cancelled
from pinprobe.support.system import try_lock

HELD = "held"


@contextlib.contextmanager
def _held(path: Path, stop: threading.Event | None = None, shared: bool = False) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        while not try_lock(file, shared):
            if (stop or threading.Event()).wait(0.05):
                raise Cancelled
        yield


@contextlib.contextmanager
def processor(stop: threading.Event, alone: bool = False) -> Iterator[None]:
    """Hold this while working. Timing holds it `alone`, against other runs too."""
    with contextlib.ExitStack() as held:
        # Timing keeps the second lock from when it asks, so that no new work gets in before it.
        with contextlib.ExitStack() as asking:
            asking.enter_context(_held(cache_dir() / "timing.lock", stop, shared=not alone))
            held.enter_context(_held(cache_dir() / "processor.lock", stop, shared=not alone))
            if alone:
                held.push(asking.pop_all())
        yield


def timing_waits() -> bool:
    """Whether someone wants the processor alone. A worker is then paused, and lets go of it."""
    with (cache_dir() / "timing.lock").open("a") as file:
        return not try_lock(file, shared=True)


@contextlib.contextmanager
def runs_in_progress() -> Iterator[list[float]]:
    """Yield the times at which the live runs began, and let no other begin inside the block.

    What killed runs have left is removed.
    """
    with _held(cache_dir() / "scratch.lock"):
        began = []
        # Only folders with our lock file in them: PINPROBE_CACHE may name any folder.
        for lock in cache_dir().glob(f"scratch/*/{HELD}"):
            with contextlib.suppress(OSError), lock.open() as file:
                if try_lock(file):
                    _remove(lock.parent)
                else:
                    began.append(lock.stat().st_mtime)
        yield began


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder for one run, locked for as long as the run lives.

    It is reached through a link in /tmp, because multiprocessing puts sockets in a probe's
    TMPDIR, and macOS allows a socket's path only 104 bytes.
    """
    root = cache_dir() / "scratch"
    root.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        with runs_in_progress():
            folder = Path(tempfile.mkdtemp(prefix="", dir=root))
            stack.enter_context(_held(folder / HELD))
        stack.callback(_remove, folder)
        _link(folder).symlink_to(folder)
        yield _link(folder)


def _link(folder: Path) -> Path:
    return Path("/tmp", f"pinprobe-{folder.name}")


def _remove(folder: Path) -> None:
    with contextlib.suppress(OSError):
        if _link(folder).readlink() == folder:
            _link(folder).unlink()
    shutil.rmtree(folder, ignore_errors=True)
