"""The runner's calls to the API."""

import asyncio
import json
import logging
import random
from collections.abc import AsyncIterator
from contextlib import suppress
from ipaddress import ip_address

import httpx2

from towline.protocol import PROTOCOL_HEADER, PROTOCOL_VERSION
from towline.protocol.base import Failure
from towline.protocol.commands import CommandPage
from towline.protocol.presence import Heartbeat, HeartbeatAnswer, Pace, SocketAddress
from towline.protocol.reports import ReportBatch, ReportReceipt, Upload
from towline_runner.errors import Refusal
from towline_runner.home import Login

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS, _UPLOAD_SECONDS = 30, 120
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 5


class Unreachable(Exception):
    """The call may or may not have arrived. Every call is safe to repeat."""


class Rejected(Unreachable):
    """The API will never take this body."""


class Api:
    def __init__(self, login: Login) -> None:
        url = httpx2.URL(login.url)
        self.is_local = is_on_this_machine(login.url)
        self.pace = Pace()
        self.has_answered = asyncio.Event()
        self._http = httpx2.AsyncClient(
            base_url=url,
            headers={
                "Authorization": f"Bearer {login.token}",
                "Content-Type": "application/json",
                PROTOCOL_HEADER: str(PROTOCOL_VERSION),
            },
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=True,  # A large answer is fetched from where it was put.
            # A proxy cannot reach this machine's loopback, and must not be sent the token.
            trust_env=not self.is_local,
            # Loading the trusted certificates takes 50 ms, and plain HTTP has no use for them.
            verify=url.scheme == "https",
        )

    async def heartbeat(self, beat: Heartbeat) -> HeartbeatAnswer:
        data = await self._call("POST", "/api/runner/heartbeat", beat.model_dump_json().encode())
        answer = HeartbeatAnswer.model_validate_json(data)
        self.pace = answer.pace
        self.has_answered.set()
        return answer

    async def goodbye(self) -> None:
        await self._call("POST", "/api/runner/goodbye")

    async def commands(self) -> AsyncIterator[CommandPage]:
        query = httpx2.QueryParams()
        while True:
            answer = await self._call("GET", f"/api/runner/commands?{query}")
            page = CommandPage.model_validate_json(answer)
            yield page
            if page.next is None:
                return
            query = query.set("after", page.next)

    async def report(self, batch: ReportBatch) -> ReportReceipt:
        body = batch.model_dump_json().encode()
        if self.pace.inline_bytes is None or len(body) <= self.pace.inline_bytes:
            answer = await self._call("POST", "/api/runner/reports", body)
        else:
            wanted = json.dumps({"size": len(body)}).encode()
            upload = Upload.model_validate_json(
                await self._call("POST", "/api/runner/uploads", wanted)
            )
            # Made apart from the client, so that it carries no token.
            timeouts = {"timeout": httpx2.Timeout(_UPLOAD_SECONDS).as_dict()}
            await self._send(httpx2.Request("PUT", upload.url, content=body, extensions=timeouts))
            answer = await self._call("POST", f"/api/runner/uploads/{upload.id}")
        return ReportReceipt.model_validate_json(answer)

    async def socket_url(self) -> str:
        answer = await self._call("POST", "/api/socket-tickets")
        url = self._http.base_url.join(SocketAddress.model_validate_json(answer).url)
        return str(url.copy_with(scheme=url.scheme.replace("http", "ws")))

    async def relay(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        *,
        seconds: float = _TIMEOUT_SECONDS,
    ) -> httpx2.Response:
        """For an agent's request, whose refusal is the agent's to read. The answer is JSON."""
        try:
            response = await self._http.request(
                method, path, content=body, headers=headers, timeout=seconds
            )
        except httpx2.HTTPError as error:
            raise Unreachable(repr(error)) from error
        is_json = response.headers.get("content-type", "").startswith("application/json")
        if response.status_code in (429, 502, 503, 504) or not is_json:
            raise Unreachable(f"{method} {path}: {response.status_code}")
        return response

    async def _call(self, method: str, path: str, body: bytes | None = None) -> bytes:
        return await self._send(self._http.build_request(method, path, content=body))

    async def _send(self, request: httpx2.Request) -> bytes:
        try:
            response = await self._http.send(request)
        except httpx2.HTTPError as error:
            raise Unreachable(repr(error)) from error
        if response.is_success:
            return response.content
        with suppress(ValueError):
            _heed(Failure.model_validate_json(response.content))
        problem = (
            f"{request.method} {request.url.path}: {response.status_code} {response.text[:500]}"
        )
        log.warning("%s", problem)
        raise Rejected(problem) if response.status_code in (413, 422) else Unreachable(problem)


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


def is_on_this_machine(url: str) -> bool:
    host = httpx2.URL(url).host
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
