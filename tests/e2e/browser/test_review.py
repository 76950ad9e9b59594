import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.looks import check_looks
from tests.e2e.browser.steps import button, confirm
from tests.support.repos import commit, git, write_files
from tests.support.reviewed import Work, png

pytestmark = pytest.mark.laptop_only

CART = "".join(f"def price_{n}(items):\n    return total(items) * {n}\n\n" for n in range(40))
TAXED = CART.replace("total(items) * 3\n", "total(items) * tax\n").replace("* 25\n", "* 25 + 1\n")
MARKUP = "<img src=x onerror='window.hit=1'>"
TESTS = (
    '[[test]]\nname = "unit"\ncommand = "grep -q rate src/cart.py || { echo no rate; exit 1; }"\n'
)


def changes_of(page):
    return page.get_by_role("region", name="Changes")


def choose(page, menu, item):
    button(changes_of(page), menu).click()
    page.get_by_role("menuitem", name=item).click()


def test_a_review_from_the_first_comment_to_the_revert(towline, repo, page):
    before = {"src/cart.py": CART, "src/logo.png": png(64, 48, (200, 40, 40)), "src/old.md": CART}
    commit(repo, before | {".towline/project.toml": TESTS})
    towline.cli("trust", "--yes", cwd=repo)
    files = {"src/cart.py": TAXED, "src/logo.png": png(96, 64, (10, 120, 115)), "uv.lock": "pin\n"}
    files |= {f"web/{MARKUP}.svg": f"{MARKUP}\n<script>window.hit = 1</script>\nad\u202emin\n"}
    work = Work(towline, files | {"src/table.bin": b"\0\1"}, "mv src/old.md src/new.md")
    page.goto(f"{towline.url}/t/{work.key}")
    changes = changes_of(page)
    expect(changes.locator(".hljs-keyword").first).to_have_text("return")
    expect(changes.locator("ins")).to_have_text(["tax", " + ", "1"])  # The number has a colour.
    button(changes, "Run tests").click()
    button(changes, "unit failed").click()
    expect(page.get_by_role("dialog")).to_contain_text("no rate")
    confirm(page, "Done")

    # Context, and comments on a line and on a range.
    button(changes, "Show 7 unchanged lines").click()
    expect(changes).to_contain_text("def price_0")
    button(changes, "Comment on line 11").click()
    page.keyboard.type("Call it `rate`")
    page.keyboard.press("Control+Enter")
    expect(changes.get_by_role("article", name="Draft on line 11")).to_be_visible()
    button(changes, "Comment on line 76").drag_to(button(changes, "Comment on line 77"))
    changes.get_by_label("Your comment on lines 76 to 77").fill(f"Why one more? {MARKUP}")
    page.reload()
    expect(changes.get_by_label("Your comment on lines 76 to 77")).to_have_value(re.compile("Why"))
    expect(changes.get_by_role("article", name="Draft on line 11")).to_contain_text("Call it rate")

    # The other kinds of file, by the tree and the keys.
    button(changes, "Fill the window").click()
    button(changes, "Show side by side").click()
    expect(button(changes, "Comment on old line 10")).to_be_visible()
    check_looks(page)
    page.keyboard.press("v")
    expect(changes).to_contain_text("1 of 6 viewed")
    expect(changes.get_by_role("figure")).to_contain_text(["Before · 64", "After · 96"])
    expect(changes).to_contain_text(re.compile("src/old.md → src/new.md.*Renamed.*Binary file"))
    changes.get_by_role("navigation").get_by_role("button", name="onerror").click()
    expect(changes).to_contain_text("<script>window.hit = 1</script>")
    expect(changes).to_contain_text("adU+202Emin")
    check_looks(page)
    button(changes, "Show the diff").click()
    expect(changes).to_contain_text("+pin")

    # One message, with the comment that was still in its form.
    work.will_write({"src/cart.py": "# Prices\n" + TAXED.replace("tax", "rate")})
    page.keyboard.press("r")
    page.get_by_label("Summary").fill("Nearly there")
    page.keyboard.press("Control+Enter")
    told = r"Nearly there.*line 11.*\* tax.*Call it `rate`.*lines 76 to 77.*price_25.*Why one more"
    assert re.search(told, work.prompt(), re.S)

    # The hunk that has only moved stays viewed, and the test's result is no longer of these files.
    changes.get_by_role("navigation").get_by_role("button", name="cart.py").click()
    expect(changes.get_by_label("Viewed lines 75 to 81")).to_be_checked()
    expect(changes.get_by_label("Viewed lines 9 to 15")).not_to_be_checked()
    expect(changes.get_by_text("Outdated")).to_have_count(1)
    expect(button(changes, "unit failed before the last change")).to_be_visible()
    check_looks(page)
    button(changes, "Show what is new").click()
    expect(changes.locator("ins")).to_have_text(["rate"])
    button(changes, "Run tests").click()
    expect(button(changes, "unit passed")).to_be_visible()
    button(changes, "Review").click()
    confirm(page, "Approve")
    expect(changes).to_contain_text(re.compile("Approved by.*Nothing is new"))

    # A rewind outdates the approval, and its undoing brings that back.
    choose(page, "Since my last review", "Turn 2")
    expect(changes).to_contain_text("# Prices")
    check_looks(page)
    page.keyboard.press("Escape")
    button(changes, "Rewind to before").click()
    expect(changes).to_contain_text("Changed since")
    assert (work.worktree / "src/cart.py").read_text() == TAXED
    button(page, "Undo").click()
    expect(changes).to_contain_text("Approved by")

    # What is written after the approval does not land unasked.
    button(page, "Merge").click()
    expect(page.get_by_label("Commit message")).not_to_be_empty()
    write_files(work.worktree, {"late.txt": "unseen\n"})
    confirm(page, "Merge")
    expect(button(page.get_by_role("dialog"), "Merge anyway")).to_be_enabled()
    assert not (repo / "uv.lock").exists()
    confirm(page, "Merge anyway")
    button(changes, "Revert").click()
    assert (repo / "late.txt").exists()
    confirm(page, "Revert")
    expect(changes).to_contain_text("Reverted as")
    assert (repo / "src/cart.py").read_text() == CART
    assert page.evaluate("window.hit") is None


def test_overlap_a_rebase_and_a_review_on_a_phone(towline, repo, phone):
    first = Work(towline, {"app.txt": "uno\ntwo\n"})
    work = Work(towline, {"app.txt": "eins\ntwo\n", "src/shop/cart.py": TAXED})
    phone.get_by_role("tab", name="In progress").tap()
    card = phone.get_by_role("article", name=work.key)
    expect(card).to_contain_text(f"Conflicts with {first.key}")
    towline.post(f"tickets/{first.key}/merge")
    expect(card).to_contain_text("Conflicts with its base")
    check_looks(phone)
    card.get_by_role("link").first.tap()
    button(phone, "Conflicts with main").tap()
    expect(phone.get_by_role("dialog")).to_contain_text("Conflicts in app.txt")
    confirm(phone, "Done")

    phone.get_by_role("tab", name="Changes").tap()
    changes = changes_of(phone)
    conflicts = changes.get_by_role("region", name="Conflicts")
    choose(phone, "More on the changes", "Merge main in")
    button(conflicts, "Abort").tap()
    expect(conflicts).to_be_hidden()
    choose(phone, "More on the changes", "Rebase onto main")
    expect(conflicts).to_contain_text("app.txthas markers")
    expect(button(conflicts, "Continue")).to_be_disabled()
    expect(phone.get_by_role("status", name="Status")).to_have_text("Conflict")
    expect(button(phone, "Hand to the agent")).to_have_count(1)
    check_looks(phone)
    work.will_write({"app.txt": "uno, eins\ntwo\n"})
    button(conflicts, "Hand to the agent").tap()
    assert "app.txt" in work.prompt()
    button(conflicts, "Continue").tap()
    expect(conflicts).to_be_hidden()
    assert git(work.worktree, "rev-parse", "HEAD~") == git(repo, "rev-parse", "main")
    expect(button(phone, "Conflicts with main")).to_be_hidden()

    changes.get_by_label("Viewed app.txt").tap()
    button(changes, "File tree").tap()
    check_looks(phone)
    changes.get_by_role("navigation").get_by_role("button", name="cart.py").tap()
    button(changes, "Comment on line 2").tap()
    button(changes, "Line above too").tap()
    changes.get_by_label("Your comment on lines 1 to 2").fill("Always nothing")
    check_looks(phone)
    button(changes, "Add draft").tap()
    button(changes, "Delete the draft").tap()
    button(phone, "Undo").tap()
    button(changes, "Edit the draft").tap()
    changes.get_by_label("Your comment on lines 1 to 2").fill("Always zero")
    button(changes, "Save").tap()
    button(changes, "Review (1)").tap()
    check_looks(phone)
    confirm(phone, "Only comment")
    work.will_write({})
    button(changes, "1 review").tap()
    check_looks(phone)
    confirm(phone, "Send to the agent")
    assert "Always zero" in work.prompt()
