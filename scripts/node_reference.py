"""Prints docs/workflow-nodes.md, from the kinds of node and of event themselves."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pages import cell, names

from towline.workflows.reference import KindView, read_reference

_PREFACE = """\
# Workflow nodes and events

`make types` writes this page. [Workflows](workflows.md) says how nodes are put together.

Settings go under a node's `with`. Later steps read outputs as `steps.NODE.NAME`, and a trigger's as
`trigger.NAME`. Every step also has the ports `error` and `timeout`, and the outputs `port` and
`error`.
"""
_WORDS = {"string": "text", "integer": "number", "boolean": "true or false", "object": "table"}
_TEXTS = ("prose", "verbatim", "zone")
_OF_EVERY_EVENT = ("event", "from_outside", "id", "at", "by", "via", "project", "ticket")


def _type(schema: dict[str, Any], defined: dict[str, Any]) -> str:
    schema = defined.get(schema.get("$ref", "").rpartition("/")[2], {}) | schema
    if "enum" in schema:
        return names(schema["enum"])
    if "anyOf" in schema:
        return " or ".join(
            _type(one, defined) for one in schema["anyOf"] if one.get("type") != "null"
        )
    if schema.get("type") == "array":
        return "list"
    if schema.get("type") == "string" and schema.get("format", "prose") not in _TEXTS:
        return str(schema["format"])
    return str(_WORDS.get(kind := schema.get("type", "any value"), kind))


def _describe(kind: KindView) -> Iterator[str]:
    yield f"### `{kind.name}`: {kind.title}\n\n{kind.help}\n"
    if settings := kind.settings["properties"]:
        yield "| Setting | Takes | Default | |\n|---|---|---|---|"
    for name, schema in settings.items():
        default = schema.get("default")
        shown = "" if default in (None, "", [], {}) else f"`{cell(json.dumps(default))}`"
        shown = "Needed" if name in kind.settings.get("required", ()) else shown
        takes = _type(schema, kind.settings.get("$defs", {}))
        yield f"| `{name}` | {takes} | {shown} | {cell(schema.get('description', ''))} |"
    ports = [f"each key of `{kind.ports_from}`"] * bool(kind.ports_from) + [names(kind.ports)]
    facts = [
        "" if kind.is_trigger else f"Ports: {', '.join(filter(None, ports)) or 'none'}.",
        f"Outputs: {names(kind.outputs)}." if kind.outputs else "",
        "Its output is [from outside](workflows.md#text-from-outside)." * kind.from_outside,
    ]
    if any(facts):
        yield "\n" * bool(settings) + " ".join(filter(None, facts))
    yield from [""] * (any(facts) or bool(settings))


reference = read_reference()
print(_PREFACE)
for group, kinds in groupby(reference.kinds, key=lambda kind: kind.group):
    print(f"## {group}\n")
    print(*(line for kind in kinds for line in _describe(kind)), sep="\n")
print(f"## Events\n\nEach has {names(_OF_EVERY_EVENT)}.\n")
print("| Event | When | Also has |\n|---|---|---|")
for event in reference.events:
    own = (field for field in event.fields if field not in _OF_EVERY_EVENT)
    print(f"| `{event.name}` | {cell(event.help)} | {names(own)} |")
print(f"\n## `ticket` and `run`\n\n`ticket` has {names(reference.ticket)}.\n")
print(f"`run` has {names(reference.run)}.")
