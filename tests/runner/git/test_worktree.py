import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.runner.git.helpers import branches, changed, crashes, files_of, merge, refused, tip
from tests.support.repos import commit, git, make_repository, write_files, write_script
from towline_runner.git.worktree import worktree_exists


def test_a_start_takes_two_git_commands(repository, cloned, start, monkeypatch):
    newest = commit(repository, {"new.txt": "new\n"})
    git(cloned, "fetch")
    assert not crashes(monkeypatch, lambda: start(cloned, "APP-12"), 2)
    worktree = start(cloned, "APP-12")
    assert worktree.branch == "towline/app-12-add-a-greeting"
    assert tip(worktree.path) == newest


def test_a_local_base_with_commits_of_its_own_is_the_start(repository, cloned, start):
    commit(repository, {"theirs.txt": "x\n"})
    git(cloned, "fetch")
    local = commit(cloned, {"mine.txt": "x\n"})
    assert tip(start(cloned).path) == local


def test_any_title_gives_a_distinct_short_branch(repository, start):
    titles = [
        "添加问候",
        "添加问候",
        "🎉",
        "word " * 100,
        "x" * 500,
        "../a//b..lock",
        "Café ß Łódź",
    ]
    names = [start(repository, ticket="APP-1", title=title).branch for title in titles]
    assert len(set(names)) == len(titles)
    assert max(map(len, names)) <= 60
    assert names[-1] == "towline/app-1-cafe-ss-lodz"


@pytest.mark.parametrize(
    "taken", ["towline", "towline/app-1-add-a-greeting", "towline/app-1-add-a-greeting/x"]
)
def test_the_users_branches_are_left_alone(repository, start, taken):
    git(repository, "branch", taken)
    old = tip(repository)
    commit(repository, {"new.txt": "new\n"})
    assert start(repository).branch != taken
    assert tip(repository, taken) == old


def test_ten_start_at_once_while_the_config_is_locked(cloned, start):
    git(cloned, "config", "branch.autoSetupMerge", "always")
    config = (cloned / ".git/config").read_bytes()
    (cloned / ".git/config.lock").touch()
    with ThreadPoolExecutor(10) as pool:
        made = list(pool.map(lambda n: start(cloned, f"A{n}", ticket=f"A-{n % 7}"), range(10)))
    assert all(map(worktree_exists, made))
    assert len(branches(cloned)) == 11
    assert len(list(made[0].path.parent.iterdir())) == 10
    assert (cloned / ".git/config").read_bytes() == config
    assert (cloned / ".git/config.lock").exists()


@pytest.mark.parametrize("cause", ["hook", "filter"])
def test_a_failed_start_names_the_cause_and_leaves_nothing(home, repository, start, cause):
    if cause == "hook":
        write_script(repository / ".git/hooks/post-checkout", "touch junk; absent-tool")
    else:
        commit(repository, {".gitattributes": "*.txt filter=large\n"})
        git(repository, "config", "filter.large.smudge", "absent-tool")
        git(repository, "config", "filter.large.required", "true")
    with refused("hook_failed" if cause == "hook" else "git_failed") as caught:
        start(repository)
    assert "absent-tool" in caught.value.message
    assert branches(repository) == ["main"]
    assert not [*home.glob("data/worktrees/*"), *repository.glob(".git/worktrees/*")]


def test_hooks_see_no_secrets_and_may_leave_children(home, repository, start, monkeypatch):
    write_script(repository / ".git/hooks/post-checkout", "env > seen; sleep 600 & echo $! > pid")
    monkeypatch.setenv("TOWLINE_TOKEN", "marker")
    monkeypatch.setenv("GIT_DIR", str(home / "marker"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(home / "marker"))
    worktree = start(repository)
    os.kill(int((worktree.path / "pid").read_text()), signal.SIGKILL)
    assert "marker" not in (worktree.path / "seen").read_text()


def test_a_start_cut_short_is_finished_by_the_next_call(repository, start, monkeypatch):
    # The hook fails the first start, and the crash comes before each step of the clean-up.
    for step in range(4):
        hook = write_script(repository / ".git/hooks/post-checkout", "rm a.txt; exit 1")
        assert crashes(monkeypatch, lambda step=step: start(repository, f"S{step}"), step)
        hook.unlink()
        worktree = start(repository, f"S{step}")
        assert worktree.branch == f"towline/s{step}-add-a-greeting"
        assert changed(worktree) == []
    assert len(branches(repository)) == 5


def test_a_folder_in_the_way_is_kept(home, repository, start):
    write_files(home, {"data/worktrees/APP-1/mine.txt": "mine\n"})
    with refused("path_taken"):
        start(repository)
    assert (home / "data/worktrees/APP-1/mine.txt").exists()


@pytest.mark.parametrize("name", ["release/2", "origin/release/2"])
def test_a_remote_branch_is_fetched_and_becomes_the_base(repository, cloned, start, name):
    git(repository, "checkout", "-b", "release/2")
    commit(repository, {"release.txt": "2\n"})
    said = []
    worktree = start(cloned, start_from=name, waiting=said.append)
    assert said == ["Fetching release/2 from origin"]
    assert worktree.base == "release/2"
    write_files(worktree.path, {"fix.txt": "fix\n"})
    assert merge(worktree) == tip(cloned, "refs/heads/release/2")
    assert files_of(cloned, "release/2") == ["fix.txt"]


def test_a_branch_that_follows_another_is_not_mistaken_for_it(repository, cloned, start):
    git(cloned, "branch", "--track", "feature", "origin/main")
    commit(repository, {"new.txt": "new\n"})
    git(cloned, "fetch")
    assert tip(start(cloned, start_from="feature").path) == tip(cloned, "feature")


def test_a_tag_or_commit_is_only_the_starting_point(repository, cloned, start):
    first = tip(repository)
    second = commit(repository, {"new.txt": "new\n"})
    git(repository, "tag", "-m", "One", "v1")
    third = commit(repository, {"new.txt": "newer\n"})
    for name, expected in ((first[:8], first), ("v1", second), (third, third)):
        worktree = start(cloned, start_from=name, waiting=lambda _: None)
        assert (tip(worktree.path), worktree.base) == (expected, "main")


@pytest.mark.parametrize("name", ["absent", "--help", "a:refs/heads/b", "*", "main\nmain", "\0"])
def test_an_unknown_start_is_refused(cloned, start, name):
    with refused("start_unknown"):
        start(cloned, start_from=name, waiting=lambda _: None)
    assert branches(cloned) == ["main"]


def test_a_renamed_base_or_moved_repository_is_named(home, repository, start, worktree):
    git(repository, "branch", "--move", "main", "trunk")
    for action in (lambda: start(repository), lambda: changed(worktree), lambda: merge(worktree)):
        with refused("base_missing"):
            action()
    repository.rename(home / "moved")
    with refused("repository_missing"):
        start(repository)
    with refused("worktree_missing"):
        changed(worktree)


def test_git_never_falls_through_to_an_enclosing_repository(home, worktree):
    make_repository(home)
    (worktree.path / ".git").unlink()
    assert not worktree_exists(worktree)
    with refused("worktree_missing"):
        merge(worktree)
    shutil.rmtree(worktree.path)
    with refused("worktree_missing"):
        changed(worktree)
