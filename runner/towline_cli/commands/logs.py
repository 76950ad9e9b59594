"""What an agent has said and printed."""

import time
from collections.abc import Iterator
from itertools import islice, takewhile

import click

from towline_cli.client import Client
from towline_cli.entries import describe_entry
from towline_cli.output import Json, inert, json_option, key_argument, show
from towline_runner.errors import Refusal

app = click.Group()

_FOLLOW_SECONDS = 0.5
_UNDER_WAY = ("queued", "starting", "working", "needs_you", "paused", "suspended")
_ANCHOR_LINES = 5


@app.command()
@key_argument
@click.option(
    "--tail",
    type=click.IntRange(1),
    metavar="N",
    help="Only the last N entries, or a terminal's lines.",
)
@click.option("--follow", "-f", is_flag=True, help="Go on printing until the agent is at rest.")
@json_option
def logs(key: str, tail: int | None, follow: bool, as_json: bool) -> None:
    """Print the agent's conversation or terminal output."""
    if follow and as_json:
        raise click.UsageError("Give --follow or --json, and not both.")
    client = Client()
    if (session := client.ticket(key)["session"]) is None:
        raise Refusal("not_started", f"{key.upper()} has not been started.")
    is_terminal = session["state"]["mode"] == "terminal"
    if follow:
        news = _lines(client, key, tail) if is_terminal else _said(client, key, session, tail)
        for text in news:
            print(inert(text), flush=True)
        return
    entries = _entries(client, session, 0, tail) if as_json or not is_terminal else []
    terminal = client.reading(key, "terminal")["text"] if is_terminal else None
    if terminal and tail:
        terminal = "\n".join(terminal.rstrip("\n").split("\n")[-tail:]) + "\n"
    text = "\n".join(map(describe_entry, entries)) if terminal is None else terminal
    show(
        {"entries": entries, "terminal": terminal}, as_json, lambda _: text.strip("\n"), paged=True
    )


def _entries(client: Client, session: Json, after: int, most: int | None) -> list[Json]:
    path = f"sessions/{session['id']}/entries"
    newest = islice(takewhile(lambda one: one["number"] > after, client.each(path)), most)
    whole = [client.get(f"{path}/{one['number']}") if one["truncated"] else one for one in newest]
    return whole[::-1]


def _looks(client: Client, key: str) -> Iterator[bool]:
    """Each says whether it is the last."""
    while (now := client.ticket(key)["attempt"])["status"] in _UNDER_WAY or (
        now["flow"] and not now["flow"]["needs_you"]
    ):
        yield False
        time.sleep(_FOLLOW_SECONDS)
    yield True


def _said(client: Client, key: str, session: Json, tail: int | None) -> Iterator[str]:
    last = 0
    for _ in _looks(client, key):
        for entry in _entries(client, session, last, None if last else tail):
            last = entry["number"]
            yield describe_entry(entry)


def _lines(client: Client, key: str, tail: int | None) -> Iterator[str]:
    """A line is printed once another follows it, since until then it may still grow."""
    seen: list[str] = []
    for is_last in _looks(client, key):
        lines = client.reading(key, "terminal")["text"].split("\n")
        lines = lines if is_last and lines[-1] else lines[:-1]
        yield from lines[_known(seen, lines) :] if seen else lines[-tail if tail else 0 :]
        seen = lines


def _known(seen: list[str], lines: list[str]) -> int:
    """How many have been printed. The oldest may have been dropped, or a screen drawn again."""
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(seen, lines, strict=False))))
    anchor = seen[-_ANCHOR_LINES:]
    ends = range(min(len(seen), len(lines)), same, -1)
    return next((end for end in ends if lines[max(end - len(anchor), 0) : end] == anchor), same)
