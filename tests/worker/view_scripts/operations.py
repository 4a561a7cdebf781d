"""Does each list of file operations that it reads, and prints what each one gave."""

import errno
import glob
import json
import os
import shutil
import sys
from pathlib import Path


def write(mode):
    def run(path, _):
        with open(path, mode) as file:
            return file.write("x" + mode)

    return run


def tree(top):
    return sorted(
        [
            path,
            *map(sorted, (folders, files)),
            [describe(f"{path}/{name}") for name in sorted(files)],
        ]
        for path, folders, files in os.walk(top)
    )


def describe(path):
    if os.path.islink(path):
        return os.readlink(path), os.path.isfile(path) and Path(path).read_text()
    return os.stat(path).st_mode, Path(path).read_text()


OPERATIONS = {
    **{"open " + mode: write(mode) for mode in ("w", "a", "r+", "x")},
    "read": lambda path, _: Path(path).read_text(),
    "kind": lambda path, _: [f(path) for f in (os.path.isfile, os.path.isdir, os.path.islink)],
    "resolve": lambda path, _: os.path.exists(path) and os.path.realpath(path),
    "list": lambda path, _: sorted(os.listdir(path)),
    "glob": lambda path, _: sorted(glob.glob(glob.escape(path) + "/*/*")),
    "mkdir": lambda path, _: os.mkdir(path),
    "makedirs": lambda path, _: os.makedirs(path, exist_ok=True),
    "remove": lambda path, _: os.remove(path),
    "rmdir": lambda path, _: os.rmdir(path),
    "rmtree": lambda path, _: shutil.rmtree(path),
    "truncate": lambda path, _: os.truncate(path, 1),
    "chmod": lambda path, _: os.chmod(path, 0o750),
    "chdir": lambda path, _: (os.chdir(path), sorted(os.listdir()), os.getcwd()),
    "rename": os.rename,
    "copy": shutil.copy2,
    "symlink": os.symlink,
}


def attempt(name, *paths):
    try:
        return OPERATIONS[name](*paths)
    except OSError as error:
        return errno.errorcode.get(error.errno, type(error).__name__)
    finally:
        os.chdir(project)


if __name__ == "__main__":
    for line in sys.stdin:
        user, operations = json.loads(line)
        project = user + "/project"
        if "view" in globals():
            globals()["view"].reset()
        os.chdir(project)
        results = [
            attempt(name, *(p.replace("~", user) for p in paths)) for name, *paths in operations
        ]
        print(json.dumps([results, tree(user)]).replace(user, "~"), flush=True)
