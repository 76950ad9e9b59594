"""Which blobs a stored record cannot do without, told from its JSON alone."""

import re

_NAMED = re.compile(rb'"blob":"((?:documents/|texts/(?!transcripts/))[\w./-]+)"')
_FILE = re.compile(rb'"id":"([0-9a-f]{32})"')
FILE_KIND = "file"


def blobs_needed(kind: str, body: bytes) -> list[str]:
    """Not a transcript's, which retention deletes ahead of their records."""
    if kind == FILE_KIND:
        return [file_blob(found.decode()) for found in _FILE.findall(body)]
    return [found.decode() for found in _NAMED.findall(body)]


def file_blob(file_id: str) -> str:
    return f"files/{file_id}"
