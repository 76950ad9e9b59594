"""Files in a worktree that git would take, and that are no part of its work.

A copied file, a playbook's file or folder, and what was ignored until a rewind, stay out of
Towline's own commits. A file with a secret also stays out when it has been staged, and a commit
that holds one is neither merged nor saved.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from towline_runner.git.cli import Git, refusal_naming, terminated
from towline_runner.git.layout import read_note

Kind = Literal["copied", "playbook", "secret", "ignored"]


def withheld(admin: Path | None, kind: Kind) -> list[str]:
    return read_note(admin / f"towline-{kind}").split("\0")[:-1] if admin else []


def withhold(admin: Path, kind: Kind, paths: Iterable[str]) -> None:
    """Call this before the files are written."""
    known = set(withheld(admin, kind))
    with (admin / f"towline-{kind}").open("ab") as note:
        note.write(os.fsencode(terminated(path for path in paths if path not in known)))


def withheld_among(admin: Path, untracked: set[str]) -> set[str]:
    ours = {path for kind in get_args(Kind) for path in withheld(admin, kind)}
    folders = tuple(path for path in ours if path.endswith("/"))
    return {path for path in untracked if path in ours or path.startswith(folders)}


def unstage_secrets(index_copy: Git, admin: Path) -> None:
    if paths := withheld(admin, "secret"):
        removals = terminated(f"0 {'0' * _id_length(index_copy)}\t{path}" for path in paths)
        index_copy("update-index", "-z", "--index-info", feed=removals)


def holds_secret(git: Git, admin: Path | None, commit: str, since: str) -> bool:
    if not (paths := withheld(admin, "secret")):
        return False
    literal = (f":(top,literal){path}" for path in paths)
    return bool(git("rev-list", "-1", "--full-history", commit, f"^{since}", "--", *literal))


def require_no_secret(git: Git, admin: Path | None, commits: Iterable[str], since: str) -> None:
    if any(holds_secret(git, admin, commit, since) for commit in commits):
        raise refusal_naming(
            "secret_committed",
            "The attempt's commits hold a file with a secret",
            withheld(admin, "secret"),
            f"Run `git reset {since[:12]}` in the worktree, which keeps its files, and try again.",
        )


def _id_length(git: Git) -> int:
    return 64 if git("rev-parse", "--show-object-format") == "sha256" else 40
