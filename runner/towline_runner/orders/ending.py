"""Stopping an attempt, abandoning it, and bringing it back."""

import asyncio
from functools import partial

from towline.protocol import commands
from towline.protocol.reports import Outcome
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.sightings import watch_afresh
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of, unasked
from towline_runner.git.elsewhere import build_on_merge
from towline_runner.git.removal import remove_worktree
from towline_runner.git.restore import restore_worktree
from towline_runner.git.revert import outlast_revert
from towline_runner.git.worktree import worktree_exists
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.preparation.steps import clean_up

handlers = Handlers()


@handlers.of(commands.Stop, calls_off=True)
async def stop(given: Given, _: commands.Stop) -> Conclusion:
    attempt = given.attempt
    await attempt.halt()
    if attempt.record.worktree is None:
        return await _give_up(attempt)
    # Also when that changed nothing: a server with imported data may believe that it still works.
    return attempt.session.repeat_state


@handlers.of(commands.Confirm)
async def confirm(given: Given, _: commands.Confirm) -> None:
    """It gets this far only for an attempt that is known."""


@handlers.of(commands.Abandon, calls_off=True)
async def abandon(given: Given, _: commands.Abandon) -> Conclusion:
    attempt = given.attempt
    await attempt.halt()
    if attempt.record.worktree is None:
        return await _give_up(attempt)
    await halt_company(attempt)
    async with attempt.in_worktree:
        if not attempt.record.ended:
            await attempt.keep_changes_current()
        if merged := attempt.record.merged_elsewhere:  # It was only waiting for its agent.
            attempt.record.merged_as = merged.commit
        return await remove(attempt, "merged" if merged else "abandoned")


@handlers.of(commands.Restore)
async def restore(given: Given, _: commands.Restore) -> Conclusion:
    attempt, shop = given.attempt, given.shop
    shop.grants().check_repository(attempt.worktree.repository)
    await attempt.preparation.halt()
    if attempt.host:
        return await _join_again(attempt, attempt.host)
    async with attempt.in_worktree:
        worktree = await asyncio.to_thread(restore_worktree, attempt.worktree, shop.home.trash)
        if attempt.record.ended and (merged := attempt.record.merged_elsewhere):
            with unasked("The merge was not made part of the restored attempt"):
                await asyncio.to_thread(build_on_merge, worktree, merged)
        with unasked("The reverted work was not made new again"):
            await asyncio.to_thread(outlast_revert, worktree)
        attempt.on_rest()

    def move_in() -> None:
        if attempt.record.ended:
            watch_afresh(shop.ledger, attempt.record)
        attempt.adopt(worktree)
        attempt.preparation.begin(worktree)

    return move_in


async def _join_again(attempt: Attempt, host: Attempt) -> Conclusion:
    key = host.record.start.ticket
    if host.record.ended or not worktree_exists(host.worktree):
        raise Refusal("no_worktree", f"It worked in the worktree of {key}. Restore that first.")
    if (worktree := attempt.borrow_worktree()) is None:
        raise Refusal("not_set_up", f"The worktree of {key} is not ready. Try again shortly.")

    def move_in() -> None:
        attempt.adopt(worktree)
        attempt.preparation.begin(worktree)

    return move_in


async def halt_company(attempt: Attempt) -> None:
    await asyncio.gather(*(other.halt() for other in attempt.company))


async def _give_up(attempt: Attempt) -> Conclusion:
    """For one that has no worktree yet."""
    await halt_company(attempt)
    await attempt.sides.close_all()
    attempt.leave_host()
    return partial(attempt.end, "abandoned")


async def _clear_out(attempt: Attempt) -> None:
    """Returns once all that it runs in the worktree is dead."""
    attempt.errands.call_off()
    attempt.call_off_shells()
    await attempt.preparation.halt()
    await attempt.runs.stop_all(detached_too=True)
    await attempt.shop.actions.leave(attempt.record.id)
    await asyncio.gather(attempt.session.stop(), attempt.sides.close_all())


async def remove(attempt: Attempt, outcome: Outcome) -> Conclusion:
    """The attempt ends either way; a worktree that cannot be saved stays where it is."""
    loop, trash = asyncio.get_running_loop(), attempt.shop.home.trash

    def run_cleanup() -> None:
        if not attempt.preparation.is_bare:
            cleaning = clean_up(attempt.place, attempt.worktree)
            asyncio.run_coroutine_threadsafe(cleaning, loop).result()

    try:
        await halt_company(attempt)
        await asyncio.gather(*map(_clear_out, (attempt, *attempt.company)))
        await asyncio.to_thread(remove_worktree, attempt.worktree, trash, run_cleanup)
        attempt.leave_host()
    except Exception as error:
        return partial(attempt.end, outcome, failure_of(error))
    return partial(attempt.end, outcome, removed=True)
