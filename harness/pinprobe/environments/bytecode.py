"""One copy of each package's bytecode for all environments.

Importing TensorFlow takes four times as long without bytecode. Environments that hold the same
release hold the same files, linked from uv's cache, so what one compiled serves them all.
"""

import shutil
from pathlib import Path

from pinprobe.support.paths import cache_dir


def prefix() -> Path:
    """For PYTHONPYCACHEPREFIX, which also keeps bytecode out of users' folders."""
    return cache_dir() / "bytecode"


def share(venv: Path) -> None:
    shutil.rmtree(_mirror(venv), ignore_errors=True)
    for marker in venv.glob("lib/python*/site-packages/*/__init__.py"):
        # Python checks each file's size and time, so a wrong match costs only a compile.
        shared = prefix() / "shared" / f"{marker.parent.name}-{marker.stat().st_mtime_ns}"
        shared.mkdir(parents=True, exist_ok=True)
        link = _mirror(marker.parent)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(shared)


def prune(environments: Path) -> None:
    """Remove what served only environments that are gone."""
    needed = set()
    for mirror in _mirror(environments).glob("[0-9a-f]" * 16 + "/"):
        if (environments / mirror.name).exists():
            needed |= {link.resolve() for link in mirror.glob("lib/python*/site-packages/*")}
        else:
            shutil.rmtree(mirror)
    for shared in prefix().glob("shared/*-" + "[0-9]" * 9 + "*/"):
        if shared.resolve() not in needed:
            shutil.rmtree(shared)


def _mirror(folder: Path) -> Path:
    return prefix() / folder.relative_to(folder.anchor)
