"""What a check's `judge(result)` returns."""

from dataclasses import dataclass, field

from pinprobe.model.base import Blame
from pinprobe.model.record import Result
from pinprobe.model.report import Chart, Finding, Speed, Table, Training


@dataclass
class Judgement:
    """A check judges the events that it has. Crashes and hangs are judged for all checks alike."""

    passed: str = ""
    """What was covered, in one sentence: the cell's summary where nothing is found."""
    findings: list[Finding] = field(default_factory=list)
    undecided: str | None = None
    """Why the cell can't be `ok`, though nothing was found."""
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    speed: list[Speed] = field(default_factory=list)
    trainings: list[Training] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def blame(result: Result, control_has_it: bool | None) -> Blame | None:
    """`control_has_it` is None where the control didn't get far enough to say."""
    if not result.has_plugin or control_has_it:
        return "tensorflow"
    return None if control_has_it is None else "plugin"
