"""Put a workload's Python child in the workload's view. Python imports this as it starts."""

import importlib
import os
import runpy
import sys
from pathlib import Path


def _start() -> None:
    here = Path(__file__).parent
    sys.path[:] = [entry for entry in sys.path if Path(entry) != here]
    if sys.version_info >= (3, 7) and "PINPROBE_VIEW" in os.environ:
        runpy.run_path(str(here.parent / "boot.py"))["load_package"]()
        importlib.import_module("pinprobe.worker.scratch").join(Path(os.environ["PINPROBE_VIEW"]))
    # This file hides the environment's own, which must still run.
    ours = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ModuleNotFoundError:
        sys.modules["sitecustomize"] = ours


_start()
