"""Towline's MCP server for an outside agent, and the team's own MCP servers."""

import shlex
import sys
import time

import click

from towline_cli.client import Client, Progress, segment
from towline_cli.commands.persona import names_in
from towline_cli.commands.tool import gist
from towline_cli.output import Json, json_option, note, show, table
from towline_cli.toolbox import Toolbox
from towline_cli.typed import pairs
from towline_runner.errors import Refusal

_RULES = ("allow", "ask", "block")
_SIGN_IN_SECONDS = 600

name_argument = click.argument("name")
personas_option = click.option("--personas", metavar="A,B", help="Who gets it. At first: coder.")
default_option = click.option(
    "--default",
    "default_rule",
    type=click.Choice(_RULES, case_sensitive=False),
    help="For each tool without a rule of its own. At first: ask.",
)


@click.group("mcp", invoke_without_command=True)
@click.pass_context
def app(context: click.Context) -> None:
    """Serve Towline's tools to an agent of your own, or manage the team's MCP servers.

    With no command, this is an MCP server on standard input and output.
    """
    if context.invoked_subcommand:
        return
    if sys.stdin.isatty():
        click.echo(context.get_help())
        return
    import asyncio

    from towline_cli.stdio_server import serve

    Toolbox()  # Says at once if there is no login.
    asyncio.run(serve())


@app.command()
@name_argument
@click.argument("command", nargs=-1)
@click.option("--url", help="The address of a server over HTTP.")
@click.option(
    "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="For a server at a URL."
)
@click.option("--env", multiple=True, metavar="NAME=VALUE", help="For a server that is a program.")
@click.option("--client-id", help="For an OAuth server that has no dynamic registration.")
@click.option("--replace", is_flag=True, help="Change how one that is there is reached.")
@personas_option
@default_option
@json_option
def add(
    name: str,
    command: tuple[str, ...],
    url: str | None,
    headers: tuple[str, ...],
    env: tuple[str, ...],
    client_id: str | None,
    replace: bool,
    personas: str | None,
    default_rule: str | None,
    as_json: bool,
) -> None:
    """Add a server by --url or, after --, by its command, and trust it on this machine.

    A value may name a secret, as in --header 'Authorization: Bearer {{secret.NAME}}'.
    """
    from towline.protocol.tools import ServerSpec
    from towline_runner.tools.servers import claims_of
    from towline_runner.trust.store import TrustStore, Wish

    client = Client()
    typed = ServerSpec(
        name=name.strip().lower(),
        url=url and url.strip(),
        headers={name: value.strip() for name, value in pairs(headers, ":").items()},
        client_id=client_id,
        command=list(command),
        env=pairs(env),
    )
    body = typed.model_dump(exclude={"name", "default_rule", "rules"})
    body |= _access(personas, default_rule)
    if replace:
        server = client.call("PATCH", _path(name), body)
    else:
        server = client.post("mcp-servers", name=name, **body)
    # What was typed here, and not what the server says that it is.
    TrustStore(client.home).grant(Wish(name, claims_of(typed)))
    show(server, as_json, lambda s: f"Saved. Try it with `towline mcp test {s['name']}`.")


@app.command("list")
@json_option
def list_servers(as_json: bool) -> None:
    """List the team's MCP servers."""
    servers: list[Json] = Client().get("mcp-servers")
    rows = ((s["name"], ",".join(s["personas"]) or "(nobody)", _target(s)) for s in servers)
    show(
        servers,
        as_json,
        lambda _: (
            table(rows, ("NAME", "PERSONAS", "SERVER"))
            or "None yet. Add one with `towline mcp add`."
        ),
    )


@app.command("show")
@name_argument
@json_option
def show_server(name: str, as_json: bool) -> None:
    """Show a server, and the rule of each of its tools."""
    show(Client().get(_path(name)), as_json, _describe)


@app.command("set")
@name_argument
@click.argument("rules", metavar="[TOOL=allow|ask|block|default]...", nargs=-1)
@personas_option
@default_option
@json_option
def set_access(
    name: str, rules: tuple[str, ...], personas: str | None, default_rule: str | None, as_json: bool
) -> None:
    """Choose who gets a server, and what each tool may do."""
    given = {tool: rule.strip().lower() for tool, rule in pairs(rules).items()}
    changes = {"rules": {tool: None if r == "default" else r for tool, r in given.items()}}
    server = Client().call("PATCH", _path(name), changes | _access(personas, default_rule))
    listed = {tool["name"] for tool in server["tools"]}
    if listed and (unknown := sorted(given.keys() & server["rules"].keys() - listed)):
        note(f"At its last test, {server['name']} had no tool called {', '.join(unknown)}.")
    show(server, as_json, _describe)


@app.command()
@name_argument
@json_option
def test(name: str, as_json: bool) -> None:
    """Connect from this machine, and list the server's tools."""
    client = Client()
    _check(client, name, "test")
    show(client.get(_path(name)), as_json, _describe)


@app.command()
@name_argument
@click.option("--browser/--no-browser", default=True, help="Open the address, besides printing it.")
@json_option
def login(name: str, browser: bool, as_json: bool) -> None:
    """Sign this machine in to a server, through a browser on it."""
    client, progress, began = Client(), Progress(), time.monotonic()
    if address := _check(client, name, "sign-in")["subject"]:
        note(f"Sign in at {address}")
        if browser and sys.stdin.isatty():
            click.launch(address)
    while problem := ((server := client.get(_path(name)))["check"] or {}).get("problem"):
        if problem["code"] != "sign_in_needed":
            raise Refusal(**problem)
        if time.monotonic() - began > _SIGN_IN_SECONDS:
            raise Refusal("timeout", "Nobody signed in. Run this again.")
        progress.pause("Waiting for the browser")
    show(server, as_json, _describe)


@app.command()
@name_argument
@json_option
def logout(name: str, as_json: bool) -> None:
    """Revoke and forget this machine's sign-in to a server."""
    client = Client()
    _check(client, name, "sign-out")
    show(client.get(_path(name)), as_json, lambda server: f"Signed out of {server['name']}.")


@app.command()
@name_argument
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove a server, from running sessions too."""
    show(Client().call("DELETE", _path(name)), as_json, lambda s: f"Removed {s['name']}.")


@app.command()
@click.argument("switch", type=click.Choice(["on", "off"], case_sensitive=False), required=False)
@json_option
def only(switch: str | None, as_json: bool) -> None:
    """With on, agents use no MCP servers but Towline's and those listed here."""
    client, path, field = Client(), "agent-settings", "only_listed_servers"
    settings = client.call("PATCH", path, {field: switch == "on"}) if switch else client.get(path)
    said = "no other MCP servers" if settings[field] else "the servers of their own settings too"
    show({field: settings[field]}, as_json, lambda _: f"Agents use {said}.")


def _check(client: Client, name: str, action: str) -> Json:
    return client.finish(client.post(f"{_path(name)}/{action}", runner=client.runner))


def _access(personas: str | None, default_rule: str | None) -> Json:
    given = {"personas": None if personas is None else names_in(personas)}
    return {k: v for k, v in {**given, "default_rule": default_rule}.items() if v is not None}


def _path(name: str) -> str:
    return f"mcp-servers/{segment(name)}"


def _target(server: Json) -> str:
    return str(server["url"] or shlex.join(server["command"]))


def _describe(server: Json) -> str:
    check = server["check"]
    state = "not tested" if check is None else "signed in" if check["signed_in"] else "works"
    facts = [
        ("reached by", _target(server)),
        *(("header", f"{name}: {value}") for name, value in server["headers"].items()),
        *(("variable", f"{name}={value}") for name, value in server["env"].items()),
        ("personas", ", ".join(server["personas"]) or "(nobody)"),
        ("default", server["default_rule"]),
        ("state", check["problem"]["message"] if check and check["problem"] else state),
    ]
    tools = dict.fromkeys(server["rules"], "")
    tools |= {tool["name"]: gist(tool["description"]) for tool in server["tools"]}
    rules = (
        (t, server["rules"].get(t, server["default_rule"]), about) for t, about in tools.items()
    )
    return f"{server['name']}\n\n{table(facts)}\n\n{table(sorted(rules))}".rstrip()
