"""Choose the sweep of the `convergence` check, and run it on every side."""

from dataclasses import replace

from pinprobe.checks.aligning import run_aligned
from pinprobe.checks.convergence.judge import histories, needs_reruns
from pinprobe.checks.convergence.record import Rerun
from pinprobe.checks.sides import Sides, traces
from pinprobe.comparison.tolerances import widest
from pinprobe.model.record import Traces
from pinprobe.worker.tasks.convergence import TrainSweep

EPOCHS = {"quick": 4, "full": 30}
SIZES = {"quick": (32, 128), "full": (32, 128, 512)}
"""The workload's own batch size is added to these."""
QUICK_EXAMPLES = 2560
ALL_EXAMPLES = 200_000


def measure(sides: Sides) -> Traces:
    asked, profile = sides.settings.sweep, sides.settings.profile
    # Whoever asks for a number of epochs means epochs of their data.
    shortened = profile == "quick" and asked.epochs is None
    request = TrainSweep(
        batch_sizes=tuple(asked.batch_sizes or SIZES[profile]),
        with_own_size=not asked.batch_sizes,
        epochs=asked.epochs or EPOCHS[profile],
        examples=asked.examples or (QUICK_EXAMPLES if shortened else ALL_EXAMPLES),
    )
    request, outcomes = run_aligned(sides, request)
    found = traces(outcomes)
    for side, witness in found.witnesses().items():
        if needs_reruns(found.subject, witness):
            nudge = widest(found.subject, witness).nudge
            again = [sides.run(side, replace(request, nudge=n)).trace for n in (nudge, -nudge)]
            runs = (history for trace in again for history in histories(trace).values())
            setattr(found, side, witness.plus(Rerun(run.run.batch, run.losses) for run in runs))
            if needs_reruns(found.subject, getattr(found, side)):
                break  # It is still apart, so the finding stands without another witness.
    return found
