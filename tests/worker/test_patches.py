"""The list of patches is complete, and a missing target is never passed over in silence."""

import ast
from pathlib import Path

import pytest

from pinprobe import worker
from pinprobe.worker.instrument import patches, patching

ROOT = Path(worker.__file__).parent


def patching_calls():
    """Yield each module that patches, with the attribute's name where that is a literal."""
    for path in ROOT.rglob("*.py"):
        module = ".".join(["pinprobe.worker", *path.relative_to(ROOT).with_suffix("").parts])
        for node in ast.walk(ast.parse(path.read_text())) if "instrument" not in module else ():
            called = getattr(getattr(node, "func", None), "id", None)
            if called in ("wrap", "wrap_everywhere", "patch"):
                name = node.args[1] if called != "patch" else None
                yield module, name.value if isinstance(name, ast.Constant) else None


def test_every_patch_is_listed_and_every_entry_is_used():
    calls = list(patching_calls())
    for module, name in calls:
        listed = patches.listed(module)
        assert listed, module
        assert not name or f".{name}" in listed.targets or "*?" in listed.targets, (module, name)
    assert {patches.listed(module) for module, _ in calls} == set(patches.PATCHES.values())


@pytest.mark.parametrize(
    ("name", "missing"),
    [("_maybe_build", ["Layer._maybe_build"]), ("set_backend", []), ("__repr__", [])],
)
def test_a_missing_target_is_recorded_unless_it_is_optional(monkeypatch, name, missing):
    monkeypatch.setattr(patches, "missing", {})
    monkeypatch.setitem(globals(), "__name__", "pinprobe.worker.backends.keras.hooks")
    patching.wrap(type("Layer", (), {}), name, lambda original, *args: original(*args))
    assert list(patches.missing) == missing
