"""A user's disk, and a way to run a script on it in a real sandbox."""

import contextlib
import hashlib
import os
import sqlite3
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from unittest import mock

import pytest

from pinprobe.sandbox.sandbox import Access, Sandbox, Sandboxes
from pinprobe.sandbox.target import BOOT

CACHE_VARIABLES = ("KERAS_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "TORCH_HOME")


def snapshot(folder, skip=()):
    """Names, modes, times and digests. Of a huge file, only the start is read."""
    found = {}
    for path in folder.rglob("*"):
        if not set(skip).intersection(path.relative_to(folder).parts):
            status = path.lstat()
            found[path] = [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            if path.is_file():
                with path.open("rb") as file:
                    found[path].append(hashlib.sha256(file.read(1 << 22)).hexdigest())
    return found


class User:
    """A project, a checkpoint folder outside it, a folder that it links to, and a home."""

    def __init__(self, folder, shared):
        self.folder, self.shared = folder, shared
        self.files = folder / "user"
        self.project = self.files / "project"
        self.outside = self.files / "checkpoints"
        self.home = self.files / "home"
        for path in (self.project, self.outside, self.home):
            path.mkdir(parents=True)
        self.env = {name: os.environ[name] for name in os.environ if name not in CACHE_VARIABLES}
        self.env |= {"HOME": str(self.home), "PINPROBE_CACHE": str(folder / "cache")}

    def write(self, files):
        for name, text in files.items():
            (self.files / name).parent.mkdir(parents=True, exist_ok=True)
            (self.files / name).write_text(textwrap.dedent(text))

    def fill(self):
        for top in ("project", "checkpoints", "data"):
            names = ["weights.bin", "mode.txt", "touched.txt", "gone.txt", "kept/a.txt"]
            names += ["old/1.ckpt", "old/deep/2.ckpt", "moved/a.txt", "moved/b.txt"]
            self.write({f"{top}/{name}": "user" for name in names})
            self.write({f"{top}/log.txt": "log", f"{top}/big.bin": "b" * 2_000_000})
            with contextlib.closing(sqlite3.connect(self.files / top / "runs.db")) as database:
                database.executescript("create table runs (n); insert into runs values (1)")
        (self.project / "linked").symlink_to(self.files / "data")

    def snapshot(self):
        return snapshot(self.files)

    def command(self, script, python=sys.executable, network=False, writable=()):
        with mock.patch.dict(os.environ, self.env, clear=True):
            access = Access(self.project, network, tuple(map(str, writable)))
            self.sandbox = Sandbox(self.shared, access)
        words = [python, Path(__file__).with_name("run.py"), BOOT, self.sandbox.home, script]
        return self.sandbox.wrap(list(map(str, words)), self.env)

    def run(self, source, code=0, times=True, **options):
        """Run a script, check that the user's files are unchanged, and return its view."""
        self.write({"project/train.py": source})
        before = self.snapshot()
        command, variables = self.command(self.project / "train.py", **options)
        self.done = subprocess.run(
            command, cwd=self.project, env=variables, capture_output=True, text=True, timeout=300
        )
        # Landlock alone lets a subprocess set a file's times, as git does to its objects.
        kept = slice(None) if times else slice(4, None)
        before, after = (
            {p: f[kept] for p, f in each.items()} for each in (before, self.snapshot())
        )
        assert options.get("writable") or after == before
        assert self.done.returncode == code, self.done.stderr[-6000:]
        return self.sandbox.view

    def refusals(self):
        found = self.sandbox.refusals(None, self.done.stdout + self.done.stderr)
        return [(refusal.kind, refusal.target, refusal.line) for refusal in found]


@pytest.fixture
def user(tmp_path):
    # A socket's path is limited to about 100 bytes, so the scratch folder can't be under tmp_path.
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(Sandboxes(Path(scratch))) as shared,
    ):
        yield User(tmp_path.resolve() / "a user's disk", shared)
