"""Every tool, in the order in which agents see them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module

from pydantic import ValidationError

from towline.errors import Forbidden, Invalid, NotFound
from towline.protocol.faults import fault_in
from towline.store.reader import Reader
from towline.tools.calls import ToolCall
from towline.tools.deeds import do_or_ask
from towline.tools.integrations import tools_of_integrations
from towline.tools.tool import Tool
from towline.views import View, refuse_if_riddled

_FILES = (
    "reading",
    "writing",
    "asking",
    "outcomes",
    "sessions",
    "reviewing",
    "worktree",
    "workflows",
    "documents",
    "sheets",
    "managing",
)

TOOLS = [
    one
    for file in _FILES
    for one in vars(import_module(f"towline.tools.{file}")).values()
    if isinstance(one, Tool) and one.run.__module__ == f"towline.tools.{file}"
]

_PROBLEMS_NAMED = 5


class ToolView(View):
    name: str
    description: str
    read_only: bool
    sessions_only: bool
    for_locked_down: bool
    for_every_persona: bool
    pm_only: bool


def all_tools(reader: Reader) -> Iterator[Tool]:
    yield from TOOLS
    yield from tools_of_integrations(reader)


def toolbox(reader: Reader) -> dict[str, bool]:
    return {tool.name: tool.for_locked_down for tool in all_tools(reader)}


def tools_for(call: ToolCall) -> list[Tool]:
    return [tool for tool in all_tools(call.store) if tool.is_open_to(call)]


def run_tool(call: ToolCall, name: str, arguments: Mapping[str, object]) -> View:
    tool = next((tool for tool in all_tools(call.store) if tool.name == name), None)
    if tool is None or not tool.is_open_to(call):
        yours = ", ".join(tool.name for tool in tools_for(call)) or "none"
        message = f'"{name[:60]}" is not one of your tools, which are: {yours}.'
        raise Forbidden(message) if tool else NotFound(message, code="unknown_tool")
    try:
        parsed = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        refuse_if_riddled(error)
        problems = (
            fault_in(problem, ".".join(map(str, problem["loc"]))[:100] or "The call")
            for problem in error.errors()[:_PROBLEMS_NAMED]
        )
        raise Invalid("; ".join(problems)) from error
    call = replace(call, fingerprint=f"{name} {parsed!r}".encode())
    if call.is_pm and tool.by_a_pm != "quiet" and not call.is_allowed:
        return do_or_ask(call, tool, parsed)
    return tool.run(call, parsed)
