"""The one way to run a check, for `run`, `doctor`, `diagnose` and `bisect` alike."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from pinprobe.checks.base import Check
from pinprobe.checks.cells import judge_result
from pinprobe.checks.failures import gist
from pinprobe.checks.sides import Seen
from pinprobe.model.record import Result, Side
from pinprobe.runner.workers.sides import PooledSides
from pinprobe.worker.protocol import Gap
from pinprobe.worker.source import cell_starts

FROM_A_USED_WORKER = {"crashes", "hangs", "leaks"}
"""Findings that an earlier task in the same process could have caused."""
ALSO_WITH_A_CONTROL = ("sensitive", "short-training")
"""Gaps that a control would have too."""


def run_check(check: Check, sides: PooledSides) -> Result:
    """Measure a check. If memory ran short, measure it again with no other worker alive."""
    sides = replace(sides, brief=check.name in sides.settings.optional)
    if not check.needs_baseline:
        sides = _without_baseline(sides)
    with sides.pool.gate.passed():
        result = _confirmed(check, sides)
    if not sides.seen.short_of_memory:
        return result
    with sides.pool.emptied():
        sides = replace(sides.anew(*get_args(Side)), seen=Seen(sides.seen.accelerated))
        result = _measured(check, sides)
        # Sides that are timed in turns must all be alive, which a user's run doesn't need.
        if check.timed and sides.seen.short_of_memory and sides.targets.baseline:
            result = _measured(check, _without_baseline(sides))
            result.no_baseline = "the two don't fit in memory together"
    return result


def _without_baseline(sides: PooledSides) -> PooledSides:
    return replace(sides, targets=replace(sides.targets, baseline=None))


def _confirmed(check: Check, sides: PooledSides) -> Result:
    """Measure again a hang, and what may come from a used worker or an outdated witness."""
    if result := _agreed_without_control(check, sides):
        return result
    result = _measured(check, sides)
    if sides.seen.short_of_memory:
        return result
    with sides.processor():
        judged = judge_result(result)
    doubted = any(judged.cell.figures.values()) or FROM_A_USED_WORKER & {
        f.kind for f in judged.findings
    }
    # A user's workload may read data that has changed since, in a way that we can't see.
    users = sides.workload and not sides.workload.builtin
    outdated = users and sides.seen.recalled and judged.cell.verdict not in ("ok", "measured")
    failure = result.subject.failure
    stalled = failure and failure.cause == "stall"
    if not (
        stalled
        or (sides.seen.used_worker and (doubted or (failure and failure.cause != "timeout")))
    ):
        return _measured(check, replace(sides, recall=False)) if outdated else result
    again = _measured(check, replace(sides.anew("subject"), recall=not outdated))
    if failure and not again.subject.failure:
        fields = {"phase": failure.phase, "error": gist(failure.message)}
        again.subject = again.subject.plus([Gap("stopped-once", fields)])
    return again


def _agreed_without_control(check: Check, sides: PooledSides) -> Result | None:
    """Return the result against the baseline alone, if it leaves nothing for a control to show.

    Nothing is lost where it does, since the pair's and the baseline's tasks are not run twice.
    """
    if not (check.control_can_wait and sides.brief and sides.has_plugin and sides.targets.baseline):
        return None
    result = _measured(check, replace(sides, with_control=False))
    # A baseline with a plugin or a GPU could share the pair's fault.
    if not result.baseline or not result.baseline.runtime or result.baseline.runtime.accelerated:
        return None
    with sides.processor():
        cell = judge_result(result).cell
    is_whole = all(gap.code in ALSO_WITH_A_CONTROL for gap in cell.coverage)
    agrees = cell.verdict == "ok" and "baseline" in cell.compared_with and is_whole
    return result if agrees else None


def _measured(check: Check, sides: PooledSides) -> Result:
    traces, workload, no_baseline = check.measure(sides), sides.workload, None
    if traces.baseline and traces.baseline.runtime is None:
        traces.baseline, no_baseline = None, "it doesn't load"
    return Result(
        **dict(traces),
        check=check.name,
        workload=workload and workload.name,
        source=workload and workload.source,
        code=workload.code if workload else "",
        date=datetime.now(UTC),
        profile=sides.settings.profile,
        slowdown=sides.settings.limits.slowdown,
        has_plugin=sides.has_plugin,
        whole=bool(workload and workload.whole),
        cells=cell_starts(Path(workload.path)) if workload else {},
        no_baseline=no_baseline,
    )
