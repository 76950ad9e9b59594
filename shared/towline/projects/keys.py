"""Project keys, such as APP."""

import itertools
import re
import unicodedata
from collections.abc import Container

KEY_PATTERN = "[A-Z][A-Z0-9]{0,9}"


def project_of(ticket: str) -> str:
    """APP for APP-12."""
    return ticket.rpartition("-")[0]


def suggest_key(name: str, taken: Container[str]) -> str:
    """The initials of several words, or the start of one."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().upper()
    words = re.findall("[A-Z][A-Z0-9]*", plain) or ["PRJ"]
    if len(words) > 1:
        stem = "".join(word[0] for word in words[:4])
    else:
        stem = words[0] if len(words[0]) <= 4 else words[0][:3]
    numbered = (f"{stem}{number}" for number in itertools.count(2))
    return next(key for key in itertools.chain([stem], numbered) if key not in taken)
