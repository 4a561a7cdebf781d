"""Probe an environment that the user already has, as a matrix of one pair."""

from dataclasses import replace
from pathlib import Path

from pinprobe.config.matrix import Matrix
from pinprobe.config.schema import MatrixFile
from pinprobe.environments.existing import inspect
from pinprobe.execution import local, machine
from pinprobe.execution.bench import open_bench
from pinprobe.execution.job import Job, Listener
from pinprobe.execution.probe import Target
from pinprobe.model.report import Report
from pinprobe.pipeline import run as pipeline
from pinprobe.pipeline.plan import Options, make_plan
from pinprobe.report.render.progress import Progress
from pinprobe.store import records as store
from pinprobe.support import system


def examine(python: str | None, options: Options, progress: Progress) -> Report:
    """Nothing is kept, unless `options.out` names a folder."""
    system.require_supported()
    found = inspect(python)
    file = MatrixFile(checks=list(options.checks) or None)
    matrix = Matrix(Path.cwd() / "matrix.toml", file, [found.pair])
    with machine.scratch() as scratch:
        plan = make_plan(replace(options, out=options.out or scratch / "out"), matrix)
        progress.say(f"Probing {' with '.join(found.lock.requirements)} in {found.python}")
        with progress, open_bench(matrix.pairs, plan.settings) as bench:
            listener = Listener(progress.status, progress.result)
            slots = plan.slots[found.pair.id]
            job = Job(bench, found.pair, slots, plan.out, store.new_run_id(), listener)
            job.adopt(Target(found.python, ours=False), found.lock)
            local.check([job], options.jobs, lambda: None)
        return pipeline.publish(matrix, plan.out)
