"""An attempt's tabs and panes, the grid of all agents, and the list of worktrees."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import PHONE, signed_in
from tests.e2e.browser.looks import check_looks
from tests.e2e.browser.steps import button, confirm
from tests.support.frames import install_stand_in
from tests.support.repos import commit, write_files
from tests.support.waiting import until

pytestmark = pytest.mark.laptop_only

MARKUP = "<img src=x onerror=alert(1)>"
# Markup as text, as a title and as a link's text; a link to script; a write to the clipboard.
HOSTILE = rf"""printf '\033]0;{MARKUP}\007\033]52;c;aGk=\007'
printf '\033]8;;javascript:alert(1)\033\\{MARKUP}\033]8;;\033\\ javascript:alert(1)\n'"""


@pytest.fixture
def instance(instance):
    return install_stand_in(instance)


def tab(page, name):
    return page.get_by_role("tab", name=name, exact=True)


def expect_panes(page, *panes):
    """Each pane as the names of its tabs."""
    names = [re.compile("^" + r"\d*".join(pane.split()) + r"\d*$") for pane in panes]
    expect(page.get_by_role("tablist")).to_have_text(names)


def test_panes_are_arranged_and_kept_across_reloads_and_devices(towline, page, new_page):
    key = towline.work_on(f"mkdir -p src/d%41; seq 90 > src/d%41/count.py; touch '{MARKUP}'")
    page.goto(f"{towline.url}/t/{key}?file=src/d%2541/count.py&line=80")
    expect(page.locator("[role=tabpanel] [aria-current]")).to_have_text("8080")
    expect_panes(page, "Agent Description Timeline", "Changes Files count.py")

    button(page, "Open a shell").click()
    button(page, "Arrange Shell").click()
    page.get_by_role("menuitem", name="Split down").click()
    shell = page.get_by_role("tabpanel", name="Shell")
    shell.get_by_role("log").click()
    page.keyboard.type("echo $((6 * 7))\n")
    expect(shell).to_contain_text("42")
    file = page.get_by_role("tabpanel", name="count.py")
    tab(page, "Files").drag_to(file, target_position={"x": 20, "y": 300})
    expect_panes(page, "Agent Description Timeline", "Shell", "Files", "Changes count.py")
    border = page.get_by_role("separator", name="Width of the panes").first
    border.hover()
    page.mouse.down()
    page.mouse.move(800, 400)
    page.mouse.up()
    border.press("ArrowLeft")
    width = shell.bounding_box()["width"]
    assert 500 < width < 570

    page.get_by_role("treeitem", name="src", exact=True).click()
    expect(page.get_by_role("treeitem")).to_contain_text(["src", "d%41", MARKUP, "app.txt"])
    page.keyboard.press("t")
    page.keyboard.type("rdme")
    expect(page.get_by_role("treeitem")).to_have_text(["README.md"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="README.md")).to_contain_text("# App")
    check_looks(page)

    opened = []
    browser = page.context.new_cdp_session(page)
    browser.on("Page.frameRequestedNavigation", lambda event: opened.append(event["url"]))
    browser.send("Page.enable")
    button(page, "Open in editor").click()
    page.get_by_role("menuitem", name="Zed").click()
    until(lambda: page.title() and opened == [f"zed://file{towline.worktree(key)}"])

    path = f"attempts/{towline.attempt(key)['id']}/layout"
    until(lambda: towline.get(path)["layout"]["current"] == "file:README.md")
    other = signed_in(new_page(), towline)
    other.goto(f"{towline.url}/t/{key}")
    expect_panes(
        other, "Agent Description Timeline", "Shell", "Files", "Changes count.py README.md"
    )
    shell = other.get_by_role("tabpanel", name="Shell")
    expect(shell).to_contain_text("42")
    assert shell.bounding_box()["width"] == width

    phone = signed_in(new_page(viewport=PHONE, has_touch=True, is_mobile=True), towline)
    phone.goto(f"{towline.url}/t/{key}")
    expect(phone.get_by_role("tabpanel")).to_contain_text("# App")
    button(phone, "Close README.md").tap()
    tab(phone, "Files").tap()
    expect(phone.get_by_role("treeitem", name="app.txt")).to_be_visible()
    check_looks(phone)
    until(lambda: towline.get(path)["layout"]["current"] == "files")

    button(other, "Close Shell").click()
    other.reload()
    expect_panes(other, "Agent Description Timeline", "Files", "Changes count.py")
    button(other, "Arrange Files").click()
    other.get_by_role("menuitem", name="Reset the layout").click()
    expect_panes(other, "Agent Description Timeline", "Changes Files")


def test_the_grid_shows_every_agent_live_and_worktrees_can_be_freed(towline, repo, page, phone):
    commit(repo, {".gitignore": "node_modules/\n"})
    page.keyboard.type("ga")
    expect(page.get_by_role("heading", name="No agent is at work")).to_be_visible()
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    plain, talker = towline.add_ticket(MARKUP), towline.add_ticket("Run npm test")
    agent = towline.add_agent("plain", f"{HOSTILE}\nread word; echo $word > heard.txt")
    towline.post(f"tickets/{plain}/start", agent=agent)
    towline.post(f"tickets/{talker}/start", agent="claude")

    first, second = (page.get_by_role("article", name=key) for key in (plain, talker))
    printed = first.get_by_role("log").get_by_text(MARKUP).first
    expect(printed).to_be_visible()
    printed.click(force=True, position={"x": 30, "y": 5})
    expect(button(second, "Deny")).to_be_visible()
    check_looks(page)
    page.keyboard.type("hello\n")
    expect(first).to_contain_text("Ready for review")
    assert (dialogs, page.context.pages, page.locator("main img").count()) == ([], [page], 0)
    assert MARKUP not in page.title()

    page.get_by_role("radio", name="At work").check()
    expect(first).to_be_hidden()
    phone.goto(f"{towline.url}/agents?show=waiting")
    tile = phone.get_by_role("article", name=talker)
    button(tile, "Allow").tap()
    button(tile, "Write to the agent").tap()
    phone.keyboard.type("Say more")
    check_looks(phone)
    page.get_by_role("radio", name="All").check()
    button(tile, "Send").tap()
    expect(second.get_by_role("log").get_by_text("Say more", exact=True)).to_have_count(2)

    worktree = towline.worktree(plain)
    write_files(worktree, {"node_modules/big.js": "x" * 2_000_000})
    for device in (page, phone):
        device.get_by_role("link", name="Worktrees").click()
        expect(button(device, "Clean 2.0 MB")).to_be_visible()
        check_looks(device)
    button(phone, "Clean 2.0 MB").tap()
    expect(phone.get_by_text("Freed 2.0 MB.")).to_be_visible()
    assert not (worktree / "node_modules").exists()
    rows = page.get_by_role("main").get_by_role("listitem")
    button(rows.first, "Delete").click()
    confirm(page, "Delete")
    expect(rows).to_have_count(1)
    towline.cli("restore", plain)
    expect(rows).to_have_count(2)
    assert (worktree / "heard.txt").read_text() == "hello\n"
