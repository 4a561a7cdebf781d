"""Reports that no quick run could make: a very large one, and one full of awkward text."""

import random

from pinprobe.checks.registry import CHECKS
from pinprobe.model.diagnosis import Cure, Diagnosis
from pinprobe.model.links import LinkReport
from pinprobe.model.report import Cell, Chart, Finding, Listing, Row, Series, Speed, Table, Training
from pinprobe.report import words

AWKWARD = "</script><img src=x><b>a|b</b> \"'&amp; [red]x[/red] {{ 7 * 7 }} ]]> \x1b[2J\x00\ufffe"
SPELT_OUT = AWKWARD.replace("\x1b", r"\x1b").replace("\x00", r"\x00").replace("\ufffe", r"\ufffe")
WORKLOADS = ("cnn", "bilstm", "resnet")
CHARTS = {"numerics": (1, 4, 6), "convergence": (6, 4, 30), "memory": (3, 3, 300)}
"""How many charts a cell has, how many curves each, and how many points each of those."""


def speeds(workload, draw):
    return [
        Speed(
            workload=workload,
            entry=entry,
            against=against,
            ratio=(ratio := draw.uniform(0.8, 1.4)),
            interval=(ratio - 0.02, ratio + 0.03),
            outcome="no-slower",
            seconds=draw.random(),
            first_call_seconds=(draw.random(), draw.random()),
        )
        for entry in ("fit", "predict", "train_on_batch")
        for against in ("baseline", "cpu")
    ]


def large(report, count):
    """Copies of real rows, with every check's worth of evidence. Noise compresses the least."""
    draw = random.Random(0)
    slots = [(c, w) for c in list(CHECKS)[1:] for w in ([None] if c == "ops" else WORKLOADS)]
    rows = []
    for number in range(count):
        row = report.pairs[number % len(report.pairs)]
        cells = [_filled(row.cells[-1], check, workload, draw) for check, workload in slots]
        changes = {"id": f"copy-{number:03}", "cells": cells, "baseline": "copy-000"}
        changes |= {"tensorflow": f"2.{number // 10}.0", "plugin": f"1.{number % 10}"}
        changes |= {"plugin_name": "toy", "speed": [s for w in WORKLOADS for s in speeds(w, draw)]}
        rows.append(row.model_copy(update=changes))
    return report.model_copy(update={"pairs": rows})


def _filled(cell, check, workload, draw):
    def curve(number, points):
        y = [draw.random() for _ in range(points)]
        return Series(label=f"curve {number}", x=range(points), y=y)

    count, curves, points = CHARTS.get(check, (0, 0, 0))
    charts = [
        Chart(title="A", x_label="x", y_label="y", series=[curve(n, points) for n in range(curves)])
        for _ in range(count)
    ]
    lines = {"ops": 150, "speed": 12}.get(check, 0)
    rows = [[f"Op{n}", f"{draw.random():.3g} ms", f"{draw.random():.3g} ms"] for n in range(lines)]
    tables = [Table(title="Time per op", columns=["op", "pair", "control"], rows=rows)]
    sizes = (32, 128, 512) if check == "convergence" else ()
    trainings = [Training(batch_size=size, epochs=30, verdict="ok") for size in sizes]
    evidence = {"charts": charts, "tables": tables, "trainings": trainings}
    return cell.model_copy(update={"check": check, "workload": workload, **evidence})


def varied(report):
    """The faulty pair with findings of more checks, and a pair for a Mac that didn't run."""
    row = report.pairs[1]
    ours = {"blames": "plugin", "ops": ["Relu"]}
    row.findings += [
        Finding(kind="wrong-op", check="ops", phase=f"relu-{n}", summary=f"relu-{n}.", **ours)
        for n in range(10)
    ]
    slow = {"check": "speed", "workload": "bilstm", "summary": "Slow."}
    row.findings.append(Finding(kind="regresses", **slow, **ours))
    marks = {2: "agrees", 3: "differs", 4: "not reached"}
    source = Listing(file="train.py", text="import keras\nfit()\nsave()\nload()", marks=marks)
    noise = [Series(label="this pair", x=[1, 2, 3], y=[0, 0.04, 0.01])]
    memory = Chart(title="Memory", x_label="step", y_label="MB", series=noise, least_span=20)
    row.cells += [
        Cell(check="ops", verdict="wrong-op", summary="relu-0."),
        Cell(check="speed", workload="cnn", verdict="ok", summary=""),
        Cell(verdict="regresses", **slow),
        Cell(check="script", verdict="diverges", summary="", listings=[source]),
        Cell(check="memory", verdict="ok", summary="", charts=[memory]),
    ]
    pins = {"tensorflow": "2.14", "plugin": "1.1.0", "plugin_name": "tensorflow-metal"}
    mac = Row(id="mac", verdict="not-run", platform="macos-arm64", machine=row.machine, **pins)
    mac.title, mac.links = words.title(mac), LinkReport(loads=True)
    mac.cells = [Cell(check="links", verdict="not-run", summary=mac.links.summary())]
    report.pairs.append(mac)
    return report


def awkward(report):
    """The faulty pair's row, with awkward text wherever a user's or a library's text can be."""
    row = report.pairs[-1]
    cell, finding = row.cells[-1], row.findings[0]
    row.id = row.device = cell.summary = cell.log_tail = finding.summary = finding.detail = AWKWARD
    cell.workload = finding.workload = AWKWARD
    row.notes, row.requirements, row.env = [AWKWARD], [AWKWARD], {"NAME": AWKWARD}
    row.lock[AWKWARD] = AWKWARD
    cure = Cure(summary=AWKWARD, lines=[AWKWARD])
    row.diagnosis = Diagnosis(pair=row.id, summary=AWKWARD, cures=[cure])
    series = [Series(label="<b>bold</b>", x=[1, 2, 3], y=[1, float("nan"), float("inf")])]
    cell.charts = [Chart(title=AWKWARD, x_label="<i>x</i>", y_label=AWKWARD, series=series)]
    cell.tables = [Table(title=AWKWARD, columns=[AWKWARD], rows=[[AWKWARD]])]
    cell.listings = [Listing(file=AWKWARD, text=AWKWARD, marks={1: "differs"})]
    finding.file, finding.line = AWKWARD, 1
    report.recommendation.summary = report.recommendation.command = AWKWARD
    return report
