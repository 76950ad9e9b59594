"""The commit at which an attempt starts, and the branch into which it will merge."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from towline_runner.errors import Refusal
from towline_runner.git.base import Ref, base_missing, base_patterns, find_base, list_refs
from towline_runner.git.branches import BRANCH_PATTERNS
from towline_runner.git.cli import Git
from towline_runner.git.ref_files import stamp_of_refs
from towline_runner.git.remote import fetch_start


class Start(NamedTuple):
    commit: str
    base: str
    refs: dict[str, Ref]
    """Includes every branch that could clash with the attempt's, to save a second listing."""


def choose_start(
    git: Git, base: str, start_from: str | None, waiting: Callable[[str], None], *, at_remote: bool
) -> Start:
    if not start_from or start_from == base:
        return start_at_base(git, base, at_remote=at_remote)
    if start_from.isprintable():
        name = start_from.strip().removeprefix("refs/heads/").removeprefix("refs/remotes/")
        if start := _start_at(git, name, base):
            return start
        fetch_start(git, name, waiting)
        if start := _start_at(git, name, base):
            return start
    raise Refusal("start_unknown", f"There is no branch, tag or commit called {start_from!r}.")


def start_at_base(git: Git, base: str, *, at_remote: bool = False) -> Start:
    refs = list_refs(git, *BRANCH_PATTERNS, *base_patterns(base))
    if found := find_base(git, base, refs):
        return Start((at_remote and found.remote) or found.freshest, base, refs)
    if git("for-each-ref", "--count=1", "refs/heads", "refs/remotes"):
        raise base_missing(base)
    command = f"git -C {shlex.quote(str(git.folder))} commit --allow-empty -m 'First commit'"
    raise Refusal("no_commits", f"The repository has no commits yet. Make one with: {command}")


class KeptStart:
    """Spares a start the listing of refs. Of our own branches, it keeps only the names true."""

    def __init__(self) -> None:
        self._last: tuple[object, Start] | None = None

    def read(self, git: Git, base: str, *, at_remote: bool) -> Start:
        if (last := self._last) and last[0] == _stamp(git, base, at_remote):
            return last[1]
        return start_at_base(git, base, at_remote=at_remote)

    def renew(self, git: Git, base: str, *, at_remote: bool) -> Start:
        before = _stamp(git, base, at_remote)
        start = start_at_base(git, base, at_remote=at_remote)
        self._last = (before, start) if _stamp(git, base, at_remote) == before else None
        return start


def _stamp(git: Git, base: str, at_remote: bool) -> object:
    refs = stamp_of_refs(git.folder, base_patterns(base), BRANCH_PATTERNS)
    return git.folder, base, at_remote, refs


def _start_at(git: Git, name: str, base: str) -> Start | None:
    without_remote = name.partition("/")[2] or name
    refs = list_refs(git, *BRANCH_PATTERNS, *base_patterns(name), *base_patterns(without_remote))
    if branch := find_base(git, name, refs):
        return Start(branch.freshest, name, refs)
    if (remote := refs.get(f"refs/remotes/{name}")) and not remote.points_to:
        return Start(remote.commit, without_remote, refs)
    [commit] = git.resolve(f"{name}^{{commit}}")
    return start_at_base(git, base)._replace(commit=commit) if commit else None
