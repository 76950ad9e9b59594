"""A viewer's stay, which lasts only while the server and this machine both allow it.

The server's leave is renewed by pings through the relay, also when the bytes use the door.
"""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from towline.protocol.terminals import (
    PING_SECONDS,
    DoorOffer,
    OpenTerminal,
    TerminalAck,
    TerminalInput,
    TerminalPing,
    TerminalRefused,
)
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.sessions.shells import check_shells, shell_mark
from towline_runner.terminals.view import View
from towline_runner.terminals.wire import DOOR, RELAY, Send, Wire
from towline_runner.workshop.shop import Workshop

_TICK_SECONDS = 0.5
_LEASE_SECONDS = 3 * PING_SECONDS


class Visit:
    def __init__(
        self, shop: Workshop, user: str | None, request: OpenTerminal, relay: Send
    ) -> None:
        self._shop = shop
        self._user = user
        self.request = request
        self._relay = relay
        self.ticket: str | None = None
        self._door = asyncio.Future[Send]()
        self._view: View | None = None
        self._renewed_at = time.monotonic()
        self.task: asyncio.Task[None]

    async def run(self, company: list[View], pause_seconds: Callable[[], float]) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                self._check()
                tasks.create_task(self._keep_up())
                wire = await self._choose_wire()
                request = self.request
                self._view = View(self._shop, request.session, wire, request.size, company)
                try:
                    await self._view.run(pause_seconds() if wire.route.leaves_machine else 0)
                finally:
                    self._view = None
        except* Exception as errors:
            await self._relay(TerminalRefused(failure=failure_of(_first(errors))))

    def enter(self, door: Send) -> None:
        if not self._door.done():
            self._door.set_result(door)

    def hear(self, frame: TerminalInput | TerminalAck, *, relayed: bool) -> None:
        if relayed:
            self._renewed_at = time.monotonic()
        if self._view is None:
            return
        if isinstance(frame, TerminalAck):
            self._view.wire.acknowledge(frame.drawn)
            return
        with suppress(Refusal):  # The next tick ends the visit.
            if self._user != self._shop.owner:
                self._check()
            self._view.take(frame)

    async def _choose_wire(self) -> Wire:
        """The door's bytes are not redacted, so it is for the machine's owner alone."""
        if not self.request.direct or self._user != self._shop.owner:
            return Wire(RELAY, self._relay)
        self.ticket = secrets.token_urlsafe(32)
        address = (await self._shop.door.url()).replace("http", "ws", 1)
        url = f"{address}/terminal?ticket={self.ticket}"
        offer = DoorOffer(url=url, proof=secrets.token_urlsafe(16))
        await self._relay(offer)
        try:
            door = await asyncio.wait_for(self._door, PING_SECONDS)
        except TimeoutError:
            raise Refusal("viewer_lost", "The viewer did not come to the door.") from None
        await door(offer)
        return Wire(DOOR, door)

    async def _keep_up(self) -> None:
        pinged_at = time.monotonic()
        while time.monotonic() < self._renewed_at + _LEASE_SECONDS:
            await asyncio.sleep(_TICK_SECONDS)
            self._check()
            if self._view:
                await self._view.wire.mend()
            if time.monotonic() > pinged_at + PING_SECONDS:
                pinged_at = time.monotonic()
                await self._relay(TerminalPing(heard=0))
        raise Refusal("viewer_lost", "The viewer has stopped answering.")

    def _check(self) -> None:
        self._shop.check_user(self._user)
        if shell_mark(self._shop, self.request.session).exists():
            check_shells(self._shop, self._user)


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
