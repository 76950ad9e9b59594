"""Bringing an attempt into its base, through the merge queue if it has checks, and back out."""

import asyncio
from collections.abc import Container
from contextlib import suppress
from functools import partial

from towline.protocol import commands
from towline.protocol.base import Failure
from towline.protocol.review import Revert, Reverted
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.patience import Waiter
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of, unasked
from towline_runner.git.cli import Git, refusal_naming
from towline_runner.git.merge import (
    Untested,
    changed_by_hooks,
    edited_since,
    merge_worktree,
    was_squashed,
)
from towline_runner.git.remote import require_remote
from towline_runner.git.revert import propose_revert, revert_merge
from towline_runner.orders.ending import halt_company, remove
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.project.file import ProjectFile
from towline_runner.project.reading import rules_of
from towline_runner.review.trial import Trial
from towline_runner.review.updating import bring_in, finish_generating

handlers = Handlers()

# Only what passes the queue by can change the merged files: a person, a revert, a remote.
_TRIALS = 5


@handlers.of(commands.Merge)
async def merge(given: Given, order: commands.Merge) -> Conclusion | None:
    attempt = given.attempt
    if attempt.record.ended and attempt.record.merged_elsewhere:
        return None
    waiter = given.waiter()
    trial = Trial(attempt.place, attempt.worktree, waiter.say)
    try:
        if attempt.record.merged_as is None:
            await _merge(attempt, order, waiter, trial)
    finally:
        await trial.clear_away()
    async with attempt.in_worktree:
        await _tell_of_surprises(attempt, order)
        if late := await _late_edits(attempt):
            await asyncio.gather(attempt.halt(), halt_company(attempt))
            return partial(attempt.end, "merged", late)
        return await remove(attempt, "merged")


async def _late_edits(attempt: Attempt) -> Failure | None:
    with unasked("The worktree could not be compared with its merge"):
        if files := await asyncio.to_thread(edited_since, attempt.worktree):
            what = "These were edited during the merge, and are not in it:"
            advice = "To merge them too, restore the attempt."
            return failure_of(refusal_naming("work_beyond_merge", what, files, advice))
    return None


async def _merge(attempt: Attempt, order: commands.Merge, waiter: Waiter, trial: Trial) -> None:
    worktree = await attempt.usable_worktree()
    attempt.require_others_at_rest()
    project = rules_of(worktree)
    checks = [one for one in project.commands("test") if order.with_tests or one is project.ci]
    if not checks:
        await finish_generating(attempt, waiter)
        await _land(attempt, order, await _remote_for(attempt, project, waiter), None)
        return
    if attempt.preparation.is_bare:
        raise Refusal("locked_down", "No test runs on the work of a locked-down session.")
    passed = set[str]()
    try:
        with attempt.shop.merges.joined(worktree.repository, attempt.record.start.ticket) as turn:
            await waiter.wait(turn.come(waiter.say))
            await finish_generating(attempt, waiter)
            remote = await _remote_for(attempt, project, waiter)
            while untested := await _land(attempt, order, remote, passed):
                if len(passed) == _TRIALS:
                    moving = f"{worktree.base} or the worktree kept changing while it was tested."
                    raise Refusal("base_busy", f"{moving} Try again.")
                if attempt.runs.is_testing:
                    waiter.say("Waiting for the tests that are running in its worktree")
                    await waiter.wait(attempt.runs.until_tested(untested.tree))
                await waiter.wait(trial.run(untested, project, checks))
                passed.add(untested.tree)
                waiter.say("")
    except Refusal as refusal:
        if refusal.code == "checks_failed":  # So that its agent can see the failure for itself.
            with suppress(Refusal):
                await bring_in(attempt, waiter, "merge", keep_conflicts=False)
            async with attempt.in_worktree:
                await attempt.keep_changes_current()
        raise


async def _land(
    attempt: Attempt, order: commands.Merge, remote: str | None, passed: Container[str] | None
) -> Untested | None:
    async with attempt.in_worktree:
        worktree = await attempt.quiet_worktree()
        await attempt.keep_changes_current()
        try:
            attempt.record.merged_as = await asyncio.to_thread(
                merge_worktree,
                worktree,
                message=order.message,
                strategy=order.strategy,
                timeout=attempt.shop.limits().merge_timeout_seconds,
                secrets=attempt.shop.redactor.secrets(),
                only_versions=order.only_versions,
                remote=remote,
                passed=passed,
            )
        except Untested as untested:
            return untested
        attempt.record.merged_elsewhere = None
        attempt.save()
    return None


async def _remote_for(attempt: Attempt, project: ProjectFile, waiter: Waiter) -> str | None:
    """The one to which [push] sends the base."""
    worktree, push = attempt.worktree, project.push
    if push is None or not push.covers(worktree.base):
        return None
    claims, title = [push.claim(worktree.repository)], f"Let merges push {worktree.base}?"
    await waiter.wait(
        attempt.shop.trust.until_trusted(title, attempt.record.id, claims, waiter.say)
    )
    waiter.say("")
    git = Git(worktree.repository)
    return push.remote or await asyncio.to_thread(require_remote, git, worktree.base)


async def _tell_of_surprises(attempt: Attempt, order: commands.Merge) -> None:
    with unasked("The merge could not be compared with what was asked for"):
        if order.only_versions and (
            files := await asyncio.to_thread(changed_by_hooks, attempt.worktree)
        ):
            text = f"A git hook changed what was reviewed before it landed: {', '.join(files)}"
            attempt.place.caution(text)
        if order.strategy == "rebase" and await asyncio.to_thread(was_squashed, attempt.worktree):
            why = "they do not apply one by one, or a merge among them has changes of its own"
            attempt.place.caution(f"Its commits were squashed and not rebased: {why}.")


@handlers.of(Revert)
async def revert(given: Given, order: Revert) -> Conclusion:
    shop, attempt, worktree = given.shop, given.attempt, given.attempt.worktree
    shop.grants().check_repository(worktree.repository)
    timeout, elsewhere = shop.limits().merge_timeout_seconds, attempt.record.merged_elsewhere
    if elsewhere and worktree.follows_remote:
        commit = await asyncio.to_thread(
            propose_revert, worktree, elsewhere, message=order.message, timeout=timeout
        )
        return given.answer(Reverted(commit=commit, is_proposed=True))
    commit = await asyncio.to_thread(
        revert_merge,
        worktree,
        order.commit,
        message=order.message,
        timeout=timeout,
        remote=await _remote_for(attempt, rules_of(worktree), given.waiter()),
        elsewhere=elsewhere,
    )
    shop.note_moved_base()
    return given.answer(Reverted(commit=commit))
