"""A cell's plots. `render/templates/charts.js` hands their figures to plotly."""

import json
from collections.abc import Iterator
from math import isfinite

from pinprobe.model.report import Cell, Chart, Speed
from pinprobe.report.document.blocks import Plot

POINTS_FOR_ALL_PAIRS = 12_000
FEWEST_POINTS = 40
RATIOS = (
    "Right of the dotted line is slower. Each bar is the range in which the true ratio lies, with "
    "99% confidence."
)


def most_points(pairs: int) -> int:
    """Return the most points in one curve, so that a report of many pairs stays small."""
    return max(FEWEST_POINTS, POINTS_FOR_ALL_PAIRS // max(pairs, 1))


def of(cell: Cell, speeds: list[Speed], most: int) -> Iterator[Plot]:
    """Yield a cell's plots, less those in which no curve has a second point."""
    if speeds:
        title = "This pair's time over the other's"
        yield Plot(title, RATIOS, "The ratios of the table below", _ratios(speeds))
    for chart in cell.charts:
        curves = (line for line in chart.series if line.label != "tolerance")
        if (points := max((len(line.x) for line in curves), default=0)) > 1:
            thin = " Thinned: report.json has every point." if points > most else ""
            yield Plot(chart.title, chart.caption + thin, _in_words(chart), _curves(chart, most))


def _curves(chart: Chart, most: int) -> str:
    series = []
    for line in chart.series:
        points = thinned(list(zip(line.x, line.y, strict=False)), most)
        x, y = ([_short(point[axis]) for point in points] for axis in (0, 1))
        series.append({"label": line.label, "x": x, "y": y})
    axes = {"x": chart.x_label, "y": chart.y_label, "log": chart.log, "span": chart.least_span}
    return _json({**axes, "mark": chart.marked_x, "series": series})


def _ratios(speeds: list[Speed]) -> str:
    points = [
        {
            "entry": speed.entry,
            "against": speed.against,
            "ratio": _short(speed.ratio),
            "interval": list(map(_short, speed.interval)),
        }
        for speed in speeds
    ]
    return _json({"ratios": points})


def thinned(points: list[tuple[float, float]], most: int) -> list[tuple[float, float]]:
    """Keep the ends, and each stretch's lowest and highest point, so that no spike is lost."""
    if len(points) <= most:
        return points
    width = -(-len(points) // (most // 2 - 1))
    kept = {0, len(points) - 1}
    for start in range(0, len(points), width):
        stretch = sorted(range(start, min(start + width, len(points))), key=lambda i: points[i][1])
        kept |= {stretch[0], stretch[-1]}
    return [points[index] for index in sorted(kept)]


def _in_words(chart: Chart) -> str:
    """Return what a chart shows, for those who can't see it."""
    curves = (f"{s.label} goes from {s.y[0]:.3g} to {s.y[-1]:.3g}" for s in chart.series if s.y)
    return f"{chart.y_label} by {chart.x_label}. {'; '.join(curves)}."


def _short(value: float) -> float | None:
    if not isfinite(value):
        return None
    return int(value) if value == int(value) else float(f"{value:.5g}")


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
