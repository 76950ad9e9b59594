"""A session in a phase of a playbook: it holds the prompt back, and looks for the artifact."""

from contextlib import suppress

from towline.protocol.playbooks import ArtifactWritten
from towline_runner.agents.drivers.driver import Answer, Conversation
from towline_runner.agents.events import Asked, Said, TurnEnded, Write
from towline_runner.agents.record import Message
from towline_runner.errors import Refusal
from towline_runner.secrets.cutting import clean
from towline_runner.sessions.assignments import Assignments
from towline_runner.sessions.records import Launch, PhaseRecord
from towline_runner.workspaces.artifacts import all_matches, newest_since
from towline_runner.workspaces.files import read_file

_SHOWN_CHARACTERS = 12_000
_KEYS = {
    **{"Enter": "\r", "Escape": "\x1b", "Tab": "\t", "Space": " "},
    **{"Up": "\x1b[A", "Down": "\x1b[B", "Right": "\x1b[C", "Left": "\x1b[D"},
}


class Phases(Assignments):
    def clear_for(self, agent: str, brief: str, *, afresh: bool) -> None:
        """For another agent or a new conversation, the session's process must have ended."""
        record = self.record
        with self.saving():
            if agent != record.state.agent:
                self._change_agent(agent)
            if afresh and record.resumable:
                record.resumable = False
                self._add(Said("notice", "A new conversation starts, with the ticket."))
            if afresh:
                self._recap.clear()
            record.owed, record.ticket = [], brief

    def open_phase(self, phase: PhaseRecord, command: str) -> None:
        record = self.record
        with self.saving():
            text = command
            if not (command and phase.trigger) or record.state.is_plain:
                text, phase.prompt = "\n\n".join(filter(None, [command, phase.prompt])), ""
            if text and record.news:  # A command must come first.
                text, record.news = f"{text}\n\n{record.news}", ""
            is_first, record.has_ticket, record.phase = not record.has_ticket, True, phase
            record.start = record.start.model_copy(update={"prompt": text or record.ticket})
            if text or is_first:
                self._give(record.start.prompt)

    def _hear(self, said: Said) -> None:
        super()._hear(said)
        if (phase := self.record.phase) and phase.prompt and said.kind == "agent":
            phase.is_triggered |= phase.has_trigger(said.text)

    def _ask(self, asked: Asked) -> None:
        """While the prompt is held back, the playbook answers what it knows. Never a permission."""
        phase, driver = self.record.phase, self.record.driver
        if phase and phase.prompt and driver and asked.kind in ("question", "dialog"):
            shown = "\n".join([asked.action.title, asked.action.detail, *asked.options])
            keys = phase.keys_for("\n".join([shown, *self._sight.lines]))
            if isinstance(driver, Conversation) and (text := _answer(phase, asked, shown, keys)):
                self._add(
                    Said("notice", f"Answered for the playbook: {asked.action.title}\n{text}")
                )
                self._apply(driver.answer(asked.request, Answer(allow=True, text=text)))
                return
            if keys and asked.kind == "dialog":
                self._add(Said("notice", f"Answered for the playbook: {' '.join(keys)}"))
                self._apply(Write(_KEYS.get(key, key)) for key in keys)
                return
        super()._ask(asked)

    def _rest(self, ended: TurnEnded) -> None:
        if (phase := self.record.phase) and ended.outcome == "completed" and not ended.jobs:
            if self._is_prompt_due(phase):
                self._queue_prompt(phase)
            elif not self.record.host:
                self._look_for_artifact(phase)
        super()._rest(ended)

    async def _absorb(self, launch: Launch) -> None:
        """A hook may tell of a turn's end before its last words are on the screen."""
        await super()._absorb(launch)
        if (phase := self.record.phase) and self.status == "idle" and self._is_prompt_due(phase):
            with self.saving():
                self._queue_prompt(phase)
                self._hand_over()

    def _is_prompt_due(self, phase: PhaseRecord) -> bool:
        return bool(phase.prompt) and (phase.is_triggered or phase.has_trigger(*self._sight.lines))

    def _queue_prompt(self, phase: PhaseRecord) -> None:
        self.record.waiting.insert(0, Message(text=phase.prompt))
        phase.prompt = ""

    def _look_for_artifact(self, phase: PhaseRecord) -> None:
        """It is reported before the turn's end, so that a phase never reads as lacking it."""
        root = self._worktree.path
        if path := newest_since(phase.before, all_matches(root, phase.artifacts, phase.cycle)):
            text, phase.is_ready = "", True
            with suppress(Refusal):
                file = read_file(root, path, self._shop.redactor)
                text = clean(file.content or "", _SHOWN_CHARACTERS) if file.kind == "text" else ""
            self._report(ArtifactWritten(number=phase.number, path=clean(path, 500), text=text))


def _answer(phase: PhaseRecord, asked: Asked, shown: str, keys: list[str]) -> str:
    """A conversation has no keys, so a number among them chooses that option."""
    if phase.has_trigger(shown):
        prompt, phase.prompt = phase.prompt, ""
        return prompt
    options = {str(number): option for number, option in enumerate(asked.options, 1)}
    return next((options[key] for key in keys if key in options), "")
