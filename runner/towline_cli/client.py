"""Calls to the API."""

import json
import os
import time
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.parse import quote, urlencode

from towline_cli import screen
from towline_cli.output import Json, note, one_line
from towline_infra.local.presence import running
from towline_runner.calling import connect, exchange
from towline_runner.errors import Refusal
from towline_runner.home import Home, Login, read_login

_PATIENCE_SECONDS = 30.0
"""For an answer, and for a server that restarts."""
_SHUTDOWN_SECONDS = 5
_WORTH_REPEATING = (429, 503, 504)
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.01, 2
_FRAME_SECONDS, _UNREMARKED_SECONDS = 0.1, 0.3


class Connection:
    prefix = "/api/"

    def __init__(self, url: str, token: str = "", patience: float = _PATIENCE_SECONDS) -> None:
        self.url, self._token, self._patience = url, token, patience
        self._connection = connect(url, patience)
        self._has_connected = False

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def post(self, path: str, /, **body: object) -> Any:
        return self.call("POST", path, {k: v for k, v in body.items() if v is not None})

    def each(self, path: str) -> Iterator[Json]:
        for page in self.pages(path):
            yield from json.loads(page)["items"]

    def pages(self, path: str) -> Iterator[bytes]:
        """Only their ends are parsed here, for a caller who just passes them on."""
        yield (page := self.fetch("GET", path))
        while after := json.loads(b'{"next":' + page.rpartition(b'"next":')[2])["next"]:
            yield (page := self.fetch("GET", with_query(path, after=after)))

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        return json.loads(self.fetch(method, path, body) or "null")

    def fetch(self, method: str, path: str, body: Json | None = None) -> bytes:
        """A call whose answer is lost is repeated under the same key, and so happens once."""
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if method != "GET":
            headers["Idempotency-Key"] = os.urandom(16).hex()
        content = (
            None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        )
        progress, began = Progress(), time.monotonic()
        while True:
            try:
                return self._exchange(method, self.prefix + path, content, headers)
            except (OSError, HTTPException) as error:
                self._connection.close()
                patience = self._patience if self._has_connected else _SHUTDOWN_SECONDS
                if time.monotonic() > began + patience or not self._may_come_back():
                    raise self._unreachable(str(error)) from error
                progress.pause("Waiting for Towline to answer")

    def _may_come_back(self) -> bool:
        return self._has_connected

    def _exchange(self, method: str, path: str, content: bytes | None, headers: Json) -> bytes:
        if self._connection.sock is None:
            self._connection.connect()
            self._has_connected = True
        signed = headers | {"Authorization": f"Bearer {self._token}"}
        response = exchange(self._connection, method, path, content, signed)
        if response.status == HTTPStatus.NO_CONTENT:
            return b""
        if response.status in _WORTH_REPEATING:
            raise HTTPException(f"status {response.status}")
        if not response.is_json:
            raise self._unreachable(f"status {response.status}, and not in JSON")
        if response.status >= HTTPStatus.BAD_REQUEST:
            answer = json.loads(response.content)
            code, message = answer.get("code", "error"), answer.get("message", response.reason)
            if code == "unauthorized" and self._token:
                message = f"This machine was signed out. Run `{self._way_in}`."
            raise Refusal(code, message)
        return response.content

    def _unreachable(self, cause: str) -> Refusal:
        if not self.url.startswith("http:"):
            advice = "Check the address and your network."
        elif running(Home.find()):
            advice = "It is running, so a sandbox may be in the way. If not, run `towline down`."
        else:
            advice = "Start it with `towline up`."
        return Refusal("server_down", f"Towline is not answering at {self.url} ({cause}). {advice}")

    @property
    def _way_in(self) -> str:
        return f"towline login {self.url}" if Home.find().server_name else "towline up"


class Client(Connection):
    """The server that this machine uses, as its user. A local one is started if need be."""

    def __init__(self, *, start: bool = True, patience: float = _PATIENCE_SECONDS) -> None:
        refuse_inside_a_session()
        self.home = Home.find()
        self._starts = start and not (self.home.server_name or os.environ.get("TOWLINE_NO_START"))
        self._start_if_none_runs()
        login = self._login()
        super().__init__(login.url, login.token, patience)
        self.runner = login.runner

    def _login(self) -> Login:
        if (login := read_login(self.home.user_login)) is None:
            message = f"Towline has not been started on {self.home.root}. Run `towline up`."
            raise Refusal("server_down", message)
        return login

    def _start_if_none_runs(self) -> None:
        if self._starts and running(self.home) is None:
            from towline_infra.local.detached import start

            if server := start(self.home):
                how = "as a service" if server.as_service else "in the background"
                note(f"Started Towline {how}, at {server.url}. `towline down` stops it.")

    def _may_come_back(self) -> bool:
        """A command that loses its server starts none: someone has stopped it on purpose."""
        if not self._has_connected:
            self._start_if_none_runs()
        login = self._login()
        if (login.url, login.token) != (self.url, self._token):
            self.url, self._token = login.url, login.token
            self._connection = connect(login.url, self._patience)
        return self._has_connected or self._starts

    def ticket(self, key: str) -> Json:
        ticket: Json = self.get(ticket_path(key))
        return ticket

    def finish(self, job: Json) -> Json:
        """Wait for a job, saying what it waits for, and raise its failure."""
        progress = Progress()
        while job["state"] == "pending":
            progress.pause(job["waiting_for"])
            job = self.get(f"jobs/{job['id']}")
        if job["failure"]:
            raise Refusal(**job["failure"])
        return job

    def reading(self, key: str, name: str) -> Json:
        """A fresh reading from the runner or, if there can be none, the last one with its age."""
        return self.renew_reading(key, name) or self.get(ticket_path(key, name)) | {"stale": False}

    def renew_reading(self, key: str, name: str) -> Json | None:
        """Fetches nothing, unless there can be no fresh one. Then it gives the last."""
        path = ticket_path(key, name)
        try:
            self.finish(self.post(path))
        except Refusal as refusal:
            if refusal.code not in ("runner_offline", "runner_silent", "no_worktree"):
                raise
            try:
                last: Json = self.get(path)
            except Refusal:
                raise refusal from None
            note(f"{refusal.message} This is as of {time.ctime(last['read_at'])}.")
            return last | {"stale": True}
        return None


class Progress:
    """Paces a polling loop. It says once each thing that it waits for, or keeps a line up."""

    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE_SECONDS
        self._began = time.monotonic()
        self._said: str | None = None
        self._has_drawn = False

    def __del__(self) -> None:
        if self._has_drawn:
            screen.erase_progress()

    def pause(self, reason: str | None = None, *, on_screen: str = "") -> None:
        """`on_screen` is for a terminal alone, and may change at each call."""
        if screen.can_draw_progress():
            self._animate(one_line(on_screen or reason or "Waiting"))
        else:
            if reason and reason != self._said:
                note(f"{reason}…")
            self._said = reason
            time.sleep(self._pause)
        # A twentieth of the time so far, so that a long wait makes few requests.
        so_far = time.monotonic() - self._began
        self._pause = min(max(_FIRST_PAUSE_SECONDS, so_far / 20), _LONGEST_PAUSE_SECONDS)

    def _animate(self, text: str) -> None:
        ends = time.monotonic() + self._pause
        while (now := time.monotonic()) < ends:
            if now - self._began > _UNREMARKED_SECONDS:
                screen.draw_progress(text, now - self._began)
                self._has_drawn = True
            time.sleep(min(ends - now, _FRAME_SECONDS))


def refuse_inside_a_session() -> None:
    if os.environ.get("TOWLINE_SESSION"):
        raise Refusal("inside_session", "An agent may not use its user's Towline credentials.")


def segment(text: str) -> str:
    if "/" in text or not text.strip(" ."):
        raise Refusal("invalid", f'"{text}" is not a key, such as APP or APP-12.')
    return quote(text, safe="", errors="replace")


def with_query(path: str, /, **parameters: object) -> str:
    """Those that are None or empty are left out."""
    given = {name: value for name, value in parameters.items() if value is not None}
    query = urlencode(given, doseq=True, errors="replace")
    return f"{path}{'&' if '?' in path else '?'}{query}" if query else path


def ticket_path(key: str, action: str = "") -> str:
    return f"tickets/{segment(key)}/{action}".rstrip("/")
