"""Puts a worktree back to a checkpoint, and tells its agents."""

import asyncio

from towline.protocol.review import Checkpoint, Rewind
from towline_runner.git.checkpoints import rewind
from towline_runner.orders.handlers import Conclusion, Given, Handlers

handlers = Handlers()


@handlers.of(Rewind)
async def rewind_to(given: Given, order: Rewind) -> Conclusion:
    attempt, checkpoints = given.attempt, given.attempt.checkpoints
    async with attempt.in_worktree:
        await attempt.quiet_worktree()
        wanted, shelf = checkpoints.find(order.checkpoint), attempt.shelf
        target = await asyncio.to_thread(shelf.find, wanted.version)
        await asyncio.to_thread(rewind, shelf, await checkpoints.secure(), target)
        after = await checkpoints.after_rewind(wanted.number)
        await attempt.keep_changes_current(with_ci=True)

    def conclude() -> None:
        checkpoints.add(after)
        attempt.session.mention(_news_of(wanted))
        for other in attempt.company:
            if other.session.record.turns and not other.record.ended:
                other.session.mention(_news("earlier"))

    return conclude


def _news_of(checkpoint: Checkpoint) -> str:
    moments = {
        "start": "before your first turn",
        "turn": f"at the end of your turn {checkpoint.turn}",
    }
    moment = moments.get(checkpoint.cause, f"at checkpoint {checkpoint.number}, between two turns")
    return _news(moment)


def _news(moment: str) -> str:
    return (
        f"From Towline: the user has put this worktree's files and commits back to how they were "
        f"{moment}. What you remember of them may be out of date, so read a file again before you "
        "edit it, and do not redo what is gone unless you are asked to."
    )
