"""Terminals: the relay, a late viewer, many sessions, and a long transcript."""

import json
import os
import shutil
import statistics
import time

from tests.bench.browser import clicked_ms, drawn_ms, fresh_page, signed_in_browser
from tests.bench.figures import Http, figure, heading, median_ms
from tests.bench.peers.terminals import cat_megabytes_a_second, echo_ms, set_prompt
from tests.bench.peers.towline import Terminal
from tests.support.repos import make_repository
from tests.support.terminals import Viewer, open_shell, use_a_shell
from tests.support.towline import Towline
from towline.protocol import PROTOCOL_HEADER, PROTOCOL_VERSION

MIB = 1024**2
LAST_WORD = "whenDrawn('main', 'The last word')"


def report(folder):
    towline = Towline(folder)
    towline.env |= {"SHELL": shutil.which("bash")}
    try:
        towline.up().add_project(make_repository(folder / "app"))
        key = towline.work_on("true")
        heading()
        through_the_relay(towline, key)
        long_transcript(towline)
        ended_sessions(towline, key)
        live_sessions(towline)
        print(f"\nLoad average while measuring: {os.getloadavg()[1]:.1f}")
    finally:
        towline.kill_everything()


def through_the_relay(towline, key):
    session = open_shell(towline, key)
    with Viewer(towline, session) as viewer:
        set_prompt(shell := Terminal(viewer))
        echo = statistics.median(echo_ms(shell) for _ in range(300))
        figure("Terminal echo through the local relay", echo, "ms")
    with Viewer(towline, session, direct=True) as viewer:
        set_prompt(shell := Terminal(viewer))
        for _ in range(5):
            cat_megabytes_a_second(shell, towline.root / "big.txt")

    def join():
        with Viewer(towline, session) as late:
            late.until(lambda: late.live)

    figure("Joining a terminal that has printed 100 MB", median_ms(join, 5), "ms")


def ended_sessions(towline, key):
    processes = (towline.runner_process(), towline.keeper_process())

    def after(count):
        for _ in range(count):
            use_a_shell(towline, key)
        time.sleep(1)
        return _mebibytes(*processes), sum(process.num_fds() for process in processes)

    (memory, handles), (memory_after, handles_after) = after(50), after(600)
    figure("Growth of runner and keeper over 600 sessions", memory_after - memory, "MiB")
    figure("Handles gained over those", handles_after - handles, "")


def live_sessions(towline):
    towline.configure(slots=50)
    agent = towline.add_agent("busy", "seq 5000; while date; do sleep 1; done")
    keys = [towline.add_ticket() for _ in range(50)]
    for key in keys:
        towline.post(f"tickets/{key}/start", agent=agent)
    for key in keys:
        towline.reach(key, "working")
        session = towline.get(f"tickets/{key}")["session"]["id"]
        with Viewer(towline, session, direct=True) as viewer:
            viewer.until("5000")
    memory = _mebibytes(towline.runner_process(), towline.keeper_process())
    figure("Runner and keeper with 50 live sessions (RSS)", memory, "MiB", 150)
    towline.cli("stop", "--all")


def long_transcript(towline):
    key, session = _store_transcript(towline)
    http = Http(towline)

    def read():
        http("GET", f"tickets/{key}")
        http("GET", f"sessions/{session}/entries")

    figure("Opening a 100 MB transcript by API", median_ms(read, 20), "ms", 500)
    with signed_in_browser(towline) as (browser, storage):
        fresh, clicked = [], []
        for _ in range(7):
            with fresh_page(browser, storage) as page:
                fresh.append(drawn_ms(page, f"{towline.url}/t/{key}", LAST_WORD))
            with fresh_page(browser, storage) as page:
                page.goto(f"{towline.url}/p/APP", wait_until="networkidle")
                clicked.append(clicked_ms(page.locator(f'a[href="/t/{key}"]').first, LAST_WORD))
        figure("Opening it from the board", statistics.median(clicked), "ms", 500)
        figure("Opening it in a fresh browser", statistics.median(fresh), "ms", 500)


def _store_transcript(towline):
    """5,000 steps, each a reply, a tool call and its 20 KB result, reported as a runner would."""
    key = towline.work_on("true")
    ticket = towline.get(f"tickets/{key}")
    login = json.loads((towline.home / "runner/login.json").read_text())
    headers = {"Authorization": f"Bearer {login['token']}", PROTOCOL_HEADER: str(PROTOCOL_VERSION)}
    entries = []
    for step in range(5000):
        entries += [
            {"kind": "agent", "text": f"Step {step} reads **a file**, with `cat`."},
            {"kind": "tool", "title": f"cat {step}.txt", "text": "{}", "call": str(step)},
            {"kind": "result", "text": f"{step:099}\n" * 200, "call": str(step)},
        ]
    entries.append({"kind": "agent", "text": "The last word"})
    facts = [
        {"type": "session_changed", "state": ticket["session"]["state"] | {"mode": "conversation"}},
        *(
            {"type": "entry_added", "number": number, "entry": entry}
            for number, entry in enumerate(entries, ticket["session"]["entries"] + 1)
        ),
    ]
    reports = [
        {"number": number, "at": time.time(), "attempt": ticket["attempt"]["id"], "fact": fact}
        for number, fact in enumerate(facts, 1)
    ]
    recorded = 0
    while recorded < len(reports):
        batch = {"spool": "bench", "reports": reports[recorded : recorded + 200]}
        answer = towline.api.post("runner/reports", json=batch, headers=headers)
        recorded = answer.raise_for_status().json()["recorded"]
    assert towline.get(f"tickets/{key}")["session"]["entries"] > len(entries)
    return key, ticket["session"]["id"]


def _mebibytes(*processes):
    return sum(process.memory_info().rss for process in processes) / MIB
