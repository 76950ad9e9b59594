"""Tells which of a project's numbered parts can have a text, so that a search reads no other.

A part's gist has a bit set for every piece of its terms of up to four bytes. If one of a
text's bits is clear, the part lacks it. A project's gists share a blob, and hold from one filing of
its stamps to the next: the few parts that have changed since are never ruled out.
"""

import re
import struct
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Protocol

from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.stamps import Newest

_FORMAT = 2
"""Raise it with any change to a text's bits, or to the terms of any part."""
_MOST_CHARACTERS_A_BYTE = 12
"""Longer terms would take their time only to set nearly every bit."""
_BYTES_MADE_AT_ONCE = 256 * 1024
"""So that a call stays short. Each later one makes more, until none is missing."""
_CACHED_BYTES = 16 * 1024 * 1024

Sought = Iterable[Collection[str]]
"""Of each group of texts, one must be in the terms."""

_cache = Cache[bytes](_CACHED_BYTES)


class Parts(Protocol):
    """Numbered from 0, as they stood when `newest` was read."""

    reader: Reader
    newest: Newest
    count: int

    def edition(self, part: int) -> str: ...

    def is_full(self, part: int) -> bool:
        """False if it can still change without a new stamp."""

    def terms(self, parts: Sequence[int]) -> Iterable[str | None]:
        """None for one that cannot be read whole."""


@dataclass(frozen=True)
class Gists:
    size: int
    """Of each, in bytes. The more terms a part has for it, the less its gist rules out."""

    def possible(self, parts: Parts, sought: Sought) -> list[int]:
        """In order."""
        joined = _cache.get(self._cached_as(parts), parts.newest.filing) or self.update(parts)
        known = len(joined) // self.size

        def having(text: str, among: int) -> int:
            for bit in self._bits(text):
                among &= int.from_bytes(joined[bit >> 3 :: self.size]) >> (bit & 7)
            return among

        left = int.from_bytes(b"\1" * known)  # A byte for each gist, so that a slice tests all.
        for texts in sought if known else ():
            left = reduce(or_, (having(text, left) for text in texts))
        allowed = (found.start() for found in re.finditer(b"\1", left.to_bytes(known)))
        possible = {*allowed, *parts.newest.stamps, *range(known, parts.count)}
        return sorted(part for part in possible if part < parts.count)

    def update(self, parts: Parts) -> bytes:
        """Makes some of those that are missing, and drops those of parts that have changed.

        The blob has a line with the edition of each gist, and then the gists.
        """
        reader, newest = parts.reader, parts.newest
        if not newest.filing or reader.is_being_imported():
            return b""
        line, _, stored = (reader.read_blob(self._name(newest)) or b"").partition(b"\n")
        made_under = {part: one for part, one in enumerate(line.decode().split(",")) if one}
        editions, missing = dict[int, str](), list[int]()
        gists = [self._anything] * parts.count
        for part in range(parts.count):
            if parts.is_full(part) and part not in newest.stamps:
                if made_under.get(part) == (edition := parts.edition(part)):
                    start = part * self.size
                    editions[part], gists[part] = edition, stored[start : start + self.size]
                else:
                    missing.append(part)
        some = missing[: _BYTES_MADE_AT_ONCE // self.size]
        for part, terms in zip(some, parts.terms(some), strict=True):
            if terms is not None:
                editions[part], gists[part] = parts.edition(part), self._gist(terms)
        joined = b"".join(gists)
        if editions != made_under:
            line = ",".join(editions.get(part, "") for part in range(parts.count)).encode()
            reader.write_blob(self._name(newest), line + b"\n" + joined)
        if some == missing:
            _cache.put(self._cached_as(parts), newest.filing, joined, len(joined))
        return joined

    def _name(self, newest: Newest) -> str:
        return f"digests/{newest.project}/{newest.subject}-gists-{self.size}-{_FORMAT}"

    def _cached_as(self, parts: Parts) -> str:
        return f"{parts.reader.team}/{self._name(parts.newest)}"

    @property
    def _anything(self) -> bytes:
        return b"\xff" * self.size

    def _gist(self, terms: str) -> bytes:
        if len(terms) > _MOST_CHARACTERS_A_BYTE * self.size:
            return self._anything
        gist = bytearray(self.size)
        for bit in self._bits(terms):
            gist[bit >> 3] |= 1 << (bit & 7)
        return bytes(gist)

    def _bits(self, text: str) -> set[int]:
        data, pieces, bits = text.encode(), set[int](), 8 * self.size
        for start in range(min(4, len(data))):
            pieces.update(struct.unpack_from(f">{(len(data) - start) // 4}I", data, start))
        shorter = pieces
        for length in (3, 2, 1):  # Each is the beginning of a longer one, or the text's end.
            shorter = {piece >> 8 for piece in shorter}
            if len(data) >= length:
                shorter.add(int.from_bytes(data[-length:]))
            pieces |= shorter
        return {(piece * 2_654_435_761 >> 16) % bits for piece in pieces}
