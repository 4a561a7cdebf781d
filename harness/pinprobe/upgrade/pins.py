"""Find the fewest other packages that must move for a candidate to get further."""

from collections.abc import Mapping
from functools import cache

from pinprobe.diagnosis.cures.pins import pinned, suspects
from pinprobe.environments.releases import BUILDS
from pinprobe.environments.uv import NoEnvironment
from pinprobe.support.errors import Incomplete
from pinprobe.support.fewest import fewest
from pinprobe.support.units import listing
from pinprobe.upgrade.trial import Trials, Tried


def moved(trials: Trials, stuck: Tried, files: Mapping[str, str]) -> Tried | None:
    """Return a run that gets further with newer packages, or None if they make no difference.

    A release is tested with the newest of everything, so that is what the candidate is given. The
    error's text only says which package to try alone first.
    """
    newest = _newest(trials, stuck)

    @cache
    def run(*names: str) -> Tried:
        trials.say(f"trying {listing([f'{name} {newest[name]}' for name in names], 4)}")
        return trials.run(pinned(stuck.pair, [f"{name}=={newest[name]}" for name in names]), files)

    log = stuck.result.subject.log_tail if stuck.result else ""
    # Where the text names none, NumPy is the likeliest, since every framework is built against it.
    text = "\n".join([stuck.message, *(fault.summary for fault in stuck.faults), log, "numpy"])
    for names in (suspects(text, newest)[:1], sorted(newest)):
        if names and (free := run(*names)).gets_further_than(stuck):
            break
    else:
        return None
    return run(*fewest(names, lambda some: bool(some) and not free.gets_further_than(run(*some))))


def _newest(trials: Trials, stuck: Tried) -> dict[str, str]:
    """Return the packages that would move if only the candidate's own pins were kept."""
    try:
        free = trials.session.environments.freed(stuck.pair).packages
    except NoEnvironment as error:
        if error.problem.incomplete:
            raise Incomplete(str(error)) from None
        return {}
    held = stuck.row.lock or trials.today.lock
    own = {*BUILDS, *(pin.name for pin in stuck.pair.pins)}
    return {
        name: version
        for name, version in free.items()
        if name not in own and held.get(name, version) != version and version[0] != "@"
    }
