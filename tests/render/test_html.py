"""report.html in real Chromium."""

import os
import random
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pinprobe.report.render import charts, html
from tests.render import samples
from tests.render.real_run import BAD, GOOD

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None and os.environ.get("CI") != "true":
        pytest.skip("Chromium is not on PATH")
    assert path, "CI must install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report or a file. Any console message, error or request fails the test."""
    trouble, pages = [], []

    def visit(shown, fragment="", **options):
        path = tmp_path / "attached.html"
        text = shown.read_text() if isinstance(shown, os.PathLike) else html.render(shown)
        path.write_text(text, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.on("console", lambda m: m.type in ("error", "warning") and trouble.append(m.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or trouble.append(r.url))
        page.goto(path.as_uri() + fragment)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []


def line(page, name):
    return page.locator("#overview tr", has=page.get_by_role("link", name=name, exact=True))


def test_a_real_runs_cell_leads_to_its_evidence(ran, report, visit):
    page = visit(ran.folder / "reports/report.html")
    expect(page.locator("#advice")).to_be_in_viewport()
    expect(page.locator("#advice")).to_contain_text(report.recommendation.command)
    expect(line(page, GOOD)).to_contain_text("recommended")
    line(page, BAD).get_by_role("link", name="diverges").last.click()
    check = page.locator("#pair-2-numerics")
    expect(check).to_be_focused()
    expect(check).to_contain_text(report.pairs[1].findings[0].summary)
    chart = report.pairs[1].cells[-1].charts[0]
    drawn = check.locator(".chart").first
    expect(drawn.locator(".legendtext")).to_have_text([series.label for series in chart.series])
    assert drawn.evaluate("e => e.data[0].y") == pytest.approx(chart.series[0].y, rel=1e-4)
    dashes = drawn.evaluate("e => e.data.map(curve => curve.line.dash)")
    assert len(set(dashes)) == len(dashes)
    page.get_by_text("The lock's differences from the baseline").click()
    expect(page.locator("#pair-2 tr", has_text="toy-plugin")).to_contain_text("absent")


def test_the_keyboard_reaches_the_evidence(report, visit):
    page = visit(report)
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.hash") == "#pair-1-numerics":
            break
    page.keyboard.press("Enter")
    expect(page.locator("#pair-1-numerics")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#pair-1-numerics details[open]")).to_have_count(1)


def test_a_dark_phone_needs_no_sideways_scrolling(report, visit):
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    page = visit(samples.large(report, 3), "#pair-2-speed", **phone)
    ratios = page.locator("#pair-2-speed .chart").first
    expect(ratios.locator(".xerror")).to_have_count(6)
    page.locator("#pair-2-numerics").scroll_into_view_if_needed()
    plot = page.locator("#pair-2-numerics .nsewdrag").first.bounding_box()
    assert min(plot["width"], plot["height"]) > 180
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    shade = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(shade) < 50
    page.emulate_media(color_scheme="light")
    assert page.evaluate(shade) > 200


def test_200_pairs_are_small_and_can_be_filtered(report, visit, tmp_path):
    page = visit(samples.large(report, 200))
    assert (tmp_path / "attached.html").stat().st_size < 10_000_000
    shown = page.locator("#overview tbody tr:visible")
    expect(shown).to_have_count(200)
    page.get_by_label("Verdict").select_option("diverges")
    expect(shown).to_have_count(100)
    page.get_by_label("Filter pairs").fill("COPY-19")
    expect(shown).to_have_count(5)
    expect(page.locator(".pair:visible")).to_have_count(5)
    shown.last.locator("a[href$=memory]").click()
    expect(page.locator("#pair-200-memory .chart").first.locator(".js-line").first).to_be_visible()
    # A square of the release grid leads to its pair, even one that the filter has hidden.
    page.locator(".grid tbody tr").nth(2).get_by_role("link").nth(4).click()
    expect(page.locator(".pair > summary:focus")).to_contain_text("copy-024")


@pytest.mark.parametrize("most_unpacked", [html.MOST_UNPACKED, 0])
def test_users_text_stays_text(report, visit, monkeypatch, most_unpacked):
    monkeypatch.setattr(html, "MOST_UNPACKED", most_unpacked)
    page = visit(samples.awkward(report), "#pair-2-numerics")
    expect(page.locator("#pair-2 .legendtext")).to_have_text("<b>bold</b>")
    expect(page.locator("#pair-2 .xtitle")).to_have_text("<i>x</i>")
    for place in ("#advice pre", "#pair-2 h3", "#pair-2-numerics .log", "#pair-2 figcaption"):
        assert page.locator(place).text_content() == samples.SPELT_OUT
    assert page.locator("img, b").count() == 0


def test_the_verdicts_can_be_read_without_javascript(report, visit):
    page = visit(report, java_script_enabled=False)
    page.locator("#pair-2 > summary").click()
    expect(page.locator("#pair-2 .findings")).to_contain_text(report.pairs[1].why)


def test_thinning_keeps_the_ends_and_a_spike():
    draw = random.Random(0)
    for length in (41, 100, 9999):
        points = [(x, draw.random()) for x in range(length)]
        spike = draw.randrange(length)
        points[spike] = (spike, 50)
        kept = charts.thinned(points, 40)
        assert len(kept) <= 40
        assert kept == sorted(kept)
        assert {points[0], points[spike], points[-1]} <= set(kept)
