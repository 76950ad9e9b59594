"""What the CLI prints. Text from tickets, agents and files never reaches the terminal as codes."""

import codecs
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from towline_cli import screen

Json = dict[str, Any]
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON value and nothing else."
)
key_argument = click.argument("key")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return text if text.isprintable() else inert(" ".join(text.split()))


class _Listing(str):
    """A table as a script reads it, which `show` draws anew for a terminal."""

    draw: Callable[[], str]


def show[T](value: T, as_json: bool, render: Callable[[T], str], *, paged: bool = False) -> None:
    screen.erase_progress()
    if as_json:
        print(json.dumps(value))
    elif isinstance(text := render(value), _Listing):
        screen.page(text.draw())
    elif text:
        (screen.page if paged else print)(inert(text))


def show_pages(pages: Iterable[bytes], as_json: bool, render: Callable[[list[Json]], str]) -> None:
    """As one list. Its JSON is the server's, in ASCII: parsing it would take a fifth longer."""
    if not as_json:
        show([item for page in pages for item in json.loads(page)["items"]], as_json, render)
        return
    codecs.register_error("json", _as_json_escapes)
    arrays = (page[page.index(b"[") + 1 : page.rindex(b'],"next":')] for page in pages)
    parts = [array.decode().encode("ascii", "json") for array in arrays if array]
    screen.erase_progress()
    sys.stdout.buffer.writelines((b"[", b",".join(parts), b"]\n"))


def _as_json_escapes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


@contextmanager
def going_on(advice: str) -> Iterator[None]:
    """Around a wait for work that Ctrl-C does not stop."""
    try:
        yield
    except KeyboardInterrupt:
        note(f"\nThe work goes on without this command. {advice}")
        sys.exit(1)


def note(text: str) -> None:
    """Progress and asides, kept out of what a script reads."""
    screen.erase_progress()
    print(inert(text), file=sys.stderr, flush=True)


def show_qr(link: str) -> None:
    import segno

    segno.make(link).terminal(compact=True)


def table(
    rows: Iterable[Sequence[str]], headings: Sequence[str] = (), *, whole: bool = False
) -> str:
    """The last column is not padded, so it may be of any width.

    With `headings`, a terminal gets those, colour and the pager, and lines that are cut to its
    width unless they must stay `whole`. Nothing else ever sees the headings.
    """
    listed, on_a_terminal = list(rows), sys.stdout.isatty()
    measure = screen.width_of if on_a_terminal else len
    widths = [max(map(measure, column)) for column in zip(*listed, strict=True)][:-1]

    def pad(cell: str, width: int) -> str:
        return cell + " " * (width - measure(cell))

    padded = pad if on_a_terminal else str.ljust
    text = "\n".join(
        "  ".join([*map(padded, row, widths, strict=False), row[-1]]).rstrip() for row in listed
    )
    if not (headings and text and on_a_terminal):
        return text
    listing = _Listing(text)
    listing.draw = lambda: screen.draw_table(
        [list(map(one_line, row)) for row in listed], headings, whole=whole
    )
    return listing


def words(code: str) -> str:
    return {"todo": "to do", "wont_do": "won't do"}.get(code, code.replace("_", " "))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def byte_size(count: int) -> str:
    scale = min((len(str(count)) - 1) // 3, 4)
    amount = count / 1000**scale
    return f"{amount:.{int(scale > 0 and amount < 10)}f} {['B', 'KB', 'MB', 'GB', 'TB'][scale]}"


def pause_reason(ticket: Json) -> str:
    reason, until = ticket["attempt"]["detail"], ticket["session"]["state"]["resumes_at"]
    return (
        f"{reason}. It goes on at {time.strftime('%a %H:%M', time.localtime(until))}"
        if until
        else str(reason)
    )
