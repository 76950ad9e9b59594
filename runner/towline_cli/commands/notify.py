"""Notifications: how far each kind of Inbox item follows you."""

import re
import sys

import click

from towline_cli.client import Client, segment
from towline_cli.output import Json, json_option, show, table, words
from towline_cli.typed import pairs
from towline_runner.errors import Refusal

app = click.Group("notify", help="Hear of what needs you by push, chat or mail.")

_CLOCK = r"(\d{1,2})(?:[:.h]?(\d\d))? ?(?:([ap])\.?m\.?)?"
_SPAN = re.compile(rf"{_CLOCK} ?(?:-|\N{{EN DASH}}|to) ?{_CLOCK}")


@app.command("show")
@json_option
def show_settings(as_json: bool) -> None:
    """Show your levels, quiet hours and channels."""
    show(Client().get("notifications"), as_json, _describe)


@app.command("set")
@click.argument("levels", nargs=-1, required=True, metavar="KIND=LEVEL…")
@click.option("--project", help="Set them for this project alone.")
@json_option
def set_levels(levels: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """Set how far a kind of item follows you.

    KIND is questions, approvals, stuck, to_act_on or ready. LEVEL is off, toast (in the open
    app), push (on your devices too), all (in chat and mail too), or nothing for the usual one.
    """
    given = pairs(one.lower().replace("-", "_") for one in levels).items()
    _edit(as_json, project=project, levels={kind: level or None for kind, level in given})


@app.command()
@click.argument("hours", nargs=-1, required=True, metavar="HOURS")
@click.option("--zone", help="A time zone, such as Europe/Paris. By default, this machine's.")
@json_option
def quiet(hours: tuple[str, ...], zone: str | None, as_json: bool) -> None:
    """Set quiet hours, such as 22:00-07:00, or turn them off with "off"."""
    from tzlocal import get_localzone_name

    if (typed := " ".join(hours).lower()) == "off":
        _edit(as_json, quiet=None)
    elif found := _SPAN.fullmatch(typed):
        start, end = _clock(*found.groups()[:3]), _clock(*found.groups()[3:])
        _edit(as_json, quiet={"start": start, "end": end, "zone": zone or get_localzone_name()})
    else:
        raise Refusal("invalid", 'Give quiet hours as 22:00-07:00, as 10pm-7am, or as "off".')


@app.command()
@click.argument("url")
@json_option
def add(url: str, as_json: bool) -> None:
    """Add a chat or mail channel, by its Apprise URL. With -, the URL is read from the input."""
    url = sys.stdin.read() if url == "-" else url
    channel = Client().post("notifications/chats", url=url)
    advice = f"Added {channel['name']}. Try it with `towline notify test {channel['id']}`."
    show(channel, as_json, lambda _: advice)


@app.command()
@click.argument("channel")
@json_option
def test(channel: str, as_json: bool) -> None:
    """Send a test to a channel, by its id."""
    client = Client()
    job = client.finish(client.post(f"notifications/channels/{segment(channel)}/test"))
    show(job, as_json, lambda _: "Sent.")


@app.command()
@click.argument("channel")
@json_option
def remove(channel: str, as_json: bool) -> None:
    """Remove a channel, by its id."""
    removed = Client().call("DELETE", f"notifications/channels/{segment(channel)}")
    show(removed, as_json, lambda _: f"Removed {removed['name']}.")


def _edit(as_json: bool, **edit: object) -> None:
    show(Client().call("PATCH", "notifications", edit), as_json, _describe)


def _clock(hour: str, minute: str | None, half: str | None) -> str:
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return f"{0 if hours == 24 else hours:02}:{minute or '00'}"


def _describe(settings: Json) -> str:
    projects, hours = settings["projects"], settings["quiet"]
    levels = [
        [words(kind), level, *(own.get(kind, "") for own in projects.values())]
        for kind, level in settings["levels"].items()
    ]
    channels = table([c["id"], c["name"], c["problem"] or ""] for c in settings["channels"])
    return "\n\n".join(
        (
            table([["", "usual", *projects], *levels]),
            "Quiet from {start} to {end} ({zone}).".format(**hours) if hours else "No quiet hours.",
            channels or "No channels. Add one with `towline notify add URL`, or in the web app.",
        )
    )
