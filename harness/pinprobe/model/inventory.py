"""What `list` and `clean` find on disk."""

from pathlib import Path

from pinprobe.model.base import Model


class Folder(Model):
    path: Path
    bytes: int


class Listed(Model):
    id: str
    pins: list[str]
    python: str | None
    platform: str | None
    environment: Folder | None


class Inventory(Model):
    pairs: list[Listed]
    other_environments: list[Folder]
    """Those of other matrices, and of pins that have since changed."""
    unused_environments: list[Folder]
    """Those of them that only this matrix has used, which `clean` removes."""


class Cleaned(Model):
    removed: bool
    """False in a dry run."""
    environments: list[Folder]
    runs: list[Folder]
