"""The replies that agents are still writing, sent as deltas while someone is watching.

Only the newest text of each is kept, so a slow socket gets fewer, longer frames and no backlog.
"""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass

from towline.protocol.presence import MAX_DELTA_CHARACTERS, TextDelta, Watched
from towline_runner.secrets.redactor import Redactor, TextStream

_MAX_DRAFT_CHARACTERS = 100_000
# The two kinds of notice may overtake each other, and an unneeded delta is the lesser harm.
_WATCHED_AT_LEAST_SECONDS = 5


@dataclass
class _Draft:
    entry: int
    stream: TextStream
    text: str = ""
    sent: int = 0


class Drafts:
    def __init__(self, redactor: Redactor | None = None) -> None:
        self._redactor = redactor or Redactor()
        self._drafts: dict[str, _Draft] = {}
        self._unwatched: set[str] = set()
        self._watched_at: dict[str, float] = {}
        self.has_news = asyncio.Event()

    def extend(self, session: str, entry: int, text: str) -> None:
        draft = self._drafts.setdefault(session, _Draft(entry, self._redactor.text_stream()))
        draft.text += draft.stream.feed(text)[: _MAX_DRAFT_CHARACTERS - len(draft.text)]
        self.has_news.set()

    def finish(self, session: str) -> None:
        self._drafts.pop(session, None)

    def forget(self, session: str) -> None:
        self.finish(session)
        self._unwatched.discard(session)
        self._watched_at.pop(session, None)

    def is_watched(self, session: str) -> bool:
        """Taken to be so until the server says otherwise."""
        return session not in self._unwatched

    def hear(self, notice: Watched) -> None:
        session = notice.session
        if notice.watched:
            self._watched_at[session] = time.monotonic()
            self._rewind(session)
        elif time.monotonic() - self._watched_at.get(session, 0) > _WATCHED_AT_LEAST_SECONDS:
            self._unwatched.add(session)

    def rewind_all(self) -> None:
        """After a reconnect, since frames and notices may have been lost."""
        for session in {*self._drafts, *self._unwatched}:
            self._rewind(session)

    def unsent(self) -> Iterator[TextDelta]:
        for session, draft in list(self._drafts.items()):
            while self.is_watched(session) and draft.sent < len(draft.text):
                offset, text = (
                    draft.sent,
                    draft.text[draft.sent : draft.sent + MAX_DELTA_CHARACTERS],
                )
                draft.sent += len(text)
                yield TextDelta(session=session, entry=draft.entry, offset=offset, text=text)

    def _rewind(self, session: str) -> None:
        self._unwatched.discard(session)
        if draft := self._drafts.get(session):
            draft.sent = 0
            self.has_news.set()
