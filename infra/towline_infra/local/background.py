"""The threads that call `notify` and `tick`, in the place of streams, queues and schedules."""

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from towline.errors import Busy
from towline.notifications.outbox import Delivery
from towline.services import Services
from towline.store.feed import Change
from towline.store.table import Key

log = logging.getLogger(__name__)

# A laptop's sleep stops the clock that waits count on, so none is longer than this.
_LONGEST_WAIT_SECONDS = 60
_HEAD_START_SECONDS = 0.15
"""For the first request, which need not wait while nearly every feature is imported."""
_GATHER_SECONDS = 0.005
"""Threads take turns, so a sweep at once would hold up the answer to the request that woke it."""
_TIDY_EVERY_SECONDS = 3600
_SLOW_TASKS_AT_ONCE = 32
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 15

_Feed = queue.SimpleQueue[list[Change] | None]


class Background:
    def __init__(self) -> None:
        self._to_publish, self._to_deliver = _Feed(), _Feed()
        self._published_kinds: frozenset[str] | None = None
        """Unknown until the features are imported. Other kinds need wake no thread."""
        self.slow_tasks = ThreadPoolExecutor(_SLOW_TASKS_AT_ONCE, "slow-task")
        self._look_again = threading.Event()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def on_commit(self, changes: list[Change]) -> None:
        kinds = {row.kind for row, _ in changes}
        if self._published_kinds is None or kinds & self._published_kinds:
            self._to_publish.put(changes)
        if Delivery.kind in kinds:
            self._to_deliver.put(changes)
        for row, deleted in changes:
            if row.due_at is not None and not deleted:
                self.wake(row.key, row.due_at)

    def wake(self, task: Key, at: float) -> None:
        # Here the due index never lags, so the sweep finds the task and its time by itself.
        if threading.current_thread() is not self._thread:
            self._look_again.set()

    def start(self, services: Services, tidy: Callable[[float], None]) -> None:
        self._thread = _begin("tick", self._run, services, tidy)

    def stop(self) -> None:
        self._stopping.set()
        self._look_again.set()
        if self._thread:
            self._thread.join()
        self.slow_tasks.shutdown(cancel_futures=True)

    def _run(self, services: Services, tidy: Callable[[float], None]) -> None:
        self._stopping.wait(_HEAD_START_SECONDS)
        from towline.live.publish import PUBLISHED_KINDS, publish
        from towline.notifications.delivery import deliver

        self._published_kinds = PUBLISHED_KINDS
        # Each has a thread, so that a slow chat service holds up no live update.
        feeds = {publish: self._to_publish, deliver: self._to_deliver}
        threads = [_begin("notify", _notify, services, *work) for work in feeds.items()]
        self._tick(services, tidy)
        for feed, thread in zip(feeds.values(), threads, strict=True):
            feed.put(None)
            thread.join()

    def _tick(self, services: Services, tidy: Callable[[float], None]) -> None:
        from towline_functions.tick import run as tick

        tidy_at = pause = 0.0
        while not self._stopping.is_set():
            try:
                try:
                    tick.sweep(services)
                finally:  # A sweep that fails for lack of room needs this most.
                    if services.clock() >= tidy_at:
                        tidy_at = services.clock() + _TIDY_EVERY_SECONDS
                        tidy(services.clock())
                wait, pause = tick.next_due(services) - services.clock(), 0
            except Exception as error:
                log.error("The sweep failed: %s", error, exc_info=not isinstance(error, Busy))
                pause = min(2 * pause or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
                self._stopping.wait(pause)
                continue
            if self._look_again.wait(min(wait, _LONGEST_WAIT_SECONDS)):
                self._stopping.wait(_GATHER_SECONDS)
            self._look_again.clear()


def _begin(name: str, work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name=name, daemon=True)
    thread.start()
    return thread


def _notify(
    services: Services, work: Callable[[Services, list[Change]], None], feed: _Feed
) -> None:
    """It takes all that has piled up at once, so the busier it is, the less each change costs."""
    commits: list[list[Change] | None] = []
    while None not in commits:
        commits = [feed.get(), *(feed.get() for _ in range(feed.qsize()))]
        try:
            work(services, [change for commit in commits for change in commit or ()])
        except Exception:
            log.exception("Live updates were dropped")
