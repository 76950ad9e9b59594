"""The tools of Towline's MCP server, by hand."""

import json
import sys

import click

from towline_cli.client import Client
from towline_cli.output import Json, json_option, show, table
from towline_cli.surroundings import is_in_an_agents_session
from towline_cli.toolbox import Toolbox
from towline_cli.typed import read_text
from towline_runner.errors import Refusal
from towline_runner.json_text import parse_json

app = click.Group("tool", help="List and call the tools that agents get.")


@app.command("list")
@json_option
def list_tools(as_json: bool) -> None:
    """List the tools. Inside a session, only its own."""
    inside = is_in_an_agents_session()
    tools: list[Json] = (
        Toolbox().request("tools/list")["tools"] if inside else Client().get("tools")
    )
    show(
        tools,
        as_json,
        lambda _: table(((t["name"], gist(t["description"])) for t in tools), ("NAME", "DOES")),
    )


@app.command()
@click.argument("name")
@click.argument("arguments", default="{}")
@json_option
def call(name: str, arguments: str, as_json: bool) -> None:
    """Call a tool. ARGUMENTS is a JSON object, or - to read one from stdin."""
    try:
        parsed = parse_json(read_text(sys.stdin.buffer) if arguments == "-" else arguments)
    except ValueError as error:
        raise Refusal("invalid", f"The arguments are not valid JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise Refusal("invalid", 'The arguments must be a JSON object, such as {"key": "APP-12"}.')
    result = Toolbox().call(name, **parsed)
    show(result, as_json, lambda _: json.dumps(result, indent=2, ensure_ascii=False))


def gist(description: str) -> str:
    return description.partition(". ")[0].rstrip(".")
