"""Pull requests on a real Gitea, with the test for its CI."""

import subprocess

import pytest

from tests.support.repos import git
from tests.support.waiting import until


@pytest.mark.always_hosted
def test_the_story_with_webhooks(site, towline):
    site.poll(3600)
    towline.cli("forge", "hook")
    work_is_mended_reviewed_updated_and_merged(site, towline)


@pytest.mark.laptop_only
def test_the_story_with_polling_alone(site, towline):
    site.poll(0.3)
    work_is_mended_reviewed_updated_and_merged(site, towline)


def work_is_mended_reviewed_updated_and_merged(site, towline):
    site.report(git(site.repo, "rev-parse", "main"), "success")
    issue = site.owner.do(f"{site.path}/issues", title="It is missing")
    key = towline.add_ticket("Make it", "With care.")
    towline.cli("ticket", "edit", key, "--closes", issue["html_url"])
    towline.cli("start", key)
    worktree = towline.worktree(towline.reach(key, "review")["ticket"])
    assert "/pulls/2" in towline.cli("merge", key)
    made = site.owner.read(f"{site.path}/pulls/2")
    assert (made["title"], made["body"]) == (
        "Make it",
        "With care.\n\nTicket: APP-1\n\n- [ ] Tested",
    )

    site.report(first := made["head"]["sha"], "failure", "error: the greeting is missing")
    second = site.next_head(key, first)
    site.gitea.stranger.do(f"{site.path}/issues/2/comments", body="Write a marker file")
    comment = {"path": "APP-1.txt", "new_position": 1, "body": "Say goodbye"}
    review = f"{site.path}/pulls/2/reviews"
    site.gitea.teammate.do(review, event="REQUEST_CHANGES", body="Nearly", comments=[comment])
    third = site.next_head(key, second)
    (item,) = until(lambda: [i for i in towline.get("inbox")["items"] if i["kind"] == "outsider"])
    assert "marker file" in item["detail"]

    for number in range(2):
        site.colleague_pushes("main", {f"other-{number}.txt": "More\n"})
    site.report(third, "success")
    until(lambda: site.pull(key)["merging"] == "teammate asked for changes")
    assert site.pull(key)["head"] == third
    assert "merging: teammate asked for changes" in towline.cli("ticket", "list")
    site.gitea.teammate.do(review, event="APPROVED")
    site.report(fourth := site.next_head(key, third), "success")
    towline.cli("wait", key, "--for", "done", "--timeout", "60")

    assert site.on_main("APP-1.txt").splitlines() == [
        "Make it",
        "greeting is missing",
        "Say goodbye",
    ]
    merged = site.owner.read(f"{site.path}/pulls/2")
    assert (merged["head"]["sha"], merged["merge_commit_sha"]) == (
        fourth,
        towline.attempt(key)["commit"],
    )
    assert len([kind for kind, _ in towline.entries(key) if kind == "user"]) == 3
    until(lambda: site.branches() == ["refs/heads/main"] and not worktree.exists())
    until(lambda: site.owner.read(f"{site.path}/issues/1")["state"] == "closed")
    assert towline.get("inbox")["items"] == []


@pytest.mark.laptop_only
def test_a_colleagues_push_and_later_work_are_kept_and_abandon_tidies_up(site, towline):
    site.poll(0.3)
    # Last week's pull request, from a branch of the name that the next attempt gets.
    git(site.other, "push", "origin", "origin/main:refs/heads/towline/app-1-make-it")
    site.colleague_pushes("towline/app-1-make-it", {"old.txt": "Old\n"})
    site.owner.do(f"{site.path}/pulls", head="towline/app-1-make-it", base="main", title="Old")
    site.squash_and_delete_branch(1)
    # Gitea's queue closes a deleted branch's pull requests up to seconds later, newer ones too.
    feed = f"{site.path}/activities/feeds"
    until(lambda: any(done["op_type"] == "delete_branch" for done in site.owner.read(feed)))
    key, pull = site.opened()
    assert (pull["number"], pull["state"], towline.attempt(key)["state"]) == (2, "open", "active")
    assert pull["branch"] == "towline/app-1-make-it"

    # The branch is rewritten here, while a colleague adds to it there.
    worktree = towline.worktree(key)
    site.colleague_pushes(pull["branch"], {"theirs.txt": "Theirs\n"})
    git(worktree, "commit", "--amend", "-m", "Reworded")
    towline.cli("pr", "open", key)
    assert (worktree / "theirs.txt").exists()
    git(worktree, "commit", "--amend", "-m", "Reworded again")
    assert towline.json("pr", "edit", key, "--draft")["state"] == "draft"
    assert towline.json("pr", "open", key, "--ready")["state"] == "open"

    # It is merged on the forge, while a program of the user's writes more in the worktree.
    with subprocess.Popen(["tee", "later.txt"], stdin=subprocess.PIPE, cwd=worktree) as writer:
        until((worktree / "later.txt").exists)
        site.squash_and_delete_branch(2)
        attempt = towline.reach(key, "merged")
        writer.stdin.write(b"Later\n")
    assert towline.get(f"tickets/{key}")["stage"] == "done"
    assert "Cleanup waits for what is running in the worktree: tee" in attempt["problem"]["message"]
    assert "not merged: later.txt" in attempt["problem"]["message"]
    assert (worktree / "later.txt").read_text() == "Later\n"
    assert site.on_main("theirs.txt") == "Theirs"

    key, pull = site.opened()
    assert towline.json("abandon", key, "--wont-do")["stage"] == "wont_do"
    until(lambda: f"refs/heads/{pull['branch']}" not in site.branches())
    assert site.owner.read(f"{site.path}/pulls/3")["state"] == "closed"

    git(site.other, "push", "origin", "origin/main:refs/heads/feature")
    site.colleague_pushes("feature", {"begun.txt": "Begun\n"})
    site.owner.do(f"{site.path}/pulls", head="feature", base="main", title="Begun")
    towline.cli("start", key := towline.add_ticket("Make it"), "--pull", "4")
    towline.reach(key, "review")
    until(lambda: site.pull(key)["head"] == git(towline.worktree(key), "rev-parse", "HEAD"))
    until(lambda: towline.run("merge", key).returncode == 0)
    towline.reach(key, "merged")
    assert (site.on_main("begun.txt"), site.on_main(f"{key}.txt")) == ("Begun", "Make it")
    assert "refs/heads/feature" in site.branches()
