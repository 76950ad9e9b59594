"""Where an attempt's versions are found again.

The last few that were read have their objects in a folder of the runner's, so that watching an
agent does not grow the repository. Checkpoints and reviewed versions are kept in the repository, as
a chain of commits under one ref.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, failure
from towline_runner.git.commits import own_commit
from towline_runner.git.layout import find_admin, git_dir, lock_for, open_repository, read_note
from towline_runner.git.patches import MAX_COMPARED_BYTES
from towline_runner.git.shallow import deepen_for
from towline_runner.git.versions import Look, Version, look_at
from towline_runner.git.withheld import holds_secret
from towline_runner.git.worktree import Worktree, open_worktree, worktree_exists

PASSING_VERSIONS = 4

_NOTE = "version.json"
_THROWAWAY = {
    "core.bigFileThreshold": str(MAX_COMPARED_BYTES),
    "core.looseCompression": "0",
    "pack.compression": "0",
    "core.fsync": "none",
}


@dataclass(frozen=True)
class Shelf:
    worktree: Worktree
    folder: Path

    @property
    def ref(self) -> str:
        return f"refs/towline/{self.worktree.name}/checkpoints"

    def read(self) -> Look:
        """The worktree as it is now. Its version can be found until a few more have been read."""
        git = open_worktree(self.worktree)
        deepen_for(self.worktree)
        with lock_for(self.folder, "read"):
            shutil.rmtree(fresh := self.folder / "next", ignore_errors=True)
            look = look_at(_aside(git, fresh, [self._objects]), self.worktree.base)
            place = self.folder / look.version.id
            if _version_in(place):
                place.touch()
                shutil.rmtree(fresh)
            else:
                shutil.rmtree(place, ignore_errors=True)
                (fresh / _NOTE).write_text(look.version.to_json())
                fresh.rename(place)
            for old in self._passing()[PASSING_VERSIONS:]:
                shutil.rmtree(old)
        return look

    def latest(self) -> Version | None:
        return next(filter(None, map(_version_in, self._passing())), None)

    def find(self, version_id: str) -> Version:
        if version := _version_in(self.folder / version_id) or self._kept(version_id):
            return version
        raise Refusal("version_gone", "The worktree has changed since. Read the changes again.")

    @contextmanager
    def opened(self, *others: Shelf) -> Iterator[Git]:
        """Git that has every version which `find` gives, and keeps nothing that it writes."""
        git = open_repository(self.worktree.repository)
        # The worktree's attributes say which files are binary or generated.
        git = Git(self.worktree.path) if worktree_exists(self.worktree) else git
        passing = [place for shelf in (self, *others) for place in shelf._passing()]
        with tempfile.TemporaryDirectory(prefix="towline-scratch-") as folder:
            yield _aside(git, Path(folder), [self._objects, *passing])

    def keep(self, version: Version) -> None:
        """For good. It touches no index, branch or stash, and takes no commit with a secret."""
        worktree, git = self.worktree, open_repository(self.worktree.repository)
        with lock_for(self.folder, "keep"):
            if self._kept(version.id):
                return
            if _version_in(self.folder / version.id):
                self._bring_in(git, version)
            admin, since = find_admin(worktree.repository, worktree.path), worktree.first_commit
            [last] = git.resolve(self.ref)
            # The first parents are the chain, and must not lead into the project's own history.
            parents = [last or own_commit(git, git("mktree"), [], "Begin the checkpoints\n")]
            parents += [one for one in version.heads if not holds_secret(git, admin, one, since)]
            if version.base != version.merge_base:
                parents.append(own_commit(git, version.base, [], "Keep the base\n"))
            message = f"Version {version.id}\n\n{version.to_json()}\n"
            git("update-ref", self.ref, own_commit(git, version.tree, parents, message), last or "")

    def _bring_in(self, git: Git, version: Version) -> None:
        wanted = f"{version.tree}\n{version.base}^{{tree}}\n^{version.heads[0]}^{{tree}}\n"
        packing = ("pack-objects", "--quiet", "--stdout", "--revs", "--window=0")
        with self.opened() as aside, aside.stream(*packing, feed=wanted) as (code, pack, errors):
            if code:
                raise failure("pack-objects", errors)
            git("unpack-objects", "-q", feed=pack)

    def _kept(self, version_id: str) -> Version | None:
        search = ("-1", "--first-parent", "--fixed-strings", f"--grep=Version {version_id}")
        found = Git(self.worktree.repository).run(
            "rev-list", *search, "--no-commit-header", "--format=%b", self.ref, "--"
        )
        version = Version.from_json(found.output) if found.output else None
        return version if version and version.id == version_id else None

    def _passing(self) -> list[Path]:
        """Newest first."""
        ages = {}
        for note in self.folder.glob(f"*/{_NOTE}"):
            with suppress(FileNotFoundError):
                ages[note.parent] = note.parent.stat().st_mtime_ns
        return sorted(ages, key=ages.__getitem__, reverse=True)

    @property
    def _objects(self) -> Path:
        return git_dir(self.worktree.repository) / "objects"


def _version_in(place: Path) -> Version | None:
    """None also for a note that a power cut has left empty."""
    note = read_note(place / _NOTE)
    return Version.from_json(note) if note else None


def _aside(git: Git, folder: Path, sources: Iterable[Path]) -> Git:
    (folder / "info").mkdir(parents=True)
    (folder / "info/alternates").write_bytes(b"\n".join(map(os.fsencode, sources)))
    return git.with_variables(GIT_OBJECT_DIRECTORY=folder).with_settings(_THROWAWAY)
