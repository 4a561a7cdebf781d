"""Judge what a script left: its exit, its path, its text and its files."""

from collections.abc import Callable
from typing import Any

from pinprobe.checks import failures
from pinprobe.checks.judgement import Judgement, blame, side_name
from pinprobe.checks.script.leaving.record import Alike, Unlike
from pinprobe.comparison.record import Apart
from pinprobe.model import codes
from pinprobe.model.record import Result, Side
from pinprobe.model.report import Finding, Mark
from pinprobe.worker.protocol import Gap

MOST_FINDINGS = 3
CONTENTS = ("text-differs", "file-differs", "array-differs")
PATHS = ("exits-early", "exception-caught", "other-lines-run", "witness-exits-early")
"""After the first of these, all else that the script leaves may differ only because of it."""


def judge(result: Result, judgement: Judgement, how: Callable[[Apart, str], str]) -> int:
    """Add to the judgement of a script's events, and return how many rows and arrays agree.

    `how` describes an array's difference from a witness.
    """
    found: dict[object, tuple[Unlike, Finding]] = {}
    counts = [0]
    for side, trace in result.witnesses().items():  # The control first: it says who is to blame.
        who = side_name(result, side)
        for unlike in trace.of(Unlike):
            fields = {**unlike.fields, **_place(result, unlike), "who": who}
            if _follows_from_a_known_difference(unlike.code, fields, side, judgement):
                continue
            if unlike.code in codes.FINDINGS:
                fields |= {n: fields.get(n) or "missing" for n in ("ours", "theirs") if n in fields}
                fields["what"] = unlike.apart and how(unlike.apart, who)
                key = unlike.code, fields["file"], fields["line"], fields.get("name")
                found.setdefault(key, (unlike, _finding(result, side, unlike.code, fields)))
            elif unlike.code in codes.KNOWN_DIFFERENCES:
                judgement.known.append(codes.known_difference(unlike.code, against=side, **fields))
            else:
                judgement.gaps.append(Gap(unlike.code, fields, fields["file"], fields["line"]))
        counts.append(_coverage(result, side, trace.of(Alike), judgement))
    judgement.findings = _merged(judgement.findings, list(found.values()))
    return max(counts)


def marks(result: Result) -> dict[tuple[str, int], Mark]:
    """Return a mark for each line that printed, wrote or branched."""
    found: dict[tuple[str, int], Mark] = {}
    traces = result.witnesses().values()
    for alike in (alike for trace in traces for alike in trace.of(Alike)):
        found[alike.file, alike.line] = "agrees" if alike.compared > alike.loose else "not compared"
    for unlike in (unlike for trace in traces for unlike in trace.of(Unlike) if unlike.places):
        if unlike.code in codes.FINDINGS or unlike.code in codes.OPEN_GAPS:
            found[unlike.places[0]] = "differs" if unlike.code in codes.FINDINGS else "not compared"
    return found


def _follows_from_a_known_difference(
    code: str, fields: dict[str, Any], side: Side, judgement: Judgement
) -> bool:
    """Return whether other content comes after a line at which the witness is the wrong one."""
    return code in CONTENTS and any(
        (known.against, known.file) == (side, fields["file"]) and known.line <= fields["line"]
        for known in judgement.known
        if known.line
    )


def _place(result: Result, unlike: Unlike) -> dict[str, Any]:
    file, line = unlike.places[0] if unlike.places else ("", 0)
    return {"file": failures.shown_file(result, file) if line else None, "line": line or None}


def _finding(result: Result, side: Side, code: str, fields: dict[str, Any]) -> Finding:
    controlled = result.control is not None and not result.control.failure
    blames = blame(result, side != "control" if controlled else None)
    return codes.finding(code, blames=blames, against=side, phase="script", **fields)


def _coverage(result: Result, side: Side, lines: list[Alike], judgement: Judgement) -> int:
    compared, loose = sum(n.compared for n in lines), sum(n.loose for n in lines)
    named = [(f"{failures.shown_file(result, n.file)}:{n.line}", n) for n in lines if n.line]
    if places := [place for place, line in named if line.left_out]:
        judgement.gaps.append(Gap("text-left-out", {"places": places}))
    if varying := [(place, line) for place, line in named if line.loose > line.compared]:
        places, first = [place for place, _ in varying], varying[0][1]
        # Where a model's own numbers were compared, its prints are not the only evidence.
        is_all = loose > compared and side not in judgement.compared_with
        fields = {"places": places, "who": side_name(result, side)}
        code = "all-output-varies" if is_all else "output-varies"
        judgement.gaps.append(
            Gap(code, fields, failures.shown_file(result, first.file), first.line)
        )
    if compared and side != "subject":
        judgement.compared_with.add(side)
    return compared


def _merged(events: list[Finding], left: list[tuple[Unlike, Finding]]) -> list[Finding]:
    """Return the findings in order, less those that may only follow from an earlier one."""
    if paths := [pair for pair in left if pair[0].code in PATHS]:
        first = min(paths, key=lambda pair: PATHS.index(pair[0].code))
        # The content of a file shows what harm another branch has done.
        harm = CONTENTS[1:] if first[0].code == "other-lines-run" else ()
        rest = (pair for pair in left if pair not in paths)
        left = [first, *(p for p in rest if p[0].code in harm or _is_before(p[0], first[1]))]
    left.sort(key=lambda pair: pair[0].places[-1][1] if pair[0].places else float("inf"))
    if events:
        left = [pair for pair in left if _is_before(pair[0], events[0])]
    return [*(finding for _, finding in left[:MOST_FINDINGS]), *events]


def _is_before(unlike: Unlike, finding: Finding) -> bool:
    """Return whether the script's outermost statement that led to it is above a finding's."""
    file, line = unlike.places[-1] if unlike.places else ("", 0)
    return bool(file) and (finding.file or "").endswith(file) and line < (finding.line or 0)
