"""Merges the base into an attempt."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from towline_runner.errors import Refusal
from towline_runner.git import rerere
from towline_runner.git.base import merge_bases, read_base
from towline_runner.git.checkout import require_no_overlap, run_merge
from towline_runner.git.cli import Git, failure, printable, refusing_file_errors
from towline_runner.git.colleagues import Pushes
from towline_runner.git.commits import merge_trees, require_identity, user_commit
from towline_runner.git.conflicts import name_markers
from towline_runner.git.filling import fill_submodules
from towline_runner.git.layout import git_dir
from towline_runner.git.leftovers import (
    adopt,
    commit_leftovers,
    conflicts_with,
    fast_forward,
    markers_left,
    require_no_operation,
    unresolved_files,
)
from towline_runner.git.shallow import deepen_for
from towline_runner.git.unfinished import forget_conflicts, note_conflicts
from towline_runner.git.work import read_files, read_heads
from towline_runner.git.worktree import Worktree, base_to_follow, open_worktree

SIGNING_TIMEOUT_SECONDS = 120.0


@refusing_file_errors()
def update_from_base(
    worktree: Worktree, *, keep_conflicts: bool, generated: Callable[[str], bool] = lambda _: False
) -> list[str]:
    """Returns the files that are left with conflicts to resolve.

    Without `keep_conflicts`, they can only be `generated` ones. A colleague's push that conflicts
    comes before the base.
    """
    git = open_worktree(worktree)
    require_no_operation(worktree)
    if unresolved := unresolved_files(git):
        if not keep_conflicts:
            raise markers_left(unresolved)
        return [printable(path) for path in unresolved]
    deepen_for(worktree, again=True)
    base, pushes = base_to_follow(git, worktree), Pushes.read(worktree)
    merge_bases(git, base, read_heads(git))
    sources = {f"what was pushed to {pushes.branch}": pushes.conflicting, base.name: base.freshest}
    for name, commit in sources.items():
        if commit and (left := _merge(git, worktree, name, commit, keep_conflicts, generated)):
            return left
    return []


def _merge(
    git: Git,
    worktree: Worktree,
    name: str,
    theirs: str,
    keep: bool,
    generated: Callable[[str], bool],
) -> list[str]:
    heads = read_heads(git)
    if len(heads) == 1 and git.is_ancestor(theirs, heads[0]):
        return []
    require_identity(git)
    signing = git.with_timeout(SIGNING_TIMEOUT_SECONDS)
    work = commit_leftovers(signing, heads, read_files(git).tree)
    tree, conflicts = merge_trees(git, work, theirs)
    if not (keep or all(map(generated, conflicts)) or rerere.is_on(git)):
        raise conflicts_with(name, conflicts)
    require_no_overlap(git, work, tree, ignored_only=True)

    message = f"Merge {name} into {worktree.branch}\n"
    if not conflicts:
        newest = git("merge-base", "--independent", work, theirs).split()
        if len(newest) > 1:
            newest = [user_commit(signing, tree, [work, theirs], message)]
        adopt(git, worktree, heads[0], work)
        fast_forward(git, worktree, newest[0])
    else:
        adopt(git, worktree, heads[0], work)
        left = _begin_merge(git, worktree, name, theirs, message)
        if left and (keep or all(map(generated, left))):
            return left
        if left:
            git("reset", "--quiet", "--hard")
            git("reset", "--quiet", "--mixed", heads[0] if len(heads) == 1 else work, "--")
            forget_conflicts(git)
            raise conflicts_with(name, left)
        resolved = user_commit(signing, read_files(git).tree, [work, theirs], message)
        adopt(git, worktree, work, resolved)
        forget_conflicts(git)
    follow_with_submodules(worktree)
    return []


def follow_with_submodules(worktree: Worktree) -> None:
    if (git_dir(worktree.path) / "modules").exists():
        with suppress(Refusal):  # One that stays behind is still merged at the base's commit.
            fill_submodules(worktree)


def with_base(worktree: Worktree, base: str) -> Worktree:
    read_base(open_worktree(worktree), base)
    return replace(worktree, base=base)


def _begin_merge(git: Git, worktree: Worktree, name: str, commit: str, message: str) -> list[str]:
    merged = run_merge(git, worktree.branch, "--no-ff", "--no-commit", "-m", message, commit)
    if (left := note_conflicts(git)) is None:
        raise failure("merge", merged.errors)
    name_markers(git, commit, name)
    return left
