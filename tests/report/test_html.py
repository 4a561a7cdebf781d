"""report.html in real Chromium."""

import os
import random
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pinprobe.report.document import plots
from pinprobe.report.document.outline import build
from pinprobe.report.render import html
from tests.report import samples
from tests.report.real_run import BAD, GOOD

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
        text = shown.read_text() if isinstance(shown, os.PathLike) else html.render(build(shown))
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
    return page.locator("#overview tr", has=page.get_by_text(name, exact=True))


def at(page, address):
    return page.locator(f'[id="pair/{address}"]')


def listed(page):
    return page.locator("#overview tbody tr:visible .id")


def test_a_real_runs_cell_leads_to_its_evidence(ran, report, visit):
    page = visit(ran.folder / "reports/report.html")
    advice = page.locator("#advice")
    expect(advice).to_be_in_viewport()
    for text in (report.recommendation.command, report.recommendation.reason, "on Linux", "h5py=="):
        expect(advice).to_contain_text(text)
    line(page, BAD).get_by_role("link", name="wrong results").last.click()
    cell = at(page, f"{BAD}/numerics/dense.py")
    expect(cell).to_be_focused()
    expect(cell).to_contain_text(report.pairs[1].findings[0].summary)
    page.get_by_text("Packages that differ from the baseline's").click()
    expect(at(page, BAD).locator("tr", has_text="toy-plugin")).to_contain_text("absent")


def test_a_real_runs_chart_is_drawn_with_its_figures(report, visit):
    chart = report.pairs[0].cells[-1].charts[0]
    chart.marked_x = 2
    page = visit(report, f"#pair/{GOOD}/numerics")
    at(page, f"{GOOD}/numerics").get_by_text("Plots").click()
    drawn = at(page, f"{GOOD}/numerics").locator(".chart").first
    expect(drawn.locator(".legendtext")).to_have_text([series.label for series in chart.series])
    assert drawn.evaluate("e => e.data[0].y") == pytest.approx(chart.series[0].y, rel=1e-4)
    assert drawn.evaluate("e => e.layout.shapes[0].x0") == 2
    dashes = drawn.evaluate("e => e.data.map(curve => curve.line.dash)")
    assert len(set(dashes)) == len(dashes)


def test_a_red_pair_leads_with_its_cause_and_the_next_command(report, visit):
    page = visit(samples.varied(report), f"#pair/{BAD}")
    pair = at(page, BAD)
    expect(pair.locator(".lead")).to_contain_text(
        "Wrong results on dense.py. The plugin is at fault"
    )
    expect(pair.locator(".command").first).to_contain_text(f"pinprobe diagnose {BAD}")
    expect(pair.locator(".command").first).to_be_in_viewport()
    expect(pair.locator(".cause")).to_have_count(3)
    expect(pair.locator(".findings")).to_contain_text("10 op tests that run Relu fail")


def test_every_link_has_a_target_and_every_finding_an_address_that_opens_it(report, visit):
    page = visit(samples.varied(report))
    ids = page.eval_on_selector_all("[id]", "parts => parts.map(part => part.id)")
    links = page.eval_on_selector_all("a[href]", "links => links.map(a => a.hash.slice(1))")
    assert len(ids) == len(set(ids))
    assert set(links) <= set(ids)
    findings = page.eval_on_selector_all(".finding", "parts => parts.map(part => part.id)")
    assert len(findings) == len(report.pairs[1].findings)
    report.pairs.reverse()
    page = visit(report, f"#{findings[-2]}")
    expect(page.locator(".finding:focus")).to_contain_text("relu-9")
    expect(page.locator(".finding:focus")).to_be_in_viewport()


def test_a_slowdowns_link_opens_on_the_slow_workload(report, visit):
    page = visit(samples.varied(report))
    line(page, BAD).get_by_role("link", name="slower").last.click()
    expect(page.locator(".cell:focus > h5").first).to_contain_text("slower bilstm")


def test_the_address_follows_the_open_pair_and_the_filter(report, visit):
    page = visit(samples.varied(report))
    expect(listed(page)).to_have_text([GOOD, BAD, "mac"])
    for words, found in [("apple", ["mac"]), ("GPU", ["mac"]), ("bilstm", [BAD])]:
        page.get_by_label("Filter pairs").fill(words)
        expect(listed(page)).to_have_text(found)
    page.get_by_label("Result", exact=True).select_option("wrong-op")
    at(page, BAD).locator("> summary").click()
    assert page.url.endswith(f"#pair/{BAD}?find=bilstm&result=wrong-op")
    page.reload()
    expect(listed(page)).to_have_text([BAD])
    expect(at(page, BAD).locator(".lead")).to_be_in_viewport()
    for _ in range(3):
        page.go_back()
    expect(page.get_by_label("Filter pairs")).to_have_value("")
    expect(listed(page)).to_have_count(3)


def test_a_mac_pair_says_what_it_is_and_how_to_get_a_result(report, visit):
    page = visit(samples.varied(report), "#pair/mac")
    expect(page.locator("#advice")).to_contain_text(
        "For a Mac with Apple silicon there is no answer"
    )
    expect(at(page, "mac")).to_contain_text(
        "TensorFlow 2.14 + tensorflow-metal 1.1.0, Apple silicon"
    )
    expect(at(page, "mac").locator(".lead")).to_contain_text("through Metal")
    expect(at(page, "mac").locator("pre").first).to_have_text("pinprobe run --pair mac")
    marks = "links => links.map(a => getComputedStyle(a, '::before').content)"
    assert len(set(line(page, "mac").locator("a.badge").evaluate_all(marks))) == 2


@pytest.mark.parametrize("refused", [False, True])
def test_copy_copies_and_says_so(report, visit, refused):
    page = visit(report)
    if refused:
        page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject() }")
    page.locator("#advice button").first.click()
    expect(page.locator("#advice button").first).to_have_text("Copied")
    page.get_by_label("Filter pairs").press("ControlOrMeta+V")
    expect(page.get_by_label("Filter pairs")).to_have_value(report.recommendation.command)


def test_memory_noise_looks_flat(report, visit):
    page = visit(samples.varied(report), f"#pair/{BAD}/memory")
    memory = at(page, f"{BAD}/memory")
    memory.get_by_text("Plots").click()
    expect(memory.locator(".js-line").first).to_be_visible()
    low, high = memory.locator(".chart").evaluate("e => e.layout.yaxis.range")
    assert high - low == pytest.approx(20)


def test_the_filter_knows_versions_and_macs_and_says_when_nothing_matches(report, visit):
    page = visit(samples.varied(report))
    linux = [GOOD, BAD]
    searches = {"tf 2.14": ["mac"], "M1": ["mac"], "keras 2": linux, "tensorflow==2.15": linux}
    for words, found in (searches | {"metal 1.1": ["mac"], "tf 2.1": [], "keras 3": []}).items():
        page.get_by_label("Filter pairs").fill(words)
        expect(listed(page)).to_have_text(found)
    expect(page.locator("#filter output")).to_have_text("No pair matches.")


def test_a_finding_shows_its_pair_copies_its_link_and_leads_to_its_own_evidence(report, visit):
    page = visit(samples.varied(report), f"#pair/{BAD}/wrong-op/relu-9")
    finding = page.locator(".finding:focus")
    expect(finding).to_be_in_viewport()
    expect(at(page, BAD).locator("> summary")).to_be_in_viewport()
    expect(finding.get_by_role("link")).to_have_text(["All of ops", "Copy link"])
    finding.get_by_text("Copy link").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    link = page.url
    page.get_by_label("Filter pairs").press("ControlOrMeta+V")
    expect(page.get_by_label("Filter pairs")).to_have_value(link)
    page = visit(report, f"#pair/{BAD}/wrong-op/relu-0")
    page.locator(".finding:focus").get_by_text("Evidence").click()
    expect(page.locator(".cell:focus")).to_contain_text("relu-0.")


def test_back_returns_to_the_link_that_was_followed(report, visit):
    page = visit(samples.varied(report), viewport={"width": 1000, "height": 400})
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the table")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("#overview")).to_be_focused()
    link = line(page, BAD).get_by_role("link", name="slower").last
    link.scroll_into_view_if_needed()
    before = link.bounding_box()["y"]
    link.click()
    expect(link).not_to_be_in_viewport()
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_the_keyboard_reaches_the_evidence(report, visit):
    page, cell = visit(report), f"{GOOD}/numerics/dense.py"
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.hash") == f"#pair/{cell}":
            break
    page.keyboard.press("Enter")
    expect(at(page, cell)).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(at(page, cell).locator("details[open]")).to_have_count(1)


def test_a_dark_phone_needs_no_sideways_scrolling(report, visit):
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    page = visit(samples.large(report, 3), "#pair/copy-001/speed", **phone)
    ratios = at(page, "copy-001/speed").locator(".chart").first
    expect(ratios.locator(".xerror")).to_have_count(6)
    at(page, "copy-001/numerics/cnn").scroll_into_view_if_needed()
    plot = at(page, "copy-001/numerics").locator(".nsewdrag").first.bounding_box()
    assert min(plot["width"], plot["height"]) > 180
    page.locator("#filter option").last.evaluate("option => option.text = 'a long name '.repeat(9)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".overview").first.evaluate("e => e.scrollWidth - e.clientWidth") == 0
    shade = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(shade) < 50
    page.emulate_media(color_scheme="light")
    assert page.evaluate(shade) > 200


def test_200_pairs_are_small_and_can_be_filtered(report, visit, tmp_path):
    page = visit(samples.large(report, 200))
    assert (tmp_path / "attached.html").stat().st_size < 10_000_000
    shown = page.locator("#overview tbody tr:visible")
    expect(shown).to_have_count(200)
    page.get_by_label("Result", exact=True).select_option("diverges")
    expect(shown).to_have_count(100)
    page.get_by_label("Filter pairs").fill("COPY-19")
    expect(shown).to_have_count(5)
    expect(page.locator(".pair:visible")).to_have_count(5)
    shown.last.locator("a[href*=memory]").click()
    expect(at(page, "copy-199/memory").locator(".js-line").first).to_be_visible()
    # A square of the release grid leads to its pair, even one that the filter has hidden.
    page.locator(".releases tbody tr").nth(2).get_by_role("link").nth(4).click()
    expect(page.locator(".pair > summary:focus")).to_contain_text("copy-024")


@pytest.mark.parametrize("most_unpacked", [html.MOST_UNPACKED, 0])
def test_users_text_stays_text(report, visit, monkeypatch, most_unpacked):
    monkeypatch.setattr(html, "MOST_UNPACKED", most_unpacked)
    page = visit(samples.awkward(report))
    page.locator("#overview a").last.click()
    pair = page.locator(".pair").last
    expect(pair.locator(".legendtext")).to_have_text("<b>bold</b>")
    expect(pair.locator(".xtitle")).to_have_text("<i>x</i>")
    assert page.locator("#advice pre").first.text_content() == samples.SPELT_OUT
    for place in ("h3 small", ".cell .log", "figcaption"):
        assert pair.locator(place).text_content() == samples.SPELT_OUT
    assert pair.locator(".finding > .log").text_content().endswith(samples.SPELT_OUT)
    assert page.locator("img, b").count() == 0


def test_the_verdicts_can_be_read_without_javascript(report, visit):
    page = visit(report, java_script_enabled=False)
    at(page, BAD).locator("> summary").click()
    expect(at(page, BAD).locator(".findings")).to_contain_text(report.pairs[1].why)


def test_thinning_keeps_the_ends_and_a_spike():
    draw = random.Random(0)
    for length in (41, 100, 9999):
        points = [(x, draw.random()) for x in range(length)]
        spike = draw.randrange(length)
        points[spike] = (spike, 50)
        kept = plots.thinned(points, 40)
        assert len(kept) <= 40
        assert kept == sorted(kept)
        assert {points[0], points[spike], points[-1]} <= set(kept)
