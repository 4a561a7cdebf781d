"""Mend a candidate one break at a time, with rewrites and with newer packages."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from pinprobe.model.job import Pair
from pinprobe.upgrade import pins
from pinprobe.upgrade.rules import RULES
from pinprobe.upgrade.sources import Places, Rewritten, RuleUse, Sources
from pinprobe.upgrade.trial import STOPS, Trials, Tried

MOST_RUNS = 40


@dataclass(frozen=True)
class Mending:
    steps: tuple[RuleUse, ...]
    files: Rewritten
    tried: Tried


@dataclass
class FixSearch:
    trials: Trials
    sources: Sources
    home: Path
    """The workload's folder, which the places of a failure start from."""
    notes: list[str] = field(default_factory=list)
    """What was tried and didn't help."""
    _seen: list[object] = field(default_factory=list)

    def run(self, pair: Pair) -> tuple[Mending, Mending]:
        """Return the candidate as it is, and the furthest attempt that has today's results."""
        first = best = now = Mending((), Rewritten({}, {}), self.trials.run(pair, {}))
        while (now.tried.faults or now.tried.failure) and self.trials.count < MOST_RUNS:
            if not (following := self._next(now, best)):
                break
            only_pins = following.steps == best.steps
            now = following
            if now.tried.gets_further_than(best.tried) and (
                only_pins or now.tried.wrong <= best.tried.wrong
            ):
                best = now
        if wrong := [f for f in now.tried.faults if now is not best and f.kind not in STOPS]:
            told = " ".join(step.rule.summary for step in now.steps if step not in best.steps)
            self.notes.append(f"Left out, since the results then differ: {told} {wrong[0].summary}")
        return first, best

    def _next(self, now: Mending, best: Mending) -> Mending | None:
        """Return an attempt that gets further, or else one that fails there in another way."""
        sideways = None
        for steps in self._rewrites(now, best):
            if not (attempt := self._attempt(now, steps)):
                continue
            tried = attempt.tried
            if tried.gets_further_than(now.tried):
                return attempt
            if tried.reach == now.tried.reach and tried.message != now.tried.message:
                sideways = sideways or attempt
        if sideways:
            return sideways
        if tried_pins := pins.moved(self.trials, now.tried, now.files.for_run):
            return replace(now, tried=tried_pins)
        self.notes.append("The newest release of every other package makes no difference.")
        return None

    def _rewrites(self, now: Mending, best: Mending) -> Iterator[tuple[RuleUse, ...]]:
        """Yield the series of steps to try, for wrong results first and then for a crash."""
        steps, places = now.steps, self._places(now.tried)
        self.sources.add(Path(file) for file, _ in places)
        if now.tried.wrong:
            for number, step in enumerate(steps):
                for rule in RULES:
                    if rule.error == step.rule.error and rule is not step.rule and rule.error:
                        yield (*steps[:number], RuleUse(rule, step.places), *steps[number + 1 :])
            yield from ((*steps, RuleUse(rule, places)) for rule in RULES if not rule.error)
        if now.tried.wrong <= best.tried.wrong:
            message = now.tried.message
            yield from ((*steps, RuleUse(rule, places)) for rule in RULES if rule.fits(message))

    def _attempt(self, now: Mending, steps: tuple[RuleUse, ...]) -> Mending | None:
        files = self.sources.rewritten(steps)
        if not files or files == now.files or (files, now.tried.pair) in self._seen:
            return None
        self._seen.append((files, now.tried.pair))
        new = next(step for step in steps if not any(step is old for old in now.steps))
        self.trials.say(f"trying a rewrite: {new.rule.summary}")
        return Mending(steps, files, self.trials.run(now.tried.pair, files.for_run))

    def _places(self, tried: Tried) -> Places:
        return tuple((str((self.home / file).resolve()), line) for file, line in tried.stop[1])
