"""An attempt's own changes: committed, staged, unstaged and untracked."""

from collections.abc import Set
from itertools import accumulate
from typing import Literal, NamedTuple

from towline.protocol.changes import (
    MAX_LISTED_FILES,
    MAX_LISTING_BYTES,
    Changes,
    Diff,
    DiffStat,
    FileChange,
    Unfinished,
)
from towline_runner.git.cli import Git, printable, refusing_file_errors
from towline_runner.git.comparisons import compare_with_base
from towline_runner.git.generated import generated_among
from towline_runner.git.layout import git_dir, read_note
from towline_runner.git.patches import NO_FILE, Entry, compare_trees
from towline_runner.git.shelf import Shelf
from towline_runner.git.unfinished import read_unfinished
from towline_runner.git.versions import Version, digest, old_side
from towline_runner.git.work import changed_paths, dirty_submodules

Status = Literal["added", "modified", "deleted", "renamed"]
STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}


class Outline(NamedTuple):
    """What the changes depend on. It takes no comparing of files."""

    version: Version
    nested: list[str]
    dirty_submodules: list[str]
    ahead: int
    behind: int
    unfinished: Unfinished | None
    private_attributes: str


@refusing_file_errors()
def outline_changes(shelf: Shelf) -> Outline:
    version, files, base = shelf.read()
    git = Git(shelf.worktree.path)
    counts = git("rev-list", "--count", "--left-right", f"{version.heads[0]}...{base.freshest}")
    ahead, behind = map(int, counts.split())
    dirty = dirty_submodules(git, files)
    attributes = read_note(git_dir(shelf.worktree.repository) / "info/attributes")
    return Outline(version, files.nested, dirty, ahead, behind, read_unfinished(git), attributes)


@refusing_file_errors()
def describe_changes(shelf: Shelf, outline: Outline) -> Changes:
    """Of an outline that has just been made."""
    version, head = outline.version, outline.version.heads[0]
    with shelf.opened() as git:
        entries = compare_with_base(git, shelf, version)
        listed = _listed(git, entries, changed_paths(git, head, version.tree))
    moved = {entry.paths[-1] for entry in entries}
    repositories = [_repository(path, "added") for path in outline.nested]
    repositories += [
        _repository(path, "modified") for path in outline.dirty_submodules if path not in moved
    ]
    stat = stat_of(entries)
    stat.files += len(repositories)
    return Changes(
        version=version.id,
        stat=stat,
        files=_as_many_as_fit(listed + repositories),
        head=head,
        tree=version.tree,
        merge_base=version.merge_base,
        ahead=outline.ahead,
        behind=outline.behind,
        unfinished=outline.unfinished,
    )


@refusing_file_errors()
def read_diff(shelf: Shelf, version_id: str, since_id: str | None) -> Diff:
    version, since = shelf.find(version_id), shelf.find(since_id) if since_id else None
    with shelf.opened() as git:
        entries = compare_trees(git, old_side(git, version, since), version.tree)
        files = _as_many_as_fit(_listed(git, entries, frozenset()))
    return Diff(version=version_id, since=since_id, stat=stat_of(entries), files=files)


def stat_of(entries: list[Entry]) -> DiffStat:
    lines = [entry.lines for entry in entries if entry.lines]
    return DiffStat(
        files=len(entries),
        added=sum(added for added, _ in lines),
        removed=sum(removed for _, removed in lines),
    )


def _listed(git: Git, entries: list[Entry], uncommitted: Set[str]) -> list[FileChange]:
    entries = entries[:MAX_LISTED_FILES]
    generated = generated_among(git, [entry.paths[-1] for entry in entries]) if entries else set()
    return [_file(entry, uncommitted, generated) for entry in entries]


def _as_many_as_fit(files: list[FileChange]) -> list[FileChange]:
    """In the order of a file tree, where a folder's files stand together."""
    files = sorted(files, key=lambda file: file.path.split("/"))
    sizes = accumulate(len(file.model_dump_json().encode()) for file in files[:MAX_LISTED_FILES])
    return files[: sum(size <= MAX_LISTING_BYTES for size in sizes)]


def _file(entry: Entry, uncommitted: Set[str], generated: Set[str]) -> FileChange:
    added, removed = entry.lines or (0, 0)
    has_new_mode = NO_FILE not in entry.modes and entry.modes[0] != entry.modes[1]
    return FileChange(
        id=(file_id := entry.id),
        path=printable(entry.paths[-1]),
        old_path=printable(entry.paths[0]) if entry.letter == "R" else None,
        status=STATUSES.get(entry.letter, "modified"),
        modes=entry.modes if has_new_mode else [],
        added=added,
        removed=removed,
        uncommitted=not uncommitted.isdisjoint(entry.paths),
        generated=entry.paths[-1] in generated,
        marks=list(entry.hunks) or [file_id],
        patch=entry.patch,
        omitted=entry.omitted,
    )


def _repository(path: str, status: Status) -> FileChange:
    return FileChange(
        id=digest(path),
        path=printable(path),
        status=status,
        added=0,
        removed=0,
        uncommitted=True,
        marks=[digest(path)],
        patch="",
        omitted="repository",
    )
