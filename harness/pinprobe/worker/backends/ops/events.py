"""The events of the `ops` check."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...protocol import Event


@dataclass
class OpTrial:
    dtype: str
    mode: str
    direction: str
    """`forward`, `backward`, both, `update` or `inputs`; `distribution` or `repetition`."""
    shape: str

    @property
    def part(self) -> tuple[str, str, str]:
        return self.dtype, self.mode, self.direction

    @property
    def is_random(self) -> bool:
        return self.direction in ("distribution", "repetition")


@dataclass
class OpDeviation(OpTrial):
    """The worst case of one type, mode and direction, kept where it exceeds plain rounding."""

    error: float
    """Relative. Infinite for NaN, a wrong shape or an exception."""
    raised: str = ""
    against_control: bool = False


@dataclass
class Saved(OpTrial):
    file: str


@dataclass
class Probed(Event, tag="op"):
    """A probe that ran to its end. Lists of names are stored as words, to keep records small."""

    name: str
    compared: int = 0
    gaps: list[OpDeviation] = field(default_factory=list)
    unsupported: dict[str, str] = field(default_factory=dict)
    """The reason, by what could not run: `float16`, say, or `float32 backward`."""
    plugin: str = ""
    """The op types that the plugin executed in float32."""
    cpu: str = ""
    """Those that the framework's own CPU kernels executed."""
    halves: str = ""
    """The half types in which the plugin executed something."""
    saved: list[Saved] = field(default_factory=list)
    """Results that have no reference, and have not been compared with the control's."""
