"""What cannot be looked at is never taken to be absent, and so never replaced or left unsaved."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.runner.git.helpers import branches, refused, state
from tests.support.repos import git
from towline_infra.local.vault import KeyFileVault
from towline_runner.git.removal import remove_worktree
from towline_runner.git.restore import restore_worktree
from towline_runner.home import Home
from towline_runner.machine.settings import create_settings


@contextmanager
def unreadable(place):
    """As on a failing disk. A mode would not stop root."""
    stat = os.stat

    def failing(path, **options):
        if not isinstance(path, int) and Path(os.fsdecode(path)).is_relative_to(place):
            raise OSError(errno.EIO, os.strerror(errno.EIO), str(path))
        return stat(path, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "stat", failing)
        yield


def test_a_worktree_is_not_removed(repository, worktree, trash):
    (worktree.path / "new.txt").write_text("work\n")
    before = state(worktree.path)
    with unreadable(worktree.path), refused("file_error"):
        remove_worktree(worktree, trash)
    assert state(worktree.path) == before
    assert worktree.branch in branches(repository)


def test_what_the_trash_holds_outlasts_a_restore(repository, worktree, trash):
    (worktree.path / ".gitignore").write_text(".env\n")
    (worktree.path / ".env").write_text("mine\n")
    remove_worktree(worktree, trash)
    with unreadable(trash / worktree.name / "files"), refused("file_error"):
        restore_worktree(worktree, trash)
    restore_worktree(worktree, trash)
    assert (worktree.path / ".env").read_text() == "mine\n"
    assert git(worktree.path, "branch", "--show-current") == worktree.branch


def test_the_key_of_stored_credentials_is_not_made_anew(tmp_path):
    sealed = KeyFileVault(key := tmp_path / "key").seal("team", "secret")
    with unreadable(key), pytest.raises(OSError, match="Input/output"):
        KeyFileVault(key)
    assert KeyFileVault(key).unseal("team", sealed) == "secret"


def test_the_owners_limits_are_not_reset(tmp_path):
    settings = Home(tmp_path).machine_settings
    settings.parent.mkdir(exist_ok=True)
    settings.write_text('shells = "nobody"\n')
    with unreadable(settings), pytest.raises(OSError, match="Input/output"):
        create_settings(Home(tmp_path))
    assert settings.read_text() == 'shells = "nobody"\n'
