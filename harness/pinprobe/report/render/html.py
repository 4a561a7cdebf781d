"""`report.html`: one file that needs no network."""

import base64
import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from pinprobe.model.report import Report
from pinprobe.report import words
from pinprobe.report.answers import answers, platforms
from pinprobe.report.render import charts, page, tables
from pinprobe.support import units
from pinprobe.support.text import printable

TEMPLATES = Path(__file__).with_name("templates")
MOST_UNPACKED = 2_000_000
"""Past this many characters, each pair's evidence is compressed until it is opened."""


def render(report: Report) -> str:
    shown = sorted(answers(report), key=lambda answer: answer.row.verdict == "not-run")
    points = charts.most_points(len(shown))
    evidence = [_template("pair.html").render(answer=a, row=a.row, points=points) for a in shown]
    packed = sum(map(len, evidence)) > MOST_UNPACKED
    plotted = any(row.speed or any(cell.charts for cell in row.cells) for row in report.pairs)
    chosen = (row for row in report.pairs if row.id == report.recommended)
    workloads = (cell.workload for row in report.pairs for cell in row.cells if cell.workload)
    return _template("report.html").render(
        report=report,
        shown=shown,
        best=max(chosen, key=lambda row: row.platform == report.platform, default=None),
        platforms=platforms(report),
        checks=tables.checks(report.pairs),
        workloads=list(dict.fromkeys(workloads)),
        named={answer.name: answer for answer in shown},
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
    environment.globals.update(tables=tables, charts=charts, page=page, units=units, words=words)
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
