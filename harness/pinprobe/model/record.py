"""What a run measured for one pair. Records hold no verdicts, so they can be judged again."""

from typing import Any, ClassVar, Literal, TypeVar

from pydantic import AwareDatetime

from pinprobe.model.base import Check, Model, Platform, Profile
from pinprobe.model.links import LinkReport

Side = Literal["subject", "control", "baseline"]
"""The pair itself, the pair with its plugin hidden, and its baseline."""


class Event(Model):
    """One line from a probe. A subclass names its `event` in `tag`, and types its fields."""

    tag: ClassVar[str]

    def line(self) -> dict[str, Any]:
        return {"event": self.tag, **self.model_dump()}


E = TypeVar("E", bound=Event)


class Device(Model):
    type: str
    name: str = ""


class Runtime(Model):
    """What the probe found once TensorFlow was imported."""

    python: str
    tensorflow: str
    keras: str
    devices: list[Device]
    plugin_kernels: int
    tf32: bool

    @property
    def accelerated(self) -> bool:
        return self.plugin_kernels > 0 or any(device.type != "CPU" for device in self.devices)


class Failure(Model):
    """Why a task ended early."""

    cause: Literal["exception", "signal", "exit", "stall", "runaway", "timeout", "unusable"]
    phase: str
    step: int | None = None
    message: str
    stack: str = ""
    missing: str | None = None
    """The module that could not be imported."""


class Trace(Model):
    """One side's events for one task."""

    events: list[dict[str, Any]] = []
    failure: Failure | None = None
    runtime: Runtime | None = None
    packages: dict[str, str] = {}
    seconds: float = 0
    peak_bytes: int = 0
    log_tail: str = ""

    def of(self, kind: type[E]) -> list[E]:
        return [kind.model_validate(e) for e in self.events if e.get("event") == kind.tag]

    def one(self, kind: type[E]) -> E | None:
        return next(iter(self.of(kind)), None)

    def plus(self, events: list[dict[str, Any]]) -> "Trace":
        return self.model_copy(update={"events": [*self.events, *events]})


class Traces(Model):
    subject: Trace
    control: Trace | None = None
    baseline: Trace | None = None

    def witnesses(self) -> dict[Side, Trace]:
        sides: dict[Side, Trace | None] = {"control": self.control, "baseline": self.baseline}
        return {side: trace for side, trace in sides.items() if trace is not None}


class Result(Traces):
    """One check of one workload, with all that is needed to judge it."""

    check: Check
    workload: str | None = None
    source: str | None = None
    """A user's workload's path from the matrix file, to see later whether it has changed."""
    code: str = ""
    date: AwareDatetime
    profile: Profile = "quick"
    slowdown: float = 0.05
    has_plugin: bool = False
    baseline_id: str | None = None
    baseline_pins: str = ""
    no_baseline: str | None = None
    """Why the comparisons with the baseline were left out."""


class Machine(Model):
    id: str
    """A digest that tells machines apart without naming them."""
    platform: str
    os: str
    processor: str
    cores: int
    memory_bytes: int
    gpu: str | None = None

    @property
    def virtual_gpu(self) -> bool:
        return "paravirtual" in (self.gpu or "")


class Problem(Model):
    """Why a pair has no environment here."""

    cause: Literal[
        "conflict",
        "no-such-release",
        "wrong-platform",
        "wrong-python",
        "build-failed",
        "other-platform",
        "missing-python",
        "unreachable",
        "machine",
    ]
    message: str

    @property
    def incomplete(self) -> bool:
        return self.cause in ("missing-python", "unreachable", "machine")


class Lock(Model):
    platform: Platform
    python: str
    requirements: list[str]
    """What was asked for: TensorFlow, the plugin if there is one, then the rest."""
    caps: list[str] = []
    """Added to a bare version."""
    lacking: list[str] = []
    """Caps that a written release is known to need, and that this lock breaks."""
    packages: dict[str, str]
    plugin_packages: list[str] = []
    """The plugin, and the packages that nothing else brings in."""


class Record(Model):
    format: Literal[1] = 1
    run: str
    date: AwareDatetime
    pair: str
    pins: str
    """A digest of all in the matrix that decides what the pair is."""
    machine: Machine
    variables: dict[str, str] = {}
    """The shell's variables that select a device, as they reached the probe."""
    lock: Lock | None = None
    problem: Problem | None = None
    links: LinkReport | None = None
    planned: list[tuple[Check, str | None]] = []
    results: list[Result] = []
