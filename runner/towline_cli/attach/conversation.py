"""Follows a conversation's transcript, and sends each line that is typed."""

import os
import select
import sys
from contextlib import suppress
from itertools import islice, takewhile

from towline_cli.client import Client, ticket_path
from towline_cli.entries import describe_entry
from towline_cli.output import inert, note, words
from towline_runner.errors import Refusal

_EARLIER_ENTRIES = 50
_BUSY_SECONDS, _QUIET_SECONDS = 0.3, 2
# A paste arrives as lines in quick succession, and is one message.
_PASTE_SECONDS = 0.05
_LINE_BYTES = 1000 if sys.platform == "darwin" else 4000
_DETACH = "\x1d"


def follow(client: Client, key: str, session: str) -> None:
    note("Type a message and press Enter. Ctrl-C or Ctrl-D leaves the agent running.")
    shown, news = None, ""
    with suppress(KeyboardInterrupt):
        while True:
            ticket = client.ticket(key)
            if ticket["session"]["id"] != session:
                note(f"{key} has a new attempt. `towline attach {key}` joins that.")
                return
            if ticket["session"]["entries"] != shown:
                shown = _print_entries(client, session, shown)
            status = ticket["attempt"]["status"]
            lines = [f"[{ticket['waiting_for'] or words(status)}]"]
            lines += (
                f"{item['title']}: `towline answer {item['id']} "
                f"{'|'.join(choice['id'] for choice in item['choices'])}`"
                for item in ticket["inbox"]
                if status == "needs_you"
            )
            if news != (news := "\n".join(lines)):
                note(news)
            pause = _BUSY_SECONDS if status in ("starting", "working") else _QUIET_SECONDS
            if (typed := _typed(pause)) is None or _DETACH in typed:
                return
            _send(client, key, typed.strip())


def _print_entries(client: Client, session: str, after: int | None) -> int:
    path = f"sessions/{session}/entries"
    unseen = takewhile(lambda entry: entry["number"] > (after or 0), client.each(path))
    entries = list(islice(unseen, _EARLIER_ENTRIES if after is None else None))
    for entry in reversed(entries):
        whole = client.get(f"{path}/{entry['number']}") if entry["truncated"] else entry
        print(inert(describe_entry(whole)), flush=True)
    return int(entries[0]["number"]) if entries else after or 0


def _typed(timeout: float) -> str | None:
    """None at the end of input."""
    data = b""
    while select.select([sys.stdin], [], [], _PASTE_SECONDS if data else timeout)[0]:
        if not (line := os.read(sys.stdin.fileno(), 65536)):
            return data.decode(errors="replace") or None
        data += line
    return data.decode(errors="replace")


def _send(client: Client, key: str, text: str) -> None:
    if any(len(line) >= _LINE_BYTES for line in text.encode().split(b"\n")):
        note(
            f"Not sent. The terminal may have cut so long a line. Use `towline send {key}` for it."
        )
        return
    try:
        if text:
            client.finish(client.post(ticket_path(key, "send"), text=text))
    except Refusal as refusal:
        note(f"Not sent. {refusal.message}")
