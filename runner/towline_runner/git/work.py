"""Everything in a worktree as one git tree: what the diff shows, a merge lands and a save keeps."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, failure, terminated
from towline_runner.git.layout import git_dir, read_note
from towline_runner.git.withheld import unstage_secrets, withheld_among
from towline_runner.paths import exists

GITLINK_MODE = "160000"
# In a submodule's git directory: the commit at which Towline last left it.
FILLED_NOTE = "towline-filled"
# Git gives up if a file vanishes between its listing and its reading.
ADD_TRIES = 5
SCRATCH_PREFIX = "towline-scratch-"

_STATUS = ("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")


@dataclass(frozen=True)
class Files:
    tree: str
    nested: list[str]
    """Untracked repositories, which the tree leaves out."""
    submodules: list[str]
    """Those that are checked out."""


@contextmanager
def index_copy(git: Git, admin: Path) -> Iterator[Git]:
    """Git with an index of its own, so that the real one is neither changed nor locked."""
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=admin) as folder:
        copy = Path(folder, "index")
        git = git.with_variables(GIT_INDEX_FILE=copy)
        try:
            with (admin / "index").open("rb") as index, copy.open("wb") as target:
                shutil.copyfileobj(index, target)
                written = os.fstat(index.fileno()).st_mtime_ns
            # Git re-reads files as new as the index, which may have changed unnoticed.
            os.utime(copy, ns=(written, written))
        except FileNotFoundError:
            git.run("read-tree", "HEAD")
        yield git


def read_files(git: Git, *, with_skipped: bool = False) -> Files:
    """`with_skipped` includes edits that were hidden on purpose, with `--skip-worktree`."""
    admin = git_dir(git.folder)
    with index_copy(git, admin) as git:
        unstage_secrets(git, admin)
        listing = git.fields("ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard")
        nested = [line[2:-1] for line in listing if line[0] == "?" and line.endswith("/")]
        entries = [
            (line[0], line[2:8], line.partition("\t")[2]) for line in listing if line[0] != "?"
        ]
        assumed = [path for tag, _, path in entries if tag in "hs"]
        skipped = [
            path
            for tag, _, path in entries
            if with_skipped and tag in "Ss" and os.path.lexists(git.folder / path)
        ]
        for option, paths in (("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)):
            if paths:
                git("update-index", option, "-z", "--stdin", feed=terminated(paths))
        gitlinks = {path for _, mode, path in entries if mode == GITLINK_MODE}
        submodules = sorted(path for path in gitlinks if exists(git.folder / path / ".git"))
        # A merge moves a submodule's pointer and not its checkout, which must not undo that.
        unmoved = [path for path in submodules if is_as_filled(git.folder / path)]
        untracked = {line[2:] for line in listing if line[0] == "?"}
        _add_all(git, [*nested, *unmoved, *withheld_among(admin, untracked)])
        nested = [path for path in nested if not _is_disused_submodule(git.folder / path)]
        return Files(git("write-tree"), nested, submodules)


def move_files(git: Git, present: str, target: str) -> None:
    """From one tree to another, leaving the index alone. Refuses if a file was edited since."""
    with index_copy(git, git_dir(git.folder)) as copy:
        copy("read-tree", "--reset", present)
        copy.run("update-index", "-q", "--refresh")
        copy("read-tree", "-m", "-u", present, target)


def is_as_filled(submodule: Path) -> bool:
    filled = read_note(git_dir(submodule) / FILLED_NOTE)
    return bool(filled) and Git(submodule).resolve("HEAD") == [filled]


def _is_disused_submodule(folder: Path) -> bool:
    return is_as_filled(folder) and not Git(folder)(*_STATUS)


def _add_all(git: Git, excluded: list[str]) -> None:
    paths = terminated([".", *(f":(exclude,literal){path}" for path in excluded)])
    for _ in range(ADD_TRIES):
        added = git.run(
            "add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul", feed=paths
        )
        if added.code == 0:
            return
    raise failure("add", added.errors)


def read_heads(git: Git) -> list[str]:
    """HEAD, and after it whatever is being merged into it."""
    [head] = git.resolve("HEAD")
    if head is None:
        message = "The worktree is on a branch with no commits. Check out the attempt's branch."
        raise Refusal("no_merge_base", message)
    return [head, *read_note(git_dir(git.folder) / "MERGE_HEAD").split()]


def dirty_submodules(git: Git, files: Files) -> list[str]:
    return [path for path in files.submodules if Git(git.folder / path)(*_STATUS)]


def read_status(git: Git) -> list[tuple[str, str]]:
    """The two-letter state and the path of all that is changed, untracked or ignored."""
    lines = git.fields(
        *("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"),
        *("--ignored=matching", "--ignore-submodules=all"),
    )
    return [(line[:2], line[3:]) for line in lines]


def changed_paths(git: Git, old: str, new: str) -> set[str]:
    return set(
        git.fields("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", old, new)
    )
