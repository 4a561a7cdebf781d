"""A Python to probe, and the command that starts a worker in it."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from pinprobe import worker
from pinprobe.environments.variables import worker_variables
from pinprobe.worker.protocol import Setup

BOOT = Path(worker.__file__).with_name("boot.py")


@dataclass(frozen=True)
class Target:
    python: Path
    env: dict[str, str] = field(default_factory=dict)
    hide_plugin: bool = False
    ours: bool = True
    """False for a user's own environment, which keeps its shell and gets no bytecode."""
    prelude: str = ""
    backend: str = "tensorflow"

    def command(self, argument: str | os.PathLike[str], logical_cpus: int = 1) -> list[str]:
        setup = Setup(self.backend, self.hide_plugin, logical_cpus, self.prelude)
        return [str(self.python), str(BOOT), json.dumps(vars(setup)), os.fspath(argument)]

    def variables(self, temporary: Path) -> dict[str, str]:
        variables = worker_variables(self.python, self.env, self.hide_plugin, self.ours)
        return variables | {"TMPDIR": str(temporary)}
