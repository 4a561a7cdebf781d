"""What the `script` task reports, besides its journal."""

from __future__ import annotations

from dataclasses import dataclass

from ...protocol import Event


@dataclass
class Shortened(Event, tag="shortened"):
    file: str
    line: int
    text: str
    counted: bool = False
    """Whether epochs, turns or rows were left out, on whose number the script may depend."""


@dataclass
class FitOrder(Event, tag="fit-order"):
    """Whether the real shuffle of a `fit` gives each epoch a new order."""

    file: str
    line: int
    is_new: bool


@dataclass
class BadReload(Event, tag="bad-reload"):
    """A load that didn't bring back what the script had saved."""

    file: str
    line: int
    call: str
    saved_at: int
    weights: list[str]
