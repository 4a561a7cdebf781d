"""Build small ELF libraries with the real compiler and linker."""

import shutil
import subprocess
import sys

import pytest

needs_gcc = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("gcc"), reason="needs Linux and gcc"
)


def library(path, source, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", "-fPIC", "-fno-builtin", "-o", path, "-xc", "-", "-xnone"]
    subprocess.run([*command, "-Wl,--no-as-needed", *options], input=source, text=True, check=True)
    return path
