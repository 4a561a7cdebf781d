"""Is the pair slower than its baseline, or than itself without the plugin?"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import log
from statistics import fmean, median

from pinprobe.checks import plugin
from pinprobe.checks.judgement import Judgement, backend_of, blame, side_label, side_name
from pinprobe.checks.speed import causes as slowdowns
from pinprobe.checks.speed.record import Timing
from pinprobe.checks.statistics import Ratio, paired_ratio, pooled
from pinprobe.frameworks import FRAMEWORKS
from pinprobe.model import codes
from pinprobe.model.base import Blame
from pinprobe.model.record import Result, Side, Trace, Traces
from pinprobe.model.report import Finding, Speed
from pinprobe.support.units import duration, listing
from pinprobe.worker.protocol import Described, Gap

MOST_SESSIONS = 3
PRECISE = 0.4
"""Timing stops when the margin is this share of `slowdown`, which makes 2% by default."""
ROUGH = 0.15
"""The margin that is enough for a ratio far from the limit."""
FUSED_RECURRENT = re.compile(r"RNN|LSTM|GRU", re.IGNORECASE)
VERDICTLESS = ("input", "cached")
TRAINING = ("fit", "step")


@dataclass(frozen=True)
class TimedEntry:
    """One entry point against one side, over every set of processes that timed it."""

    entry: str
    side: Side
    sessions: list[tuple[Timing, Timing]]

    @property
    def ratio(self) -> Ratio:
        return pooled(
            [paired_ratio(ours.seconds, theirs.seconds) for ours, theirs in self.sessions]
        )

    @property
    def seconds(self) -> float:
        return fmean(seconds for ours, _ in self.sessions for seconds in ours.seconds)

    @property
    def lost(self) -> float:
        """Seconds a step."""
        return self.seconds * (1 - 1 / self.ratio.value)

    def outcome(self, limit: float) -> str:
        ratio = self.ratio
        if ratio.low > 1 and ratio.value > 1 + limit:
            return "slower" if len(self.sessions) > 1 else "too-noisy"
        return "too-noisy" if ratio.low <= 1 and ratio.high > 1 + limit else "no-slower"


def races(traces: Traces) -> Iterator[TimedEntry]:
    ours = [timing for timing in traces.subject.of(Timing) if timing.seconds]
    for side, trace in traces.witnesses().items():
        theirs = {(t.entry, t.session): t for t in trace.of(Timing) if t.seconds}
        for entry in dict.fromkeys(timing.entry for timing in ours):
            both = [
                (t, theirs[entry, t.session])
                for t in ours
                if t.entry == entry and (entry, t.session) in theirs
            ]
            if both:
                yield TimedEntry(entry, side, both)


def is_far(ratio: Ratio, limit: float) -> bool:
    return ratio.high < 1 or ratio.low > 1 + 3 * limit


def settled(
    timings: Mapping[Side, Timing], limit: float, subject: Trace, rough: bool = False
) -> bool:
    """Return whether more turns would change nothing: no verdict, and unless `rough`, no figure."""

    def enough(ratio: Ratio) -> bool:
        if rough and (ratio.high < 1 + limit or is_far(ratio, limit)):
            return True
        wide = max(ROUGH, abs(ratio.log) / 4)
        return ratio.margin < (wide if is_far(ratio, limit) else PRECISE * limit)

    ours = timings["subject"].seconds
    judged = [side for side in timings if side != "subject" and not _exempt(subject, side)]
    return all(enough(paired_ratio(ours, timings[side].seconds)) for side in judged)


def may_stall(timings: Mapping[Side, Timing], limit: float) -> bool:
    """Whether a few long turns would change a verdict, if they turned out to recur."""
    ours = timings["subject"].seconds
    ratios = (paired_ratio(ours, t.seconds) for side, t in timings.items() if side != "subject")
    open_ = (ratio for ratio in ratios if not (ratio.low > 1 + 3 * limit and ratio.stalls > 0))
    return any(abs(ratio.stalls) > max(limit, abs(ratio.log) / 4) for ratio in open_)


def doubts(traces: Traces, limit: float) -> list[TimedEntry]:
    """What fresh processes should time again: a first sign of slowness, or a close call."""
    doubtful = []
    timed = [r for r in races(traces) if r.entry not in VERDICTLESS]
    timed = [race for race in timed if not _exempt(traces.subject, race.side)]
    # Another set of processes can't change the verdict against a side that has clearly won.
    decided = {r.side for r in timed if len(r.sessions) > 1 and r.ratio.low > 1 + limit}
    for race in timed:
        ratio, first = race.ratio, len(race.sessions) == 1
        sign = ratio.value > 1 + limit / 2 and (ratio.low > 1 or ratio.value > 1 + limit)
        close = abs(ratio.log - log(1 + limit)) < max(limit / 2, min(ratio.margin, 2 * limit))
        if race.side not in decided and sign and (first or close):
            doubtful.append(race)
    return doubtful


def is_slower_than_all(traces: Traces, limit: float) -> bool:
    """Return whether there is a finding against every side that could give one."""
    timed = (race for race in races(traces) if race.entry not in VERDICTLESS)
    slower = {race.side for race in timed if race.outcome(limit) == "slower"}
    judged = {side for side in traces.witnesses() if not _exempt(traces.subject, side)}
    return bool(judged) and judged <= slower


def _exempt(subject: Trace, side: Side) -> bool:
    """A toy is always faster on the CPU, so a shrunken model says nothing about the plugin."""
    described = subject.one(Described)
    return side == "control" and described is not None and described.shrunken


def judge(result: Result) -> Judgement:
    judgement = Judgement()
    every = list(races(result))
    timed = [race for race in every if race.entry not in VERDICTLESS]
    judgement.speed = [_row(result, race) for race in timed]
    for side in result.witnesses():
        slower = [r for r in timed if r.side == side and r.outcome(result.slowdown) == "slower"]
        if slower and not _exempt(result.subject, side):
            worst = max(slower, key=lambda race: (race.entry == "fit", race.ratio.value))
            judgement.findings.append(_finding(result, worst, every, judgement))
    _what_ran(result, judgement)
    judgement.advice += _advice(result, timed)
    judgement.passed = _covered(result, judgement.speed)
    rows = judgement.speed
    judged = [row for row in rows if row.outcome != "not-judged"]
    judgement.compared_with = {"control" if row.against == "cpu" else "baseline" for row in judged}
    if noisy := [f"{r.entry} {_against(result, r)}" for r in rows if r.outcome == "too-noisy"]:
        judgement.unsure = True
        judgement.gaps.append(Gap("noisy-timing", {"names": noisy}))
    if result.witnesses() and not timed:
        judgement.gaps.append(Gap("nothing-timed"))
    return judgement


def _row(result: Result, race: TimedEntry) -> Speed:
    exempt = _exempt(result.subject, race.side)
    outcome = "not-judged" if exempt else race.outcome(result.slowdown)
    return speed_of(race, result.workload, outcome)


def speed_of(race: TimedEntry, workload: str | None, outcome: str) -> Speed:
    ours, theirs = race.sessions[0]
    return Speed.model_validate(
        {
            "workload": workload,
            "entry": race.entry,
            "against": "cpu" if race.side == "control" else "baseline",
            "ratio": round(race.ratio.value, 4),
            "interval": (round(race.ratio.low, 4), round(race.ratio.high, 4)),
            "outcome": outcome,
            "seconds": race.seconds,
            "first_call_seconds": (ours.first_call, theirs.first_call),
        }
    )


def _finding(
    result: Result, race: TimedEntry, every: list[TimedEntry], judgement: Judgement
) -> Finding:
    parts = {r.entry: r.lost for r in every if r.side == race.side and r.entry in VERDICTLESS}
    other, label = result.witnesses()[race.side], side_label(result, race.side)
    cause = slowdowns.explain(
        race.entry, race.seconds, race.lost, result.subject, other, label, parts
    )
    judgement.tables += cause.tables
    return codes.finding(
        f"slower-than-{race.side}",
        blames=_blame(result, race, every),
        against=race.side,
        phase=race.entry,
        ops=cause.ops,
        who=side_name(result, race.side),
        ratio=race.ratio.value,
        low=race.ratio.low,
        high=race.ratio.high,
        seconds=race.seconds,
        cause=cause.words,
    )


def _blame(result: Result, race: TimedEntry, every: list[TimedEntry]) -> Blame | None:
    hidden = next((r for r in every if (r.entry, r.side) == (race.entry, "control")), None)
    if hidden is None:
        return blame(result, None)
    left = race.ratio.log - hidden.ratio.log  # the control against this side
    return blame(result, left > max(log(1 + result.slowdown), hidden.ratio.margin))


def _what_ran(result: Result, judgement: Judgement) -> None:
    ops = plugin.work(plugin.executed([result.subject]))
    described = result.subject.one(Described)
    fused = sorted({op.op for op in ops if FUSED_RECURRENT.search(op.op)})
    if fused:
        judgement.notes.append(f"Recurrent layers ran as a fused kernel: {listing(fused)}.")
    elif described and described.recurrent and any(op.op == "XlaLaunch" for op in ops):
        judgement.notes.append("Recurrent layers ran inside XLA, which hides their kernels.")
    elif described and described.recurrent and any(op.op != "eval" for op in ops):  # MLX's
        judgement.notes.append(
            "Recurrent layers ran as the step-by-step loop, not as a fused kernel."
        )
    if any(op.plugin and op.device != "CPU" for op in ops):
        on_device = {op.op for op in ops if op.device != "CPU"}
        feeding = re.compile("Dataset|Iterator|Optional|Seed|Options")
        behind = sorted(
            {op.op for op in ops if op.op not in on_device and not feeding.search(op.op)}
        )
        if behind:
            judgement.notes.append(f"Fell back to the CPU: {listing(behind, 40)}.")


def _advice(result: Result, timed: list[TimedEntry]) -> list[str]:
    against_cpu = [race for race in timed if race.side == "control"]
    if not against_cpu or not plugin.plugin_ops(plugin.executed([result.subject])):
        return []
    name, main = result.workload, against_cpu[0]
    device = "plugin" if backend_of(result) == "tensorflow" else "GPU"
    if _exempt(result.subject, main.side):
        return [
            f"The quick profile runs a small version of {name}, which favours the CPU. "
            f"To see whether the {device} speeds it up, use --profile full."
        ]
    slower = [race for race in against_cpu if race.outcome(result.slowdown) == "slower"]
    if slower:
        what = name if main in slower else f"{name}'s {listing([r.entry for r in slower])}"
        where = "on the CPU"
        if plugin.device(plugin.executed([result.subject]), None) == plugin.ON_THE_CPU:
            where = "without the plugin, on TensorFlow's own CPU code"
        return [f"Run {what} {where}: {cpu_line(result.subject)}"]
    if main.outcome(result.slowdown) == "too-noisy":
        return [f"The timing could not decide whether the {device} speeds up {name}."]
    return [
        f"The {device} doesn't slow down {name}: {main.entry} takes {main.ratio.value:.2f} times "
        "as long as without it."
    ]


def cpu_line(trace: Trace) -> str:
    """Return the line of Python that keeps a script off this side's device."""
    runtime = trace.runtime
    kinds = sorted({device.type for device in runtime.devices} - {"CPU"}) if runtime else []
    framework = FRAMEWORKS[runtime.backend if runtime else "tensorflow"]
    return framework.cpu_line("GPU" if "GPU" in kinds else next(iter(kinds), "CPU"))


def _covered(result: Result, rows: list[Speed]) -> str:
    if not rows:
        own = [
            f"{t.entry} {duration(median(t.seconds))}"
            for t in result.subject.of(Timing)
            if t.seconds
        ]
        steps = ", ".join(own)
        return f"It has no baseline or plugin to be judged by. Timed alone, a step takes: {steps}."
    return " ".join(
        f"Time {against}: "
        + ", ".join(f"{row.entry} {row.ratio:.2f}" for row in same)
        + " times as long."
        for against, same in groupby(rows, lambda row: _against(result, row))
    )


def _against(result: Result, row: Speed) -> str:
    return f"against the {side_label(result, 'control' if row.against == 'cpu' else 'baseline')}"
