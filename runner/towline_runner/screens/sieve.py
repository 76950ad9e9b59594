"""Passes a terminal's output on in whole sequences and, for what leaves the machine, redacted."""

from towline_runner.screens.escapes import SEQUENCE, whole
from towline_runner.secrets.forms import find_spans
from towline_runner.secrets.redactor import Redactor

_RECALLED_BYTES = 1024


class Sieve:
    def __init__(self, redactor: Redactor | None) -> None:
        self._redactor = redactor
        self._stream = redactor and redactor.byte_stream(echo=True)
        self._unfinished = b""
        self._last_text = b""

    def feed(self, chunk: bytes) -> bytes:
        output = self._unfinished + (self._stream.feed(chunk) if self._stream else chunk)
        passed = whole(output)
        self._unfinished = output[len(passed) :]
        return self._hide_scattered(passed)

    def note_typing(self, keys: str) -> None:
        """By the one who reads this output."""
        if self._stream:
            self._stream.note_typing(keys)

    def flush(self) -> bytes:
        """For when the program has ended."""
        rest, self._unfinished = self._unfinished, b""
        return self._hide_scattered(whole(rest + (self._stream.flush() if self._stream else b"")))

    def _hide_scattered(self, output: bytes) -> bytes:
        """Hides a secret with colours or cursor moves inside it, and keeps those."""
        if not (forms := self._redactor.forms() if self._redactor else None):
            return output
        pieces = SEQUENCE.split(output)
        text = self._last_text + b"".join(pieces[::2])
        position, self._last_text = len(self._last_text), text[-_RECALLED_BYTES:]
        spans = [span for span in find_spans(text, forms) if span.end > position]
        spans.reverse()
        for index in range(0, len(pieces) if spans else 0, 2):
            end, shown = position + len(pieces[index]), []
            while spans and spans[-1].start < end:
                span = spans[-1]
                shown.append(text[position : span.start])
                position = max(position, min(span.end, end))
                if span.end > end:
                    break
                shown.append(spans.pop().marker)
            pieces[index], position = b"".join([*shown, text[position:end]]), end
        return b"".join(pieces)
