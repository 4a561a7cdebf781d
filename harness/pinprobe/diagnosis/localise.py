"""Reduce a finding to a case, and keep the first that holds as a script in fresh processes."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from pinprobe.diagnosis import reproducer
from pinprobe.diagnosis.patient import GoodSide, Patient
from pinprobe.diagnosis.reduce.case import SYMPTOMS, Case
from pinprobe.diagnosis.reduce.lab import Fault, Lab
from pinprobe.diagnosis.reduce.search import MOST_OPS, Search
from pinprobe.diagnosis.reproducer import Ran, Reproducer
from pinprobe.execution import machine
from pinprobe.execution.probe import Bounds
from pinprobe.execution.rig import Rig
from pinprobe.support.files import write_whole
from pinprobe.support.privacy import HIDDEN, public
from pinprobe.verdicts import plugin

MOST_SCRIPTS = 4
STALL_SECONDS = 15
"""A case takes a moment, and is known to end on the good side."""
FRAME = re.compile(r'File "([^"<]+)", line (\d+),? in (\S+)')
PLUMBING = re.compile(r"/(threading|queue|traceback_utils)\.py$|/pinprobe/probe/")


@dataclass
class Located:
    ops: list[str] = field(default_factory=list)
    fault: Fault | None = None
    """The smallest case that failed, whether or not it made a reproducer."""
    original: Fault | None = None
    script: Reproducer | None = None
    ran: Ran | None = None
    """The reproducer's run on the failing pair."""
    steady: bool = False
    """Whether it printed the same figures in a second run."""
    good: GoodSide | None = None
    """Where it was run and passed."""


def localise(patient: Patient, good: GoodSide | None, with_data: bool) -> Located:
    path = patient.folder / "reproducer.py"
    path.unlink(missing_ok=True)
    located = Located()
    if patient.finding.kind == "wont-load":
        write_whole(path, reproducer.IMPORT_ONLY)
        _prove(patient, Reproducer(path), good, located)
    elif patient.finding.kind in SYMPTOMS:
        _reduce(patient, good, with_data, located)
    if located.script is None:
        path.unlink(missing_ok=True)
        path.with_suffix(".npz").unlink(missing_ok=True)
    return located


def _reduce(patient: Patient, good: GoodSide | None, with_data: bool, located: Located) -> None:
    bench, finding = patient.bench, patient.finding
    symptom = SYMPTOMS[finding.kind]
    if finding.kind == "wrong-op" and re.search(r"\b(hung|crashed):", finding.summary):
        symptom = "survival"
    limits = bench.settings.limits
    if symptom == "survival" and good:
        stall = min(limits.stall_seconds, STALL_SECONDS)
        limits = limits.model_copy(update={"stall_seconds": stall})
    bounds = Bounds(
        limits, bench.scratch, bench.stop, time.monotonic() + bench.settings.pair_seconds
    )
    witness, name = (good.target, good.name) if good else (None, None)
    rig = Rig(bench.settings, bounds, patient.checker.logs, patient.target, witness)
    search = Search(
        Lab(rig, symptom, finding.summary),
        finding,
        patient.question.workload,
        same_kernels=good is None or good.same_kernels,
        plugin_ops=patient.row.plugin_ops,
        with_data=with_data,
    )
    faults, tried = search.faults(), set[Case]()
    env = {key: value for key, value in public(patient.pair.env).items() if value != HIDDEN}
    try:
        while located.script is None and len(tried) < MOST_SCRIPTS:
            # Held only while searching: running a script takes the processor too.
            with machine.processor(bench.stop, alone=symptom == "seconds"):
                fault = next(faults, None)
            if fault is None:
                break
            if fault.case not in tried:
                tried.add(fault.case)
                patient.say(f"reduced to {fault.case.about}; running that as a script")
                path = patient.folder / "reproducer.py"
                _prove(patient, reproducer.write(path, fault, name, env), good, located)
                located.fault = fault if located.script else located.fault
    finally:
        rig.close()
    located.fault = located.fault or search.on_own_values
    located.original = search.on_own_values if located.fault and located.fault.case.ops else None
    located.ops = _ops(search, located.fault)


def _prove(patient: Patient, script: Reproducer, good: GoodSide | None, located: Located) -> None:
    """A script that fails only now and then would be of no use, so it must fail twice."""
    targets = [patient.target, patient.target, *([good.target] if good else [])]
    with ThreadPoolExecutor() as pool:
        bad, again, *goods = pool.map(lambda target: script.run(patient.bench, target), targets)
    if bad.code and again.code and not any(ran.code for ran in goods):
        located.script, located.ran, located.good = script, bad, good
        located.steady = bad.resembles(again)


def _ops(search: Search, fault: Fault | None) -> list[str]:
    """A back end may have run an op of its own in place of those that were asked for."""
    if fault is None:
        return search.ops
    reduced = fault if fault.case.ops else search.on_own_values or fault
    asked = list(reduced.case.ops)
    executed = plugin.plugin_ops(reduced.bad.ops)
    if not asked:
        return executed if len(executed) <= MOST_OPS else []
    rewritten = [op for op in executed if op not in asked and op.startswith("_")]
    return list(dict.fromkeys([*rewritten[:1], *asked, *search.ops]))[:MOST_OPS]


def confirm(patient: Patient, located: Located, good: GoodSide) -> Located:
    """Run a reproducer on a good side that only a cure has provided."""
    passes = located.script and located.script.run(patient.bench, good.target).code == 0
    return replace(located, good=good) if passes else located


def frame(stack: str) -> str | None:
    """The innermost frame of a traceback, or of the main thread in a dump of all threads."""
    dumps = re.split(r"(?=^(?:Current thread|Thread) 0x)", stack, flags=re.MULTILINE)[1:]
    frames = FRAME.findall(dumps[-1]) if dumps else FRAME.findall(stack)[::-1]
    for file, line, function in frames:
        if not PLUMBING.search(file):
            short = file.split("/site-packages/")[1] if "/site-packages/" in file else None
            return f"{function} ({short or file.rpartition('/')[2]}, line {line})"
    return None
