"""A Python to probe, and the command that starts a worker in it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from pinprobe import worker
from pinprobe.environments import bytecode
from pinprobe.environments.variables import worker_variables
from pinprobe.support.paths import cache_dir
from pinprobe.worker.protocol import Setup
from pinprobe.worker.view import View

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
    numpy_data: bool = False
    """Whether the built-in workloads do without tf.data, as they must on other back ends."""

    def launch(
        self, argument: str, home: Path, project: Path | None, logical_cpus: int = 1
    ) -> tuple[list[str], dict[str, str]]:
        """The command and its variables. With `project`, it runs in a view, kept in `home`."""
        (home / "tmp").mkdir()
        if project:
            writable = [home / "tmp", tasks_folder(home.parent), bytecode.prefix()]
            View.create(home, project, writable, cache_dir() / "downloads")
        view = str(home) if project else None
        setup = Setup(self.backend, self.hide_plugin, logical_cpus, self.prelude, view)
        variables = worker_variables(
            self.python, self.env, self.hide_plugin, self.ours, self.backend
        )
        if self.numpy_data or self.backend != "tensorflow":
            variables["PINPROBE_DATA"] = "numpy"
        command = [str(self.python), str(BOOT), json.dumps(vars(setup)), argument]
        return command, variables | {"TMPDIR": str(home / "tmp")}


def tasks_folder(scratch: Path) -> Path:
    (scratch / "tasks").mkdir(exist_ok=True)
    return scratch / "tasks"
