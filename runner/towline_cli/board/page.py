"""A screen that fills the terminal: its title and the state of things above, its keys below."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from towline_cli.board.desk import Desk
from towline_cli.board.keys import hints, key
from towline_cli.board.text import joined, line, spread, strip


class Bar(Widget):
    """One row, drawn for the width that it has."""

    def __init__(self, draw: Callable[[int], Text]) -> None:
        super().__init__()
        self._draw = draw

    def render_line(self, y: int) -> Strip:
        return strip(self._draw(self.size.width), self.size.width, self.rich_style)


class Page(Screen[None]):
    BINDINGS = [
        key("q,escape,ctrl+q", "back", "Go back. On the board, q quits."),
        key("?", "help", "These keys"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk

    def heading(self) -> Text:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Iterable[tuple[str, str]]:
        """The keys that matter now, the most useful first."""
        return ()

    def last_hints(self) -> Iterable[tuple[str, str]]:
        return ("?", "help"), ("q", "back")

    def update(self) -> None:
        """Called when any record has changed."""

    def compose(self) -> ComposeResult:
        yield Bar(lambda width: spread(self.heading(), self._state(), width)).add_class("top")
        yield from self.body()
        yield Bar(self._keys).add_class("keys")

    def on_mount(self) -> None:
        self.desk.changed.subscribe(self, lambda _: self._on_change())
        self.call_later(self._on_change)

    def on_screen_resume(self) -> None:
        self.remove_class("behind")

    def _on_change(self) -> None:
        self.update()
        self.redraw_bars()

    def redraw_bars(self) -> None:
        for bar in self.query(Bar):
            bar.refresh()

    def _keys(self, width: int) -> Text:
        last = hints(self.last_hints())
        return spread(hints(self.hints(), width - last.cell_len - 2), last, width)

    def _state(self) -> Text:
        records = self.desk.records
        if self.desk.outage is not None or self.desk.reader.problem:
            return line("Reconnecting…", "bold red")
        runners = [runner for runner in records.runners if not runner["removed"]]
        is_stalled = runners and not any(runner["online"] for runner in runners)
        waiting = sum(not item["held"] for item in records.inbox)
        return joined(
            [
                line("No runner is online", "yellow") if is_stalled else None,
                line(f"▲ Inbox {waiting}", "bold yellow") if waiting else None,
            ]
        )

    def action_back(self) -> None:
        self.app.pop_screen()

    async def action_help(self) -> None:
        await self.app.push_screen(self.desk.pages.help())
