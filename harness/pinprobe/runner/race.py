"""Time one pair's training against another's, in the workers that their checks have left."""

from pinprobe.checks.registry import timer
from pinprobe.checks.sides import Targets
from pinprobe.model.job import Workload
from pinprobe.model.record import Race
from pinprobe.runner.session import Session


def time_race(session: Session, race: Race, workload: Workload) -> Race:
    """Raises NoEnvironment."""
    ours, theirs = (session.target(session.pairs[name]) for name in (race.pair, race.other))
    speed = timer().race(session.sides(Targets(ours, theirs), workload, session.scratch / "race"))
    figures = speed.model_dump(include={"ratio", "interval", "seconds"}) if speed else {}
    return race.model_copy(update=figures)
