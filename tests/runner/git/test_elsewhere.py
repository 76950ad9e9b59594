"""Merges that someone else has made, the strategy rebase, and rerere."""

import pytest

from tests.runner.git.helpers import changed, diverge, merge, refused, shelf_of, state, tip
from tests.support.repos import commit, git, write_files, write_script
from towline_runner.attempts.sightings import Sightings
from towline_runner.git.base import read_base
from towline_runner.git.cli import Git
from towline_runner.git.conflicts import hunks_of, merged_since
from towline_runner.git.elsewhere import Merged, build_on_merge, work_beyond
from towline_runner.git.merge import was_squashed
from towline_runner.git.rebase import continue_update, rebase_onto_base
from towline_runner.git.revert import propose_revert, revert_merge
from towline_runner.git.update import update_from_base


@pytest.fixture
def three(repository, worktree):
    for number, files in enumerate([{"a.txt": "1\n"}, {"a.txt": "2\n"}, {"new.txt": "3\n"}]):
        commit(worktree.path, files, f"Step {number}")
    commit(repository, {"b.txt": "moved\n"})
    return worktree


def watcher(worktree):
    seen, shelf = Sightings(), shelf_of(worktree)

    def look(*, read=False):
        version = shelf.read().version if read else shelf.latest()
        base = read_base(Git(worktree.repository), "main")
        return seen.look(shelf, version, base, base.tips)

    assert look(read=True) is None
    return look


def land(repository, branch, how):
    if how == "squash":
        git(repository, "merge", "--squash", branch)
        git(repository, "commit", "-m", "Squashed")
    else:
        git(
            repository, *{"rebase": ["cherry-pick", f"..{branch}"], "merge": ["merge", branch]}[how]
        )
    return tip(repository)


@pytest.mark.parametrize("how", ["squash", "rebase", "merge"])
def test_a_merge_is_noticed_and_can_be_reverted_whole(repository, three, how):
    look, head = watcher(three), tip(three.path)
    landed = land(repository, three.branch, how)
    commit(repository, {"new.txt": "3\n", "later.txt": "x\n"})
    commit(three.path, {"extra.txt": "x\n"}, "One more")
    merged = look()
    assert merged.commit == landed
    assert work_beyond(three, merged).endswith(f"{tip(three.path)[:7]} One more")
    git(three.path, "reset", "--hard", head)
    assert work_beyond(three, merged) is None

    # A forge says only which commits they were.
    proposed = propose_revert(three, Merged(landed, head), message="Revert\n", timeout=60)
    revert = revert_merge(three, landed, message="Revert\n", timeout=60, elsewhere=merged)
    for undone in (proposed, revert):
        differs = git(repository, "diff", "--name-only", three.first_commit, undone)
        assert differs.split() == ["b.txt", "later.txt"]
    assert look() is None
    build_on_merge(three, merged)
    assert changed(three) == []


def test_work_that_a_person_finishes_commits_and_merges_is_noticed(repository, worktree):
    write_files(worktree.path, {"a.txt": "rough\n"})
    look = watcher(worktree)
    head = commit(worktree.path, {"a.txt": "polished\n"})
    git(repository, "merge", "--ff-only", worktree.branch)
    assert (merged := look()).commit == head
    assert work_beyond(worktree, merged) is None


def test_shared_changes_and_a_moving_base_are_no_merge(repository, start):
    idle, whole, part, twin = (start(repository) for _ in range(4))
    write_files(whole.path, {"a.txt": "same\n", "b.txt": "own\n"})
    write_files(part.path, {"a.txt": "same\n"})
    write_files(twin.path, {"twin.txt": "x\n"})
    looks = [watcher(one) for one in (idle, whole, part, twin)]
    commit(repository, {"a.txt": "same\n", "other.txt": "x\n"})
    write_files((other := start(repository)).path, {"twin.txt": "x\n"})
    merge(other)
    assert [look() for look in looks] == [None] * 4
    for one in (idle, part):
        update_from_base(one, keep_conflicts=False)
    assert [look(read=True) for look in looks] == [None] * 4


def test_a_rebase_lands_each_commit_through_the_hooks_and_is_reverted_whole(repository, three):
    git(three.path, "commit", "--amend", "--no-edit", "--author", "Someone <one@example.com>")
    commit(three.path, {"key.txt": "tk_51Hq2mZx91LkPw4\n"})
    git(three.path, "rm", "key.txt")
    with refused("secret_in_changes"):
        merge(three, strategy="rebase", TOKEN="tk_51Hq2mZx91LkPw4")
    git(three.path, "reset", "--hard", "HEAD^")
    update_from_base(three, keep_conflicts=False)
    write_files(three.path, {"left.txt": "x\n"})
    write_script(repository / ".git/hooks/commit-msg", 'printf "\\nHooked\\n" >> "$1"')
    before, merged = tip(repository), merge(three, strategy="rebase")
    assert git(repository, "log", "--format=%an %s: %b", f"{before}..").split("\n")[::2] == [
        "Test User Add a greeting: Hooked",
        "Someone Step 2: Hooked",
        "Test User Step 1: Hooked",
        "Test User Step 0: Hooked",
    ]
    assert not was_squashed(three)
    revert_merge(three, merged, message="Revert\n", timeout=60)
    assert git(repository, "diff", before) == ""


def test_rerere_replays_a_resolution_only_for_those_who_have_it_on(repository, worktree):
    diverge(repository, worktree)
    head = tip(worktree.path)
    git(repository, "config", "rerere.enabled", "true")
    write_files(worktree.path, {"left.txt": "x\n"})
    before = state(worktree.path)
    with refused("conflict"):
        update_from_base(worktree, keep_conflicts=False)
    assert state(worktree.path) == before

    assert update_from_base(worktree, keep_conflicts=True) == ["a.txt"]
    there = Git(worktree.path)
    assert "<<<<<<< HEAD\nours\n=======\ntheirs\n" in hunks_of(there, ["a.txt"], 1000)
    assert hunks_of(there, ["a.txt"], 10) == "… (there are more)"
    assert merged_since(there) == [f"{tip(repository)[:7]} Change some files"]
    write_files(worktree.path, {"a.txt": "both\n"})
    continue_update(worktree)
    for again in (rebase_onto_base, lambda w: update_from_base(w, keep_conflicts=False)):
        git(worktree.path, "reset", "--hard", head)
        assert (again(worktree), (worktree.path / "a.txt").read_text()) == ([], "both\n")

    git(worktree.path, "reset", "--hard", head)
    git(repository, "config", "rerere.enabled", "false")
    assert update_from_base(worktree, keep_conflicts=True) == ["a.txt"]
    write_files(worktree.path, {"a.txt": "both\n"})
    merge(worktree, strategy="rebase")
    assert (was_squashed(worktree), git(repository, "show", "main:a.txt")) == (True, "both")
