import re

import pytest
from playwright.sync_api import expect

from tests.support.repos import git, make_repository
from tests.support.waiting import until


def lane(page, name):
    return page.get_by_role("region", name=name, exact=True)


def scroll_to(page, key):
    lane(page, "To do").hover()
    card = page.locator(f"[data-card={key}]")
    until(lambda: page.mouse.wheel(0, 2000) or card.count())


def test_the_board_follows_changes_made_elsewhere_without_reading_it_again(towline, page):
    towline.cli("ticket", "add", "First", "--project", "APP")
    card = page.locator("[data-card=APP-1]")
    expect(lane(page, "To do").locator(card)).to_contain_text("First")
    # From here on, no read of the board is answered.
    page.route(re.compile("/board"), lambda route: None)

    towline.cli("start", "APP-1", "--agent", towline.add_agent("sh", "await go; echo a > a.txt"))
    expect(lane(page, "In progress").locator(card)).to_contain_text("Working")
    expect(page.get_by_role("heading", name="To do 0")).to_be_visible()
    towline.release("go")
    expect(card).to_contain_text("Ready for review")
    expect(card.get_by_role("img", name="1 added, 0 removed")).to_be_visible()
    expect(page.get_by_role("link", name="Inbox 1")).to_be_visible()

    towline.cli("merge", "APP-1")
    expect(lane(page, "Done").locator(card)).to_contain_text("Merged")
    expect(page.get_by_role("heading", name="Done 1")).to_be_visible()
    expect(page).to_have_title("app · Towline")


@pytest.mark.laptop_only  # Making its tickets takes the emulator a minute.
def test_a_long_column_has_its_true_count_and_is_paged_and_drawn_in_part(towline, page):
    page.goto("about:blank")
    for number in range(1, 301):
        towline.add_ticket(f"Ticket {number}")
    page.goto(f"{towline.url}/p/app")
    expect(page.get_by_role("heading", name="To do 300")).to_be_visible()

    towline.add_ticket("Beyond what is loaded")
    expect(page.get_by_role("heading", name="To do 301")).to_be_visible()
    scroll_to(page, "APP-301")
    cards = page.locator("[data-card]")
    keys = cards.evaluate_all("cards => cards.map(card => card.dataset.card)")
    assert keys == [f"APP-{number}" for number in range(302 - len(keys), 302)]
    assert len(keys) < 40

    # Coming back to the page reads the later pages again, and keeps the reader's place.
    with page.expect_response("**/board/todo?*"):
        page.evaluate("dispatchEvent(new Event('focus'))")
    page.get_by_role("button", name="Actions for APP-301").click()
    page.get_by_role("menuitem", name="Draft").click()
    expect(lane(page, "Draft").locator(cards)).to_contain_text("Beyond what is loaded")
    expect(lane(page, "To do").locator(cards).last).to_contain_text("Ticket 300")
    expect(page.get_by_role("heading", name="To do 300")).to_be_visible()


def test_settings_and_a_tickets_text_are_edited_in_place(towline, page):
    page.get_by_role("button", name="Project settings").click()
    page.get_by_label("Name").fill("Shop")
    page.get_by_label("Permissions").select_option("ask")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Shop")).to_be_visible()
    assert towline.get("projects/APP")["permissions"] == "ask"

    page.goto(f"{towline.url}/t/{towline.add_ticket('Old').lower()}")
    page.get_by_role("textbox", name="Title").fill("New")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Timeline")).to_contain_text('Renamed from "Old"')
    page.get_by_role("button", name="Add a description").click()
    page.get_by_label("Description").fill("## Why")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Why")).to_be_visible()
    ticket = towline.get("tickets/APP-1")
    assert (ticket["title"], ticket["body"]) == ("New", "## Why")


def test_the_base_is_asked_for_only_when_it_cannot_be_told(towline, page, tmp_path):
    towline.configure(grant_from_web=True)
    other = make_repository(tmp_path / "site", branch="red")
    git(other, "branch", "blue")
    git(other, "checkout", "--detach")
    page.get_by_role("button", name="Add a project").click()
    page.get_by_label("Repository folder").fill(str(other))
    expect(page.get_by_label("Base branch")).to_be_hidden()
    page.keyboard.press("Enter")

    page.get_by_label("Base branch").fill("blue")
    page.keyboard.press("Enter")
    page.wait_for_url("**/p/SITE")
    assert towline.get("projects/SITE")["base"] == "blue"


def test_an_unknown_address_says_what_is_missing(towline, page, expected_errors):
    expected_errors.append("status of 404")
    for path, what in {"t/APP-9": "ticket APP-9", "p/NO": "project NO", "else": "page"}.items():
        page.goto(f"{towline.url}/{path}")
        expect(page.get_by_text(f"There is no {what}")).to_be_visible()


@pytest.mark.laptop_only
def test_many_projects_stand_in_the_order_of_their_numbers_with_the_open_one_in_view(towline, page):
    names = [f"Site {number}" for number in range(1, 31)]
    for number, name in enumerate(names, 1):
        towline.post("projects", name=name, key=f"S{number}")
    page.goto(f"{towline.url}/p/S30")
    sidebar = page.get_by_role("navigation", name="Main")
    expect(sidebar.get_by_role("link", name="Site 30")).to_be_in_viewport()

    sidebar.get_by_role("link", name="Overview").click()
    summaries = page.get_by_role("main").get_by_role("heading", level=2)
    expect(summaries).to_contain_text(["app", *names])
