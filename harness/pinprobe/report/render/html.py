"""`report.html`: one file that needs no network."""

import base64
import gzip
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from pinprobe.model.report import Report
from pinprobe.report.render import charts, page, tables
from pinprobe.support import units
from pinprobe.support.text import printable

TEMPLATES = Path(__file__).with_name("templates")
MOST_UNPACKED = 2_000_000
"""Past this many characters, each pair's evidence is compressed until it is opened."""


def render(report: Report) -> str:
    ran_first = sorted(report.pairs, key=lambda row: row.verdict == "not-run")
    report = report.model_copy(update={"pairs": ran_first})
    entries = page.entries(report)
    points = charts.most_points(len(entries))
    evidence = [_template("pair.html").render(entry=e, row=e.row, points=points) for e in entries]
    packed = sum(map(len, evidence)) > MOST_UNPACKED
    plotted = any(row.speed or any(cell.charts for cell in row.cells) for row in report.pairs)
    verdicts = Counter[str](row.verdict for row in report.pairs)
    return _template("report.html").render(
        report=report,
        entries=entries,
        overview=tables.overview(report),
        grids=page.release_grids(report, entries),
        sweeps=tables.sweeps(report),
        named={entry.name: entry for entry in entries},
        counts={verdict: verdicts[verdict] for verdict in tables.RANKING if verdicts[verdict]},
        packed=packed,
        evidence=[_pack(text.encode()) if packed else Markup(text) for text in evidence],
        plotly=_plotly() if plotted else "",
    )


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    environment.globals.update(tables=tables, charts=charts, page=page, units=units)
    return environment.get_template(name)


def _as_text(value: object) -> object:
    return printable(value, keep="\n\t") if type(value) is str else value


def _pack(data: bytes, effort: int = 6) -> Markup:
    return Markup(base64.b64encode(gzip.compress(data, effort, mtime=0)).decode())


@cache
def _plotly() -> Markup:
    """The browser draws the charts, so plotly's Python side is never imported."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return _pack(
        Path(spec.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes(), 1
    )
