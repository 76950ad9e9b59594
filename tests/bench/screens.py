"""Every screen of the web app, on a team of the usual size and on one ten times as large."""

import json

from tests.bench.browser import clicked_ms, drawn_ms, fresh_page, signed_in_browser
from tests.bench.figures import amount, await_quiet
from tests.bench.scale import team
from tests.support.towline import Towline

# No screen shows more than a page of tickets, commits or branches, and these are quicker to make.
USUAL = team.USUAL._replace(tickets=2000, commits=100, branches=10)
LARGE = team.Size(*(10 * count for count in USUAL))

LOADED = "main:not(:has([aria-label=Loading])) h1"
# Each with its address, and an element that it has only once its data has come.
SCREENS = {
    "Home": ("/", "[data-card]"),
    "Board": ("/p/APP", "[data-card]"),
    "Board, searched": ("/p/APP?q={word}", "[data-card]"),
    "List": ("/p/APP?view=list", "[data-card]"),
    "Graph": ("/p/APP?view=graph", "[aria-label='Dependency graph'] a"),
    "Usage": ("/p/APP/usage", "a[href^='/t/']"),
    "Inbox": ("/inbox", "article"),
    "PM": ("/pm", "h2"),
    "Notes": ("/notes", LOADED),
    "Overview": ("/overview", "[data-card]"),
    "Agents": ("/agents", "article .prose"),
    "Worktrees": ("/worktrees", "li a"),
    "Documents": ("/documents", "li a"),
    "A doc": ("/d/APP-D1", ".cm-line, .prose p"),
    "Workflows": ("/workflows", "li a"),
    "A workflow": ("/workflows/team/ask", ".react-flow__node"),
    "Its runs": ("/workflows/team/ask/runs", "li a"),
    "A run": ("/runs/{run}", ".react-flow__node"),
    "Definitions": ("/definitions", LOADED),
    "Activity": ("/activity", "li"),
    "Settings": ("/settings", "li"),
    "Settings, audit log": ("/settings/audit", "li"),
    "A ticket, not started": ("/t/APP-40", ".prose"),
    "A ticket's conversation": ("/t/APP-1", "[aria-label=Conversation] .prose"),
    "A ticket's changes": ("/t/{changed}", "[data-diff] .font-mono.leading-5"),
}
TABS = {"Files": "[role=treeitem]", "Description": "button", "Timeline": "ol li"}


def report(folder):
    usual, large = (_measure(folder / str(size.tickets), size) for size in (USUAL, LARGE))
    print("\n| Screen | Drawn, usual | Ten times | The page's CPU time, usual | Ten times |")
    print("|---|---|---|---|---|")
    for name in usual:
        pairs = zip(usual[name], large[name], strict=True)
        print(f"| {name} | {' | '.join(amount(ms, 'ms') for pair in pairs for ms in pair)} |")


def _measure(folder, size):
    towline = Towline(folder)
    try:
        return dict(visit_all(towline, changed=team.build(towline, size)))
    finally:
        towline.kill_everything()


def visit_all(towline, changed):
    """Each once, in a fresh browser. A ticket's tabs are timed from a click."""
    run = towline.get("workflows/ask/runs")["items"][0]["id"]
    parts = {"changed": changed, "run": run, "word": team.WORDS[20]}
    with signed_in_browser(towline) as (browser, storage):
        # A browser's first page also pays for starting its compositor.
        with fresh_page(browser, storage) as page:
            drawn_ms(page, f"{towline.url}/p/APP", _when_it_has("[data-card]"))
        for name, (path, element) in SCREENS.items():
            with fresh_page(browser, storage) as page:
                spent, url = _cpu_clock(page), towline.url + path.format_map(parts)
                yield name, (drawn_ms(page, url, _when_it_has(element)), spent())
                for tab, element in TABS.items() if "{changed}" in path else ():
                    button = page.get_by_role("tab", name=tab)
                    drawn = _when_it_has(f"[role=tabpanel][aria-label={tab}] :is({element})")
                    yield f"Its tab {tab}", (clicked_ms(button, drawn), spent())


def _when_it_has(element):
    return f"whenDrawn({json.dumps(f'main :is({element})')})"


def _cpu_clock(page):
    """Gives a function for the time of the page's own thread since its last call, once at rest."""
    devtools, before = page.context.new_cdp_session(page), 0
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    await_quiet()

    def spent():
        nonlocal before
        await_quiet()
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        now = next(one["value"] for one in metrics if one["name"] == "TaskDuration")
        took, before = now - before, now
        return took * 1000

    return spent
