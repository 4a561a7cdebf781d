"""`run.py FOLDER SCRIPT SCRATCH`: run a script in a view of FOLDER/user/project."""

import importlib
import os
import sys
import types
from pathlib import Path


def main():
    folder, script = map(Path, sys.argv[1:3])
    package = sys.modules["_worker"] = types.ModuleType("_worker")
    package.__path__ = [str(Path(__file__).parents[3] / "harness/pinprobe/worker")]
    project = folder / "user/project"
    source = script.read_text()
    uses_tensorflow = "import tensorflow" in source
    if "--tensorflow-first" in sys.argv:
        importlib.import_module("tensorflow")
    views, scratch = importlib.import_module("_worker.view"), Path(sys.argv[3])
    views.View.create(scratch, project, [Path(os.environ["TMPDIR"])], folder / "downloads")
    view = views.enter(scratch)
    if uses_tensorflow:
        importlib.import_module("_worker.backends.tensorflow.files").contain(view)
    sys.path[0], sys.argv = str(project), [str(script)]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module).update(__file__=str(script), view=view)
    exec(compile(source, str(script), "exec"), vars(module))


main()
