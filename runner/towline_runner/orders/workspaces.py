"""Questions about a worktree and its machine, and the cleaning of a worktree."""

import asyncio
import shutil
from pathlib import Path

from towline.protocol.conversations import ConversationsListed, ListConversations
from towline.protocol.files import FileRead, FilesListed, ListFiles, ReadFile
from towline.protocol.worktrees import CleanWorktree, DiskUse, MeasureWorktree, WorktreeMeasured
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.workspaces.conversations import list_conversations
from towline_runner.workspaces.files import list_files, read_file
from towline_runner.workspaces.storage import cleanable, measure, move_out

handlers = Handlers()


@handlers.of(ListFiles)
async def report_files(given: Given, _: ListFiles) -> Conclusion:
    worktree = await given.attempt.usable_worktree()
    return given.answer(FilesListed(files=await asyncio.to_thread(list_files, worktree.path)))


@handlers.of(ReadFile)
async def report_file(given: Given, order: ReadFile) -> Conclusion:
    worktree = await given.attempt.usable_worktree()
    file = await asyncio.to_thread(read_file, worktree.path, order.path, given.shop.redactor)
    return given.answer(FileRead(id=order.id, file=file))


@handlers.of(ListConversations)
async def report_conversations(given: Given, order: ListConversations) -> Conclusion:
    if not given.by_owner:
        raise Refusal("owner_only", "Only this machine's owner sees its conversations.")
    repository = Path(order.repository)
    given.shop.grants().check_repository(repository)
    found = await asyncio.to_thread(list_conversations, given.shop.home, repository)
    return given.answer(ConversationsListed(id=order.project, conversations=found))


@handlers.of(MeasureWorktree)
async def report_size(given: Given, _: MeasureWorktree) -> Conclusion:
    attempt = given.attempt
    # One that could not be removed is still on the disk, though its attempt has ended.
    worktree = attempt.worktree if attempt.record.ended else await attempt.usable_worktree()
    return given.answer(WorktreeMeasured(use=await asyncio.to_thread(measure, worktree)))


@handlers.of(CleanWorktree)
async def clean_worktree(given: Given, _: CleanWorktree) -> Conclusion:
    return given.answer(WorktreeMeasured(use=await clean_attempt(given.attempt)))


async def clean_attempt(attempt: Attempt) -> DiskUse:
    shop = attempt.shop
    # With its turn among the commands, so that no message sets the agent going meanwhile.
    async with attempt.commands, attempt.in_worktree:
        worktree = await attempt.quiet_worktree()
        if others := [one.record.start.ticket for one in attempt.company if not one.record.ended]:
            raise Refusal("run_active", f"The worktree is shared with {', '.join(others)}.")
        if running := attempt.runs.running():
            raise Refusal("run_active", f"{running[0]} is running in the worktree. Stop it first.")
        if shop.actions.works_in(attempt.record.id):
            raise Refusal("run_active", "A workflow's command is running in the worktree.")
        if folders := await asyncio.to_thread(cleanable, worktree):
            attempt.preparation.undo(worktree)
            heap = await asyncio.to_thread(move_out, folders, shop.home.trash)
            shop.tasks.create_task(
                asyncio.to_thread(lambda: shutil.rmtree(heap, ignore_errors=True))
            )
        return await asyncio.to_thread(measure, worktree)
