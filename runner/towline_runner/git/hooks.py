"""Runs the user's commit hooks on the commit that is about to land.

They run in a checkout of exactly that commit, made for them, so a hook that fails or rewrites
files changes neither the user's checkout nor the attempt.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git
from towline_runner.git.commits import as_author_of, user_commit
from towline_runner.git.layout import checkouts_on, git_dir
from towline_runner.git.work import read_status
from towline_runner.git.worktree import Worktree, discard_scratch_worktree, worktree_exists
from towline_runner.paths import exists, is_dir

HOOKS = ("pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")


def commit_with_hooks(
    worktree: Worktree,
    tree: str,
    parents: list[str],
    message: str,
    timeout: float,
    *,
    copy_of: str | None = None,
) -> str:
    git = git_of(worktree).with_timeout(timeout)
    git = as_author_of(git, copy_of) if copy_of else git
    folder = hooks_folder(worktree)
    present = {name for name in HOOKS if os.access(folder / name, os.X_OK)}
    if not present:
        return user_commit(git, tree, parents, message)
    with _checkout_for_hooks(worktree, tree, parents) as scratch:
        admin = git_dir(scratch.folder)
        draft = admin / "COMMIT_EDITMSG"
        draft.write_bytes(os.fsencode(message))
        hooked = scratch.with_hooks().with_settings({"core.hooksPath": str(folder)})
        hooked = hooked.with_variables(GIT_INDEX_FILE=admin / "index").with_timeout(timeout)

        def run_hook(name: str, *args: str | Path) -> None:
            if name in present and (ran := hooked.run("hook", "run", name, "--", *args)).code:
                raise Refusal("hook_failed", f"The {name} hook refused the commit:\n{ran.errors}")

        if len(parents) > 1:
            run_hook("pre-merge-commit")
        run_hook("pre-commit")
        run_hook("prepare-commit-msg", draft, "message")
        run_hook("commit-msg", draft)
        commit = user_commit(git, scratch("write-tree"), parents, os.fsdecode(draft.read_bytes()))
        scratch("update-ref", "HEAD", commit)
        with suppress(Refusal):  # As in git, this hook has no say.
            run_hook("post-commit")
        return commit


def git_of(worktree: Worktree) -> Git:
    """A revert comes after the worktree has gone, and the user's checkout stands in."""
    return Git(worktree.path if worktree_exists(worktree) else worktree.repository)


def hooks_folder(worktree: Worktree) -> Path:
    is_gated = worktree_exists(worktree) and is_dir(gated_hooks(worktree))
    return gated_hooks(worktree) if is_gated else users_hooks(worktree)


def gated_hooks(worktree: Worktree) -> Path:
    """It exists while the project has git gates. Its hooks lead on to the user's."""
    return git_dir(worktree.path) / "towline-hooks"


def users_hooks(worktree: Worktree) -> Path:
    """A relative hooks path is looked up in the user's checkout first: Husky's is only there."""
    configured = git_of(worktree).with_hooks().run("config", "--type=path", "core.hooksPath")
    if not configured.output:
        return git_dir(worktree.repository) / "hooks"
    checkouts = (worktree.repository, *checkouts_on(worktree.repository, worktree.base))
    folders = (checkout / configured.output for checkout in checkouts)
    return next(filter(Path.is_dir, folders), worktree.path / configured.output)


def hooks_checkout_path(worktree: Worktree) -> Path:
    return worktree.path.with_name(f"{worktree.path.name}.merging")


@contextmanager
def _checkout_for_hooks(worktree: Worktree, tree: str, parents: list[str]) -> Iterator[Git]:
    """HEAD is the first parent and the tree is staged, as just before a `git commit`."""
    git, scratch = git_of(worktree), Git(hooks_checkout_path(worktree))
    discard_scratch_worktree(worktree.repository, scratch.folder)
    try:
        git("worktree", "add", "--quiet", "--detach", "--no-checkout", scratch.folder, parents[0])
        scratch("read-tree", "--reset", "-u", tree)
        if len(parents) > 1:
            (git_dir(scratch.folder) / "MERGE_HEAD").write_text(f"{parents[1]}\n")
        if exists(git.folder / ".git"):
            _lend_ignored_files(git, scratch.folder)
        yield scratch
    finally:
        discard_scratch_worktree(worktree.repository, scratch.folder)


def _lend_ignored_files(git: Git, target: Path) -> None:
    """Links what is installed in the worktree, such as node_modules, for the hooks to use."""
    for state, entry in read_status(git):
        source, link = git.folder / entry, target / entry
        if state != "!!":
            continue
        with suppress(FileExistsError, NotADirectoryError):  # The commit's own files come first.
            link.parent.mkdir(parents=True, exist_ok=True)
            if entry.endswith("/"):
                # A pattern such as `node_modules/` ignores a folder, but not a link to one.
                link.mkdir()
                for child in source.iterdir():
                    (link / child.name).symlink_to(child)
            else:
                link.symlink_to(source)
