"""A persona's current revision lies in the team's list, and every revision in its history."""

import re
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import Field, StringConstraints

from towline.errors import NotFound
from towline.protocol.base import Model, Permissions
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.views import Instructions, Label, Name

BUILT_IN = ("refiner", "coder", "reviewer", "qa", "triage", "pr-reviewer", "pm")
DEFAULT_PERSONA = "coder"
LOCKED_DOWN = ("triage", "pr-reviewer")
"""These read what strangers wrote. No edit gives them more than to read and to report."""

MAX_PERSONAS = 200

Summary = Annotated[str, StringConstraints(max_length=300)]
ToolNames = Annotated[list[Name], Field(max_length=200)]


class Profile(Model):
    """All that a revision holds. What is None is left to the project."""

    name: Label
    description: Summary = ""
    agent: Name | None = None
    model: Name | None = None
    permissions: Permissions | None = None
    tools: ToolNames = []
    instructions: Instructions = ""


class Revised(Record):
    id: str
    revision: int
    edited: Profile | None
    """None follows the built-in one, through Towline's upgrades too."""
    saved_by: str | None = None
    saved_at: float | None = None

    @property
    def profile(self) -> Profile:
        return self.edited or built_in_profile(self.id)

    @property
    def built_in(self) -> bool:
        return self.id in BUILT_IN

    @property
    def locked_down(self) -> bool:
        return self.id in LOCKED_DOWN


class Persona(Revised):
    kind = "persona"

    removed: bool = False
    """The record stays for the sessions that still play it."""

    @property
    def ref(self) -> Ref[Persona]:
        return PERSONAS[self.id]


class LockedDown(Persona):
    """Any persona, as a session plays it that has been given text from outside. Never stored."""

    @property
    def locked_down(self) -> bool:
        return True


class Revision(Revised):
    kind = "persona_revision"

    @property
    def ref(self) -> Ref[Revision]:
        return history_of(self.id)[sortable(self.revision)]


PERSONAS = Partition(Persona, "all")


def history_of(persona: str) -> Partition[Revision]:
    return Partition(Revision, persona)


@cache
def built_in_profile(persona: str) -> Profile:
    import tomllib

    source = files(__package__).joinpath("built_in", f"{persona}.toml").read_text("utf-8")
    return Profile.model_validate(tomllib.loads(source))


def id_of(name: str) -> str:
    """Makes "PR Reviewer" and "pr-reviewer" the same persona."""
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))[:100]


def get_persona(reader: Reader, name: str) -> Persona | None:
    """A built-in one is at revision 1, and is stored nowhere, until it is edited."""
    persona_id = id_of(name)
    stored = reader.get(PERSONAS[persona_id]) if persona_id else None
    return stored or (_untouched(persona_id) if persona_id in BUILT_IN else None)


def find_persona(reader: Reader, name: str) -> Persona:
    persona = get_persona(reader, name)
    if persona is None or persona.removed:
        raise NotFound(f'There is no persona "{name[:40]}". `towline persona list` shows them.')
    return persona


def all_personas(reader: Reader) -> list[Persona]:
    stored = {persona.id: persona for persona in reader.each(PERSONAS) if not persona.removed}
    return list(({name: _untouched(name) for name in BUILT_IN} | stored).values())


def _untouched(persona: str) -> Persona:
    return Persona(id=persona, revision=1, edited=None)
