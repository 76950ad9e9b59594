"""What a process keeps of stored data between calls. An entry holds only under its edition."""

import random
import threading
from typing import NamedTuple


class _Entry[T](NamedTuple):
    edition: str
    value: T
    size: int


class Cache[T]:
    """When it is full, any entry gives way.

    A search goes through them all in order, so dropping the oldest would drop each just before it
    is needed.
    """

    def __init__(self, most_bytes: int) -> None:
        self._entries: dict[str, _Entry[T]] = {}
        self._room = most_bytes
        self._lock = threading.Lock()

    def get(self, name: str, edition: str) -> T | None:
        entry = self._entries.get(name)
        return entry.value if entry and entry.edition == edition else None

    def put(self, name: str, edition: str, value: T, size: int) -> None:
        with self._lock:
            if name in self._entries:
                self._drop(name)
            self._entries[name] = _Entry(edition, value, size)
            self._room -= size
            while self._room < 0:
                self._drop(random.choice(list(self._entries)))

    def _drop(self, name: str) -> None:
        self._room += self._entries.pop(name).size
