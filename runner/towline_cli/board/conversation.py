"""A conversation's entries, and the reply that is still being written."""

from rich.text import Text

from towline_cli.board.api import Api
from towline_cli.board.text import ACCENT, plain
from towline_cli.client import with_query
from towline_cli.entries import describe_entry
from towline_cli.output import Json

_STYLES = {"user": f"bold {ACCENT}", "agent": "", "plan": "", "tool": "blue", "error": "red"}
_READ_WHOLE = ("user", "agent", "plan")


class Conversation:
    def __init__(self, api: Api, session: str) -> None:
        self._api, self.session = api, session
        self._path = f"sessions/{session}/entries"
        self._entries: dict[int, Text] = {}
        self._draft = (0, "")
        self.earlier: str | None = None
        """The cursor of the page before the first entry."""

    def blocks(self) -> list[Text]:
        number, text = self._draft
        draft = [plain(text)] if text and number not in self._entries else []
        return [*filter(None, (self._entries[n] for n in sorted(self._entries))), *draft]

    async def read(self, after: str | None = None) -> None:
        """The latest page, or an earlier one."""
        page = await self._api.get(with_query(self._path, after=after))
        lowest = page["items"][-1]["number"] if page["items"] else 0
        if after or lowest - 1 not in self._entries:  # Then what is held does not lead up to it.
            self._entries = {n: text for n, text in self._entries.items() if n >= lowest}
            self.earlier = page["next"]
        for entry in page["items"]:
            await self.add(entry)

    async def add(self, entry: Json) -> None:
        if (number := entry["number"]) in self._entries:
            return
        if entry["truncated"] and entry["kind"] in _READ_WHOLE:
            entry = await self._api.get(f"{self._path}/{number}")
        style = "red" if entry["failed"] else _STYLES.get(entry["kind"], "dim")
        text = describe_entry(entry)
        self._entries[number] = plain(f"{text}\n" if entry["kind"] == "result" else text, style)

    def add_delta(self, delta: Json) -> None:
        """One that leaves a gap is dropped: the whole reply follows as an entry."""
        number, text = self._draft
        if delta["entry"] > number:
            number, text = delta["entry"], ""
        if delta["entry"] == number and delta["offset"] <= len(text):
            text += delta["text"][len(text) - delta["offset"] :]
        self._draft = number, text
