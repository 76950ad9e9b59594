"""Measures, cleans and expires, for all of this machine's attempts."""

import asyncio
import time
from collections import defaultdict
from pathlib import Path

from towline.protocol.storage import CleanStorage, ExpireStorage, StorageTended
from towline.protocol.worktrees import WorktreeMeasured
from towline_runner.actions.housekeeping import expire_files, expire_snapshots
from towline_runner.actions.job import Job
from towline_runner.attempts.records import AttemptRecord
from towline_runner.failures import unasked
from towline_runner.git.worktree import Worktree
from towline_runner.ledger.ledger import Ledger
from towline_runner.orders.workspaces import clean_attempt
from towline_runner.paths import exists, is_dir
from towline_runner.sessions.sides import SidesRecord
from towline_runner.warm.making import WarmRecord
from towline_runner.workshop.shop import Workshop
from towline_runner.workspaces.storage import is_idle, measure


async def measure_all(job: Job) -> StorageTended:
    tended = StorageTended(count=0)
    for record, worktree in _worktrees(job.shop):
        with unasked(f"{worktree.name} was not measured"):
            use = await asyncio.to_thread(measure, worktree)
            job.shop.ledger.report(record.id, WorktreeMeasured(use=use), can_wait=True)
            tended.count, tended.bytes = tended.count + 1, tended.bytes + use.bytes
    return tended


async def clean_idle(job: Job, deed: CleanStorage) -> StorageTended:
    shop, tended = job.shop, StorageTended(count=0)
    for record, worktree in _worktrees(shop):
        with unasked(f"{worktree.name} was not cleaned"):
            output, since = (
                shop.home.sessions / record.start.session,
                time.time() - deed.idle_seconds,
            )
            if not await asyncio.to_thread(is_idle, worktree, output, since):
                continue
            if freed := (await asyncio.to_thread(measure, worktree)).build_bytes:
                # Being called off must not let go of the worktree while its folders are moving.
                use = await asyncio.shield(clean_attempt(job.attempt(record.id)))
                shop.ledger.report(record.id, WorktreeMeasured(use=use), can_wait=True)
                tended.count, tended.bytes = tended.count + 1, tended.bytes + freed
    return tended


async def expire_old(job: Job, deed: ExpireStorage) -> StorageTended:
    shop, ledger, now, count = job.shop, job.shop.ledger, time.time(), 0
    if deed.trash_seconds:
        live = ledger.live(AttemptRecord)
        sides = filter(None, (ledger.load(SidesRecord, record.id) for record in live))
        in_use = {name for record in live for name in (record.id, record.start.session)}
        in_use = in_use.union(*(one.sessions for one in sides))
        count += await asyncio.to_thread(expire_files, shop.home, in_use, now - deed.trash_seconds)
    for repository, seconds in retentions(ledger, deed).items():
        with unasked(f"The snapshots in {repository} did not expire"):
            shop.grants().check_repository(repository)
            count += await asyncio.to_thread(expire_snapshots, repository, seconds, now)
    return StorageTended(count=count)


def retentions(ledger: Ledger, rules: ExpireStorage) -> dict[Path, dict[str, float | None]]:
    """For how long the snapshots of each worktree that is gone are kept, by repository and name."""
    found = defaultdict[Path, dict[str, float | None]](dict)
    for record in ledger.past(AttemptRecord):
        if (tree := record.worktree) and (tree.is_borrowed or not exists(tree.path)):
            seconds = rules.merged_seconds if record.merged_as else rules.abandoned_seconds
            found[tree.repository][tree.name] = seconds
    for warm in ledger.past(WarmRecord):
        if warm.holds_work:
            found[warm.worktree.repository][warm.worktree.name] = rules.abandoned_seconds
    return found


def _worktrees(shop: Workshop) -> list[tuple[AttemptRecord, Worktree]]:
    live, allows = shop.ledger.live(AttemptRecord), shop.limits().allows
    found = ((record, record.worktree) for record in live if record.worktree)
    return [
        (r, w) for r, w in found if not w.is_borrowed and allows(w.repository) and is_dir(w.path)
    ]
