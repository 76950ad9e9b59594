"""Redacts every text of a message, whatever its shape."""

from functools import cache
from typing import Any, Literal, cast, get_args, get_origin

from pydantic import BaseModel

from towline.protocol.documents import FolderFileSeen, FolderSeen
from towline.protocol.reports import RepositoryFacts, WorktreeReady
from towline_runner.secrets.forms import Forms
from towline_runner.secrets.redactor import Redactor, hide

# The server sends these back or acts on them, and they hold nothing that a program printed.
# A document that holds a secret is not reported at all.
_ADDRESSES = (RepositoryFacts, WorktreeReady, FolderSeen, FolderFileSeen)
_NAMES = frozenset({"id", "name", "code", "agent", "session", "repository"})


def redacted[T](message: T, redactor: Redactor) -> T:
    """A copy. The message itself may be part of a record, which keeps the true text."""
    return cast(T, _redacted(message, forms)) if (forms := redactor.forms()) else message


def _redacted(value: Any, forms: Forms) -> Any:
    match value:
        case int():
            return value
        case str():
            return hide(value, forms)
        case list() | tuple():
            return type(value)([_redacted(item, forms) for item in value])
        case dict():
            return {_redacted(k, forms): _redacted(v, forms) for k, v in value.items()}
        case BaseModel() if not isinstance(value, _ADDRESSES):
            changes = {
                name: _redacted(held, forms)
                for name in _free_fields(type(value))
                if (held := getattr(value, name)) and not (name in _NAMES and isinstance(held, str))
            }
            return value.model_copy(update=changes)
    return value


@cache
def _free_fields(model: type[BaseModel]) -> list[str]:
    return [name for name, field in model.model_fields.items() if not _is_choice(field.annotation)]


def _is_choice(annotation: Any) -> bool:
    return get_origin(annotation) is Literal or any(map(_is_choice, get_args(annotation)))
