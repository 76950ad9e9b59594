"""Prints docs/api-reference.md, from the OpenAPI document on standard input."""

import json
import re
import sys
from collections import defaultdict
from typing import Any

from pages import names, print_table

Json = dict[str, Any]

_PREFACE = """\
# Routes

`make types` writes this page. [The HTTP API](api.md) has what holds for all routes, and
`GET /api/openapi.json` has each schema in full, with its limits. Paths begin with `/api`. Fields in
bold are needed."""

document = json.load(sys.stdin)


def _name_of(schema: Json) -> str:
    return schema.get("$ref", "").rpartition("/")[2]


def _variants(schema: Json) -> list[Json]:
    either = schema.get("anyOf") or schema.get("oneOf") or [schema]
    return [one for one in either if one.get("type") != "null"]


def _json_in(body: Json) -> Json:
    return body.get("content", {}).get("application/json", {}).get("schema", {})


def _fields(needed: dict[str, bool]) -> str:
    return ", ".join(f"**`{name}`**" if must else f"`{name}`" for name, must in needed.items())


def _body(schema: Json) -> str:
    model = document["components"]["schemas"].get(_name_of(schema), schema)
    fields = {name: name in model.get("required", ()) for name in model.get("properties", ())}
    return _fields(fields) or _type(schema)


def _type(schema: Json) -> str:
    if schema.get("type") == "array":
        return f"a list of {_type(schema['items'])}"
    if page := re.fullmatch(r"Page_(\w+)_", _name_of(schema)):
        return f"a page of `{page[1]}`"
    if _variants(schema) != [schema]:
        return " or ".join(map(_type, _variants(schema)))
    return names(filter(None, [_name_of(schema)])) or schema.get("type", "")


def _row(method: str, path: str, operation: Json) -> list[str]:
    asked = (one for one in operation.get("parameters", ()) if one["in"] == "query")
    query = _fields({one["name"]: one["required"] for one in asked})
    body = " or ".join(map(_body, _variants(_json_in(operation.get("requestBody", {})))))
    status, answer = next(iter(operation["responses"].items()))
    about = f"*{operation['summary'].capitalize()}.* {operation.get('description', '')}"
    return [
        f"`{method.upper()} {path}`",
        about + " It needs no token." * (operation.get("security") == []),
        ". ".join(filter(None, [query and f"Query: {query}", body and f"Body: {body}"])),
        ", ".join(filter(None, [status * (status != "200"), _type(_json_in(answer))])),
    ]


groups = defaultdict[str, list[list[str]]](list)
for whole, operations in sorted(document["paths"].items()):
    path = whole.removeprefix("/api")
    groups[path.split("/")[1]] += (_row(method, path, one) for method, one in operations.items())

print(_PREFACE)
for segment, rows in sorted(groups.items()):
    print(f"\n## `/{segment}`")
    print_table(("Route", "Does", "Takes", "Answers"), rows)
