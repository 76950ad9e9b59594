"""Numbers a session's entries, and keeps what is needed to tell a new agent the story so far."""

import json
from contextlib import suppress
from pathlib import Path
from textwrap import indent

from towline.protocol import reports
from towline.protocol.reports import MAX_ENTRY_CHARACTERS
from towline_runner.agents.events import Said
from towline_runner.secrets.cutting import LINE_CHARACTERS, clean, one_line
from towline_runner.sessions.records import AgentRecord, SessionRecord

_RECAP_MESSAGES = 20
_RECAP_CHARACTERS = 2000


def next_entry(record: SessionRecord, said: Said) -> reports.EntryAdded:
    record.entries += 1
    entry = reports.Entry(
        kind=said.kind,
        text=clean(said.text, MAX_ENTRY_CHARACTERS),
        title=one_line(said.title),
        call=said.call and clean(said.call, LINE_CHARACTERS),
        failed=said.failed,
        format=said.format,
        images=list(said.images),
    )
    return reports.EntryAdded(number=record.entries, entry=entry)


class Recap:
    """Outside the ledger, since it is long and losing its last line would do little harm."""

    def __init__(self, folder: Path, record: AgentRecord) -> None:
        self._folder = folder
        self._record = record

    @property
    def _file(self) -> Path:
        return self._folder / ("guest-recap.json" if self._record.host else "recap.json")

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)

    def add(self, speaker: str, text: str) -> None:
        kept = [*self._read(), f"{speaker}:\n{indent(clean(text, _RECAP_CHARACTERS), '    ')}"]
        with suppress(OSError):
            self._file.write_text(json.dumps(kept[-_RECAP_MESSAGES:]))

    def text(self) -> str:
        if not (said := self._read()):
            return ""
        return (
            "## So far\n\nAn earlier conversation worked on this in the same folder. Its changes "
            "are still there: look at them first. These were its last messages.\n\n"
            + "\n\n".join(said)
        )

    def _read(self) -> list[str]:
        try:
            return list(json.loads(self._file.read_bytes()))
        except OSError, ValueError:
            return []
