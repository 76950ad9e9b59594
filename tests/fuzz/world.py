"""A plane that remembers each call that went well, and can be put back to just before it."""

import asyncio
import json
import logging
import math
import socket
import traceback
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from unittest.mock import patch
from urllib.parse import parse_qsl, quote, unquote

import httpx2

from tests.support.plane import Plane
from towline.store.blobs import FolderBlobs
from towline.store.records import Record
from towline.store.sqlite import SqliteTable
from towline.store.table import Append, Delete

# DynamoDB's range. SQLite takes any.
_LARGEST_NUMBER = 1e126


@dataclass(frozen=True)
class Call:
    """Where it has bytes in place of a value, those are sent as they are."""

    method: str
    route: str
    path: dict
    query: dict
    headers: dict
    body: object
    mark: int = 0
    now: float = 0

    @property
    def operation(self):
        return f"{self.method} {self.route}"

    def but(self, **changes):
        return replace(self, **changes)

    def scope(self):
        """As uvicorn makes it."""
        path = self.route.format_map({name: _quoted(one) for name, one in self.path.items()})
        query = "&".join(
            f"{_quoted(name)}={_quoted(one)}"
            for name, given in self.query.items()
            for one in (given if isinstance(given, list) else [given])
        )
        return {
            "type": "http",
            "method": self.method,
            "scheme": "http",
            "path": unquote(path),
            "raw_path": path.encode(),
            "query_string": query.encode(),
            "headers": [(name.encode(), as_bytes(one)) for name, one in self.headers.items()],
        }

    def content(self):
        return b"" if self.body is None else as_json(self.body)


def as_bytes(value):
    if isinstance(value, bytes):
        return value
    return (value if isinstance(value, str) else json.dumps(value)).encode(errors="surrogatepass")


def as_json(value):
    if isinstance(value, dict):
        return b"{%s}" % b",".join(b"%s:%s" % (as_json(k), as_json(v)) for k, v in value.items())
    if isinstance(value, list):
        return b"[%s]" % b",".join(map(as_json, value))
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def _quoted(value):
    return quote(as_bytes(value), safe="")


class _Table(SqliteTable):
    def __init__(self, path, journal):
        super().__init__(path)
        self._journal, self.written = journal, []

    def commit(self, writes, **_):
        before = [self.get(write.row.key) for write in writes]
        commit = partial(super().commit, redone_if_lost=True)  # Spares the tests the syncing.
        commit(writes)
        for write, old in zip(writes, before, strict=True):
            back = Append(old) if old else Delete(write.row)
            self._journal.append([partial(commit, [one]) for one in (back, write)])
        self.written += [write.row for write in writes if not isinstance(write, Delete)]


class _Blobs(FolderBlobs):
    def __init__(self, root, journal):
        super().__init__(root)
        self._journal = journal

    def put(self, name, data):
        path = self._root / name
        assert path.resolve().is_relative_to(self._root.resolve()), name
        if (old := self.get(name)) is not None:
            self._journal.append([partial(path.write_bytes, one) for one in (old, data)])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


class World(Plane):
    def __init__(self, folder):
        self._journal, self.calls, self.doubles, self.secrets = [], [], {}, {}
        self._table = _Table(folder / "towline.db", self._journal)
        super().__init__(folder, self._table, _Blobs(folder / "blobs", self._journal))
        self._api, self.app = self.app, self._remembering
        self._loop = asyncio.new_event_loop()
        self._history, self._left_at = None, math.inf
        self.faults, self.tried, self.sent = {}, "the tour", 0

    async def _remembering(self, scope, receive, send):
        mark, body, statuses = len(self._journal), bytearray(), []

        async def read():
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def write(message):
            statuses.append(message.get("status"))
            await send(message)

        await self._api(scope, read, write)
        if statuses[0] < 300:
            headers = {name.decode(): value.decode() for name, value in scope["headers"]}
            headers.pop("content-length", None)
            route = scope["route"].path_format if "route" in scope else scope["path"]
            query = dict(parse_qsl(scope["query_string"].decode()))
            given = scope["path_params"], query, headers, json.loads(body or "null")
            self.calls.append(Call(scope["method"], route, *given, mark, self.clock()))

    def go_to(self, call):
        """To how things stood just before it."""
        self._history = self._history or list(self._journal)
        while len(self._journal) > min(call.mark, self._left_at):
            undo, _ = self._journal.pop()
            undo()
        for step in self._history[len(self._journal) : call.mark]:
            step[1]()
            self._journal.append(step)
        self._left_at = call.mark
        self.clock.now = call.now
        self._table.written.clear()
        self.frames.clear()

    @contextmanager
    def trying(self, call, about):
        """Notes whatever fails inside, or in the tasks that follow, and then undoes it."""
        self.go_to(call)
        self.tried, self.sent = f"{call.operation} {about}"[:400], self.sent + 1
        try:
            yield
            if self._table.written:
                self.tick()
                self._check_written()
        except Exception as error:
            self.note(error)
        self.go_to(call)

    def request(self, call, about=""):
        """Returns the status, or None if it raised."""
        with self.trying(call, about):
            status, body = self._loop.run_until_complete(self._answer(call))
            is_theirs = status == 502 and json.loads(body)["code"] != "internal"
            assert status < 500 or is_theirs, f"{status} {body[:200]}"
            if status >= 400 and call.route != "/api/mcp":
                assert json.loads(body).keys() == {"code", "message"}, body[:200]
                assert len(json.loads(body)["message"]) < 10_000, (
                    f"A refusal repeats its input: {body[:40]}"
                )
            return status

    async def _answer(self, call):
        waiting, got = [{"type": "http.request", "body": call.content()}], []

        async def receive():
            return waiting.pop() if waiting else await asyncio.Future()

        async def send(message):
            got.append(message)

        await self._api(call.scope(), receive, send)
        return got[0]["status"], b"".join(message.get("body", b"") for message in got)

    def _check_written(self):
        """A record that cannot be read again would fail every later call."""
        for row in self._table.written:
            _record_type(row.kind).model_validate_json(row.body)
            assert abs(row.due_at or 0) + abs(row.expires_at or 0) < _LARGEST_NUMBER, row.kind

    def note(self, error):
        frames = traceback.extract_tb(error.__traceback__)
        ours = [one for one in frames if "/towline" in one.filename and ".venv" not in one.filename]
        place = " < ".join(
            f"{one.filename.rpartition('/')[2]}:{one.lineno}" for one in ours[:-4:-1]
        )
        kind = f"{type(error).__name__} at {place or self.tried.split(' ')[1]}"
        self.faults.setdefault(kind, f"{str(error)[:200]!a}\n    after {self.tried}")

    def verdict(self):
        found, self.faults = self.faults, {}
        return "\n".join(f"{kind}: {detail}" for kind, detail in found.items())

    @contextmanager
    def watched(self):
        """An error that is only logged is a fault too. A host is a double, or does not exist."""
        world = self

        class Noting(logging.Handler):
            def emit(self, record):
                if record.name.startswith("towline"):
                    error = record.exc_info[1] if record.exc_info else None
                    world.note(error or RuntimeError(record.getMessage()))

        def serve(_, request):
            request.read()
            with suppress(Exception):  # A double fails on what its service would refuse.
                return self.doubles[request.url.host](request)
            return httpx2.Response(404, json={"message": "Not Found"})

        async def serve_async(_, request):
            return httpx2.Response(404)

        def no_network(*_, **__):
            raise socket.gaierror(socket.EAI_NONAME, "There is no network in this test")

        with ExitStack() as stack:
            for name, stand_in in {
                "httpx2.HTTPTransport.handle_request": serve,
                "httpx2.AsyncHTTPTransport.handle_async_request": serve_async,
                "httpx2._transports.default.create_ssl_context": lambda **_: None,
                "towline.forges.client._PAUSES": (0, 0, 0),
                "socket.getaddrinfo": no_network,
                "socket.gethostbyname": no_network,
                "socket.socket.connect": no_network,
                "socket.socket.connect_ex": no_network,
                "socket.socket.sendto": no_network,
            }.items():
                stack.enter_context(patch(name, stand_in))
            logging.root.addHandler(noting := Noting(logging.ERROR))
            stack.callback(logging.root.removeHandler, noting)
            stack.callback(self._loop.close)
            yield self


def _record_type(kind, known={}):  # noqa: B006
    waiting = [] if kind in known else [Record]
    while waiting:
        waiting += (one := waiting.pop()).__subclasses__()
        if one.__module__.startswith("towline."):
            known.setdefault(getattr(one, "kind", None), one)
    return known[kind]
