"""Looks for an attempt's work in its base, each time that either has changed.

Only a version at which the attempt was at rest counts, and only while it was the latest. So a part
of its work that someone else happens to make as well does not pass for its merge.
"""

import math
import time
from contextlib import suppress

from towline.protocol.base import Model
from towline_runner.attempts.records import AttemptRecord
from towline_runner.errors import Refusal
from towline_runner.git.base import Base
from towline_runner.git.cli import Git
from towline_runner.git.commits import tree_of
from towline_runner.git.elsewhere import Merged
from towline_runner.git.noticing import find_merge, head_made_here, version_at
from towline_runner.git.shelf import Shelf
from towline_runner.git.versions import Version
from towline_runner.git.work import changed_paths
from towline_runner.git.worktree import worktree_exists
from towline_runner.ledger.ledger import Ledger

_VERSIONS_KEPT = 3


class Rest(Model):
    version: Version
    until: float | None = None
    """When other files took its place."""


class Sightings(Model):
    rests: list[Rest] = []
    """With work of its own, newest first."""
    version: str = ""
    tips: list[str] = []
    """The version and the base's tips at the last look."""
    earlier_merge: str | None = None

    def is_current(self, version: Version, tips: list[str]) -> bool:
        return (self.version, self.tips) == (version.id, tips)

    def look(self, shelf: Shelf, version: Version, base: Base, tips: list[str]) -> Merged | None:
        self._note(shelf, version)
        if not self.rests:
            self.tips = tips
            return None
        own = self.rests[0].version
        with shelf.opened() as git:
            moved = [tip for tip in tips if tip != own.merge_base]
            paths = changed_paths(git, own.base, own.tree) if moved else set()
            is_near = any(paths & changed_paths(git, own.merge_base, tip) for tip in moved)
        if is_near and tips != self.tips and worktree_exists(shelf.worktree):
            self._note(shelf, shelf.read().version)  # Whoever merged it may have edited it first.
        merged = self._find(shelf, base, moved) if is_near else None
        self.tips = tips
        return merged

    def _note(self, shelf: Shelf, version: Version) -> None:
        if version.id == self.version:
            return
        self.version = version.id
        with shelf.opened() as git:
            unchanged = tree_of(git, version.base), tree_of(git, shelf.worktree.first_commit)
        if self.rests and self.rests[0].version.tree != version.tree:
            self.rests[0].until = self.rests[0].until or time.time()
        if version.tree not in unchanged:
            self.rests = [Rest(version=version), *self.rests][:_VERSIONS_KEPT]

    def _find(self, shelf: Shelf, base: Base, tips: list[str]) -> Merged | None:
        worktree, known = shelf.worktree, list(filter(None, [self.earlier_merge]))
        with shelf.opened() as git:
            for rest in [
                *self._made_here(git, shelf, base),
                *self.rests,
                *self._pushed(git, shelf, base),
            ]:
                for tip in tips:
                    with suppress(Refusal):  # The version is no longer kept.
                        until = rest.until or math.inf
                        merged = find_merge(
                            git, worktree, rest.version, tip, known=known, until=until
                        )
                        if merged and not any(git.is_ancestor(merged.commit, one) for one in known):
                            if merged.tree == rest.version.tree and rest in self.rests:
                                shelf.keep(rest.version)  # A revert needs its files.
                            return merged
        return None

    def _made_here(self, git: Git, shelf: Shelf, base: Base) -> list[Rest]:
        """What a person has committed and merged before anyone looked."""
        head = head_made_here(git) if worktree_exists(shelf.worktree) else None
        is_merged = head and any(git.is_ancestor(head, tip) for tip in base.tips)
        return self._at(git, head if is_merged else None)

    def _pushed(self, git: Git, shelf: Shelf, base: Base) -> list[Rest]:
        """What a person has pushed can be merged long after the agent has gone on."""
        return self._at(
            git, *git.resolve(f"refs/remotes/{base.remote_name}/{shelf.worktree.branch}")
        )

    def _at(self, git: Git, commit: str | None) -> list[Rest]:
        before = self.tips or [self.rests[0].version.merge_base]
        version = version_at(git, commit, before) if commit else None
        return [Rest(version=version)] if version else []


def watch_afresh(ledger: Ledger, record: AttemptRecord) -> None:
    """For an attempt that is restored: the merge that ended it must not end it again."""
    before = ledger.load(Sightings, record.id) or Sightings()
    ledger.save(record.id, Sightings(earlier_merge=record.merged_as or before.earlier_merge))
