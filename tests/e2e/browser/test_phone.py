"""The harder turns of an attempt, at a phone's width, with a stand-in terminal agent."""

from playwright.sync_api import expect

from tests.e2e.browser.looks import check_fit
from tests.support.repos import commit

AGENT = """
if grep -q '<<<<<<<' app.txt; then
  printf 'both\\ntwo\\n' > app.txt && git commit -qam 'Keep both' && echo 'Resolved the conflict'
else
  printf 'mine\\ntwo\\n' > app.txt && echo 'Edited the first line'
fi
"""


def test_a_conflict_is_shown_and_handed_to_the_agent(towline, repo, phone):
    key = towline.work_on(AGENT)
    commit(repo, {"app.txt": "theirs\ntwo\n"})
    phone.get_by_role("tab", name="In progress").tap()
    check_fit(phone)
    phone.locator(f"[data-card={key}]").get_by_role("link", name="A ticket").tap()
    expect(phone.get_by_role("log", name="Terminal")).to_contain_text("Edited the first line")
    expect(phone.get_by_role("button", name="Update from main")).to_be_visible()
    back = phone.locator("header a[href='/p/APP']")
    assert back.evaluate("link => link.scrollWidth <= link.clientWidth")
    phone.get_by_role("tab", name="Changes").tap()
    expect(phone.get_by_role("region", name="Changes")).to_contain_text("mine")

    phone.get_by_role("button", name="Merge").tap()
    expect(phone.get_by_label("Commit message")).to_have_value(f"A ticket ({key})")
    phone.get_by_label("Commit message").fill("Keep both lines")
    phone.get_by_role("dialog").get_by_role("button", name="Merge").tap()
    conflict = phone.get_by_role("article", name="It conflicts with main")
    expect(conflict).to_contain_text("app.txt")
    expect(phone.get_by_role("status", name="Status")).to_have_text("Conflict")
    check_fit(phone)

    conflict.get_by_role("button", name="Hand to the agent").tap()
    expect(phone.get_by_role("region", name="Changes")).to_contain_text("both")
    phone.get_by_role("tab", name="Agent").tap()
    expect(phone.get_by_role("log", name="Terminal")).to_contain_text("Resolved the conflict")
    phone.get_by_role("button", name="Merge").tap()
    expect(phone.get_by_label("Commit message")).to_have_value("Keep both lines")
    phone.get_by_role("dialog").get_by_role("button", name="Merge").tap()
    expect(phone.get_by_role("status", name="Status")).to_contain_text("Merged")
    assert (repo / "app.txt").read_text() == "both\ntwo\n"


def test_an_attempt_is_abandoned_after_a_question_and_restored(towline, phone):
    key = towline.work_on("echo precious > notes.txt", "Take notes")
    worktree = towline.worktree(key)
    phone.get_by_role("button", name="Open navigation").tap()
    phone.get_by_role("list", name="In flight").get_by_role("link", name="Take notes").tap()
    status = phone.get_by_role("status", name="Status")
    expect(status).to_have_text("Ready for review")

    phone.get_by_role("button", name=f"Actions for {key}").tap()
    phone.get_by_role("menuitem", name="Abandon").tap()
    expect(phone.get_by_role("dialog")).to_contain_text("The work is saved first")
    assert towline.attempt(key)["status"] == "review"
    phone.get_by_role("button", name="Abandon").tap()
    expect(status).to_contain_text("Abandoned")
    assert not worktree.exists()

    phone.get_by_role("button", name="Restore").tap()
    expect(phone.get_by_role("button", name="Merge")).to_be_visible()
    assert (towline.worktree(key) / "notes.txt").read_text() == "precious\n"
    phone.get_by_role("tab", name="Timeline").tap()
    expect(phone.get_by_role("list", name="Timeline")).to_contain_text("Restored attempt 1")
