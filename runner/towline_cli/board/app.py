"""The application. It keeps the terminal's own colours, so it suits a light one as a dark one."""

import traceback
from collections.abc import Sequence

from textual.app import App
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import Screen

from towline_cli.board.board_page import BoardPage
from towline_cli.board.desk import Desk, Pages
from towline_cli.board.records import Records
from towline_cli.board.text import WithoutControls, plain
from towline_cli.output import Json

_WITHOUT_CONTROLS = WithoutControls()


class BoardApp(App[None], inherit_bindings=False):
    CSS_PATH = "board.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS = [Binding("ctrl+c", "quit"), Binding("ctrl+z", "suspend_process")]

    def __init__(self, projects: list[Json], scope: str | None) -> None:
        super().__init__(ansi_color=True)
        self.theme, self.animation_level = "ansi-dark", "none"
        records = Records(scope=scope)
        for project in projects:
            records.projects.put(project)
        self.desk = Desk(self, records, Pages(self._ticket_page, self._diff_page, self._help_page))

    def get_default_screen(self) -> Screen[None]:
        return BoardPage(self.desk)

    def _ticket_page(self, ticket: str) -> Screen[None]:
        from towline_cli.board.ticket_page import TicketPage

        return TicketPage(self.desk, ticket)

    def _diff_page(self, card: Json) -> Screen[None]:
        from towline_cli.board.diff_page import DiffPage

        return DiffPage(self.desk, card)

    def _help_page(self) -> Screen[None]:
        from towline_cli.board.help import HelpPage

        return HelpPage(self.desk)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), _WITHOUT_CONTROLS]

    def on_mount(self) -> None:
        self.desk.begin()

    def on_app_focus(self) -> None:
        self.desk.live.check()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and a token may be among them."""
        self.panic(plain(traceback.format_exc()))
