"""Tells which runs cannot have a text, so that a search need not read their digests.

A run's gist has a bit set for every three and every four bytes in a row of its digest's terms. If
one of a text's bits is clear, the run lacks it. Nothing follows from a bit that is set.
"""

import struct
from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_

from towline.tickets.digests import Digest

FORMAT = 1
"""Raise it with any change to which bits a text has."""

_BYTES = 8192
ANYTHING = b"\xff" * _BYTES
"""The gist of a run of which nothing is known."""

Sought = Iterable[Collection[str]]
"""Of each group of texts, one must be part of a term."""


def gist_of(digest: Digest) -> bytes:
    gist = bytearray(_BYTES)
    for bit in _bits(digest.terms):
        gist[bit >> 3] |= 1 << (bit & 7)
    return bytes(gist)


def split(gists: bytes) -> list[bytes]:
    return [gists[start : start + _BYTES] for start in range(0, len(gists), _BYTES)]


def lacking(gists: bytes, sought: Sought) -> set[int]:
    """The places of those of the joined gists that rule it out."""
    count = len(gists) // _BYTES
    every = int.from_bytes(b"\1" * count)  # A byte for each gist, so that a slice tests them all.

    def having(text: str, among: int) -> int:
        for bit in _bits(text):
            among &= int.from_bytes(gists[bit >> 3 :: _BYTES]) >> (bit & 7)
        return among

    left = every
    for texts in sought:
        left = reduce(or_, (having(text, left) for text in texts))
    return {place for place, may_have in enumerate(left.to_bytes(count)) if not may_have}


def _bits(text: str) -> set[int]:
    data, fours = text.encode(), set[int]()
    for start in range(min(4, len(data))):
        fours.update(struct.unpack_from(f">{(len(data) - start) // 4}I", data, start))
    threes = {four >> 8 for four in fours}
    if len(data) >= 3:
        threes.add(int.from_bytes(data[-3:]))
    return {piece * 2_654_435_761 >> 16 & 0xFFFF for piece in fours | threes}
