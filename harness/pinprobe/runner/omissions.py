"""Which of a pair's checks are not worth their time, given what its earlier ones have shown."""

from pinprobe.checks.base import Check
from pinprobe.checks.cells import judge_result
from pinprobe.model.base import Kind
from pinprobe.model.job import Pair, Settings, Workload
from pinprobe.model.record import Result
from pinprobe.worker.protocol import Skipped

FAULTS: dict[Kind, str] = {"crashes": "crashes", "diverges": "gives wrong results"}


class Omissions:
    def __init__(self, pair: Pair, settings: Settings) -> None:
        self._expected, self._settings = set(pair.expect), settings
        self._found: dict[tuple[str, Kind], str] = {}
        """The first check that found each kind of fault on each workload."""
        self._builtins = {workload.name for workload in settings.workloads if workload.builtin}
        self._covered: dict[str, str] = {}
        """For a check, the built-in workload whose result holds for the others too."""
        self.needless: str | None = None
        """Why no optional check is of any use now, where that is known from other pairs."""

    @property
    def has_crashed(self) -> bool:
        return any(kind in ("crashes", "hangs") for _, kind in self._found)

    def learn(self, check: Check, workload: Workload, result: Result) -> None:
        for finding in judge_result(result).findings:
            self._found.setdefault((workload.name, finding.kind), check.name)
        if workload.builtin and check.covers_other_builtins(result):
            self._covered.setdefault(check.name, workload.name)

    def found_elsewhere(self, workload: Workload | None) -> frozenset[Kind]:
        """Return, for a built-in workload, the kinds that were found on the other built-ins."""
        others = self._builtins - {workload.name} if workload and workload.builtin else ()
        return frozenset(kind for name, kind in list(self._found) if name in others)

    def skipped(self, check: Check, workload: Workload) -> Skipped | None:
        """Return why the check is left out on this workload, or None if it is to run."""
        if earlier := self._found.get((workload.name, "hangs")):
            # Even one that was asked for by name would only sit through the same hang.
            return Skipped(f"Left out, since the workload hangs in {earlier}.", applies=True)
        is_wanted = self._expected & set(check.finds) or check.is_configured(self._settings)
        if is_wanted or check.name not in self._settings.optional:
            return None
        anyway = f"To run it anyway, add --check {check.name}."
        for kind, words in FAULTS.items():
            earlier = self._found.get((workload.name, kind))
            if earlier and (kind == "crashes" or check.needs_right_results):
                why = f"Left out, since the workload already {words} in {earlier}."
                return Skipped(f"{why} {anyway}", applies=True)
        adds_nothing = check.needs_right_results and check.finds == ("diverges",)
        if adds_nothing and "diverges" in self.found_elsewhere(workload):
            why = "Left out, since another built-in workload already gives wrong results."
            return Skipped(f"{why} {anyway}", applies=True)
        if workload.builtin and (other := self._covered.get(check.name)):
            return Skipped(f"It was run on {other}, which stands for the built-ins here. {anyway}")
        return Skipped(f"{self.needless} {anyway}") if self.needless else None
