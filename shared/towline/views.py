"""Base classes for what crosses the API, kept apart from the shapes that are stored."""

from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, StringConstraints, ValidationError

from towline.errors import Invalid
from towline.protocol.base import Model

MAX_PROSE_CHARACTERS = 500_000
MAX_LABEL_CHARACTERS = 100
MAX_NAME_CHARACTERS = 1000
MAX_INSTRUCTION_CHARACTERS = 20_000
_FAULTS_SPELLED_OUT = 10_000


class View(Model):
    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def of(cls, record: object) -> Self:
        return cls.model_validate(record)


class Input(Model):
    model_config = ConfigDict(extra="forbid")


class Page[ViewT: View](View):
    items: list[ViewT]
    next: str | None
    """Pass it as `after` to go on."""


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def abridge(text: str, characters: int) -> str:
    """On one line. It is cut between words, unless that would lose more than half."""
    if len(line := " ".join(text.split())) <= characters:
        return line
    space = line.rfind(" ", characters // 2, characters)
    return f"{line[: space if space > 0 else characters - 1]}…"


def refuse_if_riddled(error: ValidationError) -> None:
    if (count := error.error_count()) > _FAULTS_SPELLED_OUT:
        raise Invalid(f"It is wrong in {count:,} places. Send a small part, to learn how.")


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


def _one_line(text: str) -> str:
    if line := " ".join(text.split()):
        return line
    raise ValueError("must not be empty")


Prose = Annotated[
    str, StringConstraints(max_length=MAX_PROSE_CHARACTERS), AfterValidator(_without_nul)
]
Message = Annotated[Prose, StringConstraints(pattern=r"\S")]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARACTERS),
    AfterValidator(_without_nul),
]
Title = Annotated[Name, AfterValidator(_one_line)]
Label = Annotated[Title, StringConstraints(max_length=MAX_LABEL_CHARACTERS)]
Instructions = Annotated[Prose, StringConstraints(max_length=MAX_INSTRUCTION_CHARACTERS)]
