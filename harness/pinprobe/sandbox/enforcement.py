"""Find out what this system can enforce, and build the command that makes it do so."""

import json
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pinprobe.sandbox import linux, macos

LINUX_DEVICES = ("/dev", "/proc", "/run/nvidia-persistenced", "/tmp/nvidia-mps")
"""CUDA opens its devices and files in /proc for writing, and connects to these two daemons."""
LANDLOCK_MOVES, LANDLOCK_TCP = 2, 4
"""Version 1 denies every move between folders, even inside the scratch folder, so it isn't used."""


@dataclass(frozen=True)
class Enforcement:
    """The mechanisms that work on this machine."""

    sandbox_exec: bool = False
    namespaces: bool = False
    landlock: int = 0

    @property
    def files(self) -> bool:
        return self.sandbox_exec or self.namespaces or self.landlock > 0

    @property
    def network(self) -> bool:
        return self.sandbox_exec or self.namespaces or self.landlock >= LANDLOCK_TCP

    def prefix(self, writable: list[str], network: bool, variables: dict[str, str]) -> list[str]:
        """Return what to put before a command, so that it can change only `writable`."""
        if self.sandbox_exec:
            return macos.prefix([*writable, *macos.system_folders()], network, variables)
        if not self.files:
            return []
        paths = (Path(path) for path in (*writable, *LINUX_DEVICES))
        policy = {
            "writable": sorted({str(path.resolve()) for path in paths if path.exists()}),
            "network": network,
            "namespaces": self.namespaces,
            "landlock": self.landlock > 0,
        }
        return [sys.executable, "-I", "-S", linux.__file__, json.dumps(policy)]


@cache
def available() -> Enforcement:
    """Try each mechanism on a trivial command, since a container or an outer sandbox may refuse."""
    if sys.platform == "darwin":
        return Enforcement(sandbox_exec=_works(Enforcement(sandbox_exec=True)))
    version = linux.landlock_version()
    landlock = version if version >= LANDLOCK_MOVES and _works(Enforcement(landlock=version)) else 0
    return Enforcement(namespaces=_works(Enforcement(namespaces=True)), landlock=landlock)


def _works(mechanism: Enforcement) -> bool:
    command = [*mechanism.prefix([], False, {}), "/bin/sh", "-c", ": >/dev/null"]
    try:
        return not subprocess.run(command, capture_output=True, cwd="/").returncode
    except OSError:
        return False
