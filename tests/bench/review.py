"""A diff of 2,000 files and 100,000 lines, in headless Chromium at 1440 by 900."""

import json
import statistics

from tests.bench.browser import clicked_ms, drawn_ms, fresh_page, signed_in_browser
from tests.bench.figures import Http, figure, heading, median_ms
from tests.support.repos import make_repository
from tests.support.reviewed import Work
from tests.support.towline import Towline
from tests.support.waiting import until

FILES = 2000
FIRST_LINE = "whenDrawn('[data-diff]', 'total_')"
# Scrolls at an even speed, and gives the time between its frames.
SCROLL = """async ([pixelsPerSecond, seconds]) => {
    const pane = document.querySelector("[data-diff]"), gaps = [];
    const from = pane.scrollTop, began = await new Promise(requestAnimationFrame);
    for (let last = began; last - began < seconds * 1000; ) {
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        pane.scrollTop = from + ((last = now) - began) / 1000 * pixelsPerSecond;
    }
    return gaps;
}"""


def _module(file, name):
    """Sixty lines, of which 25 in two hunks hold the name."""
    changed = (*range(5, 20), *range(40, 50))
    return "".join(
        f'    total_{n} = {name if n in changed else "keep"}(order.items[{file}], "line {n}")\n'
        for n in range(60)
    )


def _tree(name):
    return {f"src/part_{n // 50:02}/module_{n:04}.py": _module(n, name) for n in range(FILES)}


def report(folder):
    towline = Towline(folder)
    try:
        towline.up().add_project(make_repository(folder / "app", _tree("price")))
        work = Work(towline, _tree("price_with_tax"), title="Add tax")
        stat = until(lambda: (found := towline.attempt(work.key)["stat"])["files"] and found)
        assert stat == {"files": FILES, "added": 50_000, "removed": 50_000}
        heading()
        _in_the_browser(towline, work.key)
        http, path = Http(towline), f"attempts/{work.id}/changes"
        figure("That diff by API, as last read", median_ms(lambda: http("GET", path), 9), "ms")
        figure("Reading it afresh, unchanged", median_ms(lambda: _read_afresh(http, path), 5), "ms")
        whole = median_ms(lambda: towline.cli("diff", work.key), 3)
        figure("`towline diff` of it, every line", whole, "ms")
    finally:
        towline.kill_everything()


def _read_afresh(http, path):
    job = json.loads(http("POST", path))["id"]
    until(lambda: json.loads(http("GET", f"jobs/{job}"))["state"] == "done")


def _in_the_browser(towline, key):
    http = Http(towline)
    changes = f"attempts/{towline.attempt(key)['id']}/changes"
    with signed_in_browser(towline) as (browser, storage):
        from_board, fresh = [], []
        for _ in range(5):
            with fresh_page(browser, storage) as page:
                fresh.append(drawn_ms(page, f"{towline.url}/t/{key}", FIRST_LINE))
            # Each visit has the runner read the changes again, which must not slow the next.
            _read_afresh(http, changes)

            with fresh_page(browser, storage) as page:
                page.goto(f"{towline.url}/p/APP", wait_until="networkidle")
                from_board.append(clicked_ms(page.locator("[data-card] a").first, FIRST_LINE))
            _read_afresh(http, changes)
        name = "First file of a diff of 2,000 files and 100,000 lines"
        figure(f"{name}, from the board", statistics.median(from_board), "ms", 500)
        figure("The same, in a fresh browser", statistics.median(fresh), "ms", 500)
        _scrolling(towline, fresh_page(browser, storage), key)


def _scrolling(towline, page, key):
    page.goto(f"{towline.url}/t/{key}", wait_until="networkidle")
    page.get_by_role("button", name="Fill the window").click()
    for layout in ("one column", "two columns"):
        gaps = page.evaluate(SCROLL, [3000, 5])
        figure(f"Scrolling it in {layout}, frames a second", 1000 / statistics.mean(gaps), "", 55)
        figure("Its slowest frame in 100", statistics.quantiles(gaps, n=100)[-1], "ms", 34)
        page.keyboard.press("s")
    jump = """async () => {
        const began = Date.now(), pane = document.querySelector("[data-diff]");
        const drawn = whenDrawn("[data-diff]", "items[1999]");
        pane.scrollTop = pane.scrollHeight;
        return (await drawn) - began;
    }"""
    figure("Jumping to its last file, whose lines the runner has", page.evaluate(jump), "ms")
