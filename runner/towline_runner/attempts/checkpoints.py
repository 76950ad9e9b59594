"""An attempt's checkpoints: one after every turn, and one for whatever happened between turns."""

import asyncio

from towline.protocol.base import Model
from towline.protocol.changes import DiffStat
from towline.protocol.review import Checkpoint, CheckpointTaken
from towline_runner.attempts.records import AttemptRecord
from towline_runner.errors import Refusal
from towline_runner.failures import unasked
from towline_runner.git.checkpoints import keep_present, keep_start, stat_since
from towline_runner.git.shelf import Shelf
from towline_runner.git.versions import Version
from towline_runner.sessions.records import AgentRecord
from towline_runner.workshop.shop import Workshop

_NOT_TAKEN = "No checkpoint was taken"


class CheckpointsRecord(Model):
    last: Checkpoint | None = None
    turns: int = 0
    """How many of the session's turns have been seen to."""


class Checkpoints:
    def __init__(self, shop: Workshop, attempt: AttemptRecord, session: AgentRecord) -> None:
        self._shop = shop
        self._attempt = attempt
        self._session = session
        self._record = shop.ledger.load(CheckpointsRecord, attempt.id) or CheckpointsRecord()
        # Not the worktree's lock: whoever holds that may be waiting for the session to stop.
        self._taking = asyncio.Lock()

    @property
    def last(self) -> Checkpoint | None:
        return self._record.last

    def find(self, number: int) -> Checkpoint:
        if found := self._shop.ledger.load(Checkpoint, f"{self._attempt.id}#{number}"):
            return found
        raise Refusal("not_found", f"The attempt has no checkpoint {number}.")

    async def catch_up(self) -> None:
        """Takes that of a turn which has ended. If it cannot, the next one covers both turns."""
        async with self._taking:
            turn, about = self._session.turns, self._session.last_turn_about
            if turn > self._record.turns:
                self._record.turns = turn
                with unasked(_NOT_TAKEN):
                    checkpoint, _ = await self._next()
                    checkpoint.cause, checkpoint.turn, checkpoint.about = "turn", turn, about
                    self.add(checkpoint)

    async def note_edits(self) -> None:
        """So that the next turn's diff holds only what that turn did."""
        with unasked(_NOT_TAKEN):
            await self.secure()

    async def secure(self) -> Version:
        """Makes sure that the last checkpoint is of the worktree as it is."""
        await self.catch_up()
        async with self._taking:
            checkpoint, version = await self._next()
            if checkpoint.version != checkpoint.since:
                self.add(checkpoint)
            return version

    async def after_rewind(self, number: int) -> Checkpoint:
        """To be added together with the end of the command."""
        async with self._taking:
            checkpoint, _ = await self._next()
        checkpoint.cause, checkpoint.rewound_to = "rewind", number
        return checkpoint

    def add(self, checkpoint: Checkpoint) -> None:
        ledger, attempt = self._shop.ledger, self._attempt.id
        self._record.last = checkpoint
        with ledger.transaction():
            ledger.save(f"{attempt}#{checkpoint.number}", checkpoint)
            ledger.save(attempt, self._record)
            # A turn's goes with the changes, which are read next.
            taken = CheckpointTaken(checkpoint=checkpoint)
            ledger.report(attempt, taken, can_wait=checkpoint.cause == "turn")

    async def _next(self) -> tuple[Checkpoint, Version]:
        if (worktree := self._attempt.worktree) is None or self._attempt.ended:
            raise Refusal("no_worktree", "The attempt has no worktree in use.")
        self._shop.grants().check_repository(worktree.repository)
        shelf = Shelf(worktree, self._shop.home.shelves / self._attempt.id)
        version = await asyncio.to_thread(keep_present, shelf)
        if (last := self._record.last) is None:
            start = await asyncio.to_thread(keep_start, shelf)
            last = Checkpoint(
                number=0, cause="start", version=start.id, since=None, stat=DiffStat()
            )
            self.add(last)
        stat = await asyncio.to_thread(stat_since, shelf, version, last.version)
        number, since = last.number + 1, last.version
        return Checkpoint(
            number=number, cause="edits", version=version.id, since=since, stat=stat
        ), version
