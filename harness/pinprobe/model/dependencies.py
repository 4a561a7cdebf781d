"""A project's own packages, and what a pair's pins do to them."""

from typing import Literal

from pydantic import Field

from pinprobe.model.base import Model


class RequirementLine(Model):
    """One requirement of a project."""

    name: str
    """Empty for an address that names no package."""
    text: str
    """As uv is to read it."""
    constraint: bool = False
    """It limits a package that something else brings in."""
    override: bool = False
    """It is a constraint that replaces what other packages ask for."""
    optional: bool = False
    """It is conda's, so pip's index may lack the package or disagree about its version."""
    file: str | None = None
    """With `number` and `written`, where the user can edit it. A lock's lines have none."""
    number: int | None = None
    written: str = ""


class Local(Model):
    """A package that is imported from the user's own folder, as after `pip install -e`."""

    name: str
    version: str
    path: str


class TiedIndex(Model):
    """The one index that a package may come from."""

    url: str = Field(repr=False)
    name: str = ""
    flat: bool = False
    """It is a folder or a page of files."""
    marker: str = ""
    version: str | None = None
    """For a wheel that is named by its path. Other releases come from the usual indexes."""


class Dependencies(Model):
    source: str = ""
    """The name of the file or environment."""
    folder: str = ""
    lines: list[RequirementLine] = []
    local: list[Local] = []
    code: str = ""
    """A digest of the local packages' code."""
    python: str | None = None
    requires_python: str = ""
    installed: dict[str, str] | None = None
    """An environment's packages, which need no resolving."""
    plugins: list[str] = []
    """Those of its packages that a pair has only by naming them as its plugin."""
    find_links: list[str] = Field([], repr=False)
    """Folders and pages."""
    index: str | None = Field(None, repr=False)
    extra_indexes: list[str] = Field([], repr=False)
    pools_indexes: bool = False
    """As pip does. uv's own rule is to stop at the first index that has a package."""
    sources: dict[str, list[TiedIndex]] = {}
    """The packages that are tied to an index, by name."""
    options: list[str] = []
    """For every call of `uv pip`."""
    options_today: list[str] = []
    """Only for locking the project as it is."""
    notes: list[str] = []
    """What its files say that is left out."""
    after_editing: str | None = None
    """What else to do once its lines are changed."""

    @property
    def folders(self) -> list[str]:
        return [link for link in self.find_links if "://" not in link]


class Move(Model):
    """A package that isn't where the project has it."""

    name: str
    before: str | None
    after: str | None
    cause: Literal["pinned", "forced", "added", "removed"]
    why: str


class Edit(Model):
    """A line of the project's file to change. With no `before`, add it; with no `after`, remove."""

    file: str
    line: int | None = None
    before: str | None = None
    after: str | None = None
    like: int | None = Field(None, exclude=True)
    """For a new line, the one to put it after."""
