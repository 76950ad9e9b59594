"""A start that is kept must be the one that git would give now."""

import pytest

from tests.support.repos import commit, git, make_repository, use_scratch_home
from towline_runner.git.cli import Git
from towline_runner.git.start import KeptStart, start_at_base

CHANGES = [
    "update-ref refs/remotes/origin/main main",
    "update-ref refs/remotes/origin/main ahead~",
    "update-ref refs/remotes/fork/main ahead",
    "branch --set-upstream-to fork/main main",
    "update-ref -d refs/remotes/fork/main",
    "update-ref refs/heads/main ahead",
    "branch towline/app-1",
    "branch --delete --force towline/app-1",
    "branch towline",
    "branch towline-app-2",
    "update-ref refs/remotes/origin/towline/app-3 main",
    "symbolic-ref refs/heads/main refs/heads/ahead",
    "update-ref -d refs/remotes/origin/main",
    "update-ref refs/heads/ahead ahead~",
]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    use_scratch_home(monkeypatch, tmp_path / "home")
    repo = make_repository(tmp_path / "app", {"a.txt": "a\n"})
    git(repo, "remote", "add", "fork", tmp_path)
    git(repo, "switch", "--create", "ahead")
    for text in "bc":
        commit(repo, {"a.txt": text})
    return repo


@pytest.mark.parametrize("packed", [False, True])
def test_it_follows_each_change_of_the_refs(repo, packed):
    kept = KeptStart()
    for change in CHANGES:
        before = kept.renew(Git(repo), "main", at_remote=False)
        git(repo, *change.split())
        if packed:
            git(repo, "pack-refs", "--all")
        assert kept.read(Git(repo), "main", at_remote=False) == start_at_base(Git(repo), "main")
        assert start_at_base(Git(repo), "main") != before, change


def test_other_attempts_commits_do_not_have_it_ask_git_again(repo, monkeypatch):
    git(repo, "switch", "--create", "towline/app-1")
    first = (kept := KeptStart()).renew(Git(repo), "main", at_remote=False)
    commit(repo, {"a.txt": "d"})
    monkeypatch.setenv("PATH", "")
    assert kept.read(Git(repo), "main", at_remote=False) is first
