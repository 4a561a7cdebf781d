"""The parts of a report's document. A renderer lays them out, and adds no word of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

Tone = Literal["", "good", "bad", "poor", "unsure", "read", "quiet"]


class Depth(IntEnum):
    """How much of the document a format shows."""

    ANSWER = 0
    """The terminal."""
    SUMMARY = 1
    """Markdown, and the terminal under --verbose."""
    EVIDENCE = 2
    """The HTML page."""


@dataclass(frozen=True)
class Label:
    """A short text that may have a colour, a link to an address, and a longer name."""

    text: str
    tone: Tone = ""
    link: str = ""
    about: str = ""


@dataclass(frozen=True, kw_only=True)
class Block:
    depth: Depth = Depth.ANSWER


@dataclass(frozen=True)
class Text(Block):
    text: str
    role: Literal["", "headline", "lead", "muted"] = ""
    links: Sequence[Label] = ()


@dataclass(frozen=True)
class Bullets(Block):
    items: Sequence[str]


@dataclass(frozen=True)
class Code(Block):
    text: str
    language: Literal["", "sh", "diff", "python"] = ""
    """A block of `sh` must work as it is copied."""


@dataclass(frozen=True)
class Tabular(Block):
    columns: Sequence[str | Label]
    rows: Sequence[Sequence[str | Label]]
    role: Literal["figures", "overview", "pairs", "releases", "facts"] = "figures"
    """In `overview` and `pairs`, each row's first mark links to the pair that the row is about."""


@dataclass(frozen=True)
class Plot(Block):
    title: str
    caption: str
    in_words: str
    figures: str
    """JSON, for `templates/charts.js`."""


@dataclass(frozen=True)
class Section(Block):
    title: str
    blocks: Sequence[Block]
    role: str = ""
    """A class for the page's style. `more` and `pair` start folded, and `more open` unfolded."""
    address: str = ""
    mark: Label | None = None
    note: str = ""
    data: dict[str, str] = field(default_factory=dict)
    """What the page's filter finds it by."""

    @property
    def heading(self) -> str:
        """Return the title, the note and the mark as one line of plain text."""
        title = f"{self.title} ({self.note})" if self.note else self.title
        return ": ".join(filter(None, [title, self.mark.text if self.mark else ""]))


def down_to(depth: Depth, blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks that a format of this depth shows, less those that are empty."""
    kept = []
    for block in (block for block in blocks if block.depth <= depth):
        if isinstance(block, Section):
            block = replace(block, blocks=down_to(depth, block.blocks))
        match block:
            case Text("") | Bullets([]) | Code("") | Tabular(rows=[]) | Section(blocks=[]):
                continue
        kept.append(block)
    return kept


def as_mark(cell: str | Label) -> Label:
    return cell if isinstance(cell, Label) else Label(cell)
