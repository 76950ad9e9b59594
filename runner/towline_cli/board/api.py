"""The CLI's client, for a program that goes on drawing while it waits."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any

from towline_cli.client import Client
from towline_cli.output import Json
from towline_runner.errors import Refusal

_KEPT_SECONDS = 4
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.03, 3


class Api:
    def __init__(self) -> None:
        self._idle: list[tuple[float, Client]] = []

    def new_client(self) -> Client:
        """It starts no server: one that has gone was stopped on purpose."""
        return Client(start=False)

    async def use[T](self, work: Callable[[Client], T]) -> T:
        """On a daemon thread, so that quitting never waits for a server that is away."""
        self._idle = [one for one in self._idle if time.monotonic() < one[0] + _KEPT_SECONDS]
        client = self._idle.pop()[1] if self._idle else self.new_client()
        outcome = Future[T]()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(work(client))
            except Exception as error:
                outcome.set_exception(error)

        Thread(target=run, daemon=True).start()
        result = await asyncio.wrap_future(outcome)
        self._idle.append((time.monotonic(), client))
        return result

    async def get(self, path: str) -> Any:
        return await self.use(lambda client: client.get(path))

    async def post(self, path: str, /, **body: object) -> Any:
        return await self.use(lambda client: client.post(path, **body))

    async def call(self, method: str, path: str, body: Json | None = None) -> Any:
        return await self.use(lambda client: client.call(method, path, body))

    async def finish(self, job: Json, tell: Callable[[str], None]) -> None:
        """Waits for a job, tells once of each thing that it waits for, and raises its failure."""
        pause, told = _FIRST_PAUSE_SECONDS, None
        while job["state"] == "pending":
            if job["waiting_for"] not in (None, told):
                tell(told := job["waiting_for"])
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
            job = await self.get(f"jobs/{job['id']}")
        if job["failure"]:
            raise Refusal(**job["failure"])
