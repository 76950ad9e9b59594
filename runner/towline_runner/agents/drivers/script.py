"""Any program in a terminal. It finds its prompt in a file, and its exit is the end of its turn."""

import time
from typing import Literal

from towline_runner.agents import events
from towline_runner.agents.actions import Action
from towline_runner.agents.drivers.driver import Answer
from towline_runner.agents.drivers.terminal import (
    YES_OR_NO,
    Sight,
    Terminal,
    fingerprint,
    typeable,
    with_paths,
)
from towline_runner.agents.events import Events, TurnEnded
from towline_runner.agents.limits import ended_with
from towline_runner.agents.record import Message, Plan, Wiring
from towline_runner.errors import Refusal
from towline_runner.keeper.files import Exit
from towline_runner.keeper.processes import describe_exit

# A terminal drops what exceeds its line buffer, which is this small on macOS.
_TYPEABLE_BYTES = 1000
# What is typed before a program's first question would answer it.
_OPENING_SECONDS = 3
_LOOK_SECONDS = 1
_FRESH_SECONDS = 0.1


class Script(Terminal):
    kind: Literal["script"] = "script"
    in_turn: bool = True
    first_seen: float | None = None
    dialog: str | None = None
    clear_until: float = 0
    """Until when the last look at the screen holds good for typing."""

    def wiring(self, plan: Plan, message: Message | None) -> Wiring:
        prompt = plan.write("prompt.md", with_paths(message) if message else "")
        return Wiring(variables={"TOWLINE_PROMPT_FILE": str(prompt)})

    def begin(self, plan: Plan, message: Message | None) -> Events:
        yield from ()

    def takes(self, message: Message) -> bool:
        return time.time() < self.clear_until and len(typeable(message).encode()) <= _TYPEABLE_BYTES

    def send(self, message: Message) -> Events:
        self.clear_until = 0
        yield events.Write(typeable(message) + "\r")

    def interrupt(self) -> Events:
        raise Refusal("unsupported", "A plain program cannot be interrupted. Stop it.")

    def answer(self, request: str, answer: Answer) -> Events:
        yield from ()

    def look(self, sight: Sight) -> Events:
        self.first_seen = self.first_seen or sight.now
        last = sight.lines[-1] if sight.lines else ""
        dialog = fingerprint("\n".join(sight.lines)) if YES_OR_NO.search(last) else None
        if self.dialog and dialog != self.dialog:
            yield events.Withdrew(self.dialog)
        if dialog and dialog != self.dialog:
            yield events.Asked(dialog, "dialog", Action(last, "\n".join(sight.lines[-10:])))
        self.dialog = dialog
        is_clear = not (dialog or sight.in_use) and sight.now - self.first_seen >= _OPENING_SECONDS
        self.clear_until = sight.now + _FRESH_SECONDS if is_clear else 0
        yield events.LookAgain(_LOOK_SECONDS)

    def unread(self, messages: list[Message], left_typed: str) -> list[Message]:
        last_lines = ((one, typeable(one).strip().rpartition("\n")[2]) for one in messages)
        return [message for message, line in last_lines if line and line in left_typed]

    def exited(self, outcome: Exit, sight: Sight) -> TurnEnded:
        ended = ended_with(sight.lines[-1] if sight.lines else "")
        if outcome.code and ended.outcome == "completed":
            return TurnEnded("failed", f"The agent {describe_exit(outcome.code)}.")
        return ended
