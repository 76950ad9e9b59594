"""Keeps bytes. A small change to what is kept already costs no new blob, so typing is cheap."""

import hashlib
from base64 import b64decode, b64encode
from bisect import bisect_left

from towline.documents.records import Stored
from towline.errors import BlobMissing
from towline.store.reader import Reader

_INLINE_BYTES = 2000


def blobs_of(key: str) -> str:
    """How the names of a document's blobs begin. It shares none, so that it can be erased."""
    return f"{key}-"


def keep(reader: Reader, key: str, data: bytes, like: Stored | None = None) -> Stored:
    digest = hashlib.sha256(data).hexdigest()
    if like and like.digest == digest:
        return like
    blob = like.blob if like else None
    earlier = _read(reader, blob)
    head = _common(earlier, data)
    tail = _common(earlier[head:][::-1], data[head:][::-1])
    between = data[head : len(data) - tail]
    if len(between) > _INLINE_BYTES:
        blob, head, tail, between = f"documents/{blobs_of(key)}{digest}", len(data), 0, b""
        reader.write_blob(blob, data)
    encoded = b64encode(between).decode()
    return Stored(digest=digest, size=len(data), blob=blob, head=head, tail=tail, between=encoded)


def load(reader: Reader, stored: Stored) -> bytes:
    whole = _read(reader, stored.blob)
    return whole[: stored.head] + b64decode(stored.between) + whole[len(whole) - stored.tail :]


def _read(reader: Reader, blob: str | None) -> bytes:
    if (data := reader.read_blob(blob) if blob else b"") is None:
        raise BlobMissing(f"The content {blob}")
    return data


def _common(one: bytes, other: bytes) -> int:
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])
