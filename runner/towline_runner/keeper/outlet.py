"""Writing to a reader that may stop reading, without ever waiting for it."""

import threading
import time
from collections import deque
from collections.abc import Callable

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.0005, 0.1


class Outlet:
    """What fits is written at once, as waking a thread for it would slow each key's echo."""

    def __init__(self, write: Callable[[memoryview], int]) -> None:
        """`write` must not block."""
        self._write = write
        self._backlog: deque[memoryview] = deque()
        self._lock = threading.Lock()
        self._closed = False

    def put(self, data: bytes, *, unless_waiting: bool = False) -> None:
        """`unless_waiting` is for news that the reader needs only once."""
        with self._lock:
            if self._closed or (unless_waiting and memoryview(data) in self._backlog):
                return
            self._add(data)

    def put_now(self, data: bytes, begin: Callable[[bytes], int]) -> bool:
        """With `begin` for its first write. False if it would have had to wait, and is not put."""
        with self._lock:
            if self._closed or self._backlog:
                return False
            try:
                rest = data[begin(data) :]
            except OSError:
                return False
            if rest:
                self._add(rest)
            return True

    @property
    def is_behind(self) -> bool:
        with self._lock:
            return bool(self._backlog)

    def close(self) -> None:
        """Drops the backlog. `write` is not called after this."""
        with self._lock:
            self._closed = True
            self._backlog.clear()

    def _add(self, data: bytes) -> None:
        self._backlog.append(memoryview(data))
        if len(self._backlog) == 1:
            self._flush()
            if self._backlog:
                threading.Thread(target=self._drain, daemon=True).start()

    def _drain(self) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            time.sleep(pause)
            with self._lock:
                has_moved = self._flush()
                if not self._backlog:
                    return
            pause = _FIRST_PAUSE_SECONDS if has_moved else min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _flush(self) -> bool:
        """Whether any was written."""
        written = 0
        try:
            while self._backlog:
                written = self._write(self._backlog[0])
                if rest := self._backlog.popleft()[written:]:
                    self._backlog.appendleft(rest)
        except BlockingIOError:
            pass
        except OSError:  # The reader has gone.
            self._backlog.clear()
        return written > 0
