"""Pydantic's complaints, in the words of whoever typed the value."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import PydanticCustomError

_OWN = "own_words"
_VERBS = ("must ", "may ", "needs ", "is ", "has ")
# By the first word of the error's type.
_KINDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "datetime": "a time, such as 2030-01-31T09:00",
    "date": "a date, such as 2030-01-31",
    "url": "a web address, beginning with https:// or http://",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a table of names and values",
    "model": "a table of names and values",
}
_RULES = {
    "missing": "is needed",
    "extra_forbidden": "is not known here",
    "literal_error": "must be {expected}",
    "greater_than": "must be more than {gt:,}",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than": "must be less than {lt:,}",
    "less_than_equal": "must be at most {le:,}",
    "string_pattern_mismatch": "has characters that it may not have",
    "string_unicode": "has characters that it may not have",
}


def in_own_words(sentence: str) -> PydanticCustomError:
    """For a validator whose message is clear without the name of its field."""
    return PydanticCustomError(_OWN, "{sentence}", {"sentence": sentence})


def fault_in(error: Mapping[str, Any], subject: str = "It") -> str:
    """A sentence without its full stop, such as "It must be a whole number"."""
    if rule := _rule_of(error):
        return f"{subject} {rule}"
    said = str(error["msg"]).removeprefix("Value error, ")
    if said.startswith(_VERBS):
        return f"{subject} {said}"
    return said if subject == "It" or error["type"] == _OWN else f"{subject}: {said}"


def _rule_of(error: Mapping[str, Any]) -> str | None:
    kind, limits, given = error["type"], error.get("ctx", {}), error.get("input")
    unit = "character" if isinstance(given, str) else "item"
    if kind in ("too_long", "string_too_long", "url_too_long"):
        return f"may have at most {_count(limits['max_length'], unit)}"
    if kind.startswith("string_") and isinstance(given, str) and not given.strip():
        return "must not be empty"
    if kind in ("too_short", "string_too_short"):
        return f"needs at least {_count(limits['min_length'], unit)}"
    if kind in _RULES:
        whole = {k: int(v) for k, v in limits.items() if isinstance(v, float) and v.is_integer()}
        return _RULES[kind].format(**limits | whole)
    wanted = _KINDS.get(kind.partition("_")[0])
    return wanted and f"must be {wanted}"


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"
