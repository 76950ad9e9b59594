"""Trusting commands. It works on this machine's files alone, and needs no server."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from towline_cli.output import json_option, note, plural, show
from towline_runner.errors import Refusal
from towline_runner.home import Home, expand

if TYPE_CHECKING:
    from towline_runner.trust.claims import Claim
    from towline_runner.trust.store import Wish

app = click.Group()

yes_option = click.option("--yes", "-y", is_flag=True, help="Agree without being asked.")

_SHORT_ID = 8


@app.command()
@click.argument("path", required=False)
@yes_option
@click.option("--list", "listing", is_flag=True, help="Show what is trusted.")
@click.option("--revoke", metavar="ID|PATH", help="Take back one command, or a repository's.")
@json_option
def trust(path: str | None, yes: bool, listing: bool, revoke: str | None, as_json: bool) -> None:
    """Show the commands that wait for your trust, and trust them.

    PATH is a repository. By default: the one you are in, and whatever else is waiting.
    """
    from towline_runner.trust.store import TrustStore, Wish

    home = owners_home()
    store = TrustStore(home)
    if listing:
        scope = path and _scope(path)
        claims = [claim for claim in store.trusted() if scope in (None, claim.scope)]
        summary = _listing(claims) or "Nothing is trusted."
    elif revoke:
        store.revoke(claims := _named(store.trusted(), revoke))
        summary = f"Revoked {plural(len(claims), 'command')}. What is running goes on."
    else:
        claims = sorted(store.untrusted(_wanted(home, path)), key=lambda claim: claim.scope)
        if claims and not agree(home, Wish("Trust this?", claims), yes=yes, may_ask=not as_json):
            raise Refusal("untrusted", "Nothing was trusted. `towline trust --yes` trusts this.")
        summary = "Trusted." if claims else "Nothing waits for your trust."
    show([{"id": claim.id, **claim._asdict()} for claim in claims], as_json, lambda _: summary)


def agree(home: Home, wish: Wish, *, yes: bool, may_ask: bool) -> bool:
    """Shows the wish, and grants exactly that if the owner agrees."""
    from towline_runner.trust.claims import describe
    from towline_runner.trust.store import TrustStore

    note(f"# {wish.file[0]}\n{wish.file[1]}" if wish.file else f"{describe(wish.claims)}\n")
    if yes or (may_ask and sys.stdin.isatty() and click.confirm(wish.title, err=True)):
        TrustStore(home).grant(wish)
        return True
    return False


def owners_home() -> Home:
    """Refuses inside a session, also one whose mark a command has dropped."""
    import psutil

    from towline_runner.keeper.processes import SESSION_VARIABLE

    inside = SESSION_VARIABLE in os.environ
    for parent in psutil.Process().parents():
        with suppress(psutil.Error):
            inside |= SESSION_VARIABLE in parent.environ()
    if inside:
        message = "Only a person can do this, in a terminal of their own outside Towline."
        raise Refusal("inside_session", message)
    home = Home.find()
    home.create()
    return home


def _wanted(home: Home, path: str | None) -> list[Claim]:
    from towline_runner.git.root import repository_root
    from towline_runner.machine.settings import read_settings
    from towline_runner.project.reading import read_project
    from towline_runner.trust.store import TrustStore

    waiting = [
        claim for wish in TrustStore(home).wishes() if not wish.file for claim in wish.claims
    ]
    if path:
        repositories = [repository_root(expand(path))]
        waiting = [claim for claim in waiting if claim.scope == str(repositories[0])]
    else:
        allowed = read_settings(home).repositories if home.machine_settings.exists() else []
        repositories = [expand(repository).resolve() for repository in allowed]
        with suppress(Refusal, FileNotFoundError):
            repositories = [repository_root(Path.cwd())]
    projects = {repository: read_project(repository) for repository in repositories}
    return [*(c for root, file in projects.items() if file for c in file.claims(root)), *waiting]


def _scope(path: str) -> str:
    from towline_runner.git.root import repository_root

    with suppress(Refusal):  # It may have been deleted since.
        return str(repository_root(expand(path)))
    return str(expand(path).resolve())


def _named(trusted: list[Claim], name: str) -> list[Claim]:
    scope = _scope(name)
    ids = (name.lower(),) if len(name) >= _SHORT_ID else ()
    if found := [c for c in trusted if c.scope in (scope, name) or c.id.startswith(ids)]:
        return found
    raise Refusal("not_found", f'Nothing trusted matches "{name}". See `towline trust --list`.')


def _listing(claims: list[Claim]) -> str:
    from towline_runner.trust.claims import describe

    ordered = sorted(claims, key=lambda claim: claim.scope)
    return describe(c._replace(label=f"{c.label} ({c.id[:_SHORT_ID]})") for c in ordered)
