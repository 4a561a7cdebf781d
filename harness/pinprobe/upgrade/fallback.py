"""Find the newest release that a project can take with no change to its code."""

import bisect
from contextlib import suppress
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from pinprobe.diagnosis.cures.pins import pinned
from pinprobe.environments.index.listing import releases
from pinprobe.environments.releases import BUILDS
from pinprobe.model.job import Pair
from pinprobe.model.report import Row
from pinprobe.upgrade.trial import Trials


def newest_safe(trials: Trials, pair: Pair, row: Row) -> str | None:
    """Return a pin of the first package that the candidate moves: today's, if no other is safe.

    A release after the candidate's is tried first. Before it, the search halves the releases, so it
    takes a fault to stay once it has come.
    """
    today = trials.today.lock
    framework = next((name for name in BUILDS if name in today), "")
    for text in (text for text in row.requirements if text[0] != "/"):
        name = Requirement(text).name
        had = name if name in today or name not in BUILDS else framework
        with suppress(InvalidVersion, KeyError):
            now, asked = Version(today[had]), Version(row.lock[name])
            if now < asked and pair.backend == trials.today.backend:
                found = _search(trials, pair, Requirement(text), now, asked)
                return f"{name}=={found}" if found else f"{had}=={now}"
    return None


def _search(
    trials: Trials, pair: Pair, wanted: Requirement, now: Version, asked: Version
) -> Version | None:
    folders = [*map(Path, trials.plan.settings.find_links)]
    offered = releases(wanted.name, folders, pair.platform, pair.python, pair.project)
    offered = [v for v in offered if v > now and not v.is_prerelease and not v.local]
    named = f"{wanted.name}[{','.join(sorted(wanted.extras))}]" if wanted.extras else wanted.name

    @cache
    def fails(version: Version, *checks: str) -> bool:
        trials.say(f"trying {wanted.name} {version} with the code as it is")
        other = pinned(pair, [f"{named}=={version}"])
        code = trials.run(other, {}, checks).upgrade.code
        return code not in (("same-results",) if checks else ("same-results", "checks-to-come"))

    earlier = [version for version in offered if version < asked]
    if offered and offered[-1] > asked and not fails(offered[-1]):
        found = offered[-1]
    elif passing := bisect.bisect_left(earlier, True, key=fails):
        found = earlier[passing - 1]
    else:
        return None
    return None if fails(found, *trials.plan.settings.checks) else found
