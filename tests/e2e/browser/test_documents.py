"""Two editors on one doc, and a doc beside an agent that edits it."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import signed_in
from tests.e2e.browser.looks import check_looks
from tests.e2e.browser.steps import button
from tests.support.waiting import until

pytestmark = pytest.mark.laptop_only

PLAN = "# Plan\n\nWe **ship** on Monday.\n\n<img src=x onerror=alert(1)>\n\nThe end.\n"
SAVES = "**/api/documents/*/text"


def editor(page):
    return page.get_by_role("textbox", name="Text", exact=True)


def type_at(page, place, text):
    editor(page).press(f"Control+{place}")
    page.keyboard.type(text)


def test_two_editors_and_an_agent_lose_no_edit(towline, page, new_page, expected_errors):
    expected_errors += ["409", "ERR_FAILED", "404.*/api/documents/APP-D1"]
    towline.post("documents", project="APP", title="Plan", text=PLAN)
    other = signed_in(new_page(), towline)
    edit_together(towline, page, other)
    other.close()
    watch_an_agent(towline, page)


def edit_together(towline, page, other):
    for one in (page, other):
        one.goto(f"{towline.url}/d/APP-D1")
        expect(one.get_by_role("article")).to_contain_text("<img src=x onerror=alert(1)>")
        one.get_by_role("radio", name="Edit").check()

    def expect_everywhere(text):
        for one in (page, other):
            expect(editor(one).locator(".cm-line")).to_have_text(text.split("\n"))
        until(lambda: page.title() and towline.get("documents/APP-D1/text")["text"] == text)

    # One's save is held up, while the other saves and the first types on.
    # Playwright calls a route only during a call of its own, such as `title`.
    held = []
    page.route(SAVES, lambda route: route.continue_() if held else held.append(route))
    type_at(page, "Home", "First\n")
    until(lambda: page.title() and held)
    type_at(other, "End", "Last")
    until(lambda: towline.get("documents/APP-D1/text")["text"].endswith("Last"))
    page.keyboard.type("Second\n")
    held[0].continue_()
    expect_everywhere(text := f"First\nSecond\n{PLAN}Last")
    expect(page.locator(".doc-changed")).to_have_text("Last")
    page.unroute(SAVES)

    # Both change one word. The later one's text outlasts an outage and a reload.
    other.route(SAVES, lambda route: route.abort())
    editor(other).press("Control+End")
    other.keyboard.press("Shift+Home")
    other.keyboard.insert_text("Theirs")
    type_at(page, "End", "ing")
    until(lambda: towline.get("documents/APP-D1/text")["text"].endswith("Lasting"))
    other.unroute(SAVES)
    other.reload()
    expect(editor(other)).to_contain_text("Theirs")
    expect(other.get_by_role("alert")).to_contain_text("was changed meanwhile")
    button(other, "Keep both").click()
    expect_everywhere(f"{text}ing\nTheirs")


def watch_an_agent(towline, page):
    edits = '{"key": "APP-D1", "edits": [{"old": "Monday", "new": "Friday"}]}'
    script = f"""towline tool call open_document '{{"key": "APP-D1"}}'
await edit
towline tool call edit_document '{edits}'"""
    key = towline.add_ticket()
    towline.add_agent("writer", script)
    towline.post(f"tickets/{key}/start", agent="writer")
    page.goto(f"{towline.url}/t/{key}")
    doc = page.get_by_role("tabpanel", name="Plan")

    # The terminal takes the focus as it opens, and with it any selection.
    expect(page.get_by_role("log")).to_contain_text("revision")
    expect(doc.locator("strong")).to_have_text("ship")
    doc.get_by_text("We ship on Monday.").evaluate("line => getSelection().selectAllChildren(line)")
    button(doc, "Comment on this").click()
    doc.get_by_role("textbox", name="Add a comment").fill("Too soon")
    button(doc, "Comment").click()
    anchored = doc.locator(".doc-anchor")
    expect(anchored).to_have_text(["We", "ship", "on Monday."])

    towline.release("edit")
    expect(doc.locator(".doc-changed")).to_have_text("Friday")
    expect(button(doc, f"Changed by Coder on {key}")).to_be_visible()
    expect(anchored).to_have_text(["We", "ship", "on", "Friday", "."])
    page.goto(f"{towline.url}/d/APP-D1")
    button(page, "Comments").click()
    expect(page.get_by_role("complementary")).to_contain_text("Too soon")
    expect(page.locator(".doc-changed")).to_have_text("Friday")
    check_looks(page)
    button(page, "Versions").click()
    page.get_by_role("button", name="Created").click()
    button(page, "Restore this version").click()
    expect(page.get_by_role("article", name="Plan")).to_contain_text("We ship on Monday.")

    towline.cli("doc", "delete", "APP-D1")
    button(page, "Erase for good").click()
    expect(page.get_by_role("dialog")).to_contain_text("nothing brings them back")
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page).to_have_url(f"{towline.url}/documents?project=APP")
    assert "There is no document" in towline.fails("doc", "erase", "APP-D1")


def test_a_missing_folder_is_made_only_at_a_second_press(towline, page, repo):
    page.goto(f"{towline.url}/documents")
    button(page, "Use a folder").click()
    button(page, "Use this folder").click()
    expect(button(page, "Create the folder")).to_be_visible()
    assert not (repo / "docs").exists()
    page.get_by_label("Folder", exact=True).press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert (repo / "docs").is_dir()
