"""Lay a document out as `report.html`: one file that needs no network."""

import base64
import gzip
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pinprobe.report.document.blocks import Depth, Section, as_mark, down_to
from pinprobe.report.document.outline import Document
from pinprobe.report.document.pairs import WORST_FIRST
from pinprobe.report.words import plain
from pinprobe.support.text import printable

MOST_UNPACKED = 2_000_000
"""Past this many characters, each pair's evidence is compressed until it is opened."""


def render(document: Document) -> str:
    blocks = down_to(Depth.EVIDENCE, document.blocks)
    inner = (each for block in blocks if isinstance(block, Section) for each in block.blocks)
    pairs = [block for block in inner if isinstance(block, Section) and block.role == "pair"]
    macros: Any = _environment().get_template("blocks.html").module
    evidence = {pair.address: macros.all(pair.blocks, 4, {}) for pair in pairs}
    plotted = any("data-chart=" in text for text in evidence.values())
    if sum(map(len, evidence.values())) > MOST_UNPACKED:
        evidence = {place: macros.packed(_pack(text.encode())) for place, text in evidence.items()}
    counts = Counter(result for pair in pairs for result in pair.data["results"].split())
    return (
        _environment()
        .get_template("report.html")
        .render(
            title=document.title,
            blocks=blocks,
            evidence=evidence,
            results={
                kind: f"{plain(kind)}: {counts[kind]}" for kind in WORST_FIRST if counts[kind]
            },
            plotly=_plotly() if plotted else "",
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value, keep="\n\t") if type(value) is str else value,
    )
    environment.globals.update(as_mark=as_mark)
    return environment


def _pack(data: bytes, effort: int = 6) -> Markup:
    return Markup(base64.b64encode(gzip.compress(data, effort, mtime=0)).decode())


@cache
def _plotly() -> Markup:
    """Return plotly's JavaScript, compressed, without importing its Python package."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return _pack(
        Path(spec.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes(), 1
    )
