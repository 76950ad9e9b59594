"""A box over the screen."""

from collections.abc import Iterable

from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from towline_cli.board.keys import hints
from towline_cli.board.text import line


class Dialog[T](ModalScreen[T]):
    def on_mount(self) -> None:
        """What lies behind is dimmed, unless it is what the dialog answers."""
        behind = self.app.screen_stack[self.app.screen_stack.index(self) - 1]
        behind.set_class(not self.has_class("low"), "behind")

    def box(self, title: str, keys: Iterable[tuple[str, str]], *contents: Widget) -> Vertical:
        box = Vertical(*contents, classes="box")
        box.border_title, box.border_subtitle = line(title), hints(keys)
        return box
