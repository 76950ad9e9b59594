"""Secrets. They go straight into this machine's store, and never through the server."""

import os
import select
import sys
import termios
import tty

import click

from towline_cli.commands.trust import owners_home
from towline_cli.output import json_option, show, table
from towline_runner.errors import Refusal

app = click.Group("secret", help="Keep values on this machine for agents and runs to use by name.")

_LINE_BYTES = 4096
_PASTE_SECONDS = 0.1


@app.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("unwanted", nargs=-1, metavar="")
@json_option
def set_secret(name: str, unwanted: tuple[str, ...], as_json: bool) -> None:
    """Add or change a secret. Type its value when asked, or pipe it in."""
    from towline_runner.secrets.store import MAX_VALUE_BYTES, SecretStore, secret_name

    if unwanted or "=" in name:
        raise Refusal(
            "invalid",
            "Give only the name: a value here stays in your shell's history. Type it when asked, "
            "or pipe it in.",
        )
    store, name = SecretStore(owners_home()), secret_name(name)
    if sys.stdin.isatty():
        value = _typed_unseen(name)
    else:
        data = sys.stdin.buffer.read(2 * MAX_VALUE_BYTES)
        value = data.decode("utf-8-sig", errors="surrogateescape")
        # `echo` adds a line break to one line, while a key of many lines needs its last.
        value = value if "\n" in value.rstrip("\r\n") else value.rstrip("\r\n")
    what = f"{name} was replaced, and" if name in store.names() else name
    store.set(name, value)
    place = _place(store.is_in_keyring(name))
    where = "the keyring" if place == "keyring" else "a file that only you can read"
    show({"name": name, "kept_in": place}, as_json, lambda _: f"{what} is kept in {where}.")


def _typed_unseen(name: str) -> str:
    """`getpass` would drop the further lines of a paste, and give the first as the value."""
    terminal = sys.stdin.fileno()
    usual, quiet = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
    quiet[tty.LFLAG] &= ~termios.ECHO
    try:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, quiet)
        click.echo(f"Value of {name}: ", nl=False, err=True)
        line, rest = os.read(terminal, _LINE_BYTES), b""
        tty.setcbreak(terminal, termios.TCSANOW)
        while select.select([terminal], [], [], _PASTE_SECONDS)[0] and (
            more := os.read(terminal, _LINE_BYTES)
        ):
            rest += more
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, usual)
        click.echo(err=True)
    if rest.strip() or len(line) == _LINE_BYTES:
        advice = f"Nothing was kept. Use `towline secret set {name} < FILE`."
        raise Refusal("invalid", f"That is more than the one line that a terminal takes. {advice}")
    return line.decode(errors="surrogateescape").rstrip("\r\n")


@app.command("list")
@json_option
def list_secrets(as_json: bool) -> None:
    """List the secrets' names. No command prints a value."""
    from towline_runner.secrets.store import SecretStore

    store = SecretStore(owners_home())
    rows = [{"name": name, "kept_in": _place(store.is_in_keyring(name))} for name in store.names()]
    none = "No secrets yet. Add one with `towline secret set NAME`."
    show(
        rows,
        as_json,
        lambda _: (
            table(((row["name"], row["kept_in"]) for row in rows), ("NAME", "KEPT IN")) or none
        ),
    )


@app.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove a secret."""
    from towline_runner.secrets.store import SecretStore, secret_name

    if not SecretStore(owners_home()).remove(name := secret_name(name)):
        raise Refusal("unknown_secret", f"There is no secret {name}. See `towline secret list`.")
    show({"name": name}, as_json, lambda _: f"Removed {name}.")


def _place(in_keyring: bool) -> str:
    return "keyring" if in_keyring else "file"
