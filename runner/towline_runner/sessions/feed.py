"""Reads a launch's output and hooks, and has its driver make sense of them."""

import asyncio
import time
from collections.abc import AsyncIterator

from towline_runner.agents.drivers.driver import Conversation
from towline_runner.agents.drivers.script import Script
from towline_runner.agents.drivers.terminal import Sight, Terminal, plain_lines
from towline_runner.agents.events import AgentEvent, Said
from towline_runner.keeper.files import LaunchFiles
from towline_runner.sessions.records import Launch
from towline_runner.workshop.shop import Workshop

MAX_LINE_BYTES = 64 * 1024 * 1024

_READ_BYTES = 256 * 1024
_TAIL_BYTES = 4096
_HALF_TYPED_SECONDS = 60


async def frames(
    driver: Conversation, files: LaunchFiles, launch: Launch
) -> AsyncIterator[list[AgentEvent]]:
    """Each batch has moved the launch's offset, and must be saved with it or not at all."""
    pending = bytearray()
    while chunk := files.read(launch.offset + len(pending), _READ_BYTES):
        pending += chunk
        if b"\n" in chunk:
            end = pending.rindex(b"\n") + 1
            lines = filter(str.strip, pending[:end].decode(errors="replace").split("\n"))
            launch.offset += end
            del pending[:end]
            yield driver.read(*lines)
        elif len(pending) > MAX_LINE_BYTES:
            launch.offset += len(pending)
            pending.clear()
            yield [Said("error", f"{MAX_LINE_BYTES // 1024**2} MB of one line were left out.")]
        await asyncio.sleep(0)


def hooks(driver: Terminal, files: LaunchFiles, launch: Launch) -> list[AgentEvent]:
    heard, launch.offset = files.read_hooks(launch.offset)
    return driver.hear_all(heard, time.time()) if heard else []


async def sight_of(shop: Workshop, driver: Terminal, files: LaunchFiles) -> Sight:
    """A plain program's last lines are read without emulating its terminal."""
    if isinstance(driver, Script):
        title, lines = "", plain_lines(files.tail(_TAIL_BYTES).decode(errors="replace"))
    else:
        screen = await shop.screens.read(files)
        title, lines = screen.title, screen.lines
    typing = shop.screens.last_typing(files)
    in_use = typing and typing.mid_line and time.monotonic() - typing.at < _HALF_TYPED_SECONDS
    return Sight(title, [line for line in lines if line.strip()], time.time(), bool(in_use))
