"""A kind of node. Validation, the editor's forms and the reference are all made from these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from towline.errors import Invalid
from towline.protocol.secrets import Spliced
from towline.views import Input, Prose, View
from towline.workflows.document import Node
from towline.workflows.expressions import Scope, as_text, render
from towline.workflows.problems import Problem
from towline.workflows.steps import Exit, Step, Wait


def form(name: str) -> Any:
    """Tells the editor which control a setting gets, and the engine how to read it."""
    return Field(json_schema_extra={"format": name})


Condition = Annotated[str, form("condition")]
"""An expression without braces, which the node evaluates itself."""
Verbatim = form("verbatim")
"""Marks a setting in which no reference is filled in."""
Prompt = Annotated[Prose, form("prompt")]
"""For an agent: what references put in is fenced as data."""
LongText = Annotated[Prose, form("prose")]
PersonaName = Annotated[str, form("persona")]
AgentName = Annotated[str, form("agent")]
ProjectKey = Annotated[str, Field(description="A project's key. By default, the run's own.")]
TicketKey = Annotated[str, Field(description="A ticket's key. By default, the run's own.")]


class Config(Input):
    @field_validator("*", mode="wrap")
    @classmethod
    def _text_from_anything(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] != "string_type" or first["loc"] or isinstance(value, Spliced):
                raise
            return validate(as_text(value))


class Nothing(View):
    pass


@dataclass(frozen=True)
class Kind[C: Config]:
    """Unless it has `help`, its module's docstring says what it does."""

    title: str
    config: type[C]
    run: Callable[[Step, C], Exit | Wait] | None = None
    """Called when the step begins, and again whenever its wait may be over. A trigger has none."""
    output: type[View] = Nothing
    ports: tuple[str, ...] = ("done",)
    ports_from: str = ""
    """A table among its settings, whose keys are ports too, and come first."""
    call_off: Callable[[Step], None] | None = None
    """Undoes what a waiting step has set going, when it is cancelled, fails or is out of time."""
    caps: tuple[str, ...] | Literal["answers"] = ()
    """The ports that a loop may go through, since each leads on only so many times."""
    gathers: Literal["all", "first"] | None = None
    from_outside: bool = False
    """Whether strangers may have written its output."""
    help: str = ""

    @cached_property
    def formats(self) -> dict[str, str]:
        extras = {name: one.json_schema_extra for name, one in self.config.model_fields.items()}
        return {name: str(one["format"]) for name, one in extras.items() if isinstance(one, dict)}

    def ports_of(self, node: Node) -> list[str]:
        if not self.ports_from:
            return list(self.ports)
        default = self.config.model_fields[self.ports_from].default
        named = node.settings.get(self.ports_from, default)
        return [*(named if isinstance(named, dict) else ()), *self.ports]

    def routes_of(self, node: Node) -> dict[str, list[str]]:
        return node.routes(next(iter(self.ports_of(node)), ""))

    def filled_in(self, settings: Mapping[str, Any], scope: Scope) -> dict[str, Any]:
        """A setting whose reference finds nothing is left out, and so has its default."""
        filled = {
            name: value
            if self.formats.get(name) in ("condition", "verbatim")
            else render(value, scope, into=self.formats.get(name, ""))
            for name, value in settings.items()
        }
        return {name: value for name, value in filled.items() if value is not None}

    def configure(self, filled: Mapping[str, Any]) -> C:
        try:
            return self.config.model_validate(filled)
        except ValidationError as error:
            raise Invalid(str(Problem.of_error((), error.errors()[0]))) from error
