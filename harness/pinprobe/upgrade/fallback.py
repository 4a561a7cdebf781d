"""Find the package and the release where a candidate's fault starts, and the newest safe one."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from pinprobe.diagnosis.bisection import halving
from pinprobe.diagnosis.cures.pins import exact, pinned, suspects
from pinprobe.diagnosis.trial import Answer
from pinprobe.environments.index.listing import releases
from pinprobe.environments.releases import BUILDS
from pinprobe.model.diagnosis import Boundary
from pinprobe.model.job import Pair
from pinprobe.model.report import Row
from pinprobe.report.upgrade import identity
from pinprobe.support.fewest import fewest
from pinprobe.support.units import listing
from pinprobe.upgrade.candidates import LATEST
from pinprobe.upgrade.trial import Trials, Tried

Versions = Mapping[str, Version]


class ReleaseSearch:
    """Moves some of a candidate's packages at a time from today's releases, with no rewrites."""

    def __init__(self, trials: Trials, pair: Pair, row: Row) -> None:
        assert row.upgrade and row.upgrade.finding
        self.trials, self.pair, self.finding = trials, pair, row.upgrade.finding
        self.today: dict[str, tuple[str, Version]] = {}
        """For each pin that moves up, the name and release that the project has."""
        self.asked: dict[str, Version] = {}
        self._runs: dict[object, Tried] = {}
        had = trials.today.lock
        framework = next((name for name in BUILDS if name in had), "")
        for name in (Requirement(text).name for text in row.requirements if text[0] != "/"):
            old = name if name in had or name not in BUILDS else framework
            with suppress(InvalidVersion, KeyError):
                now, asked = Version(had[old]), Version(row.lock[name])
                if now < asked and pair.backend == trials.today.backend:
                    self.today[name], self.asked[name] = (old, now), asked

    def run(self) -> tuple[Boundary | None, str | None]:
        """Return where the fault starts, and the newest pins that are safe with today's code."""
        if not self.asked:
            return None, None
        names = suspects(f"{self.finding.summary}\n{self.finding.detail}", self.asked)[:1]
        if not self._has_the_fault(self._moved(names)):
            names = fewest([*self.asked], lambda some: self._has_the_fault(self._moved(some)))
        others = {name: self._moved([n for n in names if n != name]) for name in names}
        needed = (name for name in names if not others[name] or self._is_safe(others[name]))
        name = next(needed, names[0])
        return self._narrow(name, others[name])

    def _narrow(self, name: str, others: Versions) -> tuple[Boundary | None, str | None]:
        """Halve one package's releases, which takes a fault to stay once it has come."""
        (old, now), asked = self.today[name], self.asked[name]
        later = self._releases(name)

        def at(version: Version | str) -> Versions:
            return {**others, name: Version(str(version))} if str(version) != str(now) else others

        series = [str(v) for v in (now, *(v for v in later if v < asked), asked)]
        good, bad = halving.boundary(series, lambda version: self._answer(at(version)))
        # The first bad release may only force another package to move, which has the fault.
        before = self._run(at(good)).row.lock if good != str(now) else self.trials.today.lock
        along = {n: v for n, v in self._run(at(bad)).row.lock.items() if before.get(n, v) != v}
        for other in sorted((along.keys() & self.asked.keys()) - {name, *others}):
            held = {**others, name: Version(good)}
            if self._has_the_fault({**held, other: self.asked[other]}):
                return self._narrow(other, held)
        mended = later and later[-1] > asked and self._is_safe(at(later[-1]))
        safest = at(later[-1] if mended else good)
        checks = self.trials.plan.settings.checks
        is_proved = name in safest and self._is_safe(safest, *checks)
        fallback = " ".join(f"{n}=={v}" for n, v in safest.items() if v != self.today[n][1])
        boundary = None
        if self._run(at(bad)).faults and self._is_good_end(at(good)):
            along.pop(name, None)
            skipped = series[series.index(good) + 1 : series.index(bad)]
            summary = self._summary(name, good, bad, others, along, skipped)
            if name in safest and not is_proved:
                why = self._run(safest, *checks).upgrade.summary
                summary += f" With every check, {fallback} is not shown to be safe either. {why}"
            boundary = Boundary(package=name, good=good, bad=bad, summary=summary)
        return boundary, fallback if is_proved else f"{old}=={now}"

    def _summary(
        self,
        name: str,
        good: str,
        bad: str,
        others: Versions,
        along: Mapping[str, str],
        skipped: list[str],
    ) -> str:
        beside = listing([f"{n} {v}" for n, v in others.items() if v != self.today[n][1]])
        taken = listing([f"{n} {version}" for n, version in along.items()], 3)
        at_bad = {**others, name: Version(bad)}
        parts = [
            f"The difference starts with {name} {bad}{f' beside {beside}' if beside else ''}, "
            f"and {good} doesn't have it.",
            f"Between them, {listing(skipped)} won't install." if skipped else "",
            f"That release takes {taken} along." if taken else "",
            "" if self._has_the_fault(at_bad) else f"There: {self._run(at_bad).faults[0].summary}",
        ]
        if self.pair.id == LATEST.name and len(self.asked) > 1:
            parts.append(f'To try the other packages without it, give --to "latest {name}<{bad}".')
        return " ".join(filter(None, parts))

    def _releases(self, name: str) -> list[Version]:
        """Return the releases after today's, in the candidate's build where that is listed."""
        pair, folders = self.pair, [*map(Path, self.trials.plan.settings.find_links)]
        offered = releases(name, folders, pair.platform, pair.python, pair.project)
        same = [v for v in offered if v.local == self.asked[name].local]
        known = same or [v for v in offered if not v.local]
        return [v for v in known if v > self.today[name][1] and not v.is_prerelease]

    def _moved(self, names: list[str]) -> Versions:
        return {name: self.asked[name] for name in names}

    def _has_the_fault(self, versions: Versions) -> bool:
        if not versions or versions == self.asked:
            return bool(versions)
        return identity(self.finding) in map(identity, self._run(versions).faults)

    def _is_safe(self, versions: Versions, *checks: str) -> bool:
        code = self._run(versions, *checks).upgrade.code
        return code == "same-results" or (code == "checks-to-come" and not checks)

    def _is_good_end(self, versions: Versions) -> bool:
        """Return whether these are safe. The pair's other pins or its Python may have the fault."""
        is_today = self.pair.python == self.trials.today.python and not versions
        return (is_today and len(self.pair.pins) == 1) or self._is_safe(versions)

    def _answer(self, versions: Versions) -> Answer:
        if not self._run(versions).row.lock:
            return "unclear"
        return "gone" if self._is_safe(versions) else "present"

    def _run(self, versions: Versions, *checks: str) -> Tried:
        """Run today's project with these releases. Any other package moves only if it must."""
        key = frozenset(versions.items()), checks
        if key not in self._runs:
            told = listing([f"{name} {version}" for name, version in versions.items()], 4)
            self.trials.say(f"trying {told or 'the other pins'} with the code as it is")
            tried = self.trials.run(self._pair(versions, "=="), {}, checks)
            if not tried.row.lock and self._pair(versions, "==") != self._pair(versions, ">="):
                tried = self.trials.run(self._pair(versions, ">="), {}, checks)
            self._runs[key] = tried
        return self._runs[key]

    def _pair(self, versions: Versions, relation: str) -> Pair:
        """Return the pair with these releases. A framework or plugin gets `relation` to today's."""
        own = {pin.name: pin for pin in self.pair.pins}
        texts = [exact(name, str(v), own.get(name)).text for name, v in versions.items()]
        for name in self.asked.keys() - versions.keys() - {pin.name for pin in self.pair.extra}:
            old, now = self.today[name]
            texts.append(f"{old}{relation}{now if relation == '==' else now.public}")
        extra = [pin for pin in self.pair.extra if pin.name not in self.asked]
        return pinned(self.pair.model_copy(update={"extra": extra}), texts)
