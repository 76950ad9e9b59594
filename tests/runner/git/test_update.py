from concurrent.futures import ThreadPoolExecutor

from tests.runner.git.helpers import changed, diverge, merge, refused, state, tip
from tests.support.repos import commit, git, write_files
from towline_runner.git.update import update_from_base


def update(worktree, keep_conflicts=False):
    return update_from_base(worktree, keep_conflicts=keep_conflicts)


def test_an_attempt_that_is_up_to_date_is_left_alone(worktree):
    write_files(worktree.path, {"a.txt": "edited\n"})
    before = state(worktree.path)
    assert update(worktree) == []
    assert state(worktree.path) == before


def test_dirty_attempts_update_at_once_without_the_stash(repository, cloned, start):
    for setting in ("merge.autoStash", "rebase.autoStash"):
        git(cloned, "config", setting, "true")
    git(cloned, "config", "merge.ff", "false")
    write_files(cloned, {"a.txt": "stashed\n"})
    git(cloned, "stash")
    stash = git(cloned, "stash", "list", "--format=%H")
    worktrees = [start(cloned), start(cloned)]
    for worktree in worktrees:
        write_files(worktree.path, {worktree.name: "x\n"})
    commit(repository, {"foreign.txt": "x\n"})
    git(cloned, "fetch")

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(update, worktrees)) == [[], []]
        assert [changed(worktree) for worktree in worktrees] == [["APP-1"], ["APP-2"]]
        assert all((worktree.path / "foreign.txt").exists() for worktree in worktrees)
        list(pool.map(merge, worktrees))
    assert git(cloned, "stash", "list", "--format=%H") == stash


def test_a_refused_conflict_changes_nothing(repository, worktree):
    commit(repository, {"a.txt": "theirs\n"})
    write_files(worktree.path, {"a.txt": "ours\n"})
    before = state(worktree.path)
    with refused("conflict") as caught:
        update(worktree)
    assert caught.value.files == ["a.txt"]
    assert state(worktree.path) == before


def test_kept_conflicts_merge_once_their_markers_are_edited_away(repository, worktree):
    diverge(repository, worktree)
    write_files(worktree.path, {"new.txt": "new\n"})
    assert update(worktree, keep_conflicts=True) == ["a.txt"]
    assert (worktree.path / "a.txt").read_text().endswith("\n>>>>>>> main\n")
    assert update(worktree, keep_conflicts=True) == ["a.txt"]
    with refused("conflict"):
        merge(worktree)
    git(worktree.path, "add", "a.txt")
    with refused("conflict"):
        merge(worktree)

    write_files(worktree.path, {"a.txt": "both\n"})
    merge(worktree)
    assert (repository / "a.txt").read_text() == "both\n"
    assert (repository / "new.txt").exists()
    assert changed(worktree) == []


def test_an_ignored_file_that_the_base_now_tracks_is_kept(repository, worktree):
    diverge(repository, worktree)
    commit(repository, {".env": "shared\n"})
    write_files(worktree.path, {".env": "mine\n"})
    with refused("checkout_dirty"):
        update(worktree, keep_conflicts=True)
    assert (worktree.path / ".env").read_text() == "mine\n"


def test_a_branch_of_the_users_that_the_agent_checked_out_does_not_move(repository, worktree):
    git(worktree.path, "checkout", "-b", "mine")
    before = tip(repository, "mine")
    commit(repository, {"foreign.txt": "x\n"})
    write_files(worktree.path, {"new.txt": "x\n"})
    update(worktree)
    assert tip(repository, "mine") == before
    assert changed(worktree) == ["new.txt"]


def test_a_stale_lock_is_named_and_kept(repository, worktree):
    commit(repository, {"foreign.txt": "x\n"})
    write_files(worktree.path, {"new.txt": "x\n"})
    before = state(worktree.path)
    (repository / ".git/worktrees/APP-1/index.lock").touch()
    with refused("git_failed") as caught:
        update(worktree)
    assert "index.lock" in caught.value.message
    assert state(worktree.path) == before
