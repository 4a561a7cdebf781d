"""Put the children that multiprocessing spawns in the view. Forked ones are in it already."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..patching import like, patch, when_imported
from .view import View

# The child can't import this package until it is told where it is.
_START = """
import importlib, sys, types
top = types.ModuleType(package.split(".")[0])
top.__path__ = [folder]
sys.modules.setdefault(top.__name__, top)
importlib.import_module(package + ".children").start(scratch, hooks)
"""


def install(view: View) -> None:
    prepare = partial(_preparation, view)
    patch(
        {
            "multiprocessing.spawn:get_preparation_data": prepare,
            "joblib.externals.loky.backend.spawn:get_preparation_data": prepare,
        }
    )
    # A fork server would otherwise run the top of the script before it is in the view.
    when_imported("multiprocessing.forkserver", lambda module: module.set_forkserver_preload([]))


def start(scratch: str, hooks: Sequence[tuple[str, str]]) -> None:
    view = importlib.import_module(__package__).join(Path(scratch))
    view.child_hooks += hooks
    for library, module in hooks:
        when_imported(library, partial(_contain, view, module))


def _contain(view: View, module: str, _: Any) -> None:
    importlib.import_module(module).contain(view)


def _preparation(view: View, function: Any) -> Any:
    """A child unpickles this data before it changes folder or imports the script."""
    return like(function, lambda *a, **k: {"pinprobe": _Start(view), **function(*a, **k)})


class _Start:
    def __init__(self, view: View) -> None:
        self._names = {
            "package": __package__,
            "folder": str(Path(__file__).parents[__package__.count(".")]),
            "scratch": str(Path(view.base).parent),
            "hooks": sorted(set(view.child_hooks)),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return exec, (_START, self._names)
