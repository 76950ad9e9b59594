"""What every driver does.

A driver never touches the agent's process, and all that it knows is in its fields. They are saved
with the offset of the output that it has seen, so a new runner goes on in mid-turn.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pydantic import BaseModel, ConfigDict

from towline.protocol.base import Permissions
from towline_runner.agents.events import AgentEvent, Events, Said, Write
from towline_runner.agents.record import Message, Plan, Wiring
from towline_runner.keeper.frames import parse_frame

Frame = dict[str, Any]

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError)


@dataclass(frozen=True)
class Answer:
    allow: bool
    text: str = ""
    """The answer to a question, or the reason for a refusal."""

    @property
    def refusal(self) -> str:
        return f"The user did not allow this. {self.text}".strip()


class Driver(BaseModel, ABC):
    model_config = ConfigDict(defer_build=True)

    cwd: str
    in_turn: bool = False

    @abstractmethod
    def wiring(self, plan: Plan, message: Message | None) -> Wiring:
        """What goes at the end of the command line."""

    @abstractmethod
    def begin(self, plan: Plan, message: Message | None) -> Events: ...

    def takes(self, message: Message) -> bool:
        """A message in mid-turn would be folded into it, and no turn's end would answer it."""
        return not self.in_turn

    @abstractmethod
    def send(self, message: Message) -> Events: ...

    @abstractmethod
    def interrupt(self) -> Events: ...

    @abstractmethod
    def answer(self, request: str, answer: Answer) -> Events: ...

    def _take_in[T](
        self, told: Sequence[T], read: Callable[[T], Events], as_text: Callable[[T], str]
    ) -> list[AgentEvent]:
        """What is not understood, or would leave fields that cannot be saved, is kept raw."""
        before, seen = self.model_dump_json(), list[AgentEvent]()
        for one in told:
            try:
                seen.extend(read(one))
            except MALFORMED:
                seen.append(Said("raw", as_text(one)))
        try:
            self.model_validate_json(self.model_dump_json(warnings="error"))
        except ValueError:
            vars(self).update(self.model_validate_json(before))
            if len(told) == 1:
                return [Said("raw", as_text(told[0]))]
            return [event for one in told for event in self._take_in([one], read, as_text)]
        return seen


class Conversation(Driver):
    """For an agent that speaks one JSON object a line."""

    def wiring(self, plan: Plan, message: Message | None) -> Wiring:
        return Wiring()

    @abstractmethod
    def configure(self, model: str | None, permissions: Permissions | None) -> Events: ...

    def read(self, *lines: str) -> list[AgentEvent]:
        """A run of lines that are no frames is one entry, or a flood of them would be thousands."""
        texts = list[str]()
        for is_frame, group in groupby(lines, lambda line: line.lstrip().startswith("{")):
            run = list(group)
            texts += run if is_frame else ["\n".join(run)]
        return self._take_in(texts, lambda text: self._read(parse_frame(text)), str)

    @abstractmethod
    def _read(self, frame: Frame) -> Events: ...


class JsonRpc(Conversation):
    calls: dict[int, str] = {}
    """The method of each of our requests that has not been answered."""
    next_call: int = 1

    def _call(self, method: str, **params: object) -> Write:
        number, self.next_call = self.next_call, self.next_call + 1
        self.calls[number] = method
        return write(jsonrpc="2.0", id=number, method=method, params=params)

    def _read(self, frame: Frame) -> Events:
        # Both sides number their own requests, so an id alone does not make an answer.
        if "method" not in frame:
            method = self.calls.pop(frame["id"])
            if "error" in frame:
                return self._on_error(method, _explain(frame["error"]))
            return self._on_result(method, frame["result"] or {})
        if "id" in frame:
            return self._on_request(
                json.dumps(frame["id"]), frame["method"], frame.get("params") or {}
            )
        return self._on_notice(frame["method"], frame.get("params") or {})

    @abstractmethod
    def _on_result(self, method: str, result: Frame) -> Events: ...

    @abstractmethod
    def _on_error(self, method: str, error: str) -> Events: ...

    @abstractmethod
    def _on_request(self, request: str, method: str, params: Frame) -> Events: ...

    @abstractmethod
    def _on_notice(self, method: str, params: Frame) -> Events: ...


def write(**frame: object) -> Write:
    return Write(json.dumps(frame) + "\n")


def reply(request: str, **result: object) -> Write:
    return write(jsonrpc="2.0", id=json.loads(request), result=result)


def decline(request: str) -> Write:
    error = {"code": -32601, "message": "Towline does not support this."}
    return write(jsonrpc="2.0", id=json.loads(request), error=error)


def text_of(content: str | list[Frame]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", f"[{part['type']}]") for part in content)


def _explain(error: Frame) -> str:
    data = error.get("data")
    details = data.get("details", "") if isinstance(data, dict) else data or ""
    status = "429 " if error.get("code") == 429 else ""
    return f"{status}{error['message']} {details}".strip()
