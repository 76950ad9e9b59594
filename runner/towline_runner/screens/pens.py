"""A pen is the SGR parameters that set a cell's look. pyte's own lose dimness and the palette."""

from collections.abc import Iterator
from functools import lru_cache

_COLOURS = {
    **dict.fromkeys((*range(30, 40), *range(90, 98)), 38),
    **dict.fromkeys((*range(40, 50), *range(100, 108)), 48),
    58: 58,
}
_UNDOES = {22: (1, 2), 23: (3,), 24: (4,), 25: (5,), 27: (7,), 28: (8,), 29: (9,)}
_UNDOES |= {39: (38,), 49: (48,), 59: (58,)}


@lru_cache(4096)
def change(pen: str, parameters: str) -> tuple[str, str]:
    """The pen after an SGR sequence, and its background alone, which is what erasing leaves."""
    parts: dict[int, str] = {}
    for code, text in _attributes(f"{pen};{parameters}"):
        if code == 0:
            parts.clear()
        elif code in _UNDOES:
            for undone in _UNDOES[code]:
                parts.pop(undone, None)
        elif code in _COLOURS or code <= 9:
            parts[_COLOURS.get(code, code)] = text
    return ";".join(parts.values()), parts.get(48, "")


def _attributes(parameters: str) -> Iterator[tuple[int, str]]:
    words = iter(parameters.split(";"))
    for word in words:
        code = int(word.partition(":")[0][:4] or 0)
        if word in ("38", "48", "58"):
            kind = next(words, "5")
            values = (next(words, "0") for _ in range(3 if kind == "2" else 1))
            yield code, ";".join((word, kind, *values))
        else:
            yield code, word
