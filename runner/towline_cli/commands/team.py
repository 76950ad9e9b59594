"""The team's people, their devices, and the audit log."""

import itertools
import time
from typing import BinaryIO

import click

from towline_cli.client import Client, segment
from towline_cli.output import Json, json_option, note, plural, show, table
from towline_cli.typed import read_text
from towline_runner.errors import Refusal

app = click.Group("team", help="Manage people, invitations, devices and sign-in providers.")

_ROLES = click.Choice(["owner", "member", "viewer"], case_sensitive=False)


@app.command("list")
@json_option
def list_people(as_json: bool) -> None:
    """List the team's people."""
    people = [user for user in Client().get("users") if not user["removed"]]
    show(
        people,
        as_json,
        lambda _: table(((p["id"], p["role"], p["name"]) for p in people), ("ID", "ROLE", "NAME")),
    )


@app.command()
@click.argument("whom", required=False)
@click.option("--role", type=_ROLES, default="member", show_default=True, help="What they may do.")
@click.option("--again", is_flag=True, help="WHOM came with an import, and stays who they were.")
@json_option
def invite(whom: str | None, role: str, again: bool, as_json: bool) -> None:
    """Print a link that lets one person join, within 7 days."""
    client = Client()
    wanted = {"user": find_person(client, whom or "")["id"]} if again else {"note": whom}
    show(client.post("invitations", **wanted, role=role), as_json, lambda made: made["url"])


@app.command()
@click.option("--revoke", metavar="ID", help="Take this one back.")
@json_option
def invitations(revoke: str | None, as_json: bool) -> None:
    """List the invitations that are still open."""
    client = Client()
    if revoke:
        client.call("DELETE", f"invitations/{segment(revoke)}")
    listed = list(client.each("invitations"))
    rows = ((i["id"], i["role"], f"until {_day(i['expires_at'])}", i["note"] or "") for i in listed)
    show(
        listed,
        as_json,
        lambda _: table(rows, ("ID", "ROLE", "VALID", "NOTE")) or "No open invitations.",
    )


@app.command("set")
@click.argument("person")
@click.option("--role", type=_ROLES, help="Their new role.")
@click.option("--name", help="Their new name.")
@json_option
def edit(person: str, as_json: bool, **changes: str | None) -> None:
    """Change someone's role or name. PERSON is a name, an id or "me"."""
    client = Client()
    changed = client.call("PATCH", f"users/{find_person(client, person)['id']}", changes)
    show(changed, as_json, lambda _: f"{changed['name']}: {changed['role']}")


@app.command()
@click.argument("person")
@json_option
def remove(person: str, as_json: bool) -> None:
    """Remove someone, with their devices and runners."""
    client = Client()
    removed = client.call("DELETE", f"users/{find_person(client, person)['id']}")
    show(removed, as_json, lambda _: f"Removed {removed['name']}.")


@app.command()
@click.argument("person", default="me")
@click.option("--revoke", metavar="ID", help="Sign this one out.")
@json_option
def devices(person: str, revoke: str | None, as_json: bool) -> None:
    """List your browsers, command lines and tokens, or someone else's."""
    client = Client()
    path = f"users/{find_person(client, person)['id']}/devices"
    if revoke:
        revoked = client.call("DELETE", f"{path}/{segment(revoke)}")
        show(revoked, as_json, lambda _: f"Revoked {revoked['name']}.")
        return
    listed = list(client.each(path))
    rows = ((d["id"], d["kind"], _day(d["created_at"]), d["name"]) for d in listed)
    show(listed, as_json, lambda _: table(rows, ("ID", "KIND", "SINCE", "NAME")))


@app.command()
@click.option("--add", "kind", type=click.Choice(["github", "oidc"]), help="Add one of this kind.")
@click.option("--url", help="The OIDC issuer, or a GitHub Enterprise server.")
@click.option("--label", help="Shown on the sign-in button.")
@click.option("--client-id", help="Of the OAuth application.")
@click.option("--secret-file", type=click.File("rb"), help="Holds the client secret; - for stdin.")
@click.option("--remove", "removed", metavar="ID", help="Remove this one.")
@json_option
def providers(
    kind: str | None,
    secret_file: BinaryIO | None,
    removed: str | None,
    as_json: bool,
    **given: str | None,
) -> None:
    """List, add or remove ways to sign in."""
    client = Client()
    me = client.get("me")
    if kind:
        secret = read_text(secret_file) if secret_file else None
        client.post("providers", kind=kind, client_secret=secret, **given)
    if removed:
        client.call("DELETE", f"providers/{segment(removed)}")
    listed = client.get(f"sign-in/providers?team={me['team']}")
    note(f"The callback address to register with a provider is {me['callback_url']}")
    rows = ((provider["id"], provider["kind"], provider["label"]) for provider in listed)
    show(
        listed,
        as_json,
        lambda _: table(rows, ("ID", "KIND", "LABEL")) or "No providers. People sign in by link.",
    )


@app.command()
@click.option(
    "--limit", type=click.IntRange(min=1), default=100, show_default=True, help="The most to list."
)
@json_option
def audit(limit: int, as_json: bool) -> None:
    """Show who did what, newest first."""
    entries = list(itertools.islice(Client().each("audit"), limit))
    rows = ((_day(e["happened_at"], "%F %T"), e["by_name"], e["text"]) for e in entries)
    show(entries, as_json, lambda _: table(rows, ("WHEN", "BY", "WHAT"), whole=True))


@app.command()
@click.argument("days", type=click.IntRange(min=0), required=False)
@json_option
def retention(days: int | None, as_json: bool) -> None:
    """Show or set for how many days an ended attempt's transcript is kept. 0 is for ever."""
    client = Client()
    if days is not None:
        client.call("PUT", "retention", {"transcript_days": days})
    kept = client.get("retention")
    if days:
        note("Older ones are deleted for good, beginning in an hour.")
    span = plural(kept["transcript_days"], "day") if kept["transcript_days"] else "ever"
    show(kept, as_json, lambda _: f"Transcripts of ended attempts are kept for {span}.")


def find_person(client: Client, named: str, *, past: bool = False) -> Json:
    if named == "me":
        return dict(client.get("me")["user"])
    people: list[Json] = [user for user in client.get("users") if past or not user["removed"]]
    found = [one for one in people if named.casefold() in (one["id"], one["name"].casefold())]
    if len(found) != 1:
        problem = "Several people are" if found else "Nobody is"
        raise Refusal(
            "not_found", f'{problem} called "{named}". Use an id from `towline team list`.'
        )
    return found[0]


def _day(moment: float, pattern: str = "%F") -> str:
    return time.strftime(pattern, time.localtime(moment))
