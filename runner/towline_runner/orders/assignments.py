"""The commands of a workflow's agent steps, and of a playbook's phases."""

from functools import partial
from pathlib import Path

from towline.protocol.assignments import Assign, Release, Restart
from towline.protocol.playbooks import EnterPhase
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.sessions.approvals import permissions_of

handlers = Handlers()


@handlers.of(Assign)
async def assign(given: Given, order: Assign) -> Conclusion:
    attempt, session = given.attempt, given.attempt.session
    guest = session.seat_for(order.guest) if order.guest else None
    if guest:
        repository = Path(attempt.record.start.repository)
        given.shop.grants().check_launch(repository, permissions_of(guest))
        await _end_process(attempt)
    await attempt.wake()
    if guest and session.record.turns:
        async with attempt.in_worktree:
            await attempt.keep_changes_current()
    return partial(session.assign, order, guest)


@handlers.of(Restart)
async def restart(given: Given, _: Restart) -> Conclusion:
    await _end_process(given.attempt)
    await given.attempt.wake()
    return given.attempt.session.restart


@handlers.of(Release)
async def release(given: Given, order: Release) -> Conclusion:
    if given.attempt.session.record.host:
        await _end_process(given.attempt)
    return partial(given.attempt.session.release, has_outcome=order.has_outcome)


@handlers.of(EnterPhase)
async def enter_phase(given: Given, order: EnterPhase) -> Conclusion:
    if (play := given.attempt.play) is None:
        raise Refusal("unsupported", "The attempt was started without a playbook.")
    if play.needs_new_process(order):
        await _end_process(given.attempt)
    await given.attempt.wake()
    return partial(play.enter, order)


async def _end_process(attempt: Attempt) -> None:
    attempt.errands.call_off()
    if attempt.session.record.worktree:
        await attempt.session.stop()
