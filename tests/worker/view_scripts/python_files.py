"""Overwrites, deletes and saves through the standard library, and checks what it then sees."""

import bz2
import glob
import gzip
import importlib
import io
import logging
import mmap
import os
import pickle
import posix
import shelve
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import helper

project = Path(__file__).parent
outside = project.parent / "checkpoints"
assert os.getcwd() == str(project) == str(Path().resolve()) == sys.path[0]
assert helper.__file__ == str(project / "helper.py")
assert not any(path.is_symlink() for path in (project / "old").rglob("*"))
assert Path("config.txt").read_text() == "config"
assert (outside / "input.txt").read_text() == "input"

for folder in (Path(), outside, Path("linked")):
    (folder / "weights.bin").write_text("new")
    assert (folder.resolve() / "weights.bin").read_text() == "new"
    with open(folder / "log.txt", "a") as file:
        file.write(" more")
        assert os.path.samestat(posix.stat(file.name), os.fstat(file.fileno()))
    assert (folder / "log.txt").read_text() == "log more"
    with io.FileIO(folder / "big.bin", "r+") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[:3] = b"abc"
    assert (folder / "big.bin").read_bytes()[:4] == b"abcb"
    os.chmod(folder / "mode.txt", 0o600)
    (folder / "touched.txt").touch()

    shutil.copytree(folder / "old", folder / "new/copy", symlinks=True)
    shutil.move(str(folder / "moved"), str(folder / "new"))
    (folder / "new/moved/a.txt").write_text("new")
    os.link(folder / "new/moved/b.txt", folder / "new/hard")
    (folder / "new/hard").write_text("both")
    assert (folder / "new/moved/b.txt").read_text() == "both"
    shutil.rmtree(folder / "old")
    assert not (folder / "old").exists() and "old" not in os.listdir(folder)
    walked = [Path(top, name) for top, _, names in os.walk(folder / "new/copy") for name in names]
    assert sorted(walked) == sorted((folder / "new/copy").rglob("*.ckpt")) and len(walked) == 2
    assert glob.glob(f"{folder}/new/*/deep/*") == [f"{folder}/new/copy/deep/2.ckpt"]

    with zipfile.ZipFile(folder / "new/a.zip", "w") as archive:
        archive.write(folder / "weights.bin", "log.txt")
    shutil.unpack_archive(str(folder / "new/a.zip"), folder)
    assert (folder / "log.txt").read_text() == "new"
    with tarfile.open(folder / "new/a.tar.gz", "w:gz") as archive:
        archive.add(folder / "kept", "kept")
    with tarfile.open(folder / "new/a.tar.gz") as archive:
        assert archive.getmember("kept/a.txt").isfile()
        archive.extractall(folder / "new")
    for module in (bz2, gzip):
        with module.open(folder / "weights.bin", "wb") as file:
            file.write(b"packed")
    with tempfile.NamedTemporaryFile(dir=folder) as file, tempfile.TemporaryFile(dir=folder):
        assert os.path.exists(file.name)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        Path(name, "x").write_text("x")
    os.replace(tempfile.mkstemp()[1], folder / "weights.bin")
    logging.FileHandler(folder / "log.txt", "w").close()
    assert (folder / "log.txt").stat().st_size == 0

    database = sqlite3.connect(str(folder / "runs.db"))
    with database:
        database.execute("insert into runs values (2)")
    database.close()
    database = sqlite3.connect(f"file:{folder}/runs.db?mode=ro", uri=True)
    assert database.execute("select * from runs").fetchall() == [(1,), (2,)]
    database.close()
    with shelve.open(str(folder / "new/shelf")) as shelf:
        shelf["a"] = 1

    descriptor = os.open(folder, os.O_RDONLY)
    os.unlink("gone.txt", dir_fd=os.dup(descriptor))
    assert "gone.txt" not in os.listdir(descriptor)
    try:
        (folder / "gone.txt").read_text()
    except FileNotFoundError as error:
        assert error.filename == str(folder / "gone.txt")
    else:
        raise AssertionError("It is still there.")

os.chdir(outside / "new")
assert Path.cwd() == outside / "new"
Path("../../project/generated.py").write_text("VALUE = 7")
os.chdir(project)
importlib.invalidate_caches()
assert importlib.import_module("generated").VALUE == 7

subprocess.run("echo a > config.txt; echo b > shell.txt", shell=True, check=True, cwd=project)
assert (project / "config.txt").read_text() == "a\n"
with open("/dev/null", "w") as file:
    assert isinstance(file.buffer.raw, io.FileIO)
assert pickle.loads(pickle.dumps(os.remove)) is os.remove
