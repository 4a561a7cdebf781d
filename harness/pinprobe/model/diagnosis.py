"""What `diagnose` and `bisect` found."""

from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer

from pinprobe.model.base import Kind, Model


class Cure(Model):
    """A change with which the failing check passed in a fresh process."""

    summary: str
    lines: list[str]
    """What to paste."""
    env: dict[str, str] | None = None
    pin: str | None = None
    pins: list[str] | None = None
    """In place of `pin`, where it takes several."""
    code: str | None = None
    uninstall: str | None = None
    plugin_works: bool | None = None
    """Whether the plugin still executes ops; None without a plugin."""
    plugin_lost: list[str] | None = None
    """The op types that it executed in that check before, and no longer does."""
    cost: float | None = None
    """Time per step with the cure over that without it."""

    @model_serializer(mode="wrap")
    def _without_nulls(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}


class Diagnosis(Model):
    pair: str
    kind: Kind | None = None
    check: str | None = None
    workload: str | None = None
    summary: str
    ops: list[str] = []
    layer: str | None = None
    direction: str | None = None
    mode: str | None = None
    shapes: list[list[int]] = []
    entry: str | None = None
    frame: str | None = None
    cures: list[Cure] = []
    tried: list[str] = []
    """Each kind of cure, and how far it was tried."""
    reproducer: str | None = None
    """This and `bug_report` are stored relative to the output folder, and printed in full."""
    bug_report: str | None = None
    notes: list[str] = []


class Boundary(Model):
    package: str | None
    good: str | None
    bad: str | None
    summary: str
    kind: Kind | None = None
    check: str | None = None
    workload: str | None = None
    confirmed: bool = False
    """Whether both sides of the boundary gave the same answer again, in fresh processes."""
    skipped: dict[str, str] = {}
    """Releases that were stepped over, and why."""
    environments: int = 0
