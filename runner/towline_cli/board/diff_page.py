"""An attempt's changes, committed or not."""

import time
from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult

from towline_cli.board.cards import lines_changed
from towline_cli.board.desk import Desk
from towline_cli.board.keys import key
from towline_cli.board.pager import Pager
from towline_cli.board.phases import work_of
from towline_cli.board.text import ACCENT, joined, line, patch_lines, plain
from towline_cli.board.ticket_keys import TicketKeys
from towline_cli.output import Json, plural
from towline_cli.reviewed import OMITTED, Reviewed, fetch_deferred
from towline_runner.errors import Refusal


class DiffPage(TicketKeys):
    BINDINGS = [
        key("n,]", "file(1)", "Next file"),
        key("N,[", "file(-1)", "Previous file"),
        key("d", "diff", "Read it afresh"),
    ]

    def __init__(self, desk: Desk, card: Json) -> None:
        super().__init__(desk)
        self._card, self._pager = card, Pager()
        self._stat: Json | None = None
        self._headings: list[int] = []

    @property
    def card(self) -> Json:
        return self.desk.records.cards.get(self._card["key"]) or self._card

    def heading(self) -> Text:
        parts = [line(f"Diff of {self.card['key']}", f"bold {ACCENT}")]
        if self._stat:
            parts += [line(plural(self._stat["files"], "file")), lines_changed(self._stat)]
        return joined([*parts, line(self.card["title"], "dim")], "  ")

    def body(self) -> ComposeResult:
        yield self._pager

    def hints(self) -> Iterator[tuple[str, str]]:
        yield from (hint for hint in self.ticket_hints() if hint[0] != "d")
        yield from [("n N", "files"), ("d", "read afresh"), ("Space", "more")]

    def on_mount(self) -> None:
        self._pager.show([line("Reading the changes…", "dim")])
        self.run_worker(self._read())

    def update(self) -> None:
        """Once the work is merged or abandoned, there is nothing more to do here."""
        was, now = (work_of(card) or {} for card in (self._card, self.card))
        if was.get("holds_ticket") and not now.get("holds_ticket") and self.is_active:
            self.app.pop_screen()

    def on_screen_resume(self) -> None:
        self.update()

    async def action_diff(self) -> None:
        self.run_worker(self._read(), exclusive=True)

    async def _read(self) -> None:
        api, ticket = self.desk.api, self.card["key"]
        try:
            changes = await api.use(lambda client: Reviewed(ticket, client).changes())
            self._show(changes)
            if any(file["omitted"] == "deferred" for file in changes["files"]):
                await api.use(lambda client: fetch_deferred(Reviewed(ticket, client), changes))
                self._show(changes)
        except Refusal as refusal:
            self._headings = []
            self._pager.show([plain(refusal.message, "red")])

    def _show(self, changes: Json) -> None:
        blocks, self._headings, self._stat = [], [], changes["stat"]
        if changes["stale"]:
            as_of = f"They cannot be read now. This is as of {time.ctime(changes['read_at'])}."
            blocks += [line(as_of, "yellow"), Text()]
        for file in changes["files"]:
            self._headings.append(len(blocks))
            blocks.append(_heading(file))
            omitted = file["omitted"]
            blocks += [line(OMITTED[omitted], "dim")] if omitted else patch_lines(file["patch"])
            blocks.append(Text())
        if unlisted := changes["stat"]["files"] - len(changes["files"]):
            blocks.append(line(f"{unlisted:,} more files are changed, and not listed.", "yellow"))
        self._pager.show(blocks or [line("No changes.")])
        self.redraw_bars()

    def action_file(self, by: int) -> None:
        self._pager.jump(self._headings, by)


def _heading(file: Json) -> Text:
    name = " → ".join(filter(None, [file["old_path"], file["path"]]))
    title = Text.assemble(" ", line(name), " ", style="bold reverse")
    return joined([title, line(file["status"], "dim"), lines_changed(file | {"files": 1})], "  ")
