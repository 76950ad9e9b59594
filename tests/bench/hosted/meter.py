"""The functions in this process at their hosted pace, counting all that AWS would bill."""

import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from math import ceil

import uvicorn

from tests.support.waiting import until
from towline.live.publish import PUBLISHED_KINDS
from towline.store.table import Append
from towline_infra.local.host import Host
from towline_runner.home import Home
from towline_runner.machine.settings import create_settings


class Meter:
    """Stands in for the table, the blobs and the sockets, and passes each call on."""

    def __init__(self, services):
        self._services = services
        self._counts = Counter()
        self._lock = threading.Lock()
        self._last = time.monotonic()

    def count(self, **amounts):
        with self._lock:
            self._counts.update(amounts)
            self._last = time.monotonic()

    def take(self, quiet=0.7):
        """The counts since the last take, once nothing has happened for that long."""
        until(lambda: time.monotonic() - self._last >= quiet)
        with self._lock:
            counts, self._counts = self._counts, Counter()
        return counts

    def get(self, key):
        if isinstance(key, str):
            self.count(blob_reads=1)
            return self._services.blobs.get(key)
        row = self._services.table.get(key)
        self.count(table_calls=1, read_units=_read_units(row.size if row else 0))
        return row

    def get_many(self, keys):
        rows = self._services.table.get_many(keys)
        units = sum(_read_units(row.size) for row in rows) + len(keys) - len(rows)
        self.count(table_calls=bool(keys), read_units=units)
        return rows

    def query(self, partition, **options):
        page = self._services.table.query(partition, **options)
        self.count(table_calls=1, read_units=_read_units(sum(row.size for row in page.rows)))
        return page

    def due(self, shard, **options):
        """Only the laptop asks between sweeps, and the sweep is priced by itself."""
        return self._services.table.due(shard, **options)

    def commit(self, writes, **options):
        rows = [write.row for write in writes]
        due = sum(row.due_at is not None for row in rows)
        self.count(
            table_calls=len({isinstance(write, Append) for write in writes}),
            write_units=sum(map(_write_units, writes)) + 2 * due,
            stored_bytes=sum(r.size for r in rows if r.version == 1 and r.kind in _KEPT),
            # notify for the batch; tick for each due row, and again for its timer.
            invocations=any(row.kind in PUBLISHED_KINDS for row in rows) + 2 * due,
            queue_calls=3 * due,
        )
        self._services.table.commit(writes, **options)

    def put(self, name, data):
        self.count(blob_writes=1)
        self._services.blobs.put(name, data)

    def send(self, socket_id, frame):
        self.count(messages=1)
        return self._services.sockets.send(socket_id, frame)

    def close(self, socket_id):
        self._services.sockets.close(socket_id)

    def around(self, app):
        async def counted(scope, receive, send):
            async def receive_counted():
                self.count(messages=1, invocations=1)
                return await receive()

            if scope["type"] == "http":
                self.count(requests=scope["path"].startswith("/api/"))
                self.count(invocations=scope["path"].startswith("/api/"))
            await app(scope, receive if scope["type"] == "http" else receive_counted, send)

        return counted


_KEPT = {"ticket", "card", "attempt", "session", "entry", "moment", "audit"}


def _write_units(write):
    return ceil(write.row.size / 1024) * (1 if isinstance(write, Append) else 2)


def _read_units(size):
    return max(1, ceil(size / 4096))


@contextmanager
def metered_server(towline, pace):
    home = Home(towline.home)
    home.create()
    home.server.mkdir()
    create_settings(home)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = Host(home, f"http://127.0.0.1:{listener.getsockname()[1]}")
        meter = Meter(host.services)
        host.services = replace(host.services, table=meter, blobs=meter, sockets=meter, pace=pace)
        config = uvicorn.Config(meter.around(host.start()), lifespan="off", log_level="error")
        server = uvicorn.Server(config)
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        try:
            yield meter
        finally:
            server.should_exit = True
