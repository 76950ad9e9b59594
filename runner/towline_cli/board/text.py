"""Text for the screen. It is never read as markup, and never reaches the terminal as codes."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter
from textual.strip import Strip

from towline_cli.output import inert

ACCENT = "cyan"

_PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}
_CONSOLE = Console(color_system=None, width=80)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class WithoutControls(LineFilter):
    """The last guard. It lets a field that is being edited hold its text unchanged."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [one._replace(text=_CONTROLS.sub("", one.text)) for one in segments]


def plain(text: str, style: str = "") -> Text:
    return Text.assemble((inert(text).expandtabs(4), style))


def line(text: str, style: str = "") -> Text:
    return plain(" ".join(text.split()), style)


def joined(parts: Iterable[Text | None], separator: str = " · ") -> Text:
    return Text.assemble((separator, "dim")).join(part for part in parts if part)


def fit(text: Text, width: int) -> Text:
    """Cut or padded to exactly that width."""
    fitted = text.copy()
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def spread(left: Text, right: Text, width: int) -> Text:
    """Where both do not fit, the left gives way."""
    if not right:
        return fit(left, width)
    return fit(Text.assemble(fit(left, width - right.cell_len - 1), " ", right), width)


def wrap(text: Text, width: int, most: int | None = None) -> list[Text]:
    if text.cell_len <= width and "\n" not in text.plain:
        return [text]
    rows = [row for one in text.split(allow_blank=True) for row in _wrap_line(one, width)]
    if most and len(rows) > most:
        rows[most - 1].rstrip()
        rows[most - 1 :] = [fit(rows[most - 1] + "…", width)]
    return rows


def _wrap_line(text: Text, width: int) -> list[Text]:
    """Its later rows keep its indent."""
    if text.cell_len <= width:
        return [text]
    indent = min(len(text) - len(text.plain.lstrip(" ")), width // 2)
    rows = text[indent:].wrap(_CONSOLE, max(width - indent, 2), overflow="fold")
    return [Text.assemble(" " * indent, row) for row in rows]


def strip(text: Text, width: int, base: Style) -> Strip:
    segments = Segment.apply_style(Text.assemble(text).render(_CONSOLE), base)
    return Strip(segments).adjust_cell_length(width, base)


def patch_lines(patch: str) -> list[Text]:
    rows = inert(patch).expandtabs(4).removesuffix("\n").split("\n") if patch else []
    return [Text(row, _PATCH_COLOURS.get(row[:1], "")) for row in rows]
