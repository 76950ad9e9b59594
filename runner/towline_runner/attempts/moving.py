"""Attempts follow their repository to another place, also ended ones, for Restore and Revert."""

import asyncio
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from towline.protocol.reports import WorktreeMissing
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.records import AttemptRecord
from towline_runner.git.layout import is_repository
from towline_runner.git.moving import follow_repository
from towline_runner.git.worktree import worktree_exists
from towline_runner.project.repositories import carry_owed_fetches
from towline_runner.workshop.shop import Workshop


async def move_attempts(
    shop: Workshop, find: Callable[[str], Attempt], old: Path, new: Path
) -> None:
    if is_repository(old) and not shop.grants().allows(old.resolve()):
        return  # Git would have to look into it.
    carry_owed_fetches(shop, old, new)
    records = chain(shop.ledger.live(AttemptRecord), shop.ledger.past(AttemptRecord))
    for attempt in map(find, [one.id for one in records if Path(one.start.repository) == old]):
        async with attempt.in_worktree:
            await _move(attempt, new)


async def _move(attempt: Attempt, place: Path) -> None:
    record, session = attempt.record, attempt.session
    if worktree := record.worktree:
        worktree = await asyncio.to_thread(follow_repository, worktree, place)
        if worktree.repository != place:
            return
    with attempt.shop.ledger.transaction():
        record.start.repository = session.record.start.repository = str(place)
        record.worktree = worktree
        attempt.save()
        session.use_worktree(session.record.worktree and worktree)
        if worktree is None or record.ended:
            return
        if worktree_exists(worktree):
            attempt.report_worktree()
        else:
            attempt.report(WorktreeMissing())
