"""The socket: a doorbell inward, text deltas outward, and terminals. Any frame may be lost.

A gateway closes it when idle and every two hours, so reconnecting is routine and immediate.
"""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from towline.protocol.presence import Watched
from towline.protocol.terminals import FromViewer
from towline_runner.terminals.visits import Visits
from towline_runner.workshop.api import Api, Backoff, Unreachable
from towline_runner.workshop.shop import Workshop

_STABLE_SECONDS = 5


class Socket:
    def __init__(self, api: Api, shop: Workshop, visits: Visits) -> None:
        self._visits = visits
        self._api = api
        self._shop = shop

    async def run(self, on_connect: Callable[[], None], on_doorbell: Callable[[], None]) -> None:
        backoff = Backoff()
        while True:
            began = time.monotonic()
            with suppress(Unreachable, OSError, WebSocketException):
                async with connect(
                    await self._api.socket_url(),
                    proxy=None if self._api.is_local else True,
                    compression=None,
                    close_timeout=0.2,
                ) as socket:
                    on_connect()
                    self._shop.drafts.rewind_all()
                    await self._converse(socket, on_doorbell)
            if time.monotonic() - began > _STABLE_SECONDS:
                backoff.reset()
            await backoff.wait()

    async def _converse(self, socket: ClientConnection, on_doorbell: Callable[[], None]) -> None:
        sender = asyncio.create_task(self._send_deltas(socket))
        self._visits.relay = socket.send
        try:
            async for frame in socket:
                self._hear(frame, on_doorbell)
        finally:
            self._visits.relay = None
            sender.cancel()

    def _hear(self, frame: str | bytes, on_doorbell: Callable[[], None]) -> None:
        # The gateway sends notices of its own, such as that a frame was throttled.
        with suppress(ValueError):
            match json.loads(frame):
                case {"type": "doorbell"}:
                    on_doorbell()
                case {"type": "from_viewer"}:
                    self._visits.hear(FromViewer.model_validate_json(frame))
                case {"type": "watched"}:
                    self._shop.drafts.hear(notice := Watched.model_validate_json(frame))
                    if notice.watched:
                        self._shop.ledger.urgent.set()

    async def _send_deltas(self, socket: ClientConnection) -> None:
        drafts = self._shop.drafts
        with suppress(ConnectionClosed):
            while await drafts.has_news.wait():
                drafts.has_news.clear()
                for delta in drafts.unsent():
                    await socket.send(delta.model_dump_json())
                await asyncio.sleep(self._api.pace.delta_seconds)
