"""Lay a document out as Markdown, for a pull request's comment or a job's summary."""

import re
from collections.abc import Iterable, Iterator

from pinprobe.report.document.blocks import (
    Block,
    Bullets,
    Code,
    Depth,
    Label,
    Section,
    Tabular,
    Text,
    as_mark,
    down_to,
)
from pinprobe.report.document.outline import Document
from pinprobe.support.text import code_block, markdown, printable


def render(document: Document) -> str:
    return f"# {document.title}\n\n{render_blocks(document.blocks)}"


def render_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_paragraphs(down_to(Depth.SUMMARY, blocks), 2)) + "\n"


def _paragraphs(blocks: Iterable[Block], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case Text(text, role):
                yield f"**{_prose(text)}**" if role == "headline" else _prose(text)
            case Bullets(items):
                yield "\n".join(f"- {_prose(item)}" for item in items)
            case Code(text, language):
                yield code_block(text, language)
            case Tabular(columns, rows):
                head = [markdown(as_mark(column).text) for column in columns]
                lines = [
                    head,
                    ["---"] * len(head),
                    *([_cell(c, block.role) for c in row] for row in rows),
                ]
                yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
            case Section(title, inner, "more"):
                yield f"<details><summary>{markdown(title)}</summary>"
                yield from (*_paragraphs(inner, level + 1), "</details>")
            case Section():
                yield from [f"{'#' * level} {markdown(block.heading)}"] if block.heading else []
                yield from _paragraphs(block.blocks, level + 1)


def _cell(cell: str | Label, role: str) -> str:
    mark = as_mark(cell)
    text = markdown(f"{mark.about} ({mark.text})" if mark.about else mark.text)
    return f"**{text}**" if (role, mark.tone) == ("releases", "good") else text


def _prose(text: str) -> str:
    """Escape a sentence, but for its spans of code."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", text)
    return "".join(printable(part) if n % 2 else markdown(part) for n, part in enumerate(parts))
