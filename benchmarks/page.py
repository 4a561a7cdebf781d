"""The size of a report of 200 pairs, and how long Chromium takes to open it.

    python -m benchmarks.page reports/report.json

The report's rows are copied, and each is given 16 cells of generated evidence.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from pinprobe.model.report import Report
from pinprobe.report.document.outline import build
from pinprobe.report.render import html
from tests.report.samples import large

PAIRS, ROUNDS = 200, 5
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def main() -> None:
    report = Report.model_validate_json(Path(sys.argv[1]).read_bytes())
    report.pairs = [row for row in report.pairs if row.cells]
    opening, drawing = [], []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        size = path.write_bytes(html.render(build(large(report, PAIRS))).encode())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate(PAINTED)
            opened = time.perf_counter()
            page.evaluate("location.hash = '#pair/copy-001/numerics'")
            page.wait_for_selector(".js-line", state="attached")
            opening.append(opened - start)
            drawing.append(time.perf_counter() - opened)
            page.close()
    print(f"{PAIRS} pairs: {size / 1e6:.1f} MB. Medians of {ROUNDS}:")
    print(f"{statistics.median(opening):.2f} s to open")
    print(f"{statistics.median(drawing):.2f} s more to draw the first chart")


if __name__ == "__main__":
    main()
