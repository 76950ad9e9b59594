"""Fills a worktree's submodules from the repositories that the user's checkout already has.

Nothing is fetched over a network, and the user's git config is not written.
"""

import os
import shutil
from pathlib import Path

from towline_runner.git.cli import Git, refusal_naming, refusing_file_errors
from towline_runner.git.layout import git_dir, read_note
from towline_runner.git.work import FILLED_NOTE, GITLINK_MODE, is_as_filled
from towline_runner.git.worktree import Worktree
from towline_runner.paths import exists, is_dir, is_file

# In a submodule's git directory, for as long as it is being made.
_UNFINISHED_NOTE = "towline-unfinished"
_DEEPEST = 10
_ORIGIN = "+refs/remotes/origin/*:refs/remotes/origin/*"


@refusing_file_errors()
def fill_submodules(worktree: Worktree) -> None:
    """Fills all that it can, and then names the rest. One that was worked in is left alone."""
    if missing := _fill(worktree.path, worktree.repository, git_dir(worktree.repository), 0):
        raise refusal_naming(
            "submodule_missing",
            "Your checkout lacks the commits that these submodules need",
            (str(path.relative_to(worktree.path)) for path in missing),
            "Run `git submodule update --init --recursive` there and try again, or go on "
            "without them.",
        )


def _fill(checkout: Path, users_checkout: Path, users_admin: Path, depth: int) -> list[Path]:
    if not is_file(checkout / ".gitmodules") or depth > _DEEPEST:
        return []
    git, missing = Git(checkout), []
    for path, name, commit in _submodules(git):
        folder, admin = checkout / path, git_dir(checkout) / "modules" / name
        known = (users_admin / "modules" / name, git_dir(users_checkout / path))
        sources = [source for source in known if is_dir(source / "objects")]
        if exists(admin / _UNFINISHED_NOTE):
            shutil.rmtree(folder, ignore_errors=True)
            shutil.rmtree(admin)
        if not _bring_to(commit, folder, admin, sources):
            missing.append(folder)
        elif sources:
            missing += _fill(folder, users_checkout / path, sources[0], depth + 1)
    if depth:
        git.run("submodule", "init")
    return missing


def _submodules(git: Git) -> list[tuple[str, str, str]]:
    """The path, name and commit of each. A name that would lead out of its folder is left out."""
    declared = git.run(
        "config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"
    )
    pairs = (entry.partition("\n") for entry in declared.output.split("\0"))
    names = {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in pairs}
    entries = (line.partition("\t") for line in git.fields("ls-files", "-z", "--stage"))
    return [
        (path, name, facts.split()[1])
        for facts, _, path in entries
        if facts.startswith(GITLINK_MODE) and facts.endswith(" 0") and (name := names.get(path))
        if not {"", ".", ".."} & set(name.split("/"))
        if (git.folder / path).resolve() == git.folder.resolve() / path
    ]


def _bring_to(commit: str, folder: Path, admin: Path, sources: list[Path]) -> bool:
    is_there = os.path.lexists(folder / ".git")
    if is_there and (
        read_note(git_dir(folder) / FILLED_NOTE) == commit or not is_as_filled(folder)
    ):
        return True
    source = next((s for s in sources if _bare(s).resolve(f"{commit}^{{commit}}")[0]), None)
    if source is None:
        return False
    git = Git(folder)
    if is_there:
        git("fetch", "--quiet", "--no-recurse-submodules", source, commit, _ORIGIN)
    elif exists(admin) or (exists(folder) and any(folder.iterdir())):
        return True  # Someone has emptied it on purpose, or put files of their own there.
    else:
        _clone(source, folder, admin)
    git("checkout", "--quiet", "--detach", "--no-overwrite-ignore", commit, "--")
    (git_dir(folder) / FILLED_NOTE).write_text(commit)
    (admin / _UNFINISHED_NOTE).unlink(missing_ok=True)
    return True


def _clone(source: Path, folder: Path, admin: Path) -> None:
    """Hard links share the objects, also those of no branch, and outlast the user's `git gc`."""
    scratch = admin.with_name(f"{admin.name}.cloning")
    shutil.rmtree(scratch, ignore_errors=True)
    admin.parent.mkdir(parents=True, exist_ok=True)
    options = ("--quiet", "--no-checkout", "--origin=origin", "--template=")
    Git(admin.parent)("clone", *options, "--", source, scratch)
    (scratch / ".git" / _UNFINISHED_NOTE).touch()
    (scratch / ".git").rename(admin)
    scratch.rmdir()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".git").write_bytes(b"gitdir: " + os.fsencode(admin) + b"\n")
    git = Git(folder)
    # So that a push goes where the user's would, and only what is there counts as pushed.
    git("fetch", "--quiet", "--prune", "--no-recurse-submodules", source, _ORIGIN)
    if url := _bare(source).run("config", "remote.origin.url").output:
        git("config", "--", "remote.origin.url", url)


def _bare(admin: Path) -> Git:
    # The checkout that its config names may be gone.
    return Git(admin).with_variables(GIT_DIR=admin, GIT_WORK_TREE=admin)
