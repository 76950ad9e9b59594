"""Reading and steering a conversation."""

import base64
import json
import re
import time

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import signed_in
from tests.e2e.browser.steps import button
from tests.support.agents import DOT
from tests.support.frames import install_stand_in, says, to_play, uses
from tests.support.proxy import Proxy
from tests.support.waiting import until

PASTE = """(field, data) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    clipboardData.items.add(new File([bytes], "dot.gif", { type: "image/gif" }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture
def instance(instance):
    """The `claude` fixture puts the real one in its place."""
    return install_stand_in(instance)


def start(towline, message):
    key = towline.add_ticket(message)
    towline.post(f"tickets/{key}/start")
    return key


def choose(page, menu, item):
    page.get_by_role("button", name=menu).click()
    page.get_by_role("menuitem", name=item).first.click()


@pytest.mark.laptop_only
def test_the_real_claude_code_is_steered_from_the_composer(claude, towline, page):
    find = {"tool": "ToolSearch", "input": {"query": "select:ExitPlanMode", "max_results": 1}}
    leave = {"text": "1. Write **the notes**", "tool": "ExitPlanMode"}
    write = {"write": {"path": "docs/notes.md", "content": "first\nsecond\n"}}
    claude.on("Keep notes", find, leave, write, {"text": "See `docs/notes.md:2`, for APP-1."})
    claude.on("Compare", {"text": "Looking.", "hold_until": str(towline.root / "never")})
    page.goto(f"{towline.url}/t/{towline.add_ticket('Keep notes')}")
    page.get_by_label("Permissions").select_option("plan")
    button(page, "Start").click()

    plan = page.get_by_role("article", name="Go ahead with this plan?")
    expect(plan.locator("strong")).to_have_text("the notes")
    expect(button(page, "Permissions: Plan")).to_be_visible()
    button(plan, "Go ahead").click()
    log = page.get_by_role("log", name="Conversation")
    expect(log.get_by_role("figure", name="Edit of docs/notes.md")).to_contain_text("+second")
    expect(button(page, "Permissions: Edits")).to_be_visible()
    expect(page.get_by_role("meter", name="Context")).to_have_text("1%")
    expect(page.get_by_role("list", name="Attempt")).to_contain_text(
        re.compile(r"Claude Code2\.\d.*API key.*tokens")
    )
    expect(log.get_by_role("link", name="APP-1")).to_have_attribute("href", "/t/APP-1")

    choose(page, "Agent and model", "Sonnet")
    composer = page.get_by_label("Message to the agent")
    composer.press_sequentially("/compa")
    expect(page.get_by_role("option").first).to_contain_text("/compact")
    composer.fill("")
    composer.press_sequentially("Compare @dnot")
    expect(page.get_by_role("option")).to_have_text(["notes.md docs"])
    composer.press("Enter")
    composer.evaluate(PASTE, DOT)
    expect(button(page, "Remove image 1")).to_be_visible()
    page.reload()
    expect(composer).to_have_value("Compare @docs/notes.md ")
    composer.press("Enter")
    expect(log).to_contain_text("Looking.")
    expect(button(log, "Enlarge the image").locator("img")).to_have_js_property("naturalWidth", 1)
    assert '"type": "image"' in claude.last_request()
    assert "sonnet" in json.loads(claude.last_request())["model"]

    expect(composer).to_be_empty()
    composer.fill("On second\nthoughts")
    composer.press("Enter")
    expect(composer).to_be_empty()
    button(log, "Take back").click()
    expect(composer).to_have_value("On second\nthoughts")
    composer.press("Escape")
    expect(button(page, "Resume")).to_be_visible()
    assert "On second" not in str(towline.entries("APP-1"))

    log.get_by_role("link", name="docs/notes.md:2").click()
    file = page.get_by_role("region", name="docs/notes.md")
    expect(file.locator("[aria-current]")).to_have_text("2second")


def test_a_phone_shows_every_kind_of_step_and_holds_an_agent_up(towline, phone):
    todos = [{"content": "Read", "status": "completed"}, {"content": "Mend", "status": "pending"}]
    turn = to_play(
        towline,
        says(type="thinking", thinking="Where could it be?"),
        *(uses("Read", "one", file_path=name) for name in ("app.txt", "README.md")),
        uses("Bash", "No such test", failed=True, command="make test"),
        uses("TodoWrite", todos=todos),
        uses("Edit", file_path="app.txt", old_string="one", new_string="<b>uno</b>"),
        [{"type": "never heard of"}],
        says(type="text", text="Look at dot.png, .env.js and " + "very/" * 40 + "long.txt."),
    )
    key = start(towline, "Say hello")
    towline.reach(key, "review")
    (towline.worktree(key) / "dot.png").write_bytes(base64.b64decode(DOT))
    phone.goto(f"{towline.url}/t/{key}")
    composer, log = phone.get_by_label("Message to the agent"), phone.get_by_role("log")

    def send(text):
        composer.fill(text)
        button(phone, "Send").tap()
        expect(composer).to_be_empty()

    send(turn)
    expect(log.get_by_role("list", name="Plan").get_by_role("listitem")).to_have_text(
        ["Read", "Mend"]
    )
    expect(log.get_by_role("figure")).to_contain_text("\N{MINUS SIGN}one+<b>uno</b>")
    expect(button(log, "Run make test failed")).to_be_visible()
    expect(log.get_by_text("Where could it be?")).to_be_hidden()
    for name in ("Read 2 files", "Thought", "Other output"):
        button(log, name).tap()
    expect(log).to_contain_text("Where could it be?")
    expect(log).to_contain_text('{"type": "never heard of"}')
    assert log.evaluate("(log) => log.scrollWidth <= innerWidth")

    send("Run npm test")
    button(phone, "Allow for this session").tap()
    expect(log).to_contain_text("Allowed for this session")
    log.get_by_role("link", name="dot.png").tap()
    expect(phone.get_by_role("img", name="dot.png")).to_have_js_property("naturalWidth", 1)
    phone.get_by_role("tab", name="Agent").tap()

    send("Hang on")
    expect(button(phone, "Interrupt")).to_be_visible()
    choose(phone, f"Actions for {key}", "Suspend")
    expect(phone.get_by_role("status", name="Status")).to_have_text("Suspended")
    button(phone, "Resume").tap()
    expect(phone.get_by_role("status", name="Status")).to_have_text("Working")


def test_the_changes_follow_each_step_of_a_turn_unasked(towline, page):
    key = start(towline, "Write one two last")
    towline.reach(key, "working")
    with page.expect_request_finished(lambda one: one.method == "GET" and "/changes" in one.url):
        page.goto(f"{towline.url}/t/{key}")
    expect(page.get_by_role("log", name="Conversation")).to_be_visible()
    asked = []
    page.on("request", lambda one: one.method == "POST" and asked.append(one.url))
    for name in ("one", "two"):
        (towline.root / name).touch()
        expect(page.get_by_role("region", name="Changes")).to_contain_text(f"Inside {name}")
    expect(page.get_by_role("status", name="Status")).to_have_text("Working")
    assert not [url for url in asked if url.endswith("/changes")]


@pytest.mark.laptop_only
def test_a_pause_shows_its_end_on_the_card_and_spending_shows_by_day(towline, new_page):
    page = signed_in(new_page(timezone_id="UTC", locale="en-GB"), towline)
    towline.reach(key := start(towline, "Say hello"), "review")
    reset = int(time.time()) + 7200
    (towline.root / "home/limited-until").write_text(str(reset))
    towline.post(f"tickets/{key}/send", text="Say more")
    card = page.locator(f"[data-card={key}]")
    expect(card).to_contain_text(f"at {time.strftime('%H:%M', time.gmtime(reset))}")
    (towline.root / "home/limited-until").unlink()
    button(card, "Resume").click()
    expect(card).to_contain_text("Ready for review")

    page.get_by_role("link", name="Usage").click()
    expect(page.get_by_role("region", name="Costliest tickets")).to_contain_text(
        "Say hello60 tokens"
    )
    days = page.get_by_role("list", name="Usage by day").get_by_role("listitem")
    expect(days).to_have_count(30)
    button(page, "Set budgets").click()
    page.get_by_label("Budget for a day").fill("2k")
    button(page, "Save").click()
    expect(page.get_by_role("main")).to_contain_text("Budget for a day2,000 tokens")


@pytest.mark.laptop_only
def test_the_first_answer_to_an_approval_holds_through_a_cut_link(
    instance, repo, new_page, expected_errors
):
    expected_errors.append("409")
    towline = instance.up("--no-runner")
    with Proxy(towline.port) as link:
        towline.start_runner(through=link.url)
        towline.add_project(repo)
        key = start(towline, "Run make deploy")
        first, second = (signed_in(new_page(), towline) for _ in range(2))
        # The second tab hears no news, as on a phone that has been asleep.
        second.route_web_socket(re.compile(".*"), lambda _: None)
        towline.reach(key, "needs_you")
        for tab in (first, second):
            tab.goto(f"{towline.url}/t/{key}")
            expect(button(tab, "Deny")).to_be_visible()
        first.reload()

        link.cut = True
        button(first, "Allow").click()
        until(lambda: not towline.get(f"tickets/{key}")["inbox"])
        button(second, "Deny").click()
        expect(second.get_by_role("alert")).to_contain_text('already answered: "Allow"')
        link.cut = False
        towline.reach(key, "review")

        # The next request has the same id, and is not taken for answered.
        towline.post(f"tickets/{key}/send", text="Run make deploy")
        button(first, "Deny").click()
        expect(first.get_by_role("log").get_by_text("deny", exact=True)).to_be_visible()
    assert [text for kind, text in towline.entries(key) if kind == "agent"] == ["allow", "deny"]


@pytest.mark.laptop_only
def test_a_100_mb_history_opens_at_its_end_over_a_slow_link(towline, page):
    sizes = [*[4] * 20, 20]
    results = (
        uses("Bash", f"{n:099}\n" * 10_000 * mb, command=f"cat {n}") for n, mb in enumerate(sizes)
    )
    key = start(towline, to_play(towline, *results))
    towline.reach(other := start(towline, "Say hello"), "review")
    towline.reach(key, "review")
    page.goto(f"{towline.url}/t/{other}")
    expect(page.get_by_role("log")).to_contain_text("Say hello")
    page.goto("about:blank")  # So that no socket of that page is counted as the next one's.

    slow = {"offline": False, "latency": 50, "downloadThroughput": 2e5, "uploadThroughput": 2e5}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    sockets, pages = [], []
    page.on("websocket", lambda socket: sockets.append(socket))
    page.on("response", lambda answer: "/entries" in answer.url and pages.append(answer))
    page.goto(f"{towline.url}/t/{key}")
    log = page.get_by_role("log")
    expect(log).to_contain_text("The last word")
    assert max(int(answer.headers["content-length"]) for answer in pages) < 200_000
    while button(log, "Show earlier").count():
        with page.expect_response("**/entries?*"):
            button(log, "Show earlier").click()
        expect(log.locator("button:disabled")).to_have_count(0)
    expect(button(log, "Ran 21 commands")).to_be_visible()
    assert len(sockets) <= 1
    assert towline.runner_online()
