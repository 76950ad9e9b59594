import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.repos import GitFailed, commit, git, make_repository
from towline_runner.errors import Refusal
from towline_runner.git import changes
from towline_runner.git.merge import merge_worktree
from towline_runner.git.shelf import Shelf

LOCAL_SUBMODULES = ("-c", "protocol.file.allow=always")


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message


def merge(worktree, message="Add a greeting", strategy="squash", timeout=60, **secrets):
    return merge_worktree(
        worktree, message=message, strategy=strategy, timeout=timeout, secrets=secrets
    )


def shelf_of(worktree):
    return Shelf(worktree, worktree.path.parent.parent / "shelves" / worktree.name)


def read_changes(worktree):
    shelf = shelf_of(worktree)
    return changes.describe_changes(shelf, changes.outline_changes(shelf))


def changed(worktree):
    return [file.path for file in read_changes(worktree).files]


def tip(checkout, ref="HEAD"):
    return git(checkout, "rev-parse", ref)


def branches(repository):
    return git(repository, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()


def files_of(repository, commit):
    return git(repository, "diff", "--name-only", f"{commit}^", commit).split()


def contents(folder):
    return {
        str(path.relative_to(folder)): (
            path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        )
        for path in folder.rglob("*")
        if path.relative_to(folder).parts[0] != ".git" and (path.is_symlink() or path.is_file())
    }


def state(checkout):
    """All that a person could notice about a checkout."""
    status = git(checkout, "status", "--porcelain=v2", "--branch", "--untracked-files=all")
    return status, contents(checkout)


def run_into_conflict(checkout, *args):
    with pytest.raises(GitFailed, match="CONFLICT"):
        git(checkout, *args)


def diverge(repository, worktree):
    commit(repository, {"a.txt": "theirs\n"})
    commit(worktree.path, {"a.txt": "ours\n"})


def add_submodule(repository):
    library = make_repository(repository.parent / "library", {"lib.txt": "lib\n"})
    git(repository, *LOCAL_SUBMODULES, "submodule", "add", library, "lib")
    git(repository, "commit", "-m", "Add the library")


def fill_submodule(worktree):
    git(worktree.path, *LOCAL_SUBMODULES, "submodule", "update", "--init")
    git(worktree.path / "lib", "config", "user.name", "Test User")
    git(worktree.path / "lib", "config", "user.email", "user@example.com")
    return worktree.path / "lib"


def collect_garbage(repository):
    git(repository, "reflog", "expire", "--expire=now", "--all")
    git(repository, "gc", "--quiet", "--prune=now")


class Crash(BaseException):
    pass


def crashes(monkeypatch, action, step):
    """Runs `action`, which gets to start only `step` processes. False if it needed no more."""
    popen, started = subprocess.Popen, []

    def counted(*args, **options):
        if len(started) == step:
            raise Crash
        started.append(args)
        return popen(*args, **options)

    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr(subprocess, "Popen", counted)
        action()
        return False
    return True
