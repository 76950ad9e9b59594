"""Measuring, and printing the figures as a Markdown table."""

import json
import statistics
import time
from contextlib import suppress
from http.client import HTTPConnection

import psutil

TITLE, BODY = "t" * 30, "b" * 200


def median_ms(action, times):
    samples = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        samples.append((time.perf_counter() - began) * 1000)
    return statistics.median(samples)


def await_quiet(at_most=5):
    """What goes on after one answer must not slow the next sample."""
    deadline, before = time.monotonic() + at_most, _cpu_seconds()
    while time.monotonic() < deadline:
        time.sleep(0.1)
        if (now := _cpu_seconds()) - before < 0.025:
            return
        before = now


def _cpu_seconds():
    """Under scripts/isolated, the only processes to be seen are this run's."""
    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def heading():
    print("\n| Measure | Towline | Goal |\n|---|---|---|")


def amount(value, unit):
    digits = 2 if 0 < value < 1 else 1 if value < 20 else 0
    return f"{value:,.{digits}f} {unit}"


def figure(name, value, unit, goal=None):
    print(f"| {name} | {amount(value, unit)} | {f'{goal} {unit}' if goal else ''} |", flush=True)


class Connection:
    """Sequential calls on one connection, by a client that costs next to nothing."""

    def __init__(self, port):
        self._connection = HTTPConnection("127.0.0.1", port)
        self.headers = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        self.sent_at = self.took_ms = 0
        """Of the last call, from its first byte to its answer's last."""

    def connect(self):
        self._connection.close()
        self._connection.connect()

    def __call__(self, method, path, body=None):
        """A relative path is under /api."""
        path, body = path if path[0] == "/" else f"/api/{path}", body and json.dumps(body).encode()
        # Node's server closes a connection after five idle seconds.
        if time.time() - self.sent_at > 4:
            self.connect()
        self.sent_at = time.time()
        self._connection.request(method, path, body, self.headers)
        response = self._connection.getresponse()
        data = response.read()
        self.took_ms = (time.time() - self.sent_at) * 1000
        assert response.status < 300, data
        return data


class Http(Connection):
    def __init__(self, towline):
        super().__init__(towline.port)
        self.headers["Authorization"] = f"Bearer {towline.token}"

    def create(self, project):
        return self("POST", f"projects/{project}/tickets", {"title": TITLE, "body": BODY})
