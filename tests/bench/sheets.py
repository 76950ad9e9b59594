"""A sheet of 100,000 cells, a tenth of them formulas, in headless Chromium at 1440 by 900."""

import io
import itertools
import statistics
import time
from base64 import b64encode

import xlsxwriter

from tests.bench.browser import drawn_ms, fresh_page, signed_in_browser
from tests.bench.figures import Http, figure, heading, median_ms
from tests.support.repos import make_repository
from tests.support.towline import Towline

ROWS = [
    [
        f"Order {n}",
        f"Customer {n % 700}",
        *(n * k % 9973 / 4 for k in range(1, 8)),
        f"=SUM(C{n}:I{n})",
    ]
    for n in range(1, 10_001)
]
# The grid has measured itself, and so has drawn its cells, once it has the columns' headings.
DRAWN = "whenDrawn('.ic-worksheet-column-headers', 'J')"


def _xlsx():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        tab = book.add_worksheet()
        for place, row in enumerate(ROWS):
            tab.write_row(place, 0, row)
    return file.getvalue()


def report(folder):
    towline = Towline(folder)
    try:
        towline.up().add_project(make_repository(folder / "app"))
        towline.add_ticket()
        http, numbers = Http(towline), itertools.count()

        def bring_in(file):
            new = {"project": "APP", "title": "Orders", "type": "sheet"}
            new["data"] = b64encode(file).decode()
            return median_ms(lambda: http("POST", "documents", new), 3)

        def edit():
            one = {"action": "set", "cells": "C1", "rows": [[next(numbers)]]}
            http("POST", "sheets/APP-D1/edits", {"edits": [one]})

        heading()
        figure("Import 100,000 cells from xlsx", bring_in(_xlsx()), "ms")
        as_csv = "\n".join(",".join(map(str, row)) for row in ROWS).encode()
        figure("Import 100,000 cells from CSV", bring_in(as_csv), "ms")
        figure("Set one of those cells", median_ms(edit, 5), "ms")
        with signed_in_browser(towline) as (browser, storage):
            samples = []
            for _ in range(5):
                with fresh_page(browser, storage) as page:
                    samples.append(drawn_ms(page, f"{towline.url}/d/APP-D1", DRAWN))
            figure("Open that sheet, with nothing cached", statistics.median(samples), "ms", 2000)
            _edit_to_screen(fresh_page(browser, storage), towline, http)
    finally:
        towline.kill_everything()


def _edit_to_screen(page, towline, http):
    page.goto(f"{towline.url}/d/APP-D1")
    page.wait_for_selector(".column-header")
    page.wait_for_load_state("networkidle")
    samples = []
    for text in (f"Changed {n}." for n in range(5)):
        page.evaluate(f"void (drawn = whenDrawn('output', '{text}'))")
        began = time.time() * 1000
        one = {"action": "set", "cells": "A1", "rows": [[text]]}
        http("POST", "sheets/APP-D1/edits", {"edits": [one]})
        samples.append(page.evaluate("drawn") - began)
    figure("An edit to that sheet in an open page", statistics.median(samples), "ms")
