"""A workflow's document: its nodes, the routes between them, and the inputs that Settings shows."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue, StringConstraints

from towline.views import Input

MAX_NODES = 100
MAX_TRIGGERS = 20
MAX_DOCUMENT_BYTES = 200_000

ERROR, TIMEOUT = "error", "timeout"
"""The ports that every step has."""

ID_PATTERN = r"^[a-z][a-z0-9_]{0,39}$"
Id = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
WorkflowName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9-]{0,49}$")]
Line = Annotated[str, StringConstraints(max_length=100, pattern=r"^[^\x00-\x1f]*$")]
Paragraph = Annotated[str, StringConstraints(max_length=2000)]
Targets = str | list[str]
InputType = Literal["text", "prose", "number", "switch", "duration", "persona", "agent", "list"]


class _Part(Input):
    model_config = ConfigDict(
        serialize_by_alias=True, json_schema_serialization_defaults_required=False
    )


class InputSpec(_Part):
    type: InputType = "text"
    label: Line = ""
    help: Paragraph = ""
    default: JsonValue = None
    choices: list[Line] = Field([], max_length=50)


class Node(_Part):
    kind: Annotated[str, StringConstraints(to_lower=True, strip_whitespace=True, max_length=60)]
    title: Line = ""
    settings: dict[str, JsonValue] = Field({}, alias="with")
    next: Targets | dict[str, Targets] = []
    """The nodes that follow each port. Without a port's name, they follow the first."""
    stage: Line = ""
    """From here on, the ticket's card stands in this column."""
    retries: int = Field(0, ge=0, le=10)
    retry_after: str | float = "10s"
    """The first pause, which doubles with each try."""
    timeout: str | float | None = None

    def routes(self, first_port: str) -> dict[str, list[str]]:
        by_port = self.next if isinstance(self.next, dict) else {first_port: self.next}
        return {port: [to] if isinstance(to, str) else to for port, to in by_port.items() if to}


class Document(_Part):
    name: WorkflowName
    title: Line = ""
    description: Paragraph = ""
    inputs: dict[Id, InputSpec] = Field({}, max_length=50)
    nodes: dict[Id, Node] = Field(max_length=MAX_NODES)

    @cached_property
    def canonical(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.canonical.encode()).hexdigest()[:32]

    @property
    def stages(self) -> list[str]:
        return list(dict.fromkeys(node.stage for node in self.nodes.values() if node.stage))

    def of_kind(self, kind: str) -> Iterator[tuple[str, Node]]:
        return ((name, node) for name, node in self.nodes.items() if node.kind == kind)

    def listening_for(self, event: str) -> list[str]:
        """The triggers that name the event, or whose references may."""
        return [node for node, named in self._listeners.items() if named is None or event in named]

    @cached_property
    def _listeners(self) -> dict[str, set[str] | None]:
        return {name: _events_named(node) for name, node in self.of_kind("on.event")}

    def reached_from(self, starts: set[str]) -> set[str]:
        return _closure(starts, self._edges)

    def leading_to(self, goal: str) -> set[str]:
        """The other nodes from which some route leads to that one."""
        return _closure({goal}, ((target, source) for source, target in self._edges)) - {goal}

    def must_pass(self, node: str, start: str, goal: str) -> bool:
        return goal not in _closure({start}, (edge for edge in self._edges if edge[0] != node))

    @cached_property
    def _edges(self) -> list[tuple[str, str]]:
        routes = ((name, node.routes("").values()) for name, node in self.nodes.items())
        return [(name, target) for name, ports in routes for to in ports for target in to]


def _events_named(trigger: Node) -> set[str] | None:
    """None if that depends on a reference."""
    setting = trigger.settings.get("event")
    names = set(map(str, setting if isinstance(setting, list) else [setting]))
    return None if any("{{" in name for name in names) else names


def _closure(starts: set[str], edges: Iterable[tuple[str, str]]) -> set[str]:
    following = defaultdict[str, set[str]](set)
    for source, target in edges:
        following[source].add(target)
    found, pending = set(starts), list(starts)
    while pending:
        new = following[pending.pop()] - found
        found |= new
        pending += new
    return found
