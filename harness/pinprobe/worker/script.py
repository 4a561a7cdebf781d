"""Run a user's script as far as its first `Model.fit`."""

from __future__ import annotations

import inspect
import linecache
import sys
import tempfile
import types
from pathlib import Path
from typing import Any, Callable, NoReturn
from unittest import mock

from . import sites
from .backends.keras import hooks
from .patching import wrap
from .source import read_source
from .task import Unusable

MODULE = "pinprobe_workload"
STEP_FORM = """\
The script never calls Model.fit. To probe a loop of your own, write it in the step form:
def make_step():
    model = ...
    def step():
        return ...  # one unit of work, and the numbers to compare
    return step"""


def execute(path: Path, name: str) -> types.ModuleType:
    source = read_source(path)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    filename = str(path)
    sites.add_workload(filename)
    if path.suffix == ".ipynb":
        # AutoGraph and tracebacks read the source by its file's name.
        filename += ".py"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        vars(module).update(display=print, get_ipython=mock.Mock)
    exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    return module


def import_workload(path: Path) -> types.ModuleType:
    """Also leaves a copy on sys.path, for the children that multiprocessing spawns on macOS."""
    folder = Path(tempfile.mkdtemp())
    code = f"__file__ = {str(path)!r}\nexec(compile({read_source(path)!r}, __file__, 'exec'))\n"
    (folder / f"{MODULE}.py").write_text(code, encoding="utf-8")
    sys.path.append(str(folder))
    return execute(path, MODULE)


def run_to_fit(path: Path, reached: Callable[[Any, dict[str, Any]], NoReturn]) -> NoReturn:
    """Hand `fit`'s model and arguments to `reached`, from inside the call.

    It never returns, so not even a `finally` of the script's can save a half-trained model.
    """
    armed = [True]

    def fit(original: Any, model: Any, *args: Any, **kwargs: Any) -> Any:
        if not armed:
            return original(model, *args, **kwargs)
        armed.clear()
        given = inspect.signature(original).bind(model, *args, **kwargs).arguments
        reached(model, {k: v for k, v in list(given.items())[1:] if v is not None})

    hooks.install(lambda package: wrap(package.Model, "fit", fit))
    try:
        execute(path, "__main__")
    except SystemExit as stop:
        if stop.code:
            raise Unusable(
                f"The script exited with {stop.code!r} before Model.fit. If it needs "
                f'arguments, list it in workloads as {{ path = "{path.name}", args = ["-x"] }}.'
            ) from None
    raise Unusable(STEP_FORM)
