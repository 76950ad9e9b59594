"""Any route of the API, by hand."""

import json
import sys
from typing import Any, BinaryIO
from urllib.parse import quote

import click

from towline_cli.client import Client, with_query
from towline_cli.output import Json, json_option, show, table
from towline_cli.typed import pairs, read_text
from towline_runner.errors import Refusal
from towline_runner.json_text import parse_json

app = click.Group()

_METHODS = click.Choice(("GET", "POST", "PUT", "PATCH", "DELETE"), case_sensitive=False)


@app.command()
@click.argument("path", required=False)
@click.option(
    "-X", "--method", type=_METHODS, metavar="METHOD", help="Default: GET, or POST with fields."
)
@click.option("-f", "--field", "texts", metavar="NAME=TEXT", multiple=True, help="A text field.")
@click.option("-F", "--json-field", "values", metavar="NAME=JSON", multiple=True, help="Any other.")
@click.option("--input", "file", type=click.File("rb"), help="A JSON object of fields; - is stdin.")
@click.option("--paginate", is_flag=True, help="Read every page, and print one array of items.")
@json_option
def api(
    path: str | None,
    method: str | None,
    texts: tuple[str, ...],
    values: tuple[str, ...],
    file: BinaryIO | None,
    paginate: bool,
    as_json: bool,
) -> None:
    """Call a route, such as tickets/APP-12, as yourself. With no PATH, list the routes.

    The fields are the request's body or, with -X GET, its query.
    """
    if path is None:
        routes = list_routes(Client())
        rows = ((route["method"], route["path"], route["about"]) for route in routes)
        show(routes, as_json, lambda _: table(rows, ("METHOD", "PATH", "ABOUT"), whole=True))
        return
    route, fields = _route(path), _fields(file, texts, values)
    method = method or ("POST" if (fields or file) and not paginate else "GET")
    if paginate and method != "GET":
        raise Refusal("invalid", "--paginate goes with GET alone.")
    if method != "GET":
        answer = Client().call(method, route, fields)
    elif paginate:
        answer = _every_item(with_query(route, **fields))
    else:
        answer = Client().get(with_query(route, **fields))
    show(
        answer,
        as_json or not sys.stdout.isatty(),
        lambda _: json.dumps(answer, indent=2, ensure_ascii=False),
        paged=True,
    )


def list_routes(client: Client) -> list[Json]:
    return [
        {
            "method": method.upper(),
            "path": path.removeprefix("/api/"),
            "about": operation.get("description", operation["summary"].capitalize()).split("\n")[0],
        }
        for path, operations in sorted(client.get("openapi.json")["paths"].items())
        for method, operation in operations.items()
    ]


def _route(path: str) -> str:
    if "://" in path.partition("?")[0]:
        raise Refusal("invalid", "Give the route alone, such as tickets/APP-12, with no address.")
    return quote(path.lstrip("/").removeprefix("api/"), safe="/?&=%+@:,", errors="replace")


def _every_item(route: str) -> list[Json]:
    try:
        return list(Client().each(route))
    except KeyError, TypeError, ValueError:
        raise Refusal("invalid", "That route has no pages. Leave out --paginate.") from None


def _fields(file: BinaryIO | None, texts: tuple[str, ...], values: tuple[str, ...]) -> Json:
    fields = _parsed(read_text(file), file.name) if file else {}
    if not isinstance(fields, dict):
        raise Refusal("invalid", "--input must hold a JSON object.")
    fields.update(pairs(texts))
    fields.update((name, _parsed(value, name)) for name, value in pairs(values).items())
    return fields


def _parsed(text: str, source: str) -> Any:
    try:
        return parse_json(text)
    except ValueError as error:
        raise Refusal("invalid", f"{source} is not valid JSON: {error}.") from error
