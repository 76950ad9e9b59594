"""HTTP for the servers on this machine. uvicorn's own reads headers of any length."""

from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 * 1024


class _BoundedHeads(HttpToolsProtocol):
    _head_bytes: int | None = None
    """None but between a request's first byte and the end of its headers."""

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response(f"Headers may have {MAX_HEAD_BYTES // 1024} KB in all.")


def loopback_config(app: ASGIApp, **settings: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=_BoundedHeads,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        timeout_keep_alive=75,
        **settings,
    )
