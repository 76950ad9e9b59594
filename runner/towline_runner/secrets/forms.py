"""The shapes that a value takes in output, and where they lie in some bytes.

Values and output are compared squeezed: in lower case, and without blanks or `+-/_\\`. That sees
through line wrapping, a diff's margin, spaced hex, JSON's escapes and both base64 alphabets at
once, so a value needs only a few plain searches.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple
from urllib.parse import quote

SHORTEST = 6

_SHORTEST_FORM = 4
_SHORTEST_LINE = 16
_WORD = 8
_WORTH_AN_INDEX = 20
_DROPPED = b" \t\r\n+-/_\\"
_GAP = re.compile(b"[%s]*" % re.escape(_DROPPED))
_LOWER = bytes(range(256)).lower()
# What common encoders leave as it is: none, a path's, JavaScript's two, and a form's.
_URL_SAFE = ("", "/", "!*'()", "!*'();/?:@&=+$,#", " ", "* ")
_BASE64_WIDTHS = (64, 76)


class Form(NamedTuple):
    core: bytes
    """Squeezed. Only this must be there."""
    before: bytes
    after: bytes
    """These two go with it when they are there."""
    marker: bytes


class Span(NamedTuple):
    start: int
    end: int
    marker: bytes


class Forms(list[Form]):
    """With an index, so that fifty sessions' tokens cost a search no more than one does.

    Wherever a long form lies, one of its first eight words falls on a word boundary of the data.
    """

    def __init__(self, forms: Iterable[Form] = (), *, beside: Forms | None = None) -> None:
        """`beside` gives earlier ones, whose index is copied and not made again."""
        super().__init__(beside or ())
        self._short: list[Form] = beside._short.copy() if beside else []
        self._by_word: dict[int, tuple[Form, ...]] = beside._by_word.copy() if beside else {}
        for form in forms:
            self.append(form)
            if len(form.core) < 2 * _WORD - 1:
                self._short.append(form)
                continue
            for at in range(_WORD):
                word = _words(form.core[at : at + _WORD])[0]
                self._by_word[word] = (*self._by_word.get(word, ()), form)

    def likely_in(self, squeezed: bytes) -> list[Form]:
        if len(self) <= _WORTH_AN_INDEX:
            return self
        found = sorted(self._by_word.keys() & _words(squeezed))
        return [*self._short, *dict.fromkeys(f for word in found for f in self._by_word[word])]


def _words(data: bytes) -> memoryview:
    return memoryview(data)[: len(data) - len(data) % _WORD].cast("Q")


def squeeze(data: bytes) -> bytes:
    return data.translate(_LOWER, _DROPPED)


def forms_of(name: str, value: str, *, by_line: bool = True) -> list[Form]:
    """`by_line` adds each long line by itself, even one as common as the heading of a key."""
    marker, forms = f"[secret:{name}]".encode(), dict[bytes, Form]()
    for text, ending in _spellings(value, by_line):
        if len(core := squeeze(text)) >= _SHORTEST_FORM:
            before = text[: len(text) - len(text.lstrip(_DROPPED))]
            after = text[len(text.rstrip(_DROPPED)) :] + ending
            forms.setdefault(core, Form(core, before.strip(), after.strip(), marker))
    # A marker that spells its own value stands for itself, so that redacting twice changes nothing.
    if any(core in squeeze(marker) for core in forms):
        forms[squeeze(marker)] = Form(squeeze(marker), b"", b"", marker)
    return list(forms.values())


def _spellings(value: str, by_line: bool) -> Iterator[tuple[bytes, bytes]]:
    data = value.encode(errors="replace")
    escaped = json.dumps(value)[1:-1]
    texts = [value, escaped, json.dumps(value, ensure_ascii=False)[1:-1], data.hex()]
    texts.append(re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", escaped))
    texts += (quote(data, safe) for safe in _URL_SAFE)
    if by_line:
        texts += (line for line in value.splitlines() if len(line.strip()) >= _SHORTEST_LINE)
    yield from ((text.encode(errors="replace"), b"") for text in texts)
    for shift in range(3):
        # The first and last characters also hold bits of whatever is next to the value.
        encoded = b64encode(bytes(shift) + data)
        start, end = (0, 2, 3)[shift], (shift + len(data)) * 4 // 3
        yield encoded[start:end], encoded[end:]
        yield quote(encoded[start:end], "").encode(), b""
        for width in _BASE64_WIDTHS if shift == 0 else ():
            yield b"\\n".join(re.findall(b".{1,%d}" % width, encoded[:end])), encoded[end:]


def find_spans(data: bytes, forms: Forms) -> list[Span]:
    """In order of their starts, and the longest first."""
    squeezed, hits = squeeze(data), []
    for form in forms.likely_in(squeezed):
        at = squeezed.find(form.core)
        while at >= 0:
            hits.append((at, at + len(form.core) - 1, form))
            at = squeezed.find(form.core, at + len(form.core))
    if not hits:
        return []
    place = _places(data, {index for first, last, _ in hits for index in (first, last)})
    spans = []
    for first, last, form in hits:
        start, end = place[first], place[last] + 1
        start -= len(form.before) if data.endswith(form.before, 0, start) else 0
        end += len(commonprefix([form.after, data[end : end + len(form.after)]]))  # noqa: RUF071
        spans.append(Span(start, end, form.marker))
    return sorted(spans, key=lambda span: (span.start, -span.end, span.marker))


def find_beginnings(data: bytes, forms: list[Form]) -> list[tuple[int, int, Form]]:
    """Each form that the data's end may be the beginning of: where, and with how much of it."""
    # Gaps can stretch a form, but not without limit: the end of the data must move on.
    tail = data[-(8 * max(len(form.core) for form in forms) + 256) :]
    squeezed, found = squeeze(tail), []
    for form in forms:
        at = squeezed.find(form.core[0], max(0, len(squeezed) - len(form.core) + 1))
        while at >= 0 and not form.core.startswith(squeezed[at:]):
            at = squeezed.find(form.core[0], at + 1)
        if at >= 0:
            found.append((at, form))
    place, skipped = _places(tail, {at for at, _ in found}), len(data) - len(tail)
    return [(skipped + place[at], len(squeezed) - at, form) for at, form in found]


def _places(data: bytes, indexes: set[int]) -> dict[int, int]:
    """Where in the data each of these bytes of its squeezed form lies."""
    places, position, passed = {}, 0, 0
    for index in sorted(indexes):
        while True:
            position = gap.end() if (gap := _GAP.match(data, position)) else position
            if (step := index - passed) == 0:
                break
            passed += len(squeeze(data[position : position + step]))
            position += step
        places[index] = position
    return places
