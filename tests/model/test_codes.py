"""Codes, their sentences, and the verdicts that follow from them."""

import re
from pathlib import Path

import pytest

from pinprobe.model import codes
from pinprobe.model.record import Failure, read_event
from pinprobe.model.sentences import fill
from pinprobe.worker.protocol import Gap
from tests.checks.recorded import judged, trace
from tests.checks.test_speed import timings

ROOT = Path(__file__).parents[2]
SECTIONS = {
    "Answers": codes.ANSWERS,
    "Findings": codes.FINDINGS,
    "Open gaps": codes.OPEN_GAPS,
    "Stated limits": codes.LIMITS,
    "Known differences": codes.KNOWN_DIFFERENCES,
}


def timed(*gaps, **fields):
    sides = {"baseline": trace(*timings(0.1)), **fields}
    return judged("speed", trace(*timings(0.1), *gaps), **sides).cell


@pytest.mark.parametrize("title", SECTIONS)
def test_the_docs_list_each_code_once_under_its_heading(title):
    text = (ROOT / "docs/reference/codes.md").read_text()
    section = text.partition(f"## {title}\n")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    listed = [(code, row) for row in rows for code in re.findall("`(.+?)`", row[0])]
    assert sorted(code for code, _ in listed) == sorted(SECTIONS[title])
    for code, row in listed:
        assert row[-1].strip()
        if title in ("Answers", "Findings"):
            assert row[1].strip(" `") == SECTIONS[title][code][0]


def test_no_code_has_two_meanings():
    every = [code for section in SECTIONS.values() for code in section]
    assert len(every) == len(set(every))


def test_every_gap_in_the_source_has_a_listed_code():
    source = "".join(path.read_text() for path in (ROOT / "harness").rglob("*.py"))
    used = set(re.findall(r'\bGap\(\s*"([^"]+)"', source))
    assert len(used) > 20
    assert used <= {*codes.OPEN_GAPS, *codes.LIMITS}


def test_a_part_without_its_fields_is_left_out_and_a_users_text_stays_text():
    template = "It dies< at step {step}>: {error}< after {size:size}>."
    assert fill(template, {"step": 0, "error": "<{a}>"}) == "It dies at step 0: <{a}>."
    assert fill(template, {"step": None, "error": "x", "size": 2e3}) == "It dies: x after 2 KB."


def test_an_open_gap_forbids_ok_and_a_limit_does_not():
    limit, unseen = Gap("one-batch-size", {"size": 4}), Gap("nothing-timed", {}, "w.py", 12)
    assert (timed().verdict, timed(limit).verdict) == ("ok", "ok")
    cell = timed(limit, unseen, limit)
    assert (cell.verdict, cell.summary) == ("inconclusive", cell.gaps[1])
    assert [(gap.code, gap.open, gap.line) for gap in cell.coverage] == [
        ("one-batch-size", False, None),
        ("nothing-timed", True, 12),
    ]


def test_a_later_releases_gap_is_open():
    cell = timed(Gap("not-yet-invented"))
    assert (cell.verdict, "not-yet-invented" in cell.summary) == ("inconclusive", True)


def test_the_only_witness_must_not_stop_early():
    stopped = trace(*timings(0.1), failure=Failure(cause="signal", phase="fit", message="SIGSEGV"))
    assert [gap.code for gap in timed(baseline=stopped).coverage] == ["only-witness-stopped"]
    beside = timed(baseline=stopped, control=trace(*timings(0.1)))
    assert (beside.verdict, beside.coverage[0].code) == ("ok", "witness-stopped")


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ("The model refuses batch size 1: ValueError: {x}", False),
        ("The draws of RandomGamma can't be made equal.", False),
        ("The draws of RandomGamma can't be made equal, so no later result can be.", True),
        ("pinprobe could not follow train.py:3: KeyError: 'a'", True),
    ],
)
def test_a_gap_that_was_stored_as_a_sentence_keeps_it(text, is_open):
    gap = read_event({"event": "gap", "text": text})
    assert (codes.sentence(gap), codes.is_open(gap)) == (text, is_open)
