"""`run.py BOOT HOME SCRIPT`: run a script in the view at HOME, with no framework and no task."""

import importlib
import runpy
import sys
import types
from pathlib import Path


def main():
    boot, home, script = sys.argv[1:]
    runpy.run_path(boot)["load_package"]()
    importlib.import_module("pinprobe.worker.scratch").enter(Path(home))
    sites = importlib.import_module("pinprobe.worker.sites")
    sites.add_workload(script)
    sys.path[0], sys.argv = str(Path.cwd()), [script]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    view = importlib.import_module("pinprobe.worker.view").entered[0]
    vars(module).update(__file__=script, view=view)
    exec(compile(Path(script).read_text(), script, "exec"), vars(module))


main()
