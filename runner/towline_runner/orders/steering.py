"""The commands that are for an attempt's agent."""

import asyncio
from functools import partial

from towline.protocol import commands
from towline.protocol.reports import TerminalRead
from towline_runner.errors import Refusal
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.screens.launches import terminal_text

handlers = Handlers()


@handlers.of(commands.Send)
async def send(given: Given, order: commands.Send) -> Conclusion:
    await given.attempt.wake()
    if order.is_nudge:
        return partial(given.attempt.session.nudge, order.text)
    return partial(given.attempt.session.say, order.text, order.images)


@handlers.of(commands.Resume)
async def resume(given: Given, _: commands.Resume) -> Conclusion | None:
    session = given.attempt.session
    was_suspended = session.status == "suspended"
    await given.attempt.wake()
    return None if was_suspended else session.resume


@handlers.of(commands.Unsend)
async def unsend(given: Given, order: commands.Unsend) -> Conclusion:
    return partial(given.attempt.session.unsay, order.line)


# If it fails, the request that it would have answered must come back to the Inbox.
@handlers.of(commands.Decide, on_failure=lambda attempt: attempt.session.repeat_state())
async def decide(given: Given, order: commands.Decide) -> Conclusion:
    return partial(given.attempt.session.decide, order, by_owner=given.by_owner)


@handlers.of(commands.Interrupt)
async def interrupt(given: Given, _: commands.Interrupt) -> Conclusion:
    return given.attempt.session.interrupt


@handlers.of(commands.Configure)
async def configure(given: Given, order: commands.Configure) -> Conclusion:
    return partial(given.attempt.session.configure, order)


@handlers.of(commands.Pause)
async def pause(given: Given, order: commands.Pause) -> Conclusion:
    return partial(given.attempt.session.pause, order)


@handlers.of(commands.Suspend)
async def suspend(given: Given, _: commands.Suspend) -> None:
    await given.attempt.session.suspend()


@handlers.of(commands.Press)
async def press(given: Given, order: commands.Press) -> Conclusion:
    return partial(given.attempt.session.press, order.keys)


@handlers.of(commands.ReadTerminal)
async def read_terminal(given: Given, _: commands.ReadTerminal) -> Conclusion:
    record = given.attempt.session.record
    if record.state.mode != "terminal":
        raise Refusal("unsupported", "This agent runs as a conversation, with no terminal.")
    folder = given.shop.home.sessions / record.id
    text = await asyncio.to_thread(terminal_text, folder, given.shop.redactor)
    return given.answer(TerminalRead(text=text))
