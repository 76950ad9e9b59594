"""Finds all that is wrong with a document before it can run."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from pydantic import JsonValue, TypeAdapter, ValidationError

from towline.errors import Invalid
from towline.protocol.secrets import Spliced
from towline.views import Input, Name, View
from towline.workflows import source
from towline.workflows.document import (
    ERROR,
    ID_PATTERN,
    MAX_DOCUMENT_BYTES,
    MAX_TRIGGERS,
    TIMEOUT,
    Document,
    Node,
)
from towline.workflows.durations import Duration
from towline.workflows.expressions import REFERENCE, Lazy, render
from towline.workflows.inputs import as_input
from towline.workflows.kinds import Kind
from towline.workflows.problems import Faulty, Path, Problem, no_such
from towline.workflows.references import References, depends_on_the_run, texts_in
from towline.workflows.registry import find_kind

MAX_REFERENCES = 3000

_MAX_PROBLEMS = 100

Written = str | dict[str, Any]
"""The text of a TOML or JSON file, or the document itself."""


class Draft(Input):
    document: Written
    name: Name | None = None
    """Serves if the document gives none, as its file's name does."""


class Verdict(View):
    document: Document | None
    """Whenever it has the shape of one, even with problems."""
    problems: list[Problem]


def check_draft(draft: Draft) -> Verdict:
    try:
        return Verdict(document=read_workflow(draft.document, draft.name), problems=[])
    except Faulty as faulty:
        return Verdict(document=faulty.document, problems=faulty.problems[:_MAX_PROBLEMS])


def read_workflow(written: Written, name: str | None = None) -> Document:
    """From a file's text or from parsed JSON. `name` serves if the document gives none."""
    if isinstance(written, str):
        data = source.parse(written)
    else:
        source.check_nesting(data := written)
    try:
        document = _shaped(({"name": name} if name else {}) | dict(data))
        if problems := list(islice(problems_of(document, {}), _MAX_PROBLEMS)):
            raise Faulty(problems, document)
    except Faulty as faulty:
        if isinstance(written, str):
            source.place(faulty.problems, written)
        raise Faulty(faulty.problems, faulty.document) from None
    return document


def _shaped(data: dict[str, Any]) -> Document:
    too_large = Faulty([Problem(message=f"It is over {MAX_DOCUMENT_BYTES // 1000} KB.")])
    if len(repr(data)) > 2 * MAX_DOCUMENT_BYTES:  # It may spell out defaults, which do not count.
        raise too_large
    try:
        document = Document.model_validate(data)
        size = len(document.canonical.encode())
    except ValidationError as error:
        problems = (Problem.of_error((), one) for one in error.errors()[: 5 * _MAX_PROBLEMS])
        raise Faulty(list({one.path: one for one in problems}.values())) from error
    if size > MAX_DOCUMENT_BYTES:
        raise too_large
    if document.canonical.count("{{") > MAX_REFERENCES:
        raise Faulty([Problem(message=f"It may have at most {MAX_REFERENCES:,} references.")])
    return document


def problems_of(document: Document, chosen: Mapping[str, JsonValue]) -> Iterator[Problem]:
    """With those values for its inputs, and defaults for the rest."""
    inputs, kinds = {}, {}
    for name, spec in document.inputs.items():
        try:
            inputs[name] = as_input(spec, chosen.get(name, spec.default))
        except Invalid as error:
            yield Problem(path=("inputs", name, "default"), message=str(error))
    for name, node in document.nodes.items():
        try:
            kinds[name] = find_kind(node.kind)
        except Invalid as error:
            yield Problem(path=("nodes", name, "kind"), message=str(error))
    references = References(document, kinds)
    for name, kind in kinds.items():
        path, node = ("nodes", name), document.nodes[name]
        wrong = list(references.problems_of(name))
        yield from wrong or _of_settings((*path, "with"), node, kind, inputs)
        yield from _of_times(path, node)
        yield from _of_routes((*path, "next"), node, kind, document, kinds)
    if len(kinds) == len(document.nodes):
        yield from _of_shape(document, kinds)


def _of_settings(
    path: Path, node: Node, kind: Kind[Any], inputs: Mapping[str, JsonValue]
) -> Iterator[Problem]:
    """What only a run can fill in is checked then."""
    known = Lazy(lambda name: inputs if name == "inputs" else None)
    filled, later = dict[str, Any](), set[str]()
    for name, value in node.settings.items():
        is_plain = kind.formats.get(name) in ("condition", "verbatim")
        try:
            if not is_plain and depends_on_the_run(value):
                later.add(name)
                filled[name] = render(_secrets_alone(value), known)
            else:
                filled |= kind.filled_in({name: value}, known)
        except Invalid as error:
            yield Problem(path=(*path, name), message=str(error))
    yield from _of_values(path, kind, filled, later)
    if isinstance(named := node.settings.get(kind.ports_from), dict):
        yield from _of_port_names((*path, kind.ports_from), named, kind)
    elif kind.ports_from in later:
        yield Problem(path=(*path, kind.ports_from), message="It must be written out, as a table.")


def _of_values(
    path: Path, kind: Kind[Any], filled: Mapping[str, Any], later: set[str]
) -> Iterator[Problem]:
    try:
        kind.config.model_validate(filled)
    except ValidationError as error:
        problems = {}
        for one in error.errors():
            problem, setting = Problem.of_error(path, one), str(next(iter(one["loc"]), ""))
            if one["type"] == "extra_forbidden" and len(one["loc"]) == 1:
                problem.message = no_such("setting", setting, kind.config.model_fields)
            elif isinstance(one["input"], Spliced):
                problem.message = "A secret cannot go here, only into a command, request or tool."
            elif setting in later:
                continue
            problems[problem.path] = problem
        yield from problems.values()


def _secrets_alone(value: Any) -> Any:
    found = (one[0] for _, text in texts_in(value) for one in REFERENCE.finditer(text))
    secrets = "".join(one for one in found if not depends_on_the_run(one) and "secret." in one)
    if isinstance(value, str):
        return secrets or "?"
    if isinstance(value, dict):
        return {key: _secrets_alone(inner) for key, inner in value.items()}
    return [_secrets_alone(inner) for inner in value] if isinstance(value, list) else value


def _of_port_names(path: Path, named: Mapping[str, Any], kind: Kind[Any]) -> Iterator[Problem]:
    for port in named:
        if port in (*kind.ports, ERROR, TIMEOUT):
            yield Problem(path=(*path, port), message="The node has a port of that name already.")
        elif not re.fullmatch(ID_PATTERN, port):
            yield Problem(path=(*path, port), message="A name has small letters, digits and _.")


def _of_times(path: Path, node: Node) -> Iterator[Problem]:
    for name in {"timeout", "retry_after"} & node.model_fields_set:
        value = getattr(node, name)
        try:
            if value is not None and not REFERENCE.search(str(value)):
                TypeAdapter(Duration).validate_python(value)
        except ValidationError as error:
            yield Problem.of_error((*path, name), error.errors()[0])


def _of_routes(
    path: Path, node: Node, kind: Kind[Any], document: Document, kinds: Mapping[str, Kind[Any]]
) -> Iterator[Problem]:
    ports = [*kind.ports_of(node), *((ERROR, TIMEOUT) if kind.run else ())]
    for port, targets in kind.routes_of(node).items():
        here = (*path, port) if isinstance(node.next, dict) else path
        if port not in ports:
            message = no_such("port", port, ports) if port else "Nothing can follow this node."
            yield Problem(path=here, message=message)
        for target in targets:
            if target not in document.nodes:
                yield Problem(path=here, message=no_such("node", target, document.nodes))
            elif target in kinds and kinds[target].run is None:
                yield Problem(path=here, message=f'"{target}" is a trigger, and follows nothing.')
        if len(set(targets)) < len(targets):
            yield Problem(path=here, message="It names a node twice.")


def _of_shape(document: Document, kinds: Mapping[str, Kind[Any]]) -> Iterator[Problem]:
    triggers = {name for name, kind in kinds.items() if kind.run is None}
    if not triggers:
        yield Problem(path=("nodes",), message="It needs a trigger, such as on.manual or on.event.")
        return
    if len(triggers) > MAX_TRIGGERS:
        yield Problem(path=("nodes",), message=f"It may have at most {MAX_TRIGGERS} triggers.")
    reached, uncapped = document.reached_from(triggers), {}
    for name, node in document.nodes.items():
        if name not in reached:
            yield Problem(path=("nodes", name), message="No route from a trigger leads here.")
        kind = kinds[name]
        capped = kind.ports_of(node) if kind.caps == "answers" else kind.caps
        routes = kind.routes_of(node)
        uncapped[name] = {to for port in routes if port not in capped for to in routes[port]}
    try:
        TopologicalSorter(uncapped).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"The loop {' → '.join(cycle)} has no cap. Lead it through a flow.loop or a gate."
        yield Problem(path=("nodes", cycle[-2], "next"), message=message)
