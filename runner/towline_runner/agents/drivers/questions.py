"""An agent may ask several questions at once. People get them singly; it gets one answer."""

from typing import Any, NamedTuple, Self

from towline.protocol.base import Model
from towline_runner.agents.actions import Action
from towline_runner.agents.events import Asked, Events


class Question(NamedTuple):
    key: str
    """What the agent wants its answer filed under."""
    text: str
    options: dict[str, str]
    several: bool

    @classmethod
    def of(cls, key: str, asked: dict[str, Any]) -> Self:
        options = {one["label"]: one.get("description", "") for one in asked.get("options") or ()}
        return cls(key, asked["question"], options, bool(asked.get("multiSelect")))


class _Open(Model):
    request: str
    key: str


class Questions(Model):
    open: dict[str, _Open] = {}
    answers: dict[str, dict[str, str]] = {}

    def ask(self, request: str, questions: list[Question]) -> Events:
        for number, (key, text, options, several) in enumerate(questions):
            self.open[f"{request}/{number}"] = _Open(request=request, key=key)
            notes = [f"- **{label}**: {note}" for label, note in options.items() if note]
            notes += ["\nTo choose several, write them out."] * several
            action = Action(text, "\n".join(notes), "markdown")
            yield Asked(f"{request}/{number}", "question", action, tuple(options))

    def has(self, question: str) -> bool:
        return question in self.open

    def answer(self, question: str, text: str) -> tuple[str, dict[str, str] | None]:
        """The agent's request, with all of its answers once there are no more to wait for."""
        asked = self.open.pop(question)
        self.answers.setdefault(asked.request, {})[asked.key] = text
        is_last = all(other.request != asked.request for other in self.open.values())
        return asked.request, self.answers.pop(asked.request) if is_last else None

    def drop(self, request: str) -> list[str]:
        dropped = [question for question, asked in self.open.items() if asked.request == request]
        self.open = {key: asked for key, asked in self.open.items() if key not in dropped}
        self.answers.pop(request, None)
        return dropped
