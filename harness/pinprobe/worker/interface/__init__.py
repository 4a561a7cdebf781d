"""How the worker reaches whichever framework is loaded, without importing one."""

from __future__ import annotations

import contextlib
import importlib.util
import itertools
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, ContextManager, Iterator, cast

from .. import milestones, sites

if TYPE_CHECKING:
    from .base import Backend


class _NotImported:
    """Stands in until the workload imports its framework, and puts off what can wait."""

    name = ""
    import_now: Callable[[], None]

    def graph(self) -> None:
        return None

    def to_array(self, value: Any) -> Any:
        import numpy as np

        return np.asarray(value)

    def seed(self, value: int) -> None:
        milestones.imported.then(lambda: backend().seed(value))

    def replicated(self, most: int) -> Callable[[Any], ContextManager[object]]:
        scopes: list[Callable[[Any], ContextManager[object]]] = []
        milestones.imported.then(lambda: scopes.append(backend().replicated(most)))
        return lambda module: milestones.imported.from_then_on(lambda: scopes[0](module))

    def tune_input(self, allowed: bool) -> None:
        milestones.imported.then(lambda: backend().tune_input(allowed))

    @contextlib.contextmanager
    def executed(self) -> Iterator[list[Any]]:
        found: list[Any] = []
        with milestones.imported.from_then_on(lambda: backend().executed(found)):
            yield found

    @contextlib.contextmanager
    def random_ops(self) -> Iterator[set[str]]:
        seen: set[str] = set()
        with milestones.imported.from_then_on(lambda: backend().random_ops(seen)):
            yield seen

    def __getattr__(self, name: str) -> Any:
        """Anything else needs the framework, even if the workload has no use for it."""
        self.import_now()
        return getattr(loaded[0], name)


not_imported = _NotImported()
loaded: list[Backend] = []


def is_without_keras() -> bool:
    """Return whether the back end does without Keras, as PyTorch's does unless it is wanted."""
    if loaded:
        return loaded[0].keras is None
    if not_imported.name != "torch":
        return not_imported.name == "numpy"
    if "keras" in sys.modules:
        return False
    return importlib.util.find_spec("keras") is None or not _may_use_keras()


def _may_use_keras() -> bool:
    """Return False only if neither the workload nor the neighbours that it imports mention it."""
    files = [Path(path) for path in sites.workloads()]
    homes = [folder for file in files for folder in (*list(file.parents)[:3], file.parent / "src")]
    for file in files:
        text = file.read_text(errors="replace") if file.is_file() else "keras"
        if "keras" in text:
            return True
        imported = " ".join(re.findall(r"\b(?:from|import) +\.*([\w., ]+)", text))
        for name, home in itertools.product(set(re.findall(r"(?<![\w.])\w+", imported)), homes):
            found = [*home.glob(f"{name}.py"), *home.glob(f"{name}/**/*.py")]
            files += [path for path in found if path not in files]
    return not files


def backend() -> Backend:
    """Return this worker's back end."""
    return loaded[0] if loaded else cast("Backend", not_imported)
