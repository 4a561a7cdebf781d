"""Keep the models that a script saves, and load them again in any environment."""

from __future__ import annotations

import importlib
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from .. import view
from ..protocol import Event, Request, Spent
from ..task import Task, describe
from .script import FollowScript

KINDS = {
    "/keras_metadata.pb": "SavedModel",
    ".index": "checkpoint",
    ".keras": "keras",
    ".weights.h5": "weights",
    ".h5": "h5",
    ".hdf5": "h5",
}
"""By the end of a file's path. The first that fits counts."""
MOST_OF_A_KIND, MOST_VALUES, ANY_LENGTH = 2, 1000, 8


@dataclass
class Kept(Event, tag="model-kept"):
    name: str
    """Its path from the project's folder."""
    kind: str
    copy: str
    """Its path from the task's folder."""


@dataclass
class Predicted(Event, tag="model-predicted"):
    """What came of loading a kept model. Weights without their model give no values."""

    error: str = ""
    values: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class KeepModels(FollowScript):
    """Run the script, shortened, and copy a few saved models of each kind."""

    def measure(self, task: Task) -> None:
        super().measure(task)
        kinds: list[str] = []
        for name, kind, path in _saved(view.entered[0]):
            if kinds.count(kind) < MOST_OF_A_KIND:
                kinds.append(kind)
                task.progress("keeping its models")
                folder = task.folder / f"model-{len(kinds)}"
                folder.mkdir()
                parts = [p for p in path.parent.iterdir() if p.name.startswith(f"{path.name}.")]
                for part in parts if kind == "checkpoint" else [path]:
                    copy: Any = shutil.copytree if part.is_dir() else shutil.copyfile
                    copy(part, folder / part.name)
                task.emit(Kept(name, kind, f"{folder.name}/{path.name}"))


def _saved(files: view.View) -> Iterator[tuple[str, str, Path]]:
    for change in files.changes():
        top = Path(files.project, Path(change.path).expanduser())
        for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
            name = change.path.rstrip("/") + str(path)[len(str(top)) :]
            end = next((end for end in KINDS if name.endswith(end)), None)
            if end and path.is_file() and not name.endswith("/variables/variables.index"):
                cut = -len(end) if KINDS[end] in ("SavedModel", "checkpoint") else None
                yield name[:cut], KINDS[end], Path(str(path)[:cut])


@dataclass(frozen=True)
class LoadModels(Request):
    """Load each of these files, and predict on one seeded batch."""

    files: tuple[tuple[str, str], ...] = ()
    """Each one's path and kind."""

    def worker_label(self) -> str:
        return "saved models"

    def run(self, task: Task) -> None:
        task.emit(Spent())
        task.progress("import")
        on_tensorflow = os.environ["KERAS_BACKEND"] == "tensorflow"
        package = importlib.import_module("tensorflow" if on_tensorflow else "keras")
        for number, (path, kind) in enumerate(self.files):
            task.progress("loading a saved model", number)
            try:
                values = _predictions(package.keras if on_tensorflow else package, path, kind)
            except Exception as error:
                task.emit(Predicted(describe(error)[:2000]))
            else:
                task.emit(Predicted(values=values))


def _predictions(keras: Any, path: str, kind: str) -> list[float]:
    """Return a model's outputs, or none if they vary from call to call or it is only weights."""
    if kind == "checkpoint":  # Any model will do to see whether the format is still read.
        model = keras.Sequential([keras.Input((1,)), keras.layers.Activation("relu")])
        status = model.load_weights(path)
        getattr(status, "expect_partial", lambda: None)()
        return []
    model = keras.models.load_model(path, compile=False)
    inputs = getattr(model, "inputs", None)
    if not inputs:
        return []
    rng, batch = np.random.RandomState(0), []
    for tensor in inputs:
        dtype = getattr(tensor.dtype, "name", tensor.dtype)
        values = 2 * rng.uniform(size=[2, *(size or ANY_LENGTH for size in tensor.shape[1:])])
        batch.append(
            values.astype(str).astype(object) if dtype == "string" else values.astype(dtype)
        )
    try:
        runs = [_flat(model.predict_on_batch(batch if batch[1:] else batch[0])) for _ in range(2)]
    except Exception:  # It has loaded, but wants other inputs than these.
        return []
    return runs[0] if np.allclose(runs[0], runs[1], atol=0) else []


def _flat(outputs: Any) -> list[float]:
    if isinstance(outputs, dict):
        outputs = [outputs[key] for key in sorted(outputs)]
    if isinstance(outputs, (list, tuple)):
        return [value for output in outputs for value in _flat(output)]
    values = np.asarray(outputs, "float64").ravel()
    return values[np.random.RandomState(0).permutation(values.size)[:MOST_VALUES]].tolist()
