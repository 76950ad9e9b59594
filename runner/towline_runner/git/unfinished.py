"""A merge or a rebase that has stopped at a conflict. Git's own files hold all of its state."""

import os
from typing import Literal

from towline.protocol.changes import Unfinished
from towline_runner.git.cli import Git, printable
from towline_runner.git.layout import git_dir
from towline_runner.git.leftovers import CONFLICTS_NOTE, conflicted_files, unresolved_files
from towline_runner.git.rerere import replay_resolutions
from towline_runner.paths import exists

_FILES_NAMED = 200


def unfinished_kind(git: Git) -> Literal["merge", "rebase"] | None:
    admin = git_dir(git.folder)
    if exists(admin / "rebase-merge") or exists(admin / "rebase-apply"):
        return "rebase"
    return "merge" if exists(admin / "MERGE_HEAD") else None


def read_unfinished(git: Git) -> Unfinished | None:
    if (kind := unfinished_kind(git)) is None:
        return None
    unresolved = unresolved_files(git)
    conflicts = dict.fromkeys([*unresolved, *conflicted_files(git)])
    return Unfinished(
        kind=kind,
        conflicts=[printable(path) for path in conflicts][:_FILES_NAMED],
        unresolved=[printable(path) for path in unresolved[:_FILES_NAMED]],
    )


def note_conflicts(git: Git) -> list[str] | None:
    """The files at which git has just stopped, but for those that rerere resolves, or None."""
    entries = git.fields("ls-files", "-z", "--unmerged")
    if not (paths := {entry.partition("\t")[2] for entry in entries}):
        return None
    (git_dir(git.folder) / CONFLICTS_NOTE).write_bytes(os.fsencode("\0".join(paths)))
    marked = set(unresolved_files(git))
    replay_resolutions(git)
    return sorted(map(printable, paths - marked.difference(unresolved_files(git))))


def forget_conflicts(git: Git) -> None:
    (git_dir(git.folder) / CONFLICTS_NOTE).unlink(missing_ok=True)
