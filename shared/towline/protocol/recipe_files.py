"""Reads a recipe from its file, and finds those that count. The runner does too, for git gates."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from towline.protocol import recipes
from towline.protocol.definitions import DefinitionFile
from towline.protocol.faults import fault_in
from towline.protocol.parsed import Fault, Keys, Parsed
from towline.protocol.recipes import Recipe

FORMATS: dict[str, type[Recipe]] = {
    "template": recipes.Template,
    "agent": recipes.AgentDefinition,
    "swarm": recipes.Swarm,
    "schedule": recipes.Schedule,
    "trigger": recipes.Trigger,
}

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FAULTS_NAMED = 5


class Found(NamedTuple):
    file: DefinitionFile
    name: str
    recipe: Recipe | None
    problem: str
    parsed: Parsed

    def fault(self, keys: Keys, cause: str) -> str:
        return _placed(self.parsed, keys, cause)

    def is_called(self, name: str) -> bool:
        """By its own name or by its file's, in any letter case."""
        return name.casefold() in (self.name.casefold(), _stem(self.file.name).casefold())


def read_recipe(file: DefinitionFile) -> Found:
    if file.problem:
        return Found(file, _stem(file.name), None, file.problem, Parsed({}, {}))
    return Found(file, *_read(file.kind, _stem(file.name), file.text))


def counting(files: Iterable[DefinitionFile]) -> list[Found]:
    """Of one kind. The project's shadow the user's, and a faulty one does too."""
    found: dict[str, Found] = {}
    for one in map(read_recipe, files):
        first = found.setdefault(one.name.casefold(), one)
        if first is not one and first.file.scope == one.file.scope:
            problem = one.fault(("name",), f"{first.file.name} has this name too.")
            found[one.file.path] = one._replace(recipe=None, problem=problem)
    return list(found.values())


@lru_cache(maxsize=1024)
def _read(kind: str, stem: str, text: str) -> tuple[str, Recipe | None, str, Parsed]:
    from towline.protocol.yaml_text import parse_yaml  # YAML takes 12 ms of a cold start.

    text, more = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), {}
    if kind == "template":
        front = _FRONT_MATTER.match(text)
        more = {"body": text[front.end() if front else 0 :].strip()}
        text = f"\n{front[1]}" if front else ""
    try:
        parsed = parse_yaml(text)
    except Fault as fault:
        return stem, None, str(fault), Parsed({}, {})
    try:
        recipe = FORMATS[kind].model_validate({"name": stem} | parsed.data | more)
    except ValidationError as error:
        faults = [_fault_of(parsed, one) for one in error.errors()[:_FAULTS_NAMED]]
        is_named = all(one["loc"] != ("name",) for one in error.errors())
        name = parsed.data.get("name") if is_named else None
        return name if isinstance(name, str) else stem, None, "\n".join(faults), parsed
    return recipe.name, recipe, "", parsed


def _fault_of(parsed: Parsed, error: ErrorDetails) -> str:
    if error["type"] == "wrong_key":
        return _placed(parsed, (*error["loc"], error["ctx"]["key"]), error["msg"])
    if error["type"] == "model_type":
        return _placed(parsed, error["loc"], "It must hold settings, each written as `key: value`.")
    return _placed(parsed, error["loc"], f"{fault_in(error)}.")


def _placed(parsed: Parsed, keys: Keys, cause: str) -> str:
    named = ".".join(key for key in keys if isinstance(key, str))[:200]
    return f"line {parsed.line_of(keys)}: {named}: {cause}"


def _stem(name: str) -> str:
    return PurePosixPath(name).stem
