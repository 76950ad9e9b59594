"""Ends an attempt that was merged elsewhere, whether a forge has said so or the runner has seen it.

It ends once its agent is at rest. Its worktree goes once nobody works in it, and only if it holds
nothing beyond the merge. The lookout comes back for as long as either is waited for.
"""

import asyncio
from functools import partial

from towline.protocol.base import Failure, Model
from towline.protocol.pulls import Landed
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of, unasked
from towline_runner.git.elsewhere import Merged, work_beyond
from towline_runner.keeper.processes import others_working_in
from towline_runner.orders.ending import halt_company, remove
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.paths import exists
from towline_runner.project.repositories import fetch, owe_fetch
from towline_runner.secrets.cutting import clean
from towline_runner.sessions.shells import shell_mark

handlers = Handlers()

_MESSAGE_CHARACTERS = 1000


class Finishing(Model):
    """Live while something is waited for."""

    attempt: str
    said: str = ""


@handlers.of(Landed)
async def land(given: Given, order: Landed) -> Conclusion | None:
    attempt, shop = given.attempt, given.shop
    if attempt.record.ended:
        return None
    worktree = attempt.worktree
    shop.grants().check_repository(worktree.repository)
    owe_fetch(shop, worktree.repository, worktree.base)
    with unasked("The base could not be fetched"):
        await fetch(shop, worktree.repository, worktree.base)
    begin_finishing(attempt, Merged(order.commit, order.head, attempt.record.pushed_on))
    return await finish(attempt)


def begin_finishing(attempt: Attempt, merged: Merged) -> None:
    ledger, record = attempt.shop.ledger, attempt.record
    record.merged_elsewhere = merged
    with ledger.transaction():
        attempt.save()
        ledger.save(record.id, Finishing(attempt=record.id), live=True)


async def finish(attempt: Attempt) -> Conclusion:
    """The caller holds the attempt's commands."""
    ledger, attempt_id = attempt.shop.ledger, attempt.record.id
    waiting = ledger.load(Finishing, attempt_id) or Finishing(attempt=attempt_id)
    step, waits_for = await _next_step(attempt)

    def conclude() -> None:
        if not waits_for or waits_for != waiting.said:
            step()
            now = Finishing(attempt=attempt_id, said=waits_for)
            ledger.save(attempt_id, now, live=bool(waits_for))

    return conclude


async def _next_step(attempt: Attempt) -> tuple[Conclusion, str]:
    """And what is waited for after it, if anything."""
    record, merged = attempt.record, attempt.record.merged_elsewhere

    def keep(code: str, message: str) -> Conclusion:
        failure = Failure(code=code, message=clean(message, _MESSAGE_CHARACTERS))
        return partial(attempt.end, "merged", failure)

    if merged is None or (record.ended and not exists(attempt.worktree.path)):
        return lambda: None, ""  # It has been restored or removed since.
    if attempt.is_busy and not record.ended:
        why = f"It was merged as {merged.commit[:10]}. Cleanup waits for its agent's turn to end."
        return partial(attempt.place.caution, why), why
    record.merged_as = merged.commit
    try:
        attempt.shop.grants().check_repository(attempt.worktree.repository)
        await asyncio.gather(attempt.halt(), halt_company(attempt))
        async with attempt.in_worktree:
            if not record.ended:
                await attempt.keep_changes_current()
            others = await asyncio.to_thread(_others_at_work, attempt)
            in_use = others and f"Cleanup waits for what is running in the worktree: {others}."
            if beyond := await asyncio.to_thread(work_beyond, attempt.worktree, merged):
                return keep("work_beyond_merge", f"{beyond}\n{in_use}".strip()), ""
            if in_use:
                return keep("worktree_in_use", in_use), in_use
            return await remove(attempt, "merged"), ""
    except (Refusal, OSError) as error:
        return partial(attempt.end, "merged", failure_of(error)), ""


def _others_at_work(attempt: Attempt) -> str:
    """A shell that Towline opened is a person's too."""
    shop = attempt.shop

    def is_ours(session: str) -> bool:
        return exists(shop.home.sessions / session) and not exists(shell_mark(shop, session))

    return ", ".join(others_working_in(attempt.worktree.path, is_ours)[:5])
