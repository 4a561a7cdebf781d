"""The pair under diagnosis, and all that is known about it beforehand."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pinprobe.checks.registry import CHECKS
from pinprobe.diagnosis.cures.change import CureChange
from pinprobe.diagnosis.trial import CheckRunner, Question, Trial
from pinprobe.model.job import Pair
from pinprobe.model.record import Lock
from pinprobe.model.report import Finding, Row
from pinprobe.runner.session import Session
from pinprobe.sandbox.target import Target


@dataclass(frozen=True)
class Subject:
    pair: Pair
    row: Row
    finding: Finding
    question: Question
    lock: Lock
    target: Target
    baseline_lock: Lock | None
    plugin_ops: list[str]
    """What the plugin executed in the check that failed."""
    runner: CheckRunner
    folder: Path
    say: Callable[[str], None]

    @property
    def session(self) -> Session:
        return self.runner.session

    @property
    def has_plugin(self) -> bool:
        return self.pair.plugin is not None or bool(self.row.plugin_ops)

    def trial(self, change: CureChange, target: Target) -> Trial:
        """One control serves all cures that can't move its results, which halves the processes."""
        shared = self.finding.blames == "plugin" and not CHECKS[self.question.check].timed
        shared &= change.same_results and not change.pins
        control = replace(self.target, hide_plugin=True) if shared else None
        has_plugin = self.has_plugin and not change.uninstall
        return self.runner.run(self.question, target, has_plugin, control=control)


@dataclass(frozen=True)
class GoodSide:
    """Where the fault is known not to be."""

    target: Target
    name: str
    """To follow "passes", as in "without the plugin"."""
    same_kernels: bool = False
