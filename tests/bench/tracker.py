"""Import, search and export of 10,000 tickets that each have words of their own."""

import csv
import itertools
import random
import statistics
import string
import time

from tests.bench.browser import fresh_page, signed_in_browser
from tests.bench.figures import Http, figure, heading, median_ms
from tests.support.towline import Towline

TICKETS = 10_000


def report(folder):
    towline = Towline(folder)
    try:
        towline.up().cli("project", "new", "Large", "--key", "LARGE")
        words = write_sheet(folder / "tickets.csv")
        heading()
        for name, command in {
            "Preview of an import": ("import", "tickets.csv", "--preview"),
            "`towline ticket import`": ("import", "tickets.csv"),
            "The same import again": ("import", "tickets.csv"),
            "`towline ticket export`": ("export", "out.csv", "--force"),
        }.items():
            took = median_ms(lambda c=command: towline.cli("ticket", *c), 1)
            figure(f"{name}, 10,000 tickets", took / 1000, "s")
        _search(towline, words)
        _search_in_a_page(towline)
    finally:
        towline.kill_everything()


def write_sheet(path):
    """Returns the words, the most common first. Their use falls off as in real text."""
    chance = random.Random(1)
    words = [
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(5000)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(count):
        return " ".join(chance.choices(words, cum_weights=weights, k=count))

    with path.open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(("ID", "Title", "Description", "Status", "Labels"))
        for n in range(1, TICKETS + 1):
            stage = chance.choice(("Backlog", "Todo", "Done"))
            sheet.writerow((n, f"{text(5)} x{n}x", text(60), stage, chance.choice(words[:12])))
    return words


def _search(towline, words):
    http, numbers = Http(towline), itertools.count(1, 251)

    def search(query):
        return median_ms(lambda: http("GET", f"search?q={query}"), 15)

    def after_an_edit():
        http("PATCH", f"tickets/LARGE-{next(numbers)}", {"priority": "high"})
        return median_ms(lambda: http("GET", f"search?q={words[50]}"), 1)

    figure("Search of 10,000 tickets, a rare word", search(words[3000]), "ms", 100)
    figure("Search for two words that nearly all have", search("+".join(words[:2])), "ms", 100)
    figure("Search after an edit", statistics.median(after_an_edit() for _ in range(15)), "ms", 100)
    towline.down()
    http = Http(towline.up())
    figure("The first search after a launch", median_ms(lambda: http("GET", "search?q=x"), 1), "ms")


def _search_in_a_page(towline):
    with signed_in_browser(towline) as (browser, storage):
        page = fresh_page(browser, storage)
        page.goto(towline.url)
        page.wait_for_selector("[data-card]")
        page.get_by_role("searchbox").focus()
        samples = []
        for n in range(500, TICKETS, 600):
            page.evaluate(f"void (drawn = whenDrawn('[data-card=LARGE-{n}]'))")
            page.keyboard.press("ControlOrMeta+a")
            began = time.time() * 1000
            page.keyboard.insert_text(f"x{n}x")
            samples.append(page.evaluate("drawn") - began)
        figure(
            "From typing a search to its card on the board", statistics.median(samples), "ms", 100
        )
