"""Replaces each secret with `[secret:NAME]`, in whole texts and in streams."""

import threading
from contextvars import ContextVar

from towline_runner.secrets.forms import (
    Form,
    Forms,
    Span,
    find_beginnings,
    find_spans,
    forms_of,
    squeeze,
)
from towline_runner.secrets.learner import PATIENCE_SECONDS, Learner
from towline_runner.secrets.store import OWN, SecretStore

# With fewer, the last letter of ordinary output, or of an escape sequence, would often be missing.
_UNHELD_CHARACTERS = 2
_RECALLED_KEYS = 1024


class Redactor:
    """Knows the store's values as of each call. One that is changed or removed stays hidden."""

    def __init__(self, store: SecretStore | None = None) -> None:
        self._store = store
        self._learner = store and Learner(store, self.learn)
        self._newest: dict[str, str] = {}
        self._by_value: dict[str, list[Form]] = {}
        self._forms = Forms()
        self._not_indexed: list[Form] = []
        self._lock = threading.RLock()

    def add(self, name: str, value: str) -> None:
        """Hide a value that is not in the store, such as a session's token."""
        with self._lock:
            if value not in self._by_value:
                self._by_value[value] = forms_of(name, value)
                self._not_indexed += self._by_value[value]

    def remove(self, value: str) -> None:
        with self._lock:
            self._by_value.pop(value, None)
            self._forms = Forms()
            self._not_indexed = [form for forms in self._by_value.values() for form in forms]

    def text(self, text: str) -> str:
        return hide(text, self.forms())

    def data(self, data: bytes) -> bytes:
        return _hide_in(data, self.forms())

    def byte_stream(self, *, echo: bool = False) -> ByteStream:
        """`echo` is for a terminal, where what a person types must show at once."""
        return ByteStream(self, echo)

    def text_stream(self) -> TextStream:
        return TextStream(self.byte_stream())

    def forms(self) -> Forms:
        self.catch_up()
        with self._lock:
            if self._not_indexed:
                self._forms, self._not_indexed = Forms(self._not_indexed, beside=self._forms), []
            return self._forms

    def catch_up(self, patience: float = PATIENCE_SECONDS) -> None:
        if self._learner:
            self._learner.catch_up(patience)

    def learn(self, name: str, value: str) -> None:
        """A value from the store. Towline renews its own often, so only their newest is kept."""
        with self._lock:
            if name.startswith(OWN) and (earlier := self._newest.get(name, value)) != value:
                self.remove(earlier)
            self._newest[name] = value
            self.add(name.removeprefix(OWN), value)

    def secrets(self) -> dict[str, str]:
        """The user's secrets as they are now, but for those that a keyring withholds."""
        self.catch_up()
        names = self._store.names() if self._store else []
        return {name: self._newest[name] for name in names if name in self._newest}


class ByteStream:
    """Holds back only an end that may be the beginning of a secret, until more settles it.

    With `echo`, a beginning passes at once if its reader has typed it, or it is very short. The
    rest is still replaced.
    """

    def __init__(self, redactor: Redactor, echo: bool) -> None:
        self._redactor = redactor
        self._echo = echo
        self._typed = b""
        self._kept = b""
        self._given = 0
        """How much of what is kept has been given out already, as itself or as a marker."""

    def note_typing(self, keys: str) -> None:
        self._typed = (self._typed + squeeze(keys.encode(errors="replace")))[-_RECALLED_KEYS:]

    def feed(self, chunk: bytes) -> bytes:
        if not (forms := self._redactor.forms()):
            return self.flush() + chunk
        data = self._kept + chunk
        keep = hold = len(data)
        for start, length, form in find_beginnings(data, forms):
            keep = min(keep, start)
            unheld = min(len(form.core) // 4, _UNHELD_CHARACTERS)
            if not (self._echo and (length <= unheld or form.core[:length] in self._typed)):
                hold = min(hold, start)
        out, given = _replace(data, find_spans(data, forms), self._given, hold)
        self._kept, self._given = data[keep:], given - keep
        return out

    def flush(self) -> bytes:
        """What was held back. Call it when the stream has ended, not when it pauses."""
        data, given, self._kept, self._given = self._kept, self._given, b"", 0
        if not data:
            return data
        spans = find_spans(data, self._redactor.forms())
        return _replace(data, spans, given, len(data))[0]


class TextStream:
    def __init__(self, stream: ByteStream) -> None:
        self._stream = stream

    def feed(self, text: str) -> str:
        return self._stream.feed(text.encode(errors="replace")).decode(errors="replace")

    def flush(self) -> str:
        return self._stream.flush().decode(errors="replace")


def hide(text: str, forms: Forms) -> str:
    """For many texts at one moment, since asking for the forms looks at the store each time."""
    if not forms:
        return text
    return _hide_in(text.encode(errors="surrogatepass"), forms).decode(errors="surrogatepass")


def _hide_in(data: bytes, forms: Forms) -> bytes:
    spans = find_spans(data, forms) if forms else []
    return _replace(data, spans, 0, len(data))[0] if spans else data


def _replace(data: bytes, spans: list[Span], position: int, until: int) -> tuple[bytes, int]:
    parts = []
    for span in spans:
        if span.start < until and span.end > position:
            parts += [data[position : span.start], span.marker]
            position = span.end
    return b"".join([*parts, data[position:until]]), max(position, until)


IN_FORCE = ContextVar[Redactor | None]("redactor", default=None)
"""The runner's own, for code that cuts text and has no workshop at hand."""


def redact(text: str) -> str:
    """Do this before cutting a text: half a secret is no longer recognised."""
    return redactor.text(text) if (redactor := IN_FORCE.get()) else text
