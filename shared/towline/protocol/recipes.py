"""The formats of templates, agent definitions, swarms, schedules and triggers: PurePoint's."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)
from pydantic_core import PydanticCustomError

from towline.protocol.base import Handle, Model, Permissions
from towline.protocol.definitions import Script, Text, Values
from towline.protocol.zones import known_zone

MAX_ROSTER = 12
GATE_SECONDS = 300

_VARIABLE = re.compile(r"\{\{\s*([\w.-]{1,100})\s*\}\}")
_MAX_FILLED = 200
"""In one text. With the limit on a value, a small file cannot fill the memory."""
_NAME_CHARACTERS = 80
_SLUG_CHARACTERS = 36


def check_name(name: str) -> str:
    """It names a file, and can lead to no other folder."""
    leaves = name.startswith(".") or any(part in name for part in ("/", "\\", ".."))
    if leaves or not (name.strip() and name.isprintable()) or len(name.encode()) > _NAME_CHARACTERS:
        raise ValueError(
            f"must be a name of up to {_NAME_CHARACTERS} characters, with no / or \\ or .. in it "
            "and no dot at its start"
        )
    return name


def variables_in(*texts: str) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in _VARIABLE.findall(text)))


def fill(text: str, values: Mapping[str, str]) -> str:
    """A variable with no value stays as it is, and a value is never filled in turn."""
    return _VARIABLE.sub(lambda found: values.get(found[1], found[0]), text, count=_MAX_FILLED)


def workflow_name(kind: str, name: str) -> str:
    """Names that differ get workflows that differ."""
    slug = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:_SLUG_CHARACTERS]
    mark = hashlib.sha256(name.encode()).hexdigest()[:4]
    return f"{kind}-{slug}" if slug == name else "-".join(filter(None, (kind, slug, mark)))


def _word(value: object) -> object:
    return value.strip().lower().replace("-", "_") if isinstance(value, str) else value


def wrong(key: str, cause: str) -> PydanticCustomError:
    return PydanticCustomError("wrong_key", "{cause}", {"key": key, "cause": cause})


RecipeName = Annotated[str, AfterValidator(check_name)]
Word = BeforeValidator(_word)


class _Part(Model):
    model_config = ConfigDict(frozen=True)
    unused: ClassVar[tuple[str, ...]] = ()
    """PurePoint's, and of no use here."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_typo(cls, data: Any) -> Any:
        """Other keys are passed over, as by PurePoint, since other tools may read the file."""
        for key in data if isinstance(data, dict) else ():
            is_known = key in cls.model_fields or key in cls.unused
            if not is_known and (near := get_close_matches(key.lower(), cls.model_fields, 1, 0.8)):
                raise wrong(key, f'There is no such setting. Is it "{near[0]}"?')
        return data


class Recipe(_Part):
    name: RecipeName
    description: Annotated[Text, StringConstraints(max_length=2000)] = ""

    def commands(self) -> list[str]:
        """Those that would run in a terminal."""
        return []


class Template(Recipe):
    agent: str = ""
    command: Script = ""
    body: Text

    def commands(self) -> list[str]:
        return [self.command] if self.command else []


class AgentDefinition(Recipe):
    unused = ("available_in_command_dialog", "icon")

    agent_type: Annotated[str, StringConstraints(min_length=1, max_length=100)] = "claude"
    template: str = ""
    inline_prompt: Text = ""
    command: Script = ""
    tags: list[str] = []
    model: Handle | None = None
    permissions: Annotated[Permissions, Word] | None = None

    def commands(self) -> list[str]:
        return [self.command] if self.command else []


class RosterEntry(_Part):
    agent_def: RecipeName
    role: Annotated[Text, StringConstraints(max_length=100)] = ""
    quantity: int = Field(1, ge=0, le=MAX_ROSTER)


class Swarm(Recipe):
    worktree_count: int = Field(1, ge=1, le=20)
    worktree_template: Annotated[Text, StringConstraints(max_length=80)] = ""
    include_terminal: bool = False
    roster: list[RosterEntry] = []

    @model_validator(mode="after")
    def _has_a_roster(self) -> Self:
        if not 0 < sum(one.quantity for one in self.roster) + self.include_terminal <= MAX_ROSTER:
            raise wrong("roster", f"It must put 1 to {MAX_ROSTER} agents in a worktree.")
        return self


class Scheduled(_Part):
    type: Annotated[Literal["agent_def", "swarm_def", "inline_prompt"], Word]
    name: str = ""
    vars: Values = {}
    prompt: Text = ""
    agent: str = "claude"

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not getattr(self, key := "prompt" if self.type == "inline_prompt" else "name").strip():
            raise wrong(key, "It is needed.")
        return self


Recurrence = Literal["none", "hourly", "daily", "weekdays", "weekly", "monthly"]


class Schedule(Recipe):
    unused = ("next_run", "target", "created_at")

    enabled: bool = True
    recurrence: Annotated[Recurrence, Word] = "none"
    start_at: datetime | None = None
    cron: str = ""
    timezone: Annotated[str, AfterValidator(known_zone)] = "UTC"
    trigger: Scheduled
    project_root: str = ""
    root: bool = True
    agent_name: Annotated[Text, StringConstraints(max_length=80)] = ""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.cron and self.recurrence != "none":
            raise wrong("cron", "Give a recurrence or a cron line, and not both.")
        if not (self.cron or self.start_at):
            raise wrong("start_at", "It is needed, unless there is a cron line.")
        if self.start_at and not 1970 < self.start_at.year < 3000:
            raise wrong("start_at", "It must be a time such as 2030-01-31T09:00:00.")
        if self.root and self.agent_name:
            raise wrong("agent_name", "It names a worktree, so it goes with `root: false`.")
        return self


class Gate(_Part):
    run: Annotated[Script, StringConstraints(min_length=1)]
    expect_exit: int = Field(0, ge=0, le=255)


class TriggerAction(_Part):
    inject: Text = ""
    gate: Gate | None = None
    max_retries: int = Field(0, ge=0, le=10)

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.gate or self.inject.strip()):
            raise ValueError("needs `inject`, `gate` or both")
        return self


class TriggerStep(NamedTuple):
    number: int
    command: str
    """Empty where there is no gate."""
    expected: int
    retries: int
    text: str

    @property
    def script(self) -> str:
        """For `sh -e`, which would stop at a failure that a gate passes over."""
        return f"set +e\n{self.command}" if re.search(r"[;\n(]", self.command) else self.command

    @property
    def gate(self) -> str:
        """The name of its node."""
        return f"gate_{self.number}"


class Trigger(Recipe):
    on: Annotated[Literal["agent_idle", "pre_commit", "pre_push"], Word]
    variables: Values = {}
    sequence: list[TriggerAction] = Field(min_length=1, max_length=30)

    def steps(self) -> Iterator[TriggerStep]:
        for number, action in enumerate(self.sequence, 1):
            gate, text = action.gate, fill(action.inject, self.variables)
            command = fill(gate.run, self.variables).strip() if gate else ""
            expected = gate.expect_exit if gate else 0
            yield TriggerStep(
                number, command, expected, action.max_retries, text * bool(text.strip())
            )
