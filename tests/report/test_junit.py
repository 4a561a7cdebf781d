import re
from xml.etree import ElementTree

import pytest

from pinprobe.model.report import Finding
from pinprobe.report.document.outline import build
from pinprobe.report.render import junit, markdown, terminal
from tests.report import samples
from tests.report.real_run import BAD, GOOD


def outcomes(text):
    root = ElementTree.fromstring(text)
    for counted in (root, *root):
        assert int(counted.get("tests")) == len(list(counted.iter("testcase")))
        assert int(counted.get("failures")) == len(list(counted.iter("failure")))
    return {
        (case.get("classname"), case.get("name")): next(
            (part.tag for part in case if part.tag != "system-out"), "passed"
        )
        for case in root.iter("testcase")
    }


def test_a_finding_is_a_failure_without_strict(ran, report):
    assert outcomes((ran.folder / "reports/junit.xml").read_bytes()) == {
        (GOOD, f"numerics on {report.pairs[0].cells[0].workload}"): "passed",
        (BAD, f"numerics on {report.pairs[1].cells[0].workload}"): "failure",
    }


def test_an_expected_finding_passes_and_a_missing_one_fails(report):
    for row in report.pairs:
        row.expect = ["diverges"]
    failed = [
        case for case, how in outcomes(junit.render(build(report))).items() if how != "passed"
    ]
    assert failed == [(GOOD, "expect")]


@pytest.mark.parametrize(("kind", "check"), [("wont-install", None), ("plugin-idle", "numerics")])
def test_a_finding_without_a_cell_has_a_case(report, kind, check):
    row = report.pairs[0]
    row.verdict, row.findings = kind, [Finding(kind=kind, check=check, summary="Why.")]
    assert outcomes(junit.render(build(report)))[GOOD, kind] == "failure"
    row.expect = [kind]
    assert outcomes(junit.render(build(report)))[GOOD, kind] == "passed"


@pytest.mark.parametrize(
    ("changes", "how"),
    [
        ({"verdict": "not-run", "cells": []}, "skipped"),
        ({"verdict": "not-run", "cells": [], "incomplete": True}, "error"),
        ({"verdict": "inconclusive"}, "error"),
    ],
)
def test_what_was_not_decided_never_passes(report, changes, how):
    report.pairs[0] = report.pairs[0].model_copy(update=changes)
    assert outcomes(junit.render(build(report)))[GOOD, "run"] == how


def test_users_text_stays_text_in_xml(report):
    root = ElementTree.fromstring(junit.render(build(samples.awkward(report))).encode())
    assert root[1].get("name") == root.find(".//failure").get("message") == samples.SPELT_OUT


def test_users_text_stays_text_in_markdown_and_the_terminal(report, capsys):
    from markdown_it import MarkdownIt

    report = samples.awkward(report)
    page = MarkdownIt("commonmark").enable("table").render(markdown.render(build(report)))
    assert "<img" not in page
    assert re.search(r"<td>[^<]*&lt;/script&gt;&lt;img src=x&gt;&lt;b&gt;a\|b&lt;/b&gt;", page)
    terminal.show(build(report).blocks)
    shown = capsys.readouterr().out
    assert samples.SPELT_OUT in shown
    assert "\x1b" not in shown + page
