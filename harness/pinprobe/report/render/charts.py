"""The figures of the page's charts. `templates/charts.js` hands them to plotly."""

import json
from math import isfinite

from pinprobe.model.report import Chart, Series, Speed

POINTS_FOR_ALL_PAIRS = 12_000
FEWEST_POINTS = 40


def most_points(pairs: int) -> int:
    """For one curve, so that a report of many pairs stays small."""
    return max(FEWEST_POINTS, POINTS_FOR_ALL_PAIRS // max(pairs, 1))


def curves(chart: Chart, most: int) -> str:
    series = []
    for line in chart.series:
        points = thinned(list(zip(line.x, line.y, strict=False)), most)
        x, y = ([_short(point[axis]) for point in points] for axis in (0, 1))
        series.append({"label": line.label, "x": x, "y": y})
    axes = {"x": chart.x_label, "y": chart.y_label, "log": chart.log, "span": chart.least_span}
    return _json({**axes, "mark": chart.marked_x, "series": series})


def ratios(speeds: list[Speed]) -> str:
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


def is_thinned(chart: Chart, most: int) -> bool:
    return any(len(line.x) > most for line in chart.series)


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


def in_words(chart: Chart) -> str:
    """For those who can't see it."""
    curves = "; ".join(_span(line) for line in chart.series if line.y)
    return f"{chart.y_label} by {chart.x_label}. {curves}."


def _span(line: Series) -> str:
    return f"{line.label} goes from {line.y[0]:.3g} to {line.y[-1]:.3g}"


def _short(value: float) -> float | None:
    if not isfinite(value):
        return None
    return int(value) if value == int(value) else float(f"{value:.5g}")


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
