"""What to install."""

import shlex
from collections.abc import Sequence

from packaging.version import InvalidVersion, Version

from pinprobe.checks.registry import is_static
from pinprobe.model.base import KINDS
from pinprobe.model.report import Recommendation, Row
from pinprobe.support.privacy import HIDDEN
from pinprobe.support.units import listing

AGAINST_TIME = ("regresses", "slower-than-cpu")
SERIOUS = set(KINDS[: KINDS.index("leaks") + 1])
REQUIREMENTS = "recommended-requirements.txt"
DECISIVE = ("keras", "numpy", "protobuf")
"""Left free, these would drift away from what was probed."""


def recommend(
    rows: list[Row], machine: str, checks: Sequence[str], find_links: Sequence[str]
) -> tuple[Row | None, Recommendation]:
    here = [row for row in rows if row.machine and row.machine.id == machine and _ran(row)]
    sound = [row for row in here if not row.kinds & SERIOUS]
    whole = [row for row in sound if not _lacking(row, checks)]
    if not whole:
        return None, Recommendation(summary=_why_none(here, sound, checks))
    best = max(whole, key=_merit)
    return best, Recommendation(
        summary=f"Install {best.id}, on Python {best.python}.",
        command=install_command(best, find_links),
        requirements_file=REQUIREMENTS,
        caveats=_caveats(best),
    )


def install_command(row: Row, find_links: Sequence[str] = ()) -> str:
    def exact(requirement: str) -> str:
        name = next(
            (
                n
                for n in row.lock
                if requirement.startswith((f"{n}<", f"{n}>", f"{n}~", f"{n}!")) or requirement == n
            ),
            None,
        )
        return f"{name}=={row.lock[name]}" if name else requirement

    pins = [exact(requirement) for requirement in row.requirements]
    held = [name for name in DECISIVE if row.lock.get(name, "@")[0] != "@"]
    pins += [
        f"{name}=={row.lock[name]}"
        for name in held
        if not any(p.startswith(f"{name}=") for p in pins)
    ]
    return shlex.join(["pip", "install", *(f"--find-links={f}" for f in find_links), *pins])


def _ran(row: Row) -> bool:
    return any(not is_static(cell.check) for cell in row.cells)


def _lacking(row: Row, checks: Sequence[str]) -> list[str]:
    """A real import says more than `links` could, so that one is never lacking."""
    done = {cell.check for cell in row.cells}
    done -= {cell.check for cell in row.cells if cell.verdict == "inconclusive"}
    lacking = [str(check) for check in checks if check not in done and not is_static(check)]
    return lacking or (["those that were inconclusive"] if row.reason else [])


def _merit(row: Row) -> tuple[bool, bool, Version, Version, int]:
    def version(text: str | None) -> Version:
        try:
            return Version(text or "0")
        except InvalidVersion:
            return Version("0")

    installed = (row.packages.get(f"tensorflow{end}") for end in ("", "-cpu", "-macos"))
    tensorflow = version(next(filter(None, installed), row.tensorflow))
    plugin = version(row.packages.get(row.plugin_name or ""))
    return (
        "regresses" not in row.kinds,
        bool(row.plugin_ops),
        tensorflow,
        plugin,
        -len(row.findings),
    )


def _caveats(row: Row) -> list[str]:
    caveats = [
        f"Set {name}{'' if value == HIDDEN else '=' + shlex.quote(value)}, as in the matrix."
        for name, value in row.env.items()
    ]
    for finding in row.findings:
        where = f" on {finding.workload}" if finding.workload else ""
        caveats.append(f"{finding.kind}{where}: {finding.summary}")
    slow = {finding.workload for finding in row.findings if finding.kind == "slower-than-cpu"}
    for cell in row.cells:
        caveats += cell.advice if cell.verdict in AGAINST_TIME and cell.workload in slow else []
    return caveats + [f"Not fully checked: {gap}" for gap in row.gaps]


def _why_none(here: list[Row], sound: list[Row], checks: Sequence[str]) -> str:
    start = "No pair can be recommended"
    if sound:
        row = min(sound, key=lambda row: len(_lacking(row, checks)))
        return (
            f"{start} yet: none without a serious finding has finished every check of the matrix. "
            f"{row.id} lacks {listing(_lacking(row, checks))}: run "
            f"`pinprobe run --pair {shlex.quote(row.id)}`."
        )
    if here:
        return (
            f"{start}: each one that ran here has a serious finding. Look for a cure with "
            f"`pinprobe diagnose {shlex.quote(here[0].id)}`, or add a pair without a plugin."
        )
    return f"{start}: none has run on this machine. `pinprobe init` writes a matrix that suits it."
