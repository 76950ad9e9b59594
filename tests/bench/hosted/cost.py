"""Counts each action with a real runner and browser, and prices a month of them."""

import shutil
import sys
import time
from collections import Counter
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.bench.hosted.meter import metered_server
from tests.support.repos import make_repository, write_script
from tests.support.towline import Towline
from towline.store.table import DUE_SHARDS
from towline_functions.aws import PACE
from towline_runner.home import read_login
from towline_runner.machine.settings import HOSTED_HEARTBEAT_SECONDS

STEP_SECONDS = 15
SPEED_UP = 5
MINUTES = 30 * 24 * 60
DAYS = 21
STEPS_AN_HOUR = 3600 // STEP_SECONDS

IDLE = {"A heartbeat": MINUTES * 60 // HOSTED_HEARTBEAT_SECONDS, "A sweep": MINUTES}
BUSY = IDLE | {
    "Open the board": DAYS * 40,
    "Create a ticket": DAYS * 20,
    "Start, up to the first turn's end": DAYS * 20,
    "Open a ticket": DAYS * 150,
    "A follow-up": DAYS * 60,
    "A permission": DAYS * 100,
    "Merge": DAYS * 20,
    "An agent's step, watched": DAYS * 2 * STEPS_AN_HOUR,
    "An agent's step, not watched": DAYS * (5 * 8 - 2) * STEPS_AN_HOUR,
}

ALARMS = 4
MILLION = 1e6


def bill(n):
    """Each line's US East list price, and what is left of it after AWS's always-free allowance."""
    slow_calls = n["messages"] + n["blob_writes"] + n["blob_reads"]
    seconds = 0.003 * n["invocations"] + 0.006 * n["table_calls"] + 0.015 * slow_calls
    stored, logged = n["stored_bytes"] / 1e9, n["invocations"] * 600 / 1e9
    lines = {  # The amount, its price, and how much of it is free.
        "KMS key and alarms": [(1, 1.00, 0), (ALARMS, 0.10, 10)],
        "HTTP API and CloudFront": [(n["requests"] / MILLION, 1.00, free) for free in (0, 10)],
        "WebSocket API": [(n["messages"] / MILLION, 1.00, 0), (2 * MINUTES / MILLION, 0.25, 0)],
        "Lambda": [(n["invocations"] / MILLION, 0.20, 1), (seconds, 0.0000133, 400_000)],
        "DynamoDB requests": [
            (n["write_units"] / MILLION, 0.625, 0),
            (n["read_units"] / MILLION, 0.125, 0),
        ],
        "DynamoDB storage and backups": [(stored, 0.25, 25), (stored, 0.20, 0)],
        "S3, SQS, schedule and logs": [
            (n["blob_writes"] / MILLION, 5.00, 0),
            (n["blob_reads"] / MILLION, 0.40, 0),
            ((n["queue_calls"] + 6 * MINUTES) / MILLION, 0.40, 1),
            (MINUTES / MILLION, 1.00, 0),
            (logged, 0.50, 0),
        ],
    }
    listed = {
        name: sum(amount * price for amount, price, _ in line) for name, line in lines.items()
    }
    parts = (part for line in lines.values() for part in line)
    return listed | {
        "**Total at list prices**": sum(listed.values()),
        "**Total after always-free allowances**": sum(max(0, a - free) * p for a, p, free in parts),
    }


def report(folder):
    actions = count_actions(folder)
    shown = ("requests", "messages", "invocations", "table_calls", "read_units", "write_units")
    headings = " | ".join(name.replace("_", " ").capitalize() for name in shown)
    print(f"\n| Action | Times a month | {headings} |\n" + "|---" * (len(shown) + 2) + "|")
    for name, times in BUSY.items():
        print(f"| {name} | {times:,} |", " | ".join(f"{actions[name][s]:.1f}" for s in shown), "|")

    bills = [
        bill(sum((_times(actions[name], times) for name, times in month.items()), Counter()))
        for month in (IDLE, BUSY)
    ]
    print("\n| A month of | Idle (goal $2) | Five agents all day (goal $5) |\n|---|---|---|")
    for line in bills[0]:
        print(f"| {line} |", " | ".join(f"${one[line]:.2f}" for one in bills), "|")


def count_actions(folder):
    towline = Towline(folder)
    agent = Path(__file__).with_name("agent.py")
    write_script(towline.root / "bin/claude", f"exec {sys.executable} {agent}")
    faster = {
        "delta_seconds": PACE.delta_seconds / SPEED_UP,
        "unwatched_seconds": PACE.unwatched_seconds / SPEED_UP,
    }
    pace = PACE.model_copy(update={**faster, "inline_bytes": None})
    with metered_server(towline, pace) as meter, sync_playwright() as playwright:
        try:
            login = read_login(towline.home / "login.json")
            towline.url = login.url
            towline.use_token(login.token)
            towline.start_runner()
            towline.add_project(make_repository(folder / "app"))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            return dict(_idle(towline, meter)) | dict(_work(towline, meter, browser.new_page()))
        finally:
            towline.kill_everything()


def _idle(towline, meter):
    beat, beats = 0.3, 12
    towline.configure(heartbeat_seconds=beat)
    time.sleep(3)
    meter.take(quiet=0)
    time.sleep(beat * beats)
    counts = meter.take(quiet=0)
    yield "A heartbeat", _times(counts, 1 / counts["requests"])
    yield "A sweep", Counter(invocations=1, table_calls=DUE_SHARDS, read_units=DUE_SHARDS / 2)
    towline.configure(heartbeat_seconds=600)


def _work(towline, meter, page):
    """All with a page open, whose own requests count. Nothing here polls the API."""
    status = page.get_by_role("status", name="Status")
    expect.set_options(timeout=90_000)

    def turn(message, ending="Ready for review"):
        towline.post("tickets/APP-1/send", text=message)
        expect(page.get_by_text(message, exact=True).first).to_be_visible()
        expect(status).to_have_text(ending)

    page.goto(towline.url + towline.post("sign-in-links")["path"])
    page.wait_for_url("**/p/APP")
    meter.take(quiet=2.5)
    page.reload()
    yield "Open the board", meter.take()
    towline.add_ticket("A ticket", "b" * 1000 + " 0 0")
    yield "Create a ticket", meter.take()
    towline.post("tickets/APP-1/start")
    yield "Start, up to the first turn's end", meter.take()
    page.locator("[data-card=APP-1]").get_by_role("link").first.click()
    expect(status).to_have_text("Ready for review")
    yield "Open a ticket", meter.take()
    turn("0 0.5")
    yield "A follow-up", (bare_turn := meter.take(quiet=2))
    turn("ask", "Needs you")
    page.get_by_role("button", name="Allow", exact=True).click()
    yield "A permission", meter.take(quiet=2) - bare_turn
    turn(f"5 {STEP_SECONDS / SPEED_UP}")
    yield "An agent's step, watched", _times(meter.take(quiet=2) - bare_turn, 1 / 5)
    towline.post("tickets/APP-1/merge")
    yield "Merge", meter.take()

    page.goto(f"{towline.url}/p/APP")
    steps, seconds = 12, STEP_SECONDS / SPEED_UP
    for _ in range(5):
        towline.post(f"tickets/{towline.add_ticket('A ticket', f'{steps + 5} {seconds}')}/start")
    time.sleep(3 * seconds)
    meter.take(quiet=0)
    time.sleep(steps * seconds)
    yield "An agent's step, not watched", _times(meter.take(quiet=0), 1 / (5 * steps))


def _times(counts, factor):
    return Counter({name: amount * factor for name, amount in counts.items()})
