"""What a worktree holds beside git's own files: submodules, LFS content, copies and secrets."""

import os
import shutil
import threading
from base64 import b64encode

import pytest

from tests.runner.git.helpers import (
    LOCAL_SUBMODULES,
    add_submodule,
    branches,
    changed,
    crashes,
    files_of,
    merge,
    refused,
    tip,
)
from tests.support.repos import commit, git, make_repository, set_identity, write_files
from tests.support.waiting import program
from towline_runner.git.filling import fill_submodules
from towline_runner.git.layout import git_dir
from towline_runner.git.lfs import pointer_files
from towline_runner.git.moving import follow_repository
from towline_runner.git.removal import remove_worktree
from towline_runner.git.restore import restore_worktree
from towline_runner.git.update import update_from_base
from towline_runner.git.withheld import withhold
from towline_runner.preparation.copying import copy_files

SECRET = "TOKEN=tk_51Hq2mZx91LkPw4\n"


def move_submodule(repository, files):
    """To a commit that is on no branch, and only in the user's checkout."""
    set_identity(repository / "lib")
    git(repository / "lib", "checkout", "--quiet", "--detach")
    moved = commit(repository / "lib", files)
    git(repository, "commit", "--all", "-m", "Move the library")
    return moved


@pytest.fixture
def nested(repository, home):
    """lib is pinned to a commit that was never pushed, and has a submodule of its own."""
    add_submodule(repository)
    inner = make_repository(home / "inner", {"inner.txt": "inner\n"})
    git(repository / "lib", *LOCAL_SUBMODULES, "submodule", "add", inner, "deep/inner")
    move_submodule(repository, {"lib.txt": "local\n"})
    for origin in (inner, home / "library"):
        origin.rename(origin.with_suffix(".away"))
    return repository


def test_submodules_are_filled_from_local_objects(nested, start, home):
    config, worktree = (nested / ".git/config").read_text(), start(nested)
    fill_submodules(worktree)

    assert (worktree.path / "lib/lib.txt").read_text() == "local\n"
    assert (worktree.path / "lib/deep/inner/inner.txt").read_text() == "inner\n"
    assert git(worktree.path, "status", "--porcelain") == ""
    status = git(worktree.path, "submodule", "status", "--recursive")
    assert [line[0] for line in status.splitlines()] == [" ", " "]
    assert git(worktree.path / "lib", "remote", "get-url", "origin") == str(home / "library")
    assert (nested / ".git/config").read_text() == config


def test_filling_goes_on_after_a_crash_at_any_step(repository, start, monkeypatch):
    add_submodule(repository)
    for step in range(20):
        worktree = start(repository)
        crashed = crashes(monkeypatch, lambda worktree=worktree: fill_submodules(worktree), step)
        fill_submodules(worktree)
        assert (worktree.path / "lib/lib.txt").exists()
        if not crashed:
            break


def test_a_missing_submodule_is_named_and_the_rest_is_filled(nested, start):
    git(nested / "lib", "update-index", "--cacheinfo", f"160000,{'1' * 40},deep/inner")
    move_submodule(nested, {"lib.txt": "later\n"})
    worktree = start(nested)
    with refused("submodule_missing") as caught:
        fill_submodules(worktree)
    assert caught.value.files == ["lib/deep/inner"]
    assert (worktree.path / "lib/lib.txt").read_text() == "later\n"


def test_changes_inside_filled_submodules_outlive_the_worktree(nested, start, trash):
    fill_submodules(worktree := start(nested))
    set_identity(worktree.path / "lib")
    made = commit(worktree.path / "lib", {"lib.txt": "committed\n"})
    write_files(worktree.path, {"lib/deep/inner/inner.txt": "edited\n", "lib/new.txt": "new\n"})
    with refused("submodule_dirty"):
        merge(worktree)

    remove_worktree(worktree, trash)
    fill_submodules(restore_worktree(worktree, trash))

    assert tip(worktree.path / "lib") == made
    assert (worktree.path / "lib/deep/inner/inner.txt").read_text() == "edited\n"
    assert (worktree.path / "lib/new.txt").exists()


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_submodule_that_the_base_has_moved_is_not_moved_back(nested, start, by_agent):
    fill_submodules(worktree := start(nested))
    commit(worktree.path, {"a.txt": "work\n"})
    moved = move_submodule(nested, {"lib.txt": "newer\n"})
    if by_agent:
        git(worktree.path, "merge", "main")
    else:
        update_from_base(worktree, keep_conflicts=False)
        assert tip(worktree.path / "lib") == moved
    assert files_of(nested, merge(worktree)) == ["a.txt"]


@pytest.mark.parametrize("by_agent", [False, True])
def test_submodules_follow_a_repository_that_has_moved(repository, start, home, by_agent):
    add_submodule(repository)
    git(repository, "worktree", "add", "--detach", own := home / "own")
    worktree, own_link = start(repository), (own / ".git").read_text()
    if by_agent:
        git(worktree.path, *LOCAL_SUBMODULES, "submodule", "update", "--init")
    else:
        fill_submodules(worktree)
    commit(worktree.path, {"a.txt": "work\n"})
    moved = shutil.copytree(repository, home / "far/down/app")
    assert follow_repository(worktree, moved) == worktree

    shutil.rmtree(repository)
    followed = follow_repository(follow_repository(worktree, moved), moved)
    assert git(worktree.path / "lib", "status", "--porcelain") == ""
    assert files_of(moved, merge(followed)) == ["a.txt"]
    assert (own / ".git").read_text() == own_link


@pytest.fixture
def with_lfs(repository):
    program("git-lfs")
    git(repository, "lfs", "install", "--local")
    git(repository, "lfs", "track", "*.bin")
    git(repository, "add", ".gitattributes")
    commit(repository, {"model.bin": b"\0weights"})
    return repository


@pytest.mark.parametrize("configured", [True, False])
def test_a_missing_git_lfs_is_named_and_leaves_nothing(
    with_lfs, start, home, monkeypatch, configured
):
    if not configured:
        git(with_lfs, "lfs", "uninstall", "--local")
    (home / "bin").mkdir()
    for name in ("git", "sh"):
        (home / "bin" / name).symlink_to(program(name))
    monkeypatch.setenv("PATH", str(home / "bin"))
    with refused("lfs_missing"):
        start(with_lfs)
    assert branches(with_lfs) == ["main"]
    assert [*home.glob("data/worktrees/*"), *with_lfs.glob(".git/worktrees/*")] == []


def test_lfs_files_have_their_content_and_merge_as_pointers(with_lfs, start, trash):
    worktree = start(with_lfs)
    assert (worktree.path / "model.bin").read_bytes() == b"\0weights"
    write_files(worktree.path, {"model.bin": b"\0better"})
    remove_worktree(worktree, trash)
    restore_worktree(worktree, trash)
    assert git(with_lfs, "show", f"{merge(worktree)}:model.bin").startswith("version https://")
    assert (with_lfs / "model.bin").read_bytes() == b"\0better"


def test_an_lfs_file_whose_content_cannot_be_had_is_known_as_a_pointer(with_lfs, start):
    (with_lfs / ".git/lfs/objects").rename(with_lfs / ".git/lfs/away")
    assert pointer_files(start(with_lfs).path) == ["model.bin"]


def test_only_listed_files_are_copied_and_no_link_leads_out(repository, start, home):
    write_files(home, {"outside/.env": "private"})
    (repository / "landing").symlink_to(home / "outside")
    git(repository, "add", "landing")
    git(repository, "commit", "-m", "Add a link")
    worktree = start(repository)
    (repository / "landing").unlink()
    untracked = (".env", "web/.env", "node_modules/x/.env", "certs/a/b.pem", "landing/key", "other")
    write_files(repository, {**dict.fromkeys(untracked, "x"), "a.txt": "unsaved edit"})
    (repository / "out.env").symlink_to(home / "outside/.env")
    (repository / "in.env").symlink_to(".env")
    (repository / "linked").symlink_to(home / "outside")
    os.mkfifo(repository / "pipe")

    patterns = ["**/.env", "*.env", "certs", "linked/.env", "landing/*", "a.txt", "pipe", "absent"]
    left_out = copy_files(worktree, patterns, threading.Event())

    assert left_out == ["landing/key", "linked/.env", "out.env", "pipe"]
    assert git(worktree.path, "ls-files", "--others").split() == [
        *(".env", "certs/a/b.pem", "in.env", "web/.env")
    ]
    assert not (worktree.path / "in.env").is_symlink()
    assert [path.name for path in (home / "outside").iterdir()] == [".env"]
    assert changed(worktree) == []


@pytest.fixture
def with_secret(worktree):
    withhold(git_dir(worktree.path), "secret", [".env"])
    write_files(worktree.path, {".env": SECRET, "a.txt": "work\n"})
    return worktree


def is_anywhere_in_git(repository):
    return SECRET.strip() in git(repository, "log", "--patch", "-m", "main", "--glob=refs/towline")


@pytest.mark.parametrize("exposure", ["staged", "no longer ignored", "committed and reset"])
def test_a_secret_file_is_never_saved_or_merged(with_secret, repository, trash, exposure):
    path = with_secret.path
    if exposure == "no longer ignored":
        (path / ".gitignore").unlink()
    else:
        git(path, "add", "--force", ".env")
    if exposure == "committed and reset":
        git(path, "commit", "-m", "Add everything")
        with refused("secret_committed"):
            merge(with_secret)
        with refused("save_failed"):
            remove_worktree(with_secret, trash)
        git(path, "reset", with_secret.first_commit)

    remove_worktree(with_secret, trash)
    restore_worktree(with_secret, trash)
    assert (path / ".env").read_text() == SECRET
    assert "a.txt" in files_of(repository, merge(with_secret, strategy="merge"))
    assert not is_anywhere_in_git(repository)


def test_a_value_that_was_copied_elsewhere_is_not_merged(worktree, repository):
    value, before = SECRET.strip().partition("=")[2], git(repository, "rev-parse", "main")
    # It lies across the border of two chunks of a large binary file.
    packed = "\0" * (4 * 1024 * 1024 - 5) + b64encode(value.encode()).decode()
    commit(worktree.path, {"src/settings.py": f'KEY = "{value}"\n'})
    write_files(worktree.path, {"packed.bin": packed, "a.txt": "work\n"})
    with refused("secret_in_changes") as caught:
        merge(worktree, message=f"Use {value}", TOKEN=value)
    assert caught.value.files == ["a commit's message", "packed.bin", "src/settings.py"]
    assert "[secret:TOKEN]" in caught.value.message

    write_files(worktree.path, {"packed.bin": "", "src/settings.py": "KEY = None\n"})
    with refused("secret_in_changes"):
        merge(worktree, strategy="merge", TOKEN=value)
    assert git(repository, "rev-parse", "main") == before
    merge(worktree, TOKEN=value)
    assert value not in git(repository, "log", "--patch", "main")


def test_what_the_base_has_and_a_keys_heading_are_no_leak(repository, start):
    heading = "-----BEGIN PRIVATE KEY-----"
    commit(repository, {"compose.yaml": "password: postgres\n"})
    write_files((worktree := start(repository)).path, {"db.py": f"import postgres  # {heading}\n"})
    merge(worktree, DB="postgres", KEY=f"{heading}\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n")
    assert (repository / "db.py").exists()
