"""The Inbox, notifications, the palette and the installed app."""

import json

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import signed_in
from tests.e2e.browser.looks import check_looks
from tests.e2e.browser.steps import button, confirm, row
from tests.support.frames import install_stand_in
from tests.support.postbox import Postbox
from tests.support.waiting import until
from tests.support.workflows import install, node

pytestmark = pytest.mark.laptop_only

WORKER = "navigator.serviceWorker.ready"
SHOWN = f"{WORKER}.then(async (worker) => (await worker.getNotifications()).map((n) => n.title))"


@pytest.fixture
def instance(instance):
    return install_stand_in(instance)


def asking(towline, command):
    key = towline.add_ticket(f"Run {command}")
    towline.post(f"tickets/{key}/start")
    towline.reach(key, "needs_you")
    return key


def test_the_inbox_is_worked_through_by_keys_and_an_answer_undone(towline, page):
    first = asking(towline, "make one")
    expect(page.get_by_text(f"{first}: Run make one")).to_be_visible()
    second, done = asking(towline, "make two"), towline.work_on("echo new > new.txt", "Finished")
    page.keyboard.type("gi")
    approvals = page.get_by_role("region", name="Approvals")
    expect(approvals.get_by_role("article")).to_have_count(2)
    expect(page.get_by_role("region", name="Ready to accept")).to_contain_text("Finished")
    check_looks(page)

    page.keyboard.press("1")
    expect(approvals.get_by_role("status")).to_contain_text(f"Allow · {first}")
    page.keyboard.press("z")
    expect(approvals.get_by_role("article")).to_have_count(2)
    page.keyboard.type("4")
    expect(approvals.get_by_role("status")).to_contain_text(f"Deny · {first}")
    assert "already answered" in towline.fails("answer", first, "allow")
    page.keyboard.type("1")
    expect(approvals.get_by_role("article")).to_have_count(0)
    page.keyboard.type("1")
    for key, heard in ((first, "deny"), (second, "allow")):
        towline.reach(key, "review")
        assert towline.entries(key)[-1] == ("agent", heard)
    towline.reach(done, "merged")


def test_a_thumb_answers_and_undoes(towline, phone):
    key = asking(towline, "make one")
    phone.get_by_role("navigation", name="Places").get_by_role("link", name="Inbox").tap()
    expect(button(phone, "Deny")).to_be_visible()
    check_looks(phone)
    button(phone, "Deny").tap()
    button(phone, "Undo").tap()
    expect(button(phone, "Allow")).to_be_visible()
    assert towline.attempt(key)["status"] == "needs_you"
    button(phone, "Search").tap()
    phone.keyboard.type("notif")
    phone.get_by_role("option", name="Settings: Notifications").tap()
    expect(phone.get_by_label("Until")).to_be_visible()
    check_looks(phone)


def test_the_palette_finds_tickets_and_acts_on_the_open_one(towline, page):
    towline.add_ticket("Something else")
    key = towline.add_ticket("Mend the <b>gutter</b>", "It drips on the porch")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Shortcuts")).to_contain_text("New ticket")
    check_looks(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    towline.post("documents", project="APP", title="House", text="The porch faces south.")
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Search and commands").fill("porch")
    expect(page.get_by_role("option")).to_have_text([f"{key}Mend the <b>gutter</b>", "APP-D1House"])
    check_looks(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("form", name="Start an agent")).to_be_visible()
    page.keyboard.press("Control+k")
    expect(page.get_by_role("option", selected=True)).to_have_text("Start")
    page.keyboard.press("Enter")
    until(lambda: towline.attempt(key))


def test_notifications_are_set_up_and_a_push_is_shown(towline, new_page, expected_errors):
    page = signed_in(new_page(service_workers="allow"), towline)
    expected_errors.append("422|net::ERR_|WebSocket")
    page.context.grant_permissions(["notifications"])
    page.goto(f"{towline.url}/settings/notifications")
    with Postbox() as postbox:
        button(page, "Add chat or mail").click()
        page.get_by_label("Address").fill("not an address")
        confirm(page, "Add")
        expect(page.get_by_role("dialog")).to_contain_text("not an Apprise URL")
        page.get_by_label("Address").fill(postbox.chat_url)
        confirm(page, "Add")
        button(row(page, "JSON"), "Test").click()
        expect(page.get_by_text("Sent to JSON")).to_be_visible()
        assert "Notifications work." in postbox.chats[0]["message"]

    page.get_by_label("For", exact=True).select_option("APP")
    page.get_by_label("Ready to accept").select_option("off")
    expect(page.get_by_label("For", exact=True)).to_contain_text("has its own")
    towline.cli("notify", "quiet", "10pm", "to", "7:30am", "--zone", "Europe/Paris")
    towline.cli("notify", "set", "To-act-on=toast")
    settings = towline.json("notify", "show")
    assert settings["projects"] == {"APP": {"ready": "off"}}
    assert settings["levels"]["to_act_on"] == "toast"
    assert settings["quiet"] == {"start": "22:00", "end": "07:30", "zone": "Europe/Paris"}
    assert "secret-token" not in towline.cli("notify", "show")
    check_looks(page)

    devtools, changes = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda change: changes.append(change))
    devtools.send("ServiceWorker.enable")
    until(lambda: page.evaluate(f"{WORKER}.then((worker) => worker.active.state)") == "activated")
    assert devtools.send("Page.getAppManifest")["errors"] == []
    note = {"title": "APP-1 has a question", "body": "A ticket", "path": "/t/APP-1"}
    (worker,) = changes[-1]["registrations"]
    push = {"origin": towline.url, "registrationId": worker["registrationId"]}
    devtools.send("ServiceWorker.deliverPushMessage", push | {"data": json.dumps(note)})
    until(lambda: page.evaluate(SHOWN) == [note["title"]])

    towline.down()
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("Towline cannot be reached")


def test_a_long_inbox_is_read_whole_only_on_its_own_page(towline, new_page):
    install(towline.api, "ask", ask=node("inbox.ask", question="Ship it?"))
    oldest = towline.post("workflows/APP.ask/runs")["id"]
    until(lambda: towline.get("inbox")["items"])
    each = node("flow.each", {"item": "tell"}, items=list(range(200)))
    install(towline.api, "tell", each=each, tell=node("inbox.tell", "each", title="News"))
    told = towline.post("workflows/APP.tell/runs")["id"]
    until(lambda: towline.get(f"workflow-runs/{told}")["state"] == "done")

    page, later_pages = new_page(), []
    page.on("request", lambda sent: "inbox?after=" in sent.url and later_pages.append(sent.url))
    signed_in(page, towline).goto(f"{towline.url}/runs/{oldest}")
    expect(page.get_by_role("article").get_by_role("button").first).to_be_visible()
    badge = page.get_by_role("link", name="Inbox 99+")
    expect(badge).to_be_visible()
    assert later_pages == []
    badge.click()
    expect(page.get_by_role("region", name="Questions")).to_contain_text("Ship it?")
