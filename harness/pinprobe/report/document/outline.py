"""Put a report's sections in order: the answer, the table, what is wrong, and the evidence."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from pinprobe.checks.registry import CHECKS
from pinprobe.model.report import Report
from pinprobe.report.document import answers, evidence, plots, tables
from pinprobe.report.document.blocks import Block, Bullets, Depth, Label, Section, Tabular, Text
from pinprobe.report.document.pairs import WORST_FIRST, ShownPair, shown_pairs, told
from pinprobe.report.words import count

MOST_PAIRS_TOLD = 8
TITLES = {
    "install": "Which versions train correctly?",
    "upgrade": "Can I upgrade?",
    "environment": "Is my environment all right?",
}
ABOUT = (
    "pinprobe made this report on {date:%Y-%m-%d at %H:%M %Z}. It installs each pair, which is "
    "TensorFlow or another Keras back end with or without a device plugin, in a virtualenv of its "
    "own. It runs the same workloads, which are models or scripts, in each. A pair's results are "
    "compared with up to three things: the same sums in NumPy at double precision (the float64 "
    "reference), the same pair without its plugin, and the pair chosen for comparison (its "
    "baseline).",
    "To get the `pinprobe` command, run `pip install .` in a copy of its source. Run a command "
    "that names a pair in the folder where this report was made. `pinprobe doctor` checks the "
    "environment that you already have, from any folder.",
)
KEY = (
    (Label("wrong results", "bad"), "In this colour: it is wrong or broken, so don't use it."),
    (Label("slower", "poor"), "In this colour: its results are right, but it has a flaw."),
    (Label("undecided", "unsure"), "Some of the work went unseen."),
    (Label("not judged", "quiet"), "It ran, with nothing to compare it with, or too noisily."),
    (Label("should load", "read"), "The binaries fit, which doesn't show that they work."),
    (Label("n/a", "quiet"), "The check doesn't apply."),
)


@dataclass(frozen=True)
class Document:
    title: str
    blocks: list[Block]
    pairs: list[ShownPair]


def build(report: Report, only: Collection[str] | None = None) -> Document:
    """Return a report's document. With `only`, it tells of those pairs alone."""
    shown = [pair for pair in shown_pairs(report) if only is None or pair.row.id in only]
    ordered = sorted(shown, key=lambda pair: pair.row.verdict == "not-run")
    here = [pair for pair in shown if not pair.is_elsewhere] or shown
    # The other commands' answers already say what the table would.
    depth = Depth.ANSWER if report.question == "install" else Depth.SUMMARY
    away = [pair for pair in ordered if pair not in here]
    table: list[Block] = [tables.overview([pair for pair in ordered if pair not in away])]
    table += _what_is_wrong(here) if report.question == "install" else []
    table += [Section("For other platforms", [tables.overview(away)], depth=Depth.SUMMARY)]
    points = plots.most_points(len(shown))
    pairs = [evidence.section(pair, points) for pair in ordered]
    blocks = [
        *_answer(report, shown),
        Section("Is each pair all right?", table, address="overview", depth=depth),
        tables.speed(report, shown),
        *tables.releases(shown),
        *tables.sweeps(shown),
        Section("Each pair in detail", pairs, address="pairs", depth=Depth.SUMMARY),
        _about(report, shown),
    ]
    return Document(TITLES[report.question], blocks, shown)


def _answer(report: Report, shown: Sequence[ShownPair]) -> Iterator[Block]:
    if report.question == "environment":
        yield from map(answers.is_it_sound, shown)
    elif report.question == "upgrade":
        present = [pair for pair in shown if pair.row.id == report.pairs[0].id]
        yield from (answers.can_i_upgrade(pair) for pair in shown if pair not in present)
        yield from (answers.today(report, pair) for pair in present)
    else:
        yield answers.what_to_install(report, shown)
        yield from (answers.can_i_upgrade(e, Depth.SUMMARY) for e in shown if e.row.upgrade)


def _what_is_wrong(here: Sequence[ShownPair]) -> Iterator[Block]:
    """Yield one line for each pair that isn't `ok`, the open gaps, and the next command."""
    worst = sorted(here, key=lambda pair: WORST_FIRST.index(pair.row.verdict))
    bad = [pair for pair in worst if pair.row.verdict != "ok"]
    yield from answers.few(list(map(_line, bad)), "pair", MOST_PAIRS_TOLD)
    notes: dict[str, list[str]] = {}
    for pair in worst:
        for note in [*answers.unchecked(pair.row), *pair.row.warnings]:
            notes.setdefault(note, []).append(pair.name)
    yield from answers.few([f"{', '.join(names)}: {note}" for note, names in notes.items()], "note")
    yield from next(filter(None, (pair.next_step() for pair in bad)), [])


def _line(pair: ShownPair) -> str:
    if not pair.causes:
        return f"{pair.name}: {pair.lead}"
    first, others = pair.causes[0], len(pair.causes) - 1
    finding, text = first.findings[0], f"{first.title}."
    if finding.line or finding.kind in ("wont-install", "wont-load", "crashes"):
        text = told(finding)  # The message says more than the title.
    elif ratio := finding.fields.get("ratio"):
        text = f"{first.title}: {finding.phase} takes {ratio:.2f} times as long."
    text += " The plugin is at fault." if finding.blames == "plugin" and pair.row.plugin else ""
    return f"{pair.name}: {text}" + (f" It has {count(others, 'more fault')}." if others else "")


def _about(report: Report, shown: Sequence[ShownPair]) -> Section:
    questions = [[name, CHECKS[name].question] for name in tables.checks(shown)]
    blocks = [
        Bullets([text.format(date=report.date) for text in ABOUT]),
        Tabular(["check", "its question"], questions, "facts"),
        Tabular(["mark", "its meaning"], KEY, "facts", depth=Depth.EVIDENCE),
    ]
    return Section("About this report", blocks, address="about", depth=Depth.SUMMARY)


def where_to_read_on(document: Document, page: str | None) -> Text:
    """Return the terminal's last line, which counts the stated limits."""
    limits = {limit for pair in document.pairs for limit in pair.row.limits}
    what = f"the checks' {count(len(limits), 'stated limit')}" if limits else "the evidence"
    start = f"The report is in {page}. It and --verbose give" if page else "--verbose gives"
    return Text(f"{start} every finding and {what}.", "muted")


def first_answers(report: Report) -> Iterator[str]:
    """Yield what `compare` can say while its slower checks run."""
    for row in report.pairs[1:]:
        if row.upgrade and row.upgrade.code in ("checks-to-come", "same-results"):
            yield f"First answer for {row.id}: the same results as today. More checks follow."
        elif row.upgrade:
            finding = row.upgrade.finding
            place = f" See {finding.file}:{finding.line}." if finding and finding.line else ""
            yield f"First answer for {row.id}: {row.upgrade.summary}{place}"
