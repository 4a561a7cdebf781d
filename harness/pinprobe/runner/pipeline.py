"""Plan, build, probe, judge, render: the one place that knows the order."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from filelock import FileLock

from pinprobe.checks.registry import timer
from pinprobe.config.matrix import Matrix
from pinprobe.environments.uv import NoEnvironment
from pinprobe.model.report import Report, Row
from pinprobe.report.collector import collect, present_of
from pinprobe.report.render import outputs
from pinprobe.report.render.progress import ProgressDisplay
from pinprobe.report.rows import judge_pair, needs_peers
from pinprobe.runner import cluster, scheduler
from pinprobe.runner.cluster.messages import Work
from pinprobe.runner.job import Job
from pinprobe.runner.plan import Options, Plan, left_to_do
from pinprobe.runner.race import time_race
from pinprobe.runner.session import Session, open_session
from pinprobe.store import races
from pinprobe.store import records as store
from pinprobe.store.present import current, gather
from pinprobe.support import system
from pinprobe.support.errors import BadInput, Incomplete


def run(plan: Plan, options: Options, progress: ProgressDisplay) -> Report:
    if options.scheduler is not None:
        return _run_on_cluster(plan, options.scheduler, plan.settings.jobs, progress)
    system.require_supported()
    progress.announce(plan.pairs, plan.settings)
    run_id = store.new_run_id()
    listener = progress.listener
    with progress, open_session(plan.matrix.pairs, plan.settings) as session:
        jobs = [Job(session, p, plan.slots[p.id], plan.out, run_id, listener) for p in plan.pairs]
        scheduler.resolve(jobs)
        finished = partial(_tell_verdict, plan, progress)
        scheduler.check(jobs, partial(_interim, plan, progress), finished=finished)
        return conclude(plan, session, progress)


def conclude(plan: Plan, session: Session, progress: ProgressDisplay) -> Report:
    """Publish the report, and again if its sound pairs had first to be timed against each other."""
    report = publish(plan.matrix, plan.out)
    wanted = report.recommendation.to_time
    if not wanted or timer().name not in plan.settings.checks:
        return report
    workloads = list(plan.settings.workloads)
    with suppress(BadInput):  # Stored results may be of workloads that this run left out.
        workloads += plan.matrix.workloads()
    for race in wanted:
        if workload := next((w for w in workloads if w.name == race.workload), None):
            progress.status(race.pair, f"timing {race.workload} against {race.other}")
            with suppress(NoEnvironment):
                races.save(plan.out, time_race(session, race, workload))
    return publish(plan.matrix, plan.out)


def _run_on_cluster(plan: Plan, address: str, at_once: int, progress: ProgressDisplay) -> Report:
    cluster.require_usable(address)
    progress.announce(plan.pairs, plan.settings)
    work = Work(
        run=store.new_run_id(),
        out=plan.out,
        pairs=plan.pairs,
        matrix=plan.matrix.pairs,
        settings=plan.settings,
        slots=cache(partial(left_to_do, plan)),
        at_once=at_once,
        listener=progress.listener,
        say=progress.say,
        first_verdicts=partial(_interim, plan, progress),
    )
    with progress:
        missed = cluster.run_jobs(address, work)
    for why in dict.fromkeys(missed.values()):
        progress.say(why)
    return publish(plan.matrix, plan.out, missed=missed)


def _interim(plan: Plan, progress: ProgressDisplay) -> None:
    progress.interim(publish(plan.matrix, plan.out, running=True))


def _tell_verdict(plan: Plan, progress: ProgressDisplay, job: Job) -> None:
    if not job.record.results:
        return
    present = present_of(plan.matrix)
    stored = current(
        store.read(store.locate([plan.out])[job.pair.id]).records[job.pair.id], present
    )
    if here := [record for record in stored if record.machine.id == present.machine]:
        row = judge_pair(job.pair, gather(here, present), present)
        until = ", unless other pairs show otherwise" if needs_peers(row) else ""
        progress.status(job.pair.id, f"done: {row.verdict}{until}")


def publish(
    matrix: Matrix,
    out: Path,
    others: Sequence[Path] = (),
    missed: Mapping[str, str] | None = None,
    running: bool = False,
) -> Report:
    """`missed` says why a cluster left a pair unfinished, which no machine's record can."""
    for folder in others:
        # A shard that got no pair has a report, but no runs.
        if not (folder / "runs").is_dir() and not (folder / "report.json").is_file():
            raise BadInput(f"{folder} holds no runs. Name a folder that was a run's --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        # Of two runs in one folder, the one that writes last must also have read last.
        with FileLock(out / ".pinprobe.lock"):
            report = collect(matrix, out, others, running)
            _mark_missed(report.pairs, missed or {})
            outputs.write(_until_it_ends(report) if running else report, out)
    except OSError as error:
        raise Incomplete(
            f"The report could not be written to {out}: {error.strerror}. Stored results are "
            "safe; once that is mended, run `pinprobe report`."
        ) from None
    return report


def _until_it_ends(report: Report) -> Report:
    """Return the report with no unfinished pair `ok`, since a run that is killed leaves it so."""
    rows = [row.model_copy() for row in report.pairs]
    for row in rows:
        if row.pending and row.verdict == "ok":
            row.verdict = "inconclusive"
            row.reason = "Its run has not ended. If it was stopped, finish it with --resume."
    return report.model_copy(update={"pairs": rows})


def _mark_missed(rows: Sequence[Row], missed: Mapping[str, str]) -> None:
    for row in rows:
        if why := missed.get(row.id):
            row.incomplete = True
            if row.verdict == "not-run":
                row.reason = why
            else:
                row.warn(f"The last run did not finish this pair. {why}")


def exit_code(rows: Sequence[Row], strict: bool, platforms: Sequence[str] = ()) -> int:
    if any(row.incomplete for row in rows):
        return Incomplete.exit_code
    return int(strict and bool(strict_failures(rows, platforms)))


def strict_failures(rows: Sequence[Row], platforms: Sequence[str] = ()) -> list[str]:
    """A pair that is for one of `platforms` must have run, and so must some pair on each."""
    failures = []
    for row in rows:
        undecided = any(cell.verdict == "inconclusive" for cell in row.cells)
        if row.verdict == "inconclusive" or undecided:
            failures.append(f"{row.id} is inconclusive")
        elif row.verdict != "not-run" and row.kinds != set(row.expect):
            found, expected = (
                ", ".join(sorted(kinds)) or "nothing" for kinds in (row.kinds, row.expect)
            )
            failures.append(f"{row.id} has {found}, and {expected} was expected")
        elif row.verdict == "not-run" and row.machine is None:
            failures.append(f"{row.id} has no current result")
        elif row.verdict == "not-run" and row.platform in platforms:
            failures.append(f"{row.id} is for {row.platform}, and has not run there")
    ran = {row.platform for row in rows if row.packages}
    failures += [f"no pair ran on {platform}" for platform in platforms if platform not in ran]
    if not ran:
        failures.append("no pair ran")
    return failures
