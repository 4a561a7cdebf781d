"""Read an environment that the user made, with pip, conda or anything else, without changing it."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from pinprobe.environments import releases
from pinprobe.model.job import Pair, Pin
from pinprobe.model.record import Lock
from pinprobe.support import processes, system
from pinprobe.support.errors import BadInput
from pinprobe.worker.backends.tensorflow.loading import PLUGIN_FOLDER

ASK = (
    "import json, platform, sys; "
    "print(json.dumps([sys.version_info[:2], sys.path[1:], sys.platform, platform.machine()]))"
)
ID = "environment"


@dataclass(frozen=True)
class Existing:
    python: Path
    pair: Pair
    lock: Lock


def inspect(given: str | None) -> Existing:
    python = _interpreter(given)
    version, path, platform = _ask(python)
    system.require_supported(platform, str(python))
    found = {
        canonicalize_name(d.name): d
        for d in reversed(list(metadata.distributions(path=path)))
        if d.name
    }
    owners = [
        name
        for name in found
        if name in releases.DISTRIBUTIONS or _holds(found[name], "tensorflow/__init__.py")
    ]
    if not owners:
        raise BadInput(
            f"{python} has no TensorFlow. Activate the environment that you train in, or name "
            "its Python: pinprobe doctor path/to/bin/python"
        )
    pins = {n: Pin(name=n, text=f"{n}=={d.version}", version=d.version) for n, d in found.items()}
    plugins = [name for name in found if _holds(found[name], f"{PLUGIN_FOLDER}/")]
    pair = Pair(
        id=ID,
        framework=pins[owners[0]],
        plugin=pins[plugins[0]] if plugins else None,
        extra=list(pins.values()),
        python=version,
        baseline=ID,
    )
    packages = {str(name): found[name].version for name in sorted(found)}
    lock = Lock.model_validate(
        {
            "platform": platform,
            "python": version,
            "requirements": [pins[name].text for name in (owners[0], *plugins)],
            "lacking": releases.broken_caps(packages[owners[0]], packages),
            "packages": packages,
            "plugin_packages": plugins,
        }
    )
    return Existing(python, pair, lock)


def _interpreter(given: str | None) -> Path:
    """Links are not followed: a virtualenv's Python is a link out of it."""
    name = given or os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX") or "python3"
    path = Path(name).expanduser()
    found = shutil.which(path / "bin" / "python" if path.is_dir() else name)
    if found is None:
        raise BadInput(f"{name} is neither a Python nor an environment's folder. Check the path.")
    return Path(found).absolute()


def _ask(python: Path) -> tuple[str, list[str], str]:
    try:
        answer = processes.run([str(python), "-B", "-c", ASK], timeout=60)
        (major, minor), path, os_name, processor = json.loads(answer.stdout.splitlines()[-1])
    except (OSError, ValueError, IndexError, TypeError, subprocess.TimeoutExpired):
        raise BadInput(f"{python} doesn't run as a Python. Name the environment's own.") from None
    if (major, minor) < (3, 7):
        raise BadInput(f"{python} is Python {major}.{minor}, and the probe needs 3.7 or later.")
    return f"{major}.{minor}", path, system.platform_name(os_name, processor)


def _holds(distribution: metadata.Distribution, start: str) -> bool:
    return f"\n{start}" in "\n" + (distribution.read_text("RECORD") or "")
