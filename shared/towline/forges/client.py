"""The client of forges and integrations: paging, ETags, rate limits, retries and token renewal."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httpx2

from towline.errors import TooLarge, Upstream

MAX_PAGES = 60
LOG_BYTES = 512 * 1024

_MAX_ANSWER_BYTES = 16 * 1024 * 1024
_REMEMBERED_ANSWERS = 40
_PAUSES = (0, 0.2, 1)
_REQUEST_SECONDS = 8
_WAIT_UNLESS_TOLD_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3600


class Away(Upstream):
    """It may pass by itself."""

    code = "forge_away"


class RateLimited(Away):
    code = "forge_rate_limited"

    def __init__(self, host: str, until: float) -> None:
        super().__init__(f"{host} has asked Towline to slow down.")
        self.until = until


class LoginRefused(Upstream):
    code = "forge_login_refused"


class Refused(Upstream):
    code = "forge_refused"

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Answer(NamedTuple):
    etag: str
    text: str
    has_next: bool
    total: int = 0
    """Of all pages. Many of Gitea's lists give this and no links, and may be cut to any size."""


@dataclass
class Client:
    http: httpx2.Client
    api: str
    token: str
    headers: Mapping[str, str] = field(default_factory=dict)
    renew: Callable[[], str | None] = lambda: None
    """Gives another token, if there is a way to one."""
    clock: Callable[[], float] = time.time
    memory: dict[str, Answer] = field(default_factory=dict)
    """Earlier answers, by address. Asking whether one still holds costs none of the allowance."""
    seconds: float = 20
    """For all of its requests together."""
    scheme: str = "Bearer"
    judge: Callable[[httpx2.Response, bytes], None] = lambda _response, _body: None
    """Raises for an answer whose status does not say what is wrong."""

    def __post_init__(self) -> None:
        self.host = httpx2.URL(self.api).host
        self.has_been_answered = False
        self.allow(self.seconds)

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def get(self, path: str, /, **query: object) -> Any:
        return json.loads(self._read(path, query).text)

    def find(self, path: str, /, **query: object) -> Any:
        """None if it is not there."""
        try:
            return self.get(path, **query)
        except Refused as refused:
            if refused.status != 404:
                raise
            return None

    def each(
        self, path: str, size: tuple[str, int], inside: str = "", /, **query: object
    ) -> Iterator[Any]:
        """Pages are asked for by number, so no answer can lead the token to another host."""
        count = 0
        for page in range(1, MAX_PAGES + 1):
            answer = self._read(path, {**query, size[0]: size[1], "page": page})
            found = json.loads(answer.text)
            items = (found[inside] if inside else found) or []
            yield from items
            count += len(items)
            # A full page that has not changed may have gained a next one.
            if not items or not (answer.has_next or len(items) == size[1] or count < answer.total):
                return
        raise TooLarge(f"{self.host} lists more than {MAX_PAGES * size[1]:,} at {path}.")

    def each_by_cursor(
        self, page: Callable[[str | None], tuple[list[Any], str | None]]
    ) -> Iterator[Any]:
        """`page` gives its items, which may be none although more follow, and the next cursor."""
        cursor = None
        for _ in range(MAX_PAGES):
            items, cursor = page(cursor)
            yield from items
            if not cursor:
                return
        raise TooLarge(f"{self.host} lists more than {MAX_PAGES} pages.")

    def ask(self, path: str, /, **body: object) -> Any:
        """A POST that only reads, and so is tried again."""

        def once() -> Any:
            if (answer := self.send("POST", path, **body)) is None:
                raise Away(f"{self.host} gave an empty answer.")
            return answer

        return self._trying(once)

    def send(self, method: str, path: str, /, **body: object) -> Any:
        """It is not tried again, since it may have arrived."""
        given = {name: value for name, value in body.items() if value is not None}
        _, data = self._exchange(method, path, json=given)
        try:
            return json.loads(data) if data.strip() else None
        except ValueError as error:
            raise Away(f"{self.host} did not answer in JSON.") from error

    def log(self, path: str) -> str:
        """Its end. However long it is, it leaves most of the time to what follows."""
        deadline, self._deadline = self._deadline, time.monotonic() + self._left() / 3
        try:
            return self._exchange("GET", path, keep=LOG_BYTES)[1].decode(errors="replace")
        finally:
            self._deadline = deadline

    def text(self, path: str, accept: str = "text/plain") -> str:
        return self._exchange("GET", path, {"Accept": accept})[1].decode(errors="replace")

    def _read(self, path: str, query: Mapping[str, Any]) -> Answer:
        given = {name: value for name, value in query.items() if value is not None}
        address = f"{path}?{httpx2.QueryParams(given)}".rstrip("?")
        return self._trying(lambda: self._read_once(address))

    def _trying[T](self, read: Callable[[], T]) -> T:
        for pause in _PAUSES:
            time.sleep(pause)
            try:
                return read()
            except Away as away:
                if isinstance(away, RateLimited) or pause == _PAUSES[-1] or self._left() < 2:
                    raise
        raise AssertionError("The last try raises.")

    def _read_once(self, address: str) -> Answer:
        known = self.memory.get(address)
        response, data = self._exchange(
            "GET", address, {"If-None-Match": known.etag} if known else {}
        )
        if known and response.status_code == 304:
            self.memory[address] = self.memory.pop(address)
            return known
        try:
            json.loads(text := data.decode())
        except ValueError as error:
            raise Away(f"{self.host} gave an empty or broken answer.") from error
        etag, total = response.headers.get("etag", ""), response.headers.get("x-total-count", "")
        answer = Answer(
            etag, text, "next" in response.links, int(total) if total.isdecimal() else 0
        )
        self.memory.pop(address, None)
        if answer.etag:
            self.memory[address] = answer
        if len(self.memory) > _REMEMBERED_ANSWERS:
            del self.memory[next(iter(self.memory))]
        return answer

    def _exchange(
        self, method: str, path: str, headers: Mapping[str, str] = {}, **options: Any
    ) -> tuple[httpx2.Response, bytes]:
        response, data = self._once(method, path, headers, **options)
        if response.status_code == 401 and (token := self.renew()):
            self.token = token
            response, data = self._once(method, path, headers, **options)
        # GitHub sends a write on like this once its repository has been renamed.
        moved = response.next_request if response.status_code in (307, 308) else None
        if moved and str(moved.url).startswith(f"{self.api}/"):
            response, data = self._once(method, str(moved.url), headers, **options)
        self.judge(response, data)
        status = response.status_code
        if status < 300 or status == 304:
            self.has_been_answered = True
            return response, data
        said = _complaint(data).replace(self.token, "…")[:500] or response.reason_phrase
        if status == 401:
            raise LoginRefused(f"{self.host} has refused the token: {said}")
        told = response.headers
        is_spent = told.get("x-ratelimit-remaining") == "0" or "retry-after" in told
        if status == 429 or (status == 403 and (is_spent or "rate limit" in said.lower())):
            raise RateLimited(self.host, self._limit_ends(response.headers))
        if status >= 500:
            raise Away(f"{self.host} has failed with {status}: {said}")
        raise Refused(f"{self.host} says: {said}", status)

    def _once(
        self, method: str, path: str, headers: Mapping[str, str], keep: int = 0, json: object = None
    ) -> tuple[httpx2.Response, bytes]:
        """With `keep`, only that much of the answer's end is kept."""
        data, login = bytearray(), f"{self.scheme} {self.token}".strip()
        try:
            with self.http.stream(
                method,
                httpx2.URL(f"{self.api}/").join(path),
                json=json,
                headers={**self.headers, **headers, "Authorization": login},
                timeout=max(min(_REQUEST_SECONDS, self._left()), 0.001),
                # To another host the token is not sent. A redirected write would become a read.
                follow_redirects=method == "GET",
            ) as response:
                for chunk in response.iter_bytes():
                    data += chunk
                    del data[: -keep or 0]
                    if len(data) > _MAX_ANSWER_BYTES or self._left() < 0:
                        raise Away(f"The answer of {self.host} is too long, or too slow.")
        except httpx2.HTTPError as error:
            raise Away(f"{self.host} cannot be reached: {error or type(error).__name__}") from error
        return response, bytes(data)

    def _limit_ends(self, headers: httpx2.Headers) -> float:
        now, wait = self.clock(), headers.get("retry-after", "")
        reset = headers.get("ratelimit-reset", "")
        if headers.get("x-ratelimit-remaining") == "0":
            reset = headers.get("x-ratelimit-reset", "")
        seconds = float(_WAIT_UNLESS_TOLD_SECONDS)
        if re.fullmatch(r"\d+(\.\d+)?", wait):
            seconds = float(wait)
        elif reset.isdecimal():  # Some give a time, and some the seconds that are left.
            seconds = int(reset) - (now if int(reset) > _LONGEST_WAIT_SECONDS else 0)
        return now + min(max(seconds, 1), _LONGEST_WAIT_SECONDS)

    def _left(self) -> float:
        return self._deadline - time.monotonic()


def _complaint(data: bytes) -> str:
    try:
        body = json.loads(data)
        errors = body.get("errors") or ()
        listed = errors.values() if isinstance(errors, dict) else errors
        details = (one.get("message") if isinstance(one, dict) else one for one in listed)
        parts = [
            body.get("message") or body.get("error_description") or body.get("error"),
            *(body.get("errorMessages") or ()),
            *details,
        ]
    except ValueError, AttributeError, TypeError:
        return ""
    return " ".join(". ".join(str(part) for part in parts if part).split())
