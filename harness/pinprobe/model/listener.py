"""How a run tells of its progress."""

from collections.abc import Callable
from dataclasses import dataclass

from pinprobe.model.record import Result


@dataclass
class Listener:
    status: Callable[[str, str], None] = lambda pair, text: None
    result: Callable[[str, Result], None] = lambda pair, result: None
    time_left: Callable[[float], None] = lambda seconds: None
