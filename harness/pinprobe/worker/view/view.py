"""The view: where each path leads, and what the workload has done so far."""

from __future__ import annotations

import _io
import contextlib
import itertools
import json
import os
import posix
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from . import changes, disk, downloads
from .changes import Change
from .errors import WriteRefused, WriteRefusedInChild
from .journal import Journal
from .mirror import DEVICES, Mirror

_EARLY_ENTRIES, _EARLY_BYTES, _SMALL_FILE = 500, 16 << 20, 1 << 20
_SYSTEM = (*DEVICES, "/sys", "/etc", "/usr", "/System", "/Library", "/private/etc")


class View:
    """`View(scratch)` changes nothing in its process, so the harness can use it to read results.

    `read`, `open`, `write`, `entry` and `folder` take a path as the workload spelled it, and
    return the path to give to the system.
    """

    def __init__(self, scratch: Path) -> None:
        self.base = disk.canonical(scratch / "view")
        with _io.open(self.base + "/settings.json") as file:
            self._settings = json.load(file)
        self.project: str = self._settings["project"]
        self.writable: list[str] = self._settings["writable"]
        self.mirror = Mirror(self.base, self.writable)
        self.child_hooks: list[tuple[str, str]] = []
        """(library, module): a spawned child that imports the library calls `module.contain`."""
        self._caches: dict[str, str] = self._settings["caches"]
        self._data = tuple(p for name, p in self._caches.items() if not name.startswith("fonts"))
        self._journal = Journal(self.mirror.work + "/accesses")
        self._recorded: set[str] = set()
        self._differs = False
        self._owner: int | None = None

    @staticmethod
    def create(scratch: Path, project: Path, writable: Sequence[Path], kept: Path | None) -> None:
        """`writable` is written directly. `kept` is where `keep_downloads` puts them."""

        def real(path: Any) -> str:
            return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111

        base = scratch / "view"
        for direct in map(real, (*writable, *DEVICES)):
            if disk.inside(real(project), direct):
                raise ValueError(f"{project} can't be protected: {direct} is written directly.")
        base.mkdir(parents=True)
        for folder in (base / "work", base / "empty", *writable):
            folder.mkdir(parents=True, exist_ok=True)
        (base / "work/accesses").touch()
        python = (sys.prefix, sys.base_prefix, Path(__file__).parent.parent)
        settings = {
            "project": disk.canonical(project),
            "writable": [disk.canonical(folder) for folder in writable],
            "downloads": kept and real(kept),
            "caches": {name: real(path) for name, path in downloads.cache_folders().items()},
            "unreported": [real(path) for path in downloads.SETTINGS],
            "not_inputs": [real(path) for path in (*python, *writable, kept or base, *_SYSTEM)],
        }
        (base / "settings.json").write_text(json.dumps(settings))

    def reset(self) -> None:
        """Forget the workload's changes and go to the project, as for a first run."""
        self._owner = os.getpid()
        self.mirror.clear()
        posix.chdir(self.folder(self.project))
        self._copy_small_files()
        downloads.redirect_hugging_face(self.mirror, self._caches["huggingface"])
        for name, path in self._caches.items() if self._settings["downloads"] else ():
            downloads.offer(self.mirror, f"{self._settings['downloads']}/{name}", path)
        self._differs = False

    def _copy_small_files(self) -> None:
        """Protect the top of the project from native code and subprocesses, which follow links."""
        entries, room, folders = _EARLY_ENTRIES, _EARLY_BYTES, [self.project]
        for folder in folders:
            with contextlib.suppress(OSError), posix.scandir(folder) as listing:
                children = sorted(itertools.islice(listing, entries + 1), key=lambda e: e.name)
                if len(children) > entries or disk.kind(folder + "/pyvenv.cfg"):
                    continue
                entries -= len(children)
                expanded = self.folder(folder)
                for child in children:
                    size = child.stat(follow_symlinks=False).st_size
                    if child.is_file(follow_symlinks=False) and size <= min(room, _SMALL_FILE):
                        room -= size
                        self.mirror.detach(f"{expanded}/{child.name}", contents=True)
                    elif child.is_dir(follow_symlinks=False) and not child.name.startswith("."):
                        folders += [] if child.path in self.writable else [child.path]

    def read(self, path: str, follow: bool = True) -> str:
        slash = path.endswith(("/", "/."))
        place = self.mirror.find(path, follow or slash)
        if place.location != place.path and place.path.startswith(self._data):
            self._differs = self._differs or disk.kind(place.location) != 0
        return place.location + "/" * slash

    def open(self, path: str, follow: bool = True) -> str:
        """Like `read`, for a file or folder whose contents are read. It is recorded."""
        location = self.read(path, follow)
        real = self.mirror.outer(location).rstrip("/")
        if real not in self._recorded:
            in_mirror = location.startswith(self.mirror.root)
            is_file = in_mirror and disk.kind(location) == stat.S_IFREG
            if not is_file or disk.stamp(location) == disk.stamp(real):
                self._recorded.add(real)
                self._journal.add("read", real)
        return location

    def write(self, path: str, contents: bool = True, follow: bool = True) -> str:
        """For a file to change. `contents` is false if it is about to be emptied."""
        place = self.mirror.claim(path, follow)
        if contents and place.location != place.entry and disk.kind(place.location) == stat.S_IFREG:
            space = posix.statvfs(self.base)
            if posix.stat(place.location).st_size > space.f_bavail * space.f_frsize / 2:
                self.refuse(path, "changing part of it needs a copy, and the disk is too full")
        if path.endswith("/"):
            return self.mirror.expand(place.entry) + "/"
        return self.mirror.detach(self.mirror.expand(place.entry), contents)

    def entry(self, path: str) -> str:
        """For a name to create, rename or remove. It may be a placeholder, so don't open it."""
        return self.mirror.claim(path, follow=False).entry

    def folder(self, path: str) -> str:
        """For a folder in which native code will create files."""
        return self.mirror.expand(self.mirror.claim(path).entry)

    def refuse(self, path: object, reason: str) -> NoReturn:
        message = f"The script was stopped before it wrote to {self.real(str(path))}: {reason}."
        self._journal.add("refusal", message)
        raise (WriteRefused if os.getpid() == self._owner else WriteRefusedInChild)(message)

    def real(self, text: str) -> str:
        """Replace the mirror's paths with the user's, in a path, a message or a traceback."""
        return text.replace(self.mirror.root + "/", "/").replace(self.mirror.root, "/")

    def differs(self) -> bool:
        """Whether reading a file by its absolute path could now give something else."""
        self._differs = self._differs or any(
            kind != "created" or not _only_folders(self.mirror.root + path.rstrip("/"))
            for kind, path in self._differences()
        )
        return self._differs

    def changes(self) -> list[Change]:
        """What the workload would have created, changed or removed."""
        short = changes.short_names(self.project)

        def spell(path: str) -> str:
            names = (name + path[len(real) :] for real, name in short if path.startswith(real))
            return next(names, path) or path

        found = [Change(kind, spell(path)) for kind, path in self._differences()]
        return sorted(found, key=lambda change: change.path)

    def _differences(self) -> list[Change]:
        caches = [*self._caches.values(), *self._settings["unreported"]]
        found = changes.differences(self.mirror, caches)
        return [change for change in found if "/__pycache__/" not in change.path]

    def reads(self) -> list[Path]:
        """The user's files that the workload opened for reading."""
        return self._inputs(stat.S_IFREG)

    def listings(self) -> list[Path]:
        """The user's folders that the workload listed. tf.data may have read any file in them."""
        return self._inputs(stat.S_IFDIR)

    def _inputs(self, kind: int) -> list[Path]:
        others = self._settings["not_inputs"]
        within = [folder for folder in others if not disk.inside(self.project, folder)]
        return [
            Path(path)
            for path in sorted(self._journal.get("read"))
            if not {"site-packages", "__pycache__"}.intersection(path.split("/"))
            and not any(
                disk.inside(path, folder)
                for folder in (within if disk.inside(path, self.project) else others)
            )
            and disk.kind(path) == kind
        ]

    def refusals(self) -> list[str]:
        """The message of each `WriteRefused`, including any that the workload caught."""
        return list(self._journal.get("refusal"))

    def keep_downloads(self) -> None:
        """Share the downloads with later workers. Call it from outside the view, after success."""
        kept = self._settings["downloads"]
        for name, path in self._caches.items() if kept else ():
            downloads.keep(self.mirror, path, Path(kept, name), Path(kept))


def _only_folders(path: str) -> bool:
    children = (f"{path}/{name}" for name in disk.names(path))
    return disk.kind(path) == stat.S_IFDIR and all(map(_only_folders, children))
