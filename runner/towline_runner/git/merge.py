"""Merges an attempt into its base. Until the base has moved, the attempt stays as it is."""

from collections.abc import Collection, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass

from towline.protocol.base import MergeStrategy
from towline_runner.errors import Refusal
from towline_runner.git.base import Base, merge_bases, read_base
from towline_runner.git.cli import Git, printable, refusing_file_errors
from towline_runner.git.commits import merge_trees, own_commit, require_identity
from towline_runner.git.hooks import commit_with_hooks
from towline_runner.git.landing import base_checkout, base_to_land_on, follow, land
from towline_runner.git.layout import checkouts_on, git_dir, lock_for
from towline_runner.git.leaks import require_no_leak
from towline_runner.git.leftovers import (
    adopt,
    commit_leftovers,
    conflicts_with,
    fast_forward,
    leave_foreign_branch,
    markers_left,
    require_no_operation,
    unresolved_files,
)
from towline_runner.git.replay import Step, replay
from towline_runner.git.shallow import deepen_for
from towline_runner.git.submodules import require_nothing_left_behind
from towline_runner.git.versions import version_of
from towline_runner.git.withheld import require_no_secret
from towline_runner.git.work import Files, changed_paths, read_files, read_heads
from towline_runner.git.worktree import Worktree, open_worktree, worktree_exists

BUILD_TRIES = 3

_SQUASHED = "Record a rebase that was squashed"


class Untested(Exception):
    """The merged tree has yet to pass. Nothing has changed."""

    def __init__(self, tree: str, base: str) -> None:
        self.tree = tree
        self.base = base


@dataclass(frozen=True)
class _Request:
    message: str
    strategy: MergeStrategy
    timeout: float
    secrets: Mapping[str, str]
    remote: str | None
    passed: Container[str] | None


@refusing_file_errors()
def merge_worktree(
    worktree: Worktree,
    *,
    message: str,
    strategy: MergeStrategy,
    timeout: float,
    secrets: Mapping[str, str],
    only_versions: Collection[str] = (),
    remote: str | None = None,
    passed: Container[str] | None = None,
) -> str:
    """Returns the commit that landed. `timeout` applies to each hook and each signature.

    With `only_versions`, what lands is one of them, and with `passed`, one of those trees, but for
    what `changed_by_hooks` names. With a `remote`, it lands there first.
    """
    git = open_worktree(worktree)
    if not message.strip() or "\0" in message:
        raise Refusal("bad_message", "The commit message is empty or holds a NUL character.")
    message = message.removesuffix("\n") + "\n"
    request = _Request(message, strategy, timeout, secrets, remote, passed)
    require_no_operation(worktree)
    if unresolved := unresolved_files(git):
        raise markers_left(unresolved)
    require_identity(git)
    deepen_for(worktree, again=True)
    heads, files = read_heads(git), read_files(git)
    require_no_secret(git, git_dir(worktree.path), heads, worktree.first_commit)
    keeps_history = strategy == "merge"
    work = commit_leftovers(git.with_timeout(timeout), heads, files.tree, as_user=keeps_history)

    with lock_for(worktree.repository, "merge"):
        if (landed := _landed_before(git, worktree, heads[0], files, request)) is None:
            if only_versions:
                require_one_of(only_versions, git, worktree, heads, files)
            landed = _build_and_land(worktree, heads[0], work, files, request)
    # The merge has happened, whatever the agent is doing to its worktree by now.
    with suppress(Refusal):
        _catch_up(git, worktree, heads[0], work, landed)
    return landed


def changed_by_hooks(worktree: Worktree) -> list[str]:
    """The files in which the commit that landed differs from the plain merge."""
    git, record = Git(worktree.repository), _record_ref(worktree)
    return sorted(map(printable, changed_paths(git, record, f"{record}^2")))


def edited_since(worktree: Worktree) -> list[str]:
    """The files that are neither as the merge found them nor as it left them."""
    if not worktree_exists(worktree):
        return []
    git, record = open_worktree(worktree), _record_ref(worktree)
    now = read_files(git).tree
    before, landed = (changed_paths(git, f"{record}^{parent}", now) for parent in (1, 2))
    return sorted(map(printable, before & landed))


def was_squashed(worktree: Worktree) -> bool:
    """For a rebase, whose commits could not be replayed."""
    record = _record_ref(worktree)
    return _SQUASHED in Git(worktree.repository)("cat-file", "commit", record)


def base_before(worktree: Worktree, landed: str) -> str:
    """Where the base was before all the commits that ended in `landed`."""
    record = _record_ref(worktree)
    recorded, before = Git(worktree.repository).resolve(f"{record}^2", f"{record}^3")
    return before if before and recorded == landed else f"{landed}^1"


def landed_for_others(worktree: Worktree) -> set[str]:
    """The commits with which this machine has merged other attempts."""
    listing = ("for-each-ref", "--format=%(refname) %(parent)", "refs/towline/*/landing")
    rows = map(str.split, Git(worktree.repository)(*listing).splitlines())
    return {row[2] for row in rows if row[0] != _record_ref(worktree)}


def forget_landing(worktree: Worktree) -> None:
    Git(worktree.repository)("update-ref", "-d", _record_ref(worktree))


def require_one_of(
    versions: Collection[str], git: Git, worktree: Worktree, heads: list[str], files: Files
) -> None:
    if version_of(git, read_base(git, worktree.base), heads, files.tree).id not in versions:
        message = "The attempt has changed since it was reviewed, so nothing was merged."
        raise Refusal("changed_since_review", f"{message} Read what is new, and approve that.")


def _record_ref(worktree: Worktree) -> str:
    """A commit of the plain merge. Its parents: the work, what landed it, and the base before."""
    return f"refs/towline/{worktree.name}/landing"


def _landed_before(
    git: Git, worktree: Worktree, head: str, files: Files, request: _Request
) -> str | None:
    """The commit that an earlier call landed, if there has been no new work since."""
    record = _record_ref(worktree)
    [landed] = git.resolve(f"{record}^2")
    if landed is None:
        return None
    base = base_to_land_on(worktree, request.remote)
    if not git.is_ancestor(landed, base.freshest):
        return None
    merged = landed if git.is_ancestor(landed, head) else f"{record}^1"
    if git.resolve(f"{merged}^{{tree}}") != [files.tree]:
        return None
    require_nothing_left_behind(git, files, files.tree, files.tree)
    if base.local != base.freshest and request.remote:
        follow(worktree.repository, base, base.freshest, request.timeout)
    return landed


def _build_and_land(
    worktree: Worktree, head: str, work: str, files: Files, request: _Request
) -> str:
    git = Git(worktree.path)
    if worktree.path.resolve() in checkouts_on(worktree.repository, worktree.base):
        leave_foreign_branch(git, worktree)
    for _ in range(BUILD_TRIES):
        base = base_to_land_on(worktree, request.remote)
        tree = _merged_tree(git, base, work, files)
        base_checkout(worktree.repository, base.name)  # Refuses before any slow hook has run.
        if request.passed is not None and tree not in request.passed:
            raise Untested(tree, base.freshest)
        steps, commit = [], base.freshest
        if request.strategy == "rebase":
            steps = replay(git, base.freshest, work, tree, request.message, head)
        for step in steps or [Step(tree, request.message, None)]:
            parents = [commit, work] if request.strategy == "merge" else [commit]
            commit = commit_with_hooks(
                worktree, step.tree, parents, step.message, request.timeout, copy_of=step.original
            )
        require_no_leak(git, request.secrets, commit, base.freshest)
        # A replayed commit can come out as its original, and git would name that parent once.
        first = work if work != commit else own_commit(git, files.tree, [work], "Keep the work\n")
        how = _SQUASHED if request.strategy == "rebase" and not steps else "Record a merge"
        record = own_commit(git, tree, [first, commit, base.freshest], f"{how}\n")
        git("update-ref", _record_ref(worktree), record)
        if land(worktree, base, commit, request.timeout, request.remote):
            return commit
    raise kept_moving(worktree)


def kept_moving(worktree: Worktree) -> Refusal:
    return Refusal("base_busy", f"{worktree.base} kept moving during the merge. Try again.")


def _merged_tree(git: Git, base: Base, work: str, files: Files) -> str:
    if not all(git.is_ancestor(one, base.freshest) for one in merge_bases(git, base, [work])):
        remote = f"{base.remote_name}/{base.name}"
        message = (
            f"{base.name} and {remote} have diverged, and the attempt builds on commits that only "
            f"{remote} has. Pull them into {base.name}, then merge again."
        )
        raise Refusal("base_diverged", message)
    tree, conflicts = merge_trees(git, base.freshest, work)
    if conflicts:
        raise conflicts_with(base.name, conflicts)
    require_nothing_left_behind(git, files, base.freshest, tree)
    if git.resolve(f"{base.freshest}^{{tree}}") == [tree]:
        raise Refusal("nothing_to_merge", f"The attempt has no changes that {base.name} lacks.")
    return tree


def _catch_up(git: Git, worktree: Worktree, head: str, work: str, landed: str) -> None:
    """Makes the landed commit part of the attempt, so that later work is compared with it."""
    if git.is_ancestor(landed, head):
        return
    if not git.is_ancestor(work, landed):
        landed = own_commit(git, f"{landed}^{{tree}}", [work, landed], f"Merge {worktree.base}\n")
    adopt(git, worktree, head, work)
    fast_forward(git, worktree, landed)
