"""Reads a workflow's file, TOML or JSON, and finds the line of whatever is wrong in it."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from pydantic import JsonValue
from pydantic_core import from_json

from towline.definitions.lines import line_finder, toml_fault, toml_keys
from towline.protocol.toml_text import parse_toml
from towline.workflows.document import MAX_DOCUMENT_BYTES
from towline.workflows.problems import Faulty, Path, Problem

MAX_LINES = 4000
_MAX_NESTING, _MAX_DATA_NESTING = 20, 100

_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")\s*(:)?|[{}\[\]]')


def parse(text: str) -> Any:
    if len(text.encode()) > MAX_DOCUMENT_BYTES or text.count("\n") > MAX_LINES:
        limits = f"{MAX_DOCUMENT_BYTES // 1000} KB and {MAX_LINES:,} lines"
        raise Faulty([Problem(message=f"A workflow may have at most {limits}.")])
    text = _plain(text)
    try:
        data = json.loads(text) if _is_json(text) else parse_toml(text)
    except json.JSONDecodeError as error:
        raise Faulty([Problem(line=error.lineno, message=f"Not JSON: {error.msg}.")]) from error
    except tomllib.TOMLDecodeError as error:
        line, message = toml_fault(error, text)
        raise Faulty([Problem(line=line, message=message)]) from error
    except (RecursionError, ValueError) as error:
        raise Faulty([Problem(message="It is nested too deeply, or a number is huge.")]) from error
    check_nesting(data)  # First, since finding a key's line costs the square of its depth.
    if _is_json(text):
        if re.search("[\ud800-\udfff]", json.dumps(data, ensure_ascii=False)):
            raise Faulty([Problem(message="It holds a character that is not Unicode.")])
        _refuse_doubles(text)
    return data


def data_in(text: str) -> JsonValue:
    """What a body or a command's output holds. None if it is not JSON."""
    try:
        data: JsonValue = from_json(_plain(text), allow_inf_nan=False)
        check_nesting(data, _MAX_DATA_NESTING)
        json.dumps(data, allow_nan=False)  # 1e999 is read as infinity.
    except ValueError, Faulty:
        return None
    return data


def check_nesting(value: object, room: int = _MAX_NESTING) -> None:
    if room == 0:
        raise Faulty([Problem(message=f"It is nested more than {_MAX_NESTING} deep.")])
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            check_nesting(inner, room - 1)


def place(problems: list[Problem], text: str) -> None:
    """Gives each problem the line of its key, or else of the nearest key around that."""
    text = _plain(text)
    line_of = line_finder(_json_keys(text) if _is_json(text) else toml_keys(text))
    for problem in problems:
        problem.line = problem.line or line_of(problem.path)
    problems.sort(key=lambda problem: problem.line or 0)


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff")


def _is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _refuse_doubles(text: str) -> None:
    """Python would keep the last, and silently lose a node."""
    seen = set[Path]()
    for path, line in _json_keys(text):
        if path in seen:
            raise Faulty([Problem(path=path, line=line, message="It is there twice.")])
        seen.add(path)


def _json_keys(text: str) -> Iterator[tuple[Path, int]]:
    path, line, read = list[str](), 1, 0
    for token in _JSON_TOKEN.finditer(text):
        line, read = line + text.count("\n", read, token.start()), token.start()
        if token[2]:
            path[-1] = json.loads(token[1])
            yield tuple(path), line
        elif token[0] in "{[":
            if path and path[-1].startswith("["):  # Each item of a list has keys of its own.
                path[-1] = f"[{read}"
            path.append(token[0])
        elif token[0] in "}]":
            path.pop()
