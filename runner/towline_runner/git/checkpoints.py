"""Takes a checkpoint of a worktree, and puts the worktree back to one."""

from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from towline.protocol.changes import DiffStat
from towline_runner.errors import Refusal
from towline_runner.git.base import read_base
from towline_runner.git.changes import stat_of
from towline_runner.git.checkout import require_no_overlap
from towline_runner.git.cli import Git, refusing_file_errors, terminated
from towline_runner.git.layout import git_dir
from towline_runner.git.leftovers import leave_foreign_branch, require_no_operation
from towline_runner.git.patches import list_changes
from towline_runner.git.shelf import Shelf
from towline_runner.git.update import follow_with_submodules
from towline_runner.git.versions import Version, look_at, old_side, version_of
from towline_runner.git.withheld import withhold
from towline_runner.git.work import changed_paths, index_copy, read_status
from towline_runner.git.worktree import open_worktree

# The agent's next message waits for a checkpoint, so no step of one may take long.
STEP_SECONDS = 30.0


@refusing_file_errors()
def keep_start(shelf: Shelf) -> Version:
    """The worktree as it was made, which its first commit is enough to tell."""
    git, first = open_worktree(shelf.worktree), shelf.worktree.first_commit
    base = read_base(git, shelf.worktree.base)
    version = version_of(git, base, [first], git("rev-parse", f"{first}^{{tree}}"))
    shelf.keep(version)
    return version


@refusing_file_errors()
def keep_present(shelf: Shelf) -> Version:
    git = open_worktree(shelf.worktree).with_timeout(STEP_SECONDS)
    version = look_at(git, shelf.worktree.base).version
    shelf.keep(version)
    return version


@refusing_file_errors()
def stat_since(shelf: Shelf, version: Version, since_id: str) -> DiffStat:
    if version.id == since_id:
        return DiffStat()
    with shelf.opened() as git:
        old = old_side(git, version, shelf.find(since_id))
        return stat_of(list_changes(git, old, version.tree))


@refusing_file_errors()
def rewind(shelf: Shelf, present: Version, target: Version) -> None:
    """Moves the branch and the files. Ignored files stay, and so does any edit since `present`."""
    worktree, git = shelf.worktree, open_worktree(shelf.worktree)
    admin = git_dir(worktree.path)
    require_no_operation(worktree)
    if None in git.resolve(*(f"{head}^{{commit}}" for head in target.heads)):
        message = "That checkpoint's commit held a file with a secret, so it was not kept."
        raise Refusal("secret_committed", message)
    require_no_overlap(git, present.tree, target.tree, ignored_only=True)
    staying = list[str]()
    if any(map(_is_rules, changed_paths(git, present.tree, target.tree))):
        untracked = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        staying = _ignored_by(target, git, untracked)
        ignored = [path for state, path in read_status(git) if state == "!!"]
        withhold(admin, "ignored", set(ignored).difference(_ignored_by(target, git, ignored)))
    with index_copy(git, admin) as copy:
        copy("read-tree", "--reset", present.tree)
        if staying:
            copy("update-index", "--force-remove", "-z", "--stdin", feed=terminated(staying))
        copy.run("update-index", "-q", "--refresh")
        copy("read-tree", "-m", "-u", copy("write-tree"), target.tree)
    leave_foreign_branch(git, worktree)
    git("reset", "--quiet", "--mixed", target.heads[0], "--")
    if merging := target.heads[1:]:
        (admin / "MERGE_HEAD").write_text("".join(f"{commit}\n" for commit in merging))
    follow_with_submodules(worktree)


def _ignored_by(target: Version, git: Git, paths: list[str]) -> list[str]:
    """Those that it lacks, and that its .gitignore files hide."""
    admin = git_dir(git.folder)
    with (
        index_copy(git, admin) as then,
        TemporaryDirectory(prefix="towline-scratch-", dir=admin) as folder,
    ):
        then("read-tree", "--reset", target.tree)
        held = set(then.fields("ls-files", "-z"))
        rules = terminated(filter(_is_rules, held))
        then("checkout-index", f"--prefix={folder}/", "-z", "--stdin", feed=rules)
        under_rules = Git(Path(folder)).with_variables(GIT_DIR=admin, GIT_WORK_TREE=folder)
        names = terminated(f"./{path}" for path in set(paths) - held)  # None passes for a pathspec.
        found = under_rules.run("check-ignore", "--no-index", "-z", "--stdin", feed=names)
    return [path.removeprefix("./") for path in found.output.split("\0")[:-1]]


def _is_rules(path: str) -> bool:
    return PurePosixPath(path).name == ".gitignore"
