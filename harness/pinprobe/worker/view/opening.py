"""Make the project writable for native code and subprocesses, which no redirect reaches.

They work in the mirror, since that is their working directory, but a placeholder leads them to the
real file, which the system won't let them change. So folders are expanded and small files are
copied ahead of time. Anything else is copied once a run has shown that it is written.
"""

from __future__ import annotations

import contextlib
import itertools
import posix
import stat

from . import disk
from .mirror import Mirror

ENTRIES = {False: 2_000, True: 100_000}
"""How many names are given a placeholder at the start, and before the first subprocess."""
FILES, BYTES, SMALL_FILE = 2_000, 16 << 20, 1 << 20
DATA_FOLDER = 500
"""A folder with more entries holds data, of which nothing is copied."""


def open_up(mirror: Mirror, top: str, thoroughly: bool) -> None:
    """Expand the folders under `top`, nearest first, and copy the smallest files."""
    entries, folders, files = ENTRIES[thoroughly], [top], []
    for folder in folders:
        with contextlib.suppress(OSError), posix.scandir(folder) as listing:
            children = sorted(itertools.islice(listing, entries + 1), key=lambda e: e.name)
            if len(children) > entries or _is_environment(folder) or not _expand(mirror, folder):
                continue
            entries -= len(children)
            for child in children:
                if child.is_dir(follow_symlinks=False):
                    folders += [child.path] if thoroughly or child.name[0] != "." else []
                elif len(children) <= DATA_FOLDER and child.is_file(follow_symlinks=False):
                    status = child.stat()
                    if status.st_size <= SMALL_FILE and status.st_mode & stat.S_IWUSR:
                        files.append((status.st_size, child.path))
    files = sorted(files[:FILES])
    for (_, path), total in zip(files, itertools.accumulate(size for size, _ in files)):
        with contextlib.suppress(OSError):
            if total <= BYTES:
                mirror.detach(mirror.root + path, contents=True)


def prepare(mirror: Mirror, path: str) -> None:
    """Make one path writable: a file, a new name, or a folder with the files in it."""
    entry = mirror.expand(mirror.claim(path).entry)
    inside = [f"{entry}/{name}" for name in disk.names(entry)]
    for file in [entry, *(inside if len(inside) <= DATA_FOLDER else [])]:
        if mirror.fits(disk.link_text(file) or file):
            mirror.detach(file, contents=True)


def _expand(mirror: Mirror, folder: str) -> bool:
    """Expand a folder, unless it is written directly or the workload has removed it."""
    entry = mirror.claim(folder).entry
    return entry == mirror.root + folder and disk.kind(mirror.expand(entry)) == stat.S_IFDIR


def _is_environment(folder: str) -> bool:
    return bool(disk.kind(folder + "/pyvenv.cfg") or disk.kind(folder + "/conda-meta"))
