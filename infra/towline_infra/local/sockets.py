"""This process's WebSockets, in the place of API Gateway's."""

import asyncio
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from towline.errors import TowlineError
from towline.live.connections import connect, disconnect
from towline.services import Services
from towline.store.records import new_id

# A page this far behind is dropped; it reconnects and reads afresh.
_BACKLOG_FRAMES = 2000


class LocalSockets:
    def __init__(self) -> None:
        self._open: dict[str, tuple[asyncio.AbstractEventLoop, asyncio.Queue[str | None]]] = {}

    def send(self, socket: str, frame: str) -> bool:
        if (found := self._open.get(socket)) is None:
            return False
        loop, outbox = found
        keeping_up = outbox.qsize() < _BACKLOG_FRAMES
        loop.call_soon_threadsafe(outbox.put_nowait, frame if keeping_up else None)
        return keeping_up

    def close(self, socket: str) -> None:
        if found := self._open.get(socket):
            loop, outbox = found
            loop.call_soon_threadsafe(outbox.put_nowait, None)

    async def serve(self, services: Services, websocket: WebSocket) -> None:
        socket, outbox = new_id(), asyncio.Queue[str | None]()
        self._open[socket] = (asyncio.get_running_loop(), outbox)
        try:
            ticket = websocket.query_params.get("ticket", "")
            await run_in_threadpool(connect, services, socket, ticket)
            await websocket.accept()
            await _converse(services, socket, websocket, outbox)
        except TowlineError as error:
            await websocket.close(1008, error.failure.code)
        finally:
            del self._open[socket]
            await run_in_threadpool(disconnect, services, socket)


async def _converse(
    services: Services, socket: str, websocket: WebSocket, outbox: asyncio.Queue[str | None]
) -> None:
    from towline.live.messages import receive  # Late, for a quick launch.

    async def write() -> None:
        with suppress(WebSocketDisconnect):
            while (frame := await outbox.get()) is not None:
                await websocket.send_text(frame)
            await websocket.close(1013)

    writer = asyncio.create_task(write())
    try:
        while (message := await websocket.receive())["type"] == "websocket.receive":
            await run_in_threadpool(receive, services, socket, message.get("text") or "")
    finally:
        writer.cancel()
