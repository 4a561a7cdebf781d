"""Does memory grow with every step, without levelling off, and more than on another side?"""

from dataclasses import dataclass
from typing import Any

from pinprobe.checks.judgement import Judgement, blame, side_label, side_name
from pinprobe.checks.memory.record import Samples
from pinprobe.checks.statistics import slope
from pinprobe.model import codes
from pinprobe.model.record import Result, Side
from pinprobe.model.report import Chart, Finding, Series
from pinprobe.support.units import duration, listing, size
from pinprobe.worker.protocol import Gap

FEWEST_SAMPLES = 15
VISIBLE = 450_000
STEP_FLOOR = (400, 30_000)
"""A short watch counts growth that comes to VISIBLE in all, held between these bytes a step."""
SOAK_FLOOR = 50_000_000
"""A long one counts any growth that comes to this in all."""
CALLS = ("train_on_batch", "evaluate", "predict")
SLIGHT_CALL = 10_000
"""Stock Keras 2 keeps up to 5 KB each time that we call one of these. Growth of this size counts
only where the control or the baseline, watched for as many calls, is free of it."""
PROCESS_NOISE = 1_500_000
"""The OS's figure wanders by about this much on its own."""
LEVELLING = 0.6
CHARTED = 60
FLAT_MB = 20
"""Without a leak a plot is at least this high, so that noise looks flat."""
COUNTS = {
    "allocated": "as the allocator counts it",
    "device": "on the device",
    "process": "as the operating system counts it",
}


@dataclass(frozen=True)
class Growth:
    series: str
    middle: float
    late: float
    """Bytes a step in the second and the last third. The first is left to warm up."""
    floor: float

    @property
    def rate(self) -> float:
        return min(self.middle, self.late)

    @property
    def sustained(self) -> bool:
        return self.rate > self.floor and self.late > LEVELLING * self.middle

    @property
    def suspect(self) -> bool:
        return self.late > self.floor / 2

    @property
    def steady(self) -> bool:
        """So straight a line in an exact count that a longer watch would add nothing."""
        straight = abs(self.late - self.middle) < 0.1 * self.rate
        return self.series != "process" and straight and self.rate > 2 * self.floor


def growth(samples: Samples, only: str | None = None) -> Growth:
    """Return the growth of the count that shows the most."""
    steps = samples.steps
    if len(steps) < FEWEST_SAMPLES:
        return Growth("process", 0, 0, 1)
    # By steps and not by samples, since the first turns are short.
    middle, late = (next(i for i, s in enumerate(steps) if s >= steps[-1] * k / 3) for k in (1, 2))
    floor = min(max(VISIBLE / steps[-1], STEP_FLOOR[0]), STEP_FLOOR[1])
    floor = min(floor, SOAK_FLOOR / steps[-1])

    def of(series: str) -> Growth:
        values = getattr(samples, series)
        rates = (
            slope(steps[part], values[part])
            for part in (slice(middle, late + 1), slice(late, None))
        )
        noise = 3 * PROCESS_NOISE / steps[-1] if series == "process" else 0
        return Growth(series, next(rates), next(rates), max(floor, noise))

    found = map(of, [only] if only else ["allocated", "device", "process"])
    return max(
        found, key=lambda g: (g.steady, g.sustained, g.suspect, g.series != "process", g.rate)
    )


def judge(result: Result) -> Judgement:
    judgement = Judgement()
    watched = result.subject.of(Samples)
    others = {side: {s.entry: s for s in t.of(Samples)} for side, t in result.witnesses().items()}
    leaks = []
    for samples in watched:
        beside = {
            side: found[samples.entry] for side, found in others.items() if samples.entry in found
        }
        judgement.charts += [_chart(result, samples, beside)] if samples.steps else []
        found = growth(samples)
        counts = found.sustained and not _is_slight(samples, found)
        judgement.figures[samples.entry] = found.rate if counts else 0
        if found.sustained:
            leaks += _judge_growth(result, samples, beside, judgement)
    judgement.findings = [finding for _, finding in sorted(leaks, key=lambda leak: -leak[0])[:1]]
    judgement.absolute = True
    judgement.passed = _covered(watched, grew=bool(judgement.notes))
    if not any(len(samples.steps) >= FEWEST_SAMPLES for samples in watched):
        judgement.gaps.append(Gap("no-step-watched"))
    return judgement


def _is_slight(samples: Samples, found: Growth) -> bool:
    return samples.entry in CALLS and found.rate < SLIGHT_CALL


def _judge_growth(
    result: Result, samples: Samples, beside: dict[Side, Samples], judgement: Judgement
) -> list[tuple[float, Finding]]:
    ours = growth(samples)
    rates = {
        side: max(0.0, (theirs := growth(other, ours.series)).middle / 2 + theirs.late / 2)
        for side, other in beside.items()
        if len(other.steps) >= FEWEST_SAMPLES and side != "subject"
    }
    judgement.compared_with |= set(rates)
    others = {side_name(result, side): rate for side, rate in rates.items()}
    slight = _is_slight(samples, ours)
    peers = (peer for peer in result.peers if samples.entry in peer.figures and not slight)
    others |= {f"on {peer.id}": peer.figures[samples.entry] for peer in peers}
    # Growth in the OS's figure is noisy, so a side that has some of it shares it.
    margin = 1.0 if ours.series == "process" else 0.25
    below = [
        who for who, rate in others.items() if ours.rate - rate > max(ours.floor, margin * rate)
    ]
    fields = _fields(samples, ours)
    if slight and not below:
        judgement.notes.append(
            f"Each call of {samples.entry} keeps {size(ours.rate)}, which matters only after "
            "hundreds of thousands of calls."
        )
        return []
    if others and not below:
        told = codes.finding("memory-grows", **fields).summary
        judgement.notes.append(f"{told} It grows {listing(list(others))} too.")
        judgement.shared = [
            f"Memory grows with every step of {result.workload} in every environment that was "
            "watched, so the cause is the workload or something that they all share."
        ]
        judgement.unsure |= ours.rate > STEP_FLOOR[1]
        return []
    if below:
        control, who = side_name(result, "control"), below[0]
        fields |= {"who": who, "theirs": others[who]} if others[who] else {"flat": who}
        fields["blames"] = blame(result, control not in below if control in others else None)
        fields["against"] = next((side for side in rates if side_name(result, side) == who), None)
    return [(ours.rate, codes.finding("memory-grows", **fields))]


def _fields(samples: Samples, ours: Growth) -> dict[str, Any]:
    """Return how fast memory grows and where, as the fields of a finding."""
    python = samples.python_rate or 0
    where = "on the device" if ours.series == "device" else "in native memory"
    mostly_python = python > ours.rate / 2 and ours.series != "device"
    steps_left = max(0, samples.machine_bytes - samples.process[-1]) / ours.rate
    return {
        "phase": samples.entry,
        "rate": ours.rate,
        "where": "in Python's objects" if mostly_python else where,
        "python": python if python > ours.rate / 10 and not mostly_python else None,
        "seconds": steps_left * samples.seconds / samples.steps[-1],
    }


def _covered(watched: list[Samples], grew: bool) -> str:
    steps = sum(samples.steps[-1] for samples in watched if samples.steps)
    seconds = sum(samples.seconds for samples in watched)
    entries = ", ".join(samples.entry for samples in watched)
    start = "No hang, and no growth beyond what is noted," if grew else "No leak or hang"
    floor = max((growth(samples, "allocated").floor for samples in watched), default=0)
    text = f"{start} in {duration(seconds)} and {steps} steps of {entries}."
    text += f" A leak of under {size(floor)} a step could be missed."
    soaked = any(samples.soak for samples in watched)
    return text if soaked else f"{text} To watch for longer: `pinprobe run --soak 30m`."


def _chart(result: Result, samples: Samples, beside: dict[Side, Samples]) -> Chart:
    ours = growth(samples)
    which = ours.series if ours.sustained else "process"
    others = [(side_label(result, side), found) for side, found in beside.items() if found.steps]
    series = []
    for label, found in [("this pair", samples), *others]:
        every, values = 1 + len(found.steps) // CHARTED, getattr(found, which)
        megabytes = [round((value - values[0]) / 1e6, 3) for value in values]
        series.append(Series(label=label, x=found.steps[::every], y=megabytes[::every]))
    return Chart(
        title=f"Memory in {samples.entry}, {COUNTS[which]}",
        x_label="step",
        y_label="MB added since the start",
        series=series,
        caption="A leak is a line that keeps climbing. A rise that levels off is only warming up.",
        least_span=0 if ours.sustained else FLAT_MB,
    )
