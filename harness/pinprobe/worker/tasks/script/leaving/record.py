"""What one run of a script left, and the two files in a task's folder that hold it."""

from __future__ import annotations

import gzip
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from .... import observations
from ....observations import Observation, Value

TEXTS, NUMBERS = "left.json.gz", "left.observations"


@dataclass
class Output:
    """All that one statement printed, or one file that the script wrote."""

    name: str
    """The same on every side: a file's path, or the places of the calls that led to the print."""
    kind: str
    """`text`, `file`, `removal`, or `model`, whose arrays releases may name differently."""
    places: list[tuple[str, int]]
    """The script's own files and lines that led to it, innermost first."""
    texts: dict[str, str] = field(default_factory=dict)
    """By key or column, with a line for each row. Plain text has the one key ""."""
    values: list[Value] = field(default_factory=list)
    about: str = ""
    """What a text tells of: `setup` (the machine, or a release's objects), `size` or `clock`."""
    is_timed: bool = True
    """Whether it may hold the time, or how long something took."""
    is_unordered: bool = False
    """Whether threads printed it, in any order."""
    by_library: bool = False
    """Whether a library chose its keys, so that only those which both sides have are compared."""
    digest: str = ""
    unread: str = ""
    """Why its content is known only by its digest."""


@dataclass
class Branch:
    """A block of the script that may or may not run."""

    file: str
    line: int
    scope: str
    """The key of its function's own body, or "" at the top of a file."""
    span: tuple[int, int]
    """The first and last line of the statement that chooses it."""
    about: str = ""
    """`devices` or `release`, where the script chooses it by asking about one of those."""
    error: str = ""
    """For an `except` block, the first exception that it caught."""
    raised_at: tuple[str, int] | None = None


@dataclass
class ChildRun:
    """A process that the script started."""

    file: str
    line: int
    command: str
    may_train: bool


@dataclass
class Left:
    outputs: dict[str, Output] = field(default_factory=dict)
    branches: dict[str, Branch] = field(default_factory=dict)
    """Those that ran, in the order in which they first did."""
    children: list[ChildRun] = field(default_factory=list)
    exit: tuple[str, int] | None = None
    """Where the script called `exit` with no error, if it did."""


def write(left: Left, folder: Path) -> None:
    numbers = observations.Writer(folder / NUMBERS)
    for output in left.outputs.values():
        if output.values:
            numbers.write(Observation(output.name, values=output.values))
    texts = {name: replace(output, values=[]) for name, output in left.outputs.items()}
    encoded = json.dumps(replace(left, outputs=texts), default=vars).encode()
    (folder / TEXTS).write_bytes(gzip.compress(encoded, compresslevel=1))


def read(folder: Path) -> Left | None:
    """Return what a run left, or None where it was killed before it could say."""
    try:
        stored = json.loads(gzip.decompress((folder / TEXTS).read_bytes()))
    except (OSError, EOFError):
        return None
    left = Left(
        {name: Output(**output) for name, output in stored["outputs"].items()},
        {key: Branch(**branch) for key, branch in stored["branches"].items()},
        [ChildRun(**child) for child in stored["children"]],
        stored["exit"],
    )
    for output in left.outputs.values():  # JSON has no tuples.
        output.places = [(file, line) for file, line in output.places]
    for branch in left.branches.values():
        branch.raised_at = branch.raised_at and (branch.raised_at[0], branch.raised_at[1])
    left.exit = left.exit and (left.exit[0], left.exit[1])
    for name, observation in observations.read(folder / NUMBERS).items():
        left.outputs[name].values = observation.values
    return left
