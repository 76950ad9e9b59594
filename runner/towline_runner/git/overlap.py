"""Tries out the merges of attempts in flight, with their base and with each other."""

from dataclasses import dataclass

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git
from towline_runner.git.commits import merge_trees
from towline_runner.git.shelf import Shelf
from towline_runner.git.versions import Version, passing_commit
from towline_runner.git.work import changed_paths


@dataclass(frozen=True)
class Touched:
    """The files of one version that differ from its base. A rename counts under both names."""

    shelf: Shelf
    version: Version
    files: frozenset[str]
    folders: frozenset[str]

    def contested(self, other: Touched) -> frozenset[str]:
        """Where both have a file, or one has a file and the other a folder."""
        return (
            (self.files & other.files) | (self.files & other.folders) | (self.folders & other.files)
        )


def read_touched(shelf: Shelf, version: Version) -> Touched:
    with shelf.opened() as git:
        files = frozenset(changed_paths(git, version.base, version.tree))
    folders: set[str] = set()
    for path in files:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return Touched(shelf, version, files, frozenset(folders))


def touches(one: Touched, areas: dict[str, list[str]]) -> list[str]:
    """The names of the areas that have a pattern which matches a changed file."""
    trees = ("diff-tree", "-r", "--quiet", one.version.base, one.version.tree, "--")
    with one.shelf.opened() as git:
        return [
            name
            for name, patterns in areas.items()
            if git.run(*trees, *_pathspecs(patterns)).code == 1
        ]


def _pathspecs(patterns: list[str]) -> list[str]:
    """A pattern that matches a folder takes all that is in it."""
    return [f":(top,glob){one.rstrip('/')}{below}" for one in patterns for below in ("", "/**")]


def conflicts_with_base(one: Touched, tip: str) -> list[str]:
    if tip == one.version.merge_base or not one.files:
        return []
    with one.shelf.opened() as git:
        return _conflicts(git, tip, _commit(git, one))


def conflicts_between(one: Touched, other: Touched) -> list[str]:
    """Where just one has changed a file, it conflicts with the base that the other has taken in."""
    contested = one.contested(other)
    with one.shelf.opened(other.shelf) as git:
        found = _conflicts(git, _commit(git, one), _commit(git, other))
    # Git moves a file that is in a folder's way to "NAME~COMMIT".
    return sorted(contested.intersection({*found, *(path.rpartition("~")[0] for path in found)}))


def _commit(git: Git, one: Touched) -> str:
    return passing_commit(git, one.version.tree, one.version.heads)


def _conflicts(git: Git, ours: str, theirs: str) -> list[str]:
    try:
        return merge_trees(git, ours, theirs)[1]
    except Refusal as refusal:
        if refusal.code != "conflict":
            raise
        return ["(a moved folder)"]
