"""Build a lock's virtualenv, and know whether an existing one can be trusted."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import parse_wheel_filename

from pinprobe.environments import bytecode, uv_input
from pinprobe.environments.identity import local_wheels
from pinprobe.environments.uv import NoEnvironment, Uv, said
from pinprobe.model.dependencies import Local
from pinprobe.model.job import digest
from pinprobe.model.record import Lock
from pinprobe.support.files import write_whole

STAMP = "pinprobe-stamp"


def lock_lines(requirements: list[str], packages: dict[str, str]) -> list[str]:
    """A lock as a requirements file."""
    wheels = {parse_wheel_filename(Path(r).name)[0]: r for r in requirements if r[0] == "/"}
    lines = {n: f"{n} {v}" if v[0] == "@" else f"{n}=={v}" for n, v in packages.items()}
    return list(
        (lines | {str(name): uv_input.as_line(path) for name, path in wheels.items()}).values()
    )


def python_of(venv: Path) -> Path:
    return venv / "bin" / "python"


def is_whole(venv: Path) -> bool:
    try:
        return (venv / STAMP).read_text() == _state(venv)
    except (OSError, ValueError):
        return False


def build(uv: Uv, venv: Path, lock: Lock, interpreter: str) -> None:
    if _was_edited(venv):
        # uv hard-links from its cache, so the file is spoilt there too, for every later install.
        # Without --force, this would wait for a `uv run` that may be our own parent.
        uv.call("cache", "clean", "--force", *lock.packages)
    fresh = {f"--refresh-package={name}" for name, _, _ in local_wheels(uv.find_links)}
    (venv / STAMP).unlink(missing_ok=True)
    shutil.rmtree(venv, ignore_errors=True)
    done = uv.call("venv", "--no-project", f"--python={interpreter}", str(venv))
    if done.returncode:
        raise NoEnvironment("machine", f"uv could not make a virtualenv: {said(done)}")
    with tempfile.TemporaryDirectory() as folder:  # An index's address may hold a password.
        lines = lock_lines(lock.requirements, lock.packages)
        done = uv.pip(
            *("install", "--no-deps", "--no-require-hashes", f"--python={python_of(venv)}"),
            *(f"-r{file}" for file in uv_input.write(Path(folder), lines, uv.project)),
            *fresh,
        )
    if done.returncode:
        raise NoEnvironment("build-failed", f"A package fails to install: {said(done)}")
    for package in lock.local:
        _link(package, next(venv.glob("lib/python*/site-packages")))
    bytecode.share(venv)
    write_whole(venv / STAMP, _state(venv))  # last, so that a half-built venv is never used


def _link(package: Local, site: Path) -> None:
    """An editable install without its build, which would write in the user's folder."""
    stem = f"{package.name.replace('-', '_')}-{package.version}"
    about = f"Metadata-Version: 2.1\nName: {package.name}\nVersion: {package.version}\n"
    write_whole(site / f"{stem}.dist-info" / "METADATA", about)
    write_whole(site / f"{stem}.pth", package.path)


def _was_edited(venv: Path) -> bool:
    if not (venv / STAMP).exists():
        return False
    built = (venv / STAMP).stat().st_mtime_ns
    return any(changed > built for _, _, changed in _files(str(venv / "lib")))


def _state(venv: Path) -> str:
    """Changes when the interpreter does, or when a file is added, removed or edited."""
    interpreter = python_of(venv).stat()
    files = sorted(_files(str(venv / "lib")))
    config = (venv / "pyvenv.cfg").read_text()
    return digest(interpreter.st_size, interpreter.st_mtime_ns, config, files)


def _files(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder) if Path(folder).is_dir() else ():
        if not entry.is_dir(follow_symlinks=False):
            status = entry.stat(follow_symlinks=False)
            yield entry.path, status.st_size, status.st_mtime_ns
        elif entry.name not in ("__pycache__", "include"):
            yield from _files(entry.path)
