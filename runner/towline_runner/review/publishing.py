"""Pushing an attempt for its pull request."""

import asyncio
from dataclasses import replace
from functools import partial

from towline.protocol.pulls import Publish, Published, Unpublish
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.git import push
from towline_runner.git.versions import Version, look_at
from towline_runner.git.worktree import open_worktree
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.project.repositories import fetch
from towline_runner.review.updating import bring_in, finish_generating

handlers = Handlers()


@handlers.of(Publish)
async def publish(given: Given, order: Publish) -> Conclusion:
    attempt = given.attempt
    attempt.record.worktree = replace(await attempt.quiet_worktree(), follows_remote=True)
    try:
        return given.answer(await _publish(given, order))
    finally:
        async with attempt.in_worktree:
            await attempt.keep_changes_current()


async def _publish(given: Given, order: Publish) -> Published:
    attempt, worktree, command = given.attempt, given.attempt.worktree, given.command.id
    timeout, waiter = given.shop.limits().merge_timeout_seconds, given.waiter()
    versions, begun = order.only_versions, attempt.record.publishing
    if versions and begun and begun[0] == command:  # Its own commits are no change since review.
        versions = [*versions, begun[1]]
    await finish_generating(attempt, waiter)
    async with attempt.in_worktree:
        await asyncio.to_thread(
            push.commit_work,
            worktree,
            message=order.message,
            timeout=timeout,
            only_versions=versions,
        )
        committed = await _note_version(attempt, command)
    await fetch(given.shop, worktree.repository, worktree.base)
    async with attempt.in_worktree:
        catch_up = partial(push.catch_up_with_remote, branch=order.branch, pushed=order.pushed)
        branch, theirs = await asyncio.to_thread(catch_up, worktree, timeout=timeout)
        version = await asyncio.to_thread(_version, attempt)
    if versions and version.heads != committed.heads:
        message = f"Someone else has pushed to {branch}, and the worktree now has that too."
        raise Refusal("changed_since_review", f"{message} Read what is new, and approve that.")
    if order.update_first:
        await bring_in(attempt, waiter, "merge", keep_conflicts=False)
    async with attempt.in_worktree:
        version = await _note_version(attempt, command)
        secrets = given.shop.redactor.secrets()
        head = await asyncio.to_thread(
            push.push_head, worktree, branch, theirs, timeout=timeout, secrets=secrets
        )
    attempt.record.pushed_on = version.merge_base
    attempt.save()
    template = await asyncio.to_thread(push.pull_template, worktree)
    return Published(
        command=command, branch=branch, head=head, version=version.id, template=template
    )


async def _note_version(attempt: Attempt, command: str) -> Version:
    version = await asyncio.to_thread(_version, attempt)
    attempt.record.publishing = command, version.id
    attempt.save()
    return version


def _version(attempt: Attempt) -> Version:
    return look_at(open_worktree(attempt.worktree), attempt.worktree.base).version


@handlers.of(Unpublish)
async def unpublish(given: Given, order: Unpublish) -> None:
    worktree = given.attempt.worktree
    given.shop.grants().check_repository(worktree.repository)
    await asyncio.to_thread(push.delete_remote_branch, worktree, order.branch, order.head)
