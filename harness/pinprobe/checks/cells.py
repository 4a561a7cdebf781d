"""From one result to its cell of the report."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pinprobe.checks import failures, plugin
from pinprobe.checks.judgement import Judgement, side_label
from pinprobe.checks.registry import CHECKS
from pinprobe.model.base import KINDS, Witness
from pinprobe.model.record import Result
from pinprobe.model.report import Cell, Finding, Speed, Verdict
from pinprobe.support.units import listing
from pinprobe.worker.protocol import Described, Gap, Note, Skipped, StoppedAtFit, Written

UNHIDDEN = "It could not be run without the plugin, for comparison. Does the workload load it?"


@dataclass(frozen=True)
class Judged:
    cell: Cell
    findings: list[Finding]
    speed: list[Speed]
    differences: list[str]
    shared: list[str]
    wrong_phases: set[str]


def worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: KINDS.index(finding.kind))


def judge_result(result: Result, baseline_changed: bool = False) -> Judged:
    judgement = _judge(result)
    if baseline_changed and result.baseline is not None:
        stale = f"the baseline is no longer {result.baseline_id} as it was run"
        result = result.model_copy(update={"baseline": None, "no_baseline": stale})
        found, judgement = judgement.findings, _judge(result)
        if found and not judgement.findings:
            judgement.undecided = f"It differed from its baseline, but {stale}. Run it again."
    place = {"check": result.check, "workload": result.workload}
    findings = worst_first([finding.model_copy(update=place) for finding in judgement.findings])
    verdict, summary = _verdict(result, judgement, findings)
    cell = Cell(
        check=result.check,
        workload=result.workload,
        verdict=verdict,
        summary=summary,
        compared_with=sorted(judgement.compared_with, key=get_args(Witness).index),
        gaps=list(dict.fromkeys([*judgement.gaps, *_gaps(result)])),
        figures=judgement.figures,
        date=result.date,
        profile=result.profile,
        seconds=round(result.subject.seconds, 1),
        peak_bytes=result.subject.peak_bytes,
        notes=list(dict.fromkeys([*_notes(result), *judgement.notes])),
        advice=judgement.advice,
        trainings=judgement.trainings,
        charts=judgement.charts,
        tables=judgement.tables,
        listings=judgement.listings,
        finished=result.subject.failure is None,
        log_tail=result.subject.log_tail,
    )
    return Judged(
        cell,
        findings,
        judgement.speed,
        judgement.differences,
        judgement.shared,
        judgement.wrong_phases,
    )


def _judge(result: Result) -> Judgement:
    unhidden = result.control is not None and not plugin.hidden(result.control, result.subject)
    if unhidden:
        result = result.model_copy(update={"control": None})
    failure = result.subject.failure
    judgement = Judgement()
    if result.check not in CHECKS:
        judgement.undecided = "This release of pinprobe has no such check."
    elif result.subject.events and not result.subject.one(Skipped):
        judgement = CHECKS[result.check].judge(result)
    elif not failure:
        judgement.undecided = "Nothing was measured."
    if unhidden:
        judgement.undecided = UNHIDDEN
        judgement.gaps.append(UNHIDDEN)
    if failure and (excuse := failures.excuse(failure) or failures.everywhere(result, failure)):
        judgement.undecided = excuse
    elif failure:
        judgement.findings.append(failures.finding(result, failure))
    return judgement


def _verdict(result: Result, judgement: Judgement, findings: list[Finding]) -> tuple[Verdict, str]:
    if findings:
        return findings[0].kind, findings[0].summary
    if skipped := result.subject.one(Skipped):
        return "not-run", skipped.reason
    if judgement.undecided:
        return "inconclusive", judgement.undecided
    held = (judgement.compared_with or judgement.absolute) and not judgement.unsure
    return "ok" if held else "measured", judgement.passed


def _gaps(result: Result) -> list[str]:
    gaps = [gap.text for gap in result.subject.of(Gap)]
    if result.no_baseline:
        gaps.append(f"Not compared with the baseline: {result.no_baseline}.")
    for side, trace in result.witnesses().items():
        if trace.failure and not result.subject.failure:
            why = failures.gist(trace.failure.message)
            gaps.append(f"The {side_label(result, side)} stopped early: {why}.")
    if (stop := result.subject.one(StoppedAtFit)) and not result.whole:
        gaps.append(
            f"{Path(stop.file).name} was run only as far as its first fit, at line {stop.line}. "
            "That fit's callbacks and all that follows it are unchecked: add --whole to check them."
        )
    return gaps


def _notes(result: Result) -> list[str]:
    notes = [note.text for note in result.subject.of(Note)]
    if (described := result.subject.one(Described)) and described.data:
        notes.append(f"Data: {described.data}.")
    if written := result.subject.one(Written):
        notes.append(f"Kept from your files, it would have: {listing(written.changes)}.")
    return notes
