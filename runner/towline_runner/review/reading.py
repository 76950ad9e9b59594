"""Questions about an attempt's changes. The whole team reviews, so anyone in it may ask."""

import asyncio
from functools import partial

from towline.protocol import commands, review
from towline.protocol.review import DiffAnswer, DiffAnswered
from towline_runner.errors import Refusal
from towline_runner.failures import unasked
from towline_runner.git.changes import read_diff
from towline_runner.git.contents import answer_patches, answer_side
from towline_runner.git.shelf import Shelf
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.runs.run import find_commands

handlers = Handlers()


@handlers.of(commands.ReadChanges, for_whole_team=True)
async def read_changes(given: Given, order: commands.ReadChanges) -> Conclusion:
    attempt = given.attempt
    attempt.onlookers.note_interest()
    return partial(attempt.report, await attempt.read_changes_again(order.known))


@handlers.of(review.ReadDiff, for_whole_team=True)
async def compare(given: Given, order: review.ReadDiff) -> Conclusion:
    diff = await asyncio.to_thread(read_diff, _shelf(given), order.version, order.since)
    return _answer(given, DiffAnswer(diff=diff))


@handlers.of(review.ReadPatches, for_whole_team=True)
async def read_patches(given: Given, order: review.ReadPatches) -> Conclusion:
    patches = await asyncio.to_thread(answer_patches, _shelf(given), order)
    return _answer(given, DiffAnswer(patches=patches))


@handlers.of(review.ReadSide, for_whole_team=True)
async def read_side(given: Given, order: review.ReadSide) -> Conclusion:
    side = await asyncio.to_thread(answer_side, _shelf(given), order, given.shop.redactor.data)
    return _answer(given, DiffAnswer(side=side))


@handlers.of(review.KeepVersion, for_whole_team=True)
async def keep_version(given: Given, order: review.KeepVersion) -> None:
    shelf = _shelf(given)
    await asyncio.to_thread(lambda: shelf.keep(shelf.find(order.version)))


@handlers.of(review.StartTests)
async def start_tests(given: Given, order: review.StartTests) -> Conclusion:
    attempt = given.attempt
    if attempt.preparation.is_under_way:
        raise Refusal("not_set_up", "The worktree is still being set up.")
    worktree = await attempt.usable_worktree()
    find_commands(worktree, "test", order.name)

    async def run() -> None:
        with unasked("The tests could not be run"):
            await attempt.runs.test(worktree, order.name)

    def begin() -> None:
        given.shop.tasks.create_task(run())

    return begin


def _shelf(given: Given) -> Shelf:
    given.shop.grants().check_repository(given.attempt.worktree.repository)
    return given.attempt.shelf


def _answer(given: Given, answer: DiffAnswer) -> Conclusion:
    return given.answer(DiffAnswered(command=given.command.id, answer=answer))
