"""Keep the models that a script saves, and load them again in any environment."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from .. import milestones, sites, structure, view
from ..backends.keras import hooks
from ..instrument.patching import wrap
from ..interface import backend
from ..interface.keras import is_stock
from ..protocol import Event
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
    owner: str = ""
    """For weights alone, the key of the script's model or checkpoint that wrote them."""


@dataclass
class Predicted(Event, tag="model-predicted"):
    """What came of loading a kept model. One that can't be run gives no values."""

    error: str = ""
    values: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class TryModels(FollowScript):
    """Run the script, shortened, for its models and its own layers. Then load saved models."""

    theirs: tuple[tuple[str, str], ...] = ()
    """Another side's files, each with its owner. Without any, the script's own are tried."""

    def measure(self, task: Task) -> None:
        owners = _Owners()
        milestones.imported.then(lambda: hooks.install(owners.watch))
        with contextlib.suppress(Exception, SystemExit):  # The `script` check reports that.
            super().measure(task)
        for number, (path, key) in enumerate(self.theirs or list(_kept(task, owners))):
            task.progress("loading a saved model", number)
            try:
                models = _restored(owners.by_key.get(key), path) if key else [_loaded(path)]
                task.emit(Predicted(values=[value for each in models for value in _run(each)]))
            except Exception as error:
                task.emit(Predicted(describe(error)[:2000]))


class _Owners:
    """What has saved weights alone, under a key that is the same on every side."""

    def __init__(self) -> None:
        self.by_key: dict[str, Any] = {}
        self.keys: dict[str, str] = {}
        """By the file's absolute path."""

    def watch(self, package: Any) -> None:
        wrap(package.Model, "save_weights", self._save)
        if "tensorflow" in sys.modules:
            wrap(sys.modules["tensorflow"].train.Checkpoint, "_write", self._save)

    def _save(self, original: Any, owner: Any, *args: Any, **options: Any) -> Any:
        key, path = structure.key_of(owner) or sites.site_name(), [*args, *options.values()][0]
        self.by_key[key] = owner
        result = original(owner, *args, **options)
        # Only now, since Keras 2 saves a model's weights through a checkpoint of its own.
        self.keys[os.path.abspath(str(path))] = key  # noqa: PTH100
        return result


def _kept(task: Task, owners: _Owners) -> Iterator[tuple[str, str]]:
    """Copy a few saved models of each kind, and yield each copy's path and its owner's key."""
    kinds: list[str] = []
    for name, kind, path in _saved(view.entered[0]):
        key = owners.keys.get(str(path), "")
        kind = "weights" if key and kind == "h5" else kind
        if kinds.count(kind) < MOST_OF_A_KIND:
            kinds.append(kind)
            task.progress("keeping its models")
            folder = task.folder / f"model-{len(kinds)}"
            folder.mkdir()
            parts = [p for p in path.parent.iterdir() if p.name.startswith(f"{path.name}.")]
            for part in parts if kind == "checkpoint" else [path]:
                copy: Any = shutil.copytree if part.is_dir() else shutil.copyfile
                copy(part, folder / part.name)
            task.emit(Kept(name, kind, f"{folder.name}/{path.name}", key))
            yield str(folder / path.name), key


def _saved(files: view.View) -> Iterator[tuple[str, str, Path]]:
    for change in files.changes():
        top = Path(files.project, Path(change.path).expanduser())
        for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
            name = change.path.rstrip("/") + str(path)[len(str(top)) :]
            end = next((end for end in KINDS if name.endswith(end)), None)
            if end and path.is_file() and not name.endswith("/variables/variables.index"):
                cut = -len(end) if KINDS[end] in ("SavedModel", "checkpoint") else None
                yield name[:cut], KINDS[end], Path(str(path)[:cut])


def _loaded(path: str) -> Any:
    kinds = {type(layer) for layer in structure.layers.values()}
    own = {kind.__name__: kind for kind in kinds if not is_stock(kind)}
    return backend().keras.models.load_model(path, custom_objects=own, compile=False)


def _restored(owner: Any, path: str) -> list[Any]:
    """Load weights into what saved them on this side, if anything did, and return its models."""
    if owner is None:
        return []
    is_model = hasattr(owner, "fit")
    models = [owner] if is_model else [v for v in vars(owner).values() if hasattr(v, "fit")]
    for weight in (weight for model in models for weight in model.trainable_weights):
        weight.assign(weight * 0)  # Else a load that does nothing would pass.
    status = owner.load_weights(path) if is_model else owner.read(path)
    getattr(status, "expect_partial", lambda: None)()
    if not is_model:
        status.assert_existing_objects_matched()
    return models


def _run(model: Any) -> list[float]:
    """Return a model's outputs for one seeded batch, or else the sizes of its weights."""
    sizes = (np.linalg.norm(backend().to_array(weight)) for weight in model.trainable_weights)
    return _predictions(model) or sorted(map(float, sizes))


def _predictions(model: Any) -> list[float]:
    """Return a model's outputs, or none if its inputs are unknown or they vary between calls."""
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
