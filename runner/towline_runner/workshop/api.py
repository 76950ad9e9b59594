"""The runner's calls to the API."""

import asyncio
import json
import logging
import random
import re
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from urllib.parse import urlencode, urljoin

from towline.protocol import PROTOCOL_HEADER, PROTOCOL_VERSION
from towline.protocol.base import Failure
from towline.protocol.commands import CommandPage
from towline.protocol.presence import Heartbeat, HeartbeatAnswer, Pace, SocketAddress
from towline.protocol.reports import ReportBatch, ReportReceipt, Upload
from towline_runner.calling import Answer, is_on_this_machine, transfer
from towline_runner.errors import Refusal
from towline_runner.home import Login
from towline_runner.workshop.connections import Connections

log = logging.getLogger(__name__)

_UPLOAD_SECONDS = 120
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 5
_CALLS_AT_ONCE = 100


class Unreachable(Exception):
    """The call may or may not have arrived. Every call is safe to repeat."""


class Rejected(Unreachable):
    """The API will never take this body."""


class Api:
    def __init__(self, login: Login) -> None:
        self.is_local = is_on_this_machine(login.url)
        self.pace = Pace()
        self.has_answered = asyncio.Event()
        self._url = login.url
        self._headers = {
            "Authorization": f"Bearer {login.token}",
            "Content-Type": "application/json",
            PROTOCOL_HEADER: str(PROTOCOL_VERSION),
        }
        # Its own, so that no heartbeat waits behind git.
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE, "api")
        self._connections = Connections(login.url)

    async def heartbeat(self, beat: Heartbeat) -> HeartbeatAnswer:
        data = await self._call("POST", "/api/runner/heartbeat", beat.model_dump_json().encode())
        answer = HeartbeatAnswer.model_validate_json(data)
        self.pace = answer.pace
        self.has_answered.set()
        return answer

    async def goodbye(self) -> None:
        await self._call("POST", "/api/runner/goodbye")

    async def commands(self) -> AsyncIterator[CommandPage]:
        query = ""
        while True:
            answer = await self._call("GET", f"/api/runner/commands?{query}")
            page = CommandPage.model_validate_json(answer)
            yield page
            if page.next is None:
                return
            query = urlencode({"after": page.next})

    async def report(self, batch: ReportBatch) -> ReportReceipt:
        body = batch.model_dump_json().encode()
        if self.pace.inline_bytes is None or len(body) <= self.pace.inline_bytes:
            answer = await self._call("POST", "/api/runner/reports", body)
        else:
            wanted = json.dumps({"size": len(body)}).encode()
            upload = Upload.model_validate_json(
                await self._call("POST", "/api/runner/uploads", wanted)
            )
            put = partial(transfer, "PUT", upload.url, body, _UPLOAD_SECONDS)
            _content("An upload", await self._send(put))
            answer = await self._call("POST", f"/api/runner/uploads/{upload.id}")
        return ReportReceipt.model_validate_json(answer)

    async def socket_url(self) -> str:
        answer = await self._call("POST", "/api/socket-tickets")
        url = urljoin(self._url, SocketAddress.model_validate_json(answer).url)
        return re.sub("^http", "ws", url)

    async def relay(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        *,
        seconds: float | None = None,
    ) -> Answer:
        """For an agent's request, whose refusal is the agent's to read. The answer is JSON."""
        call = partial(
            self._connections.exchange, method, path, body, self._headers | (headers or {})
        )
        answer = await self._send(call, seconds)
        if answer.status in (429, 502, 503, 504) or not answer.is_json:
            raise Unreachable(f"{method} {path}: {answer.status}")
        return answer

    async def _call(self, method: str, path: str, body: bytes | None = None) -> bytes:
        call = partial(self._connections.exchange, method, path, body, self._headers)
        return _content(f"{method} {path}", await self._send(call))

    async def _send(self, call: Callable[[], Answer], seconds: float | None = None) -> Answer:
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.get_running_loop().run_in_executor(self._threads, call)
        except (OSError, HTTPException) as error:
            raise Unreachable(repr(error)) from error


def _content(request: str, answer: Answer) -> bytes:
    if answer.is_success:
        return answer.content
    with suppress(ValueError):
        _heed(Failure.model_validate_json(answer.content))
    problem = f"{request}: {answer.status} {answer.content[:500].decode(errors='replace')}"
    log.warning("%s", problem)
    raise Rejected(problem) if answer.status in (413, 422) else Unreachable(problem)


def _heed(failure: Failure) -> None:
    """Ends the runner for what no retry can mend. Its agents and its spool stay."""
    if failure.code == "protocol_mismatch":
        raise Refusal(failure.code, failure.message)
    if failure.code == "unauthorized":
        message = "This runner was revoked. Pair it again with `towline login`, or `towline up`."
        raise Refusal(failure.code, message)


class Backoff:
    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE_SECONDS

    def reset(self) -> None:
        self._pause = _FIRST_PAUSE_SECONDS

    async def wait(self) -> None:
        await asyncio.sleep(self._pause * random.uniform(0.5, 1))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
