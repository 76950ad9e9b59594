"""Everyone who is watching a terminal on this machine."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from websockets.exceptions import ConnectionClosed

from towline.protocol.base import Failure
from towline.protocol.terminals import (
    FromViewer,
    OpenTerminal,
    TerminalFrame,
    TerminalRefused,
    ToViewer,
)
from towline_runner.workshop.shop import Workshop

if TYPE_CHECKING:
    from towline_runner.terminals.view import View
    from towline_runner.terminals.visit import Visit

MAX_VIEWERS = 100

_LOST = Failure(code="viewer_lost", message="The runner has restarted.")
_FULL = Failure(
    code="too_many_viewers", message=f"This runner shows {MAX_VIEWERS} terminals already."
)


class Visits:
    def __init__(self, shop: Workshop, pause_seconds: Callable[[], float]) -> None:
        self._shop = shop
        self._pause_seconds = pause_seconds
        self._visits: dict[str, Visit] = {}
        self._companies: dict[str, list[View]] = {}
        self.relay: Callable[[str], Awaitable[None]] | None = None
        """The link's socket, while it is open. What is lost meanwhile is sent again."""

    def hear(self, message: FromViewer) -> None:
        viewer, frame, visit = message.viewer, message.frame, self._visits.get(message.viewer)
        if frame is None or isinstance(frame, OpenTerminal):
            if visit:
                self._visits.pop(viewer).task.cancel()
            if frame:
                self._open(viewer, message.user, frame)
        elif visit:
            visit.hear(frame, relayed=True)
        else:
            self._shop.tasks.create_task(self._send(viewer, TerminalRefused(failure=_LOST)))

    def expecting(self, ticket: str) -> Visit | None:
        for visit in self._visits.values():
            if visit.ticket and secrets.compare_digest(visit.ticket.encode(), ticket.encode()):
                return visit
        return None

    def _open(self, viewer: str, user: str | None, request: OpenTerminal) -> None:
        from towline_runner.terminals.visit import Visit

        if len(self._visits) >= MAX_VIEWERS:
            self._shop.tasks.create_task(self._send(viewer, TerminalRefused(failure=_FULL)))
            return

        def forget(_: asyncio.Task[None]) -> None:
            if self._visits.get(viewer) is visit:
                del self._visits[viewer]
            if all(other.request.session != request.session for other in self._visits.values()):
                self._companies.pop(request.session, None)

        visit = Visit(self._shop, user, request, lambda frame: self._send(viewer, frame))
        company = self._companies.setdefault(request.session, [])
        visit.task = self._shop.tasks.create_task(visit.run(company, self._pause_seconds))
        visit.task.add_done_callback(forget)
        self._visits[viewer] = visit

    async def _send(self, viewer: str, frame: TerminalFrame) -> None:
        with suppress(ConnectionClosed):
            if self.relay:
                await self.relay(ToViewer(viewer=viewer, frame=frame).model_dump_json())
