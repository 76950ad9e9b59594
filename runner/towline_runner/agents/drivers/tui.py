"""An agent's own interface in a terminal. Its hooks say most, and its screen says the rest.

Keys go out only from `look`, by what is on the screen at that moment.
"""

import uuid
from pathlib import Path
from typing import Literal

from towline_runner.agents import events
from towline_runner.agents.actions import Action
from towline_runner.agents.drivers import tui_hooks
from towline_runner.agents.drivers.driver import Answer
from towline_runner.agents.drivers.terminal import Sight, Terminal, fingerprint, typeable
from towline_runner.agents.drivers.tui_screen import Reading, State, without_frame
from towline_runner.agents.events import Events, LookAgain, Said, TurnEnded, Write
from towline_runner.agents.limits import ended_by, ended_with
from towline_runner.agents.record import Message, Plan, Tui, Wiring
from towline_runner.keeper.files import Exit, Hook
from towline_runner.keeper.processes import describe_exit

Phase = Literal["opening", "unsent", "pasted", "entered", "turn", "rest"]

# Linux takes 128 KiB in one argument, and a paste of that size takes some agents minutes.
_LONGEST_MESSAGE_BYTES = 60_000
_SETTLE_SECONDS = 0.4
_END_SECONDS = 1.5
_ENTER_AGAIN_SECONDS = 3
_STUCK_SECONDS = 20
_ENTERS = 3


class TuiDriver(Terminal):
    kind: Literal["tui"] = "tui"
    tui: Tui
    phase: Phase = "opening"
    message: str = ""
    unconfirmed: bool = False
    """The next prompt that a hook tells of is this message, and not a person's."""
    folder: Path = Path()
    resumed: bool = False
    enters: int = 0
    keys: list[str] = []
    """What is left of an interrupt."""
    needs_clearing: bool = False

    state: State = "unknown"
    state_since: float = 0
    picture: str = ""
    picture_since: float = 0
    acted_at: float = 0
    acted_on: str = ""
    """The picture at which keys last went out."""

    has_hooks: bool = False
    pending: list[Action] = []
    """Tool calls that have begun and not ended."""
    noted: TurnEnded | None = None
    """How this turn will count as having ended, unless it works on."""
    dialog: str = ""
    request: str | None = None
    verdict: bool | None = None

    def wiring(self, plan: Plan, message: Message | None) -> Wiring:
        tui = self.tui
        self.resumed, self.folder, self.unconfirmed = (
            plan.resume,
            plan.folder,
            bool(message and tui.prompt),
        )
        self.message = self._within_bounds(message) if message else ""
        self.in_turn, self.phase = True, "unsent" if message and not tui.prompt else "opening"
        parts = [
            *((tui.resume or []) if plan.resume else tui.new),
            *tui.arguments,
            *tui.permissions.get(plan.permissions, []),
            *(tui.model if plan.model else []),
        ]
        arguments = [
            part.replace("{conversation}", plan.conversation).replace("{model}", plan.model or "")
            for part in parts
        ]
        prompt = (tui.prompt or []) if message else []
        return Wiring([*arguments, *(part.replace("{prompt}", self.message) for part in prompt)])

    def begin(self, plan: Plan, message: Message | None) -> Events:
        yield from ()

    def send(self, message: Message) -> Events:
        self.message, self.phase, self.in_turn = self._within_bounds(message), "unsent", True
        yield LookAgain(0)

    def interrupt(self) -> Events:
        if self.phase == "unsent":
            yield from self._end(TurnEnded("interrupted"))
        else:
            self.keys, self.noted = list(self.tui.interrupt), TurnEnded("interrupted")
            yield LookAgain(0)

    def answer(self, request: str, answer: Answer) -> Events:
        if request == self.request:
            self.verdict = answer.allow
            yield LookAgain(0)

    def hear(self, hook: Hook, now: float) -> Events:
        payload, sign = hook.payload, self.tui.hooks.get(hook.event)
        self.has_hooks, self.state_since = True, now
        match sign:
            case "prompt":
                yield events.Learned(tui_hooks.conversation_of(payload), payload.get("model"))
                if not self.unconfirmed and (text := payload.get("prompt")):
                    yield Said("user", str(text))
                self.unconfirmed = False
                yield from self._work()
            case "tool":
                self.pending = [*self.pending[-9:], tui_hooks.action_of(payload, self.cwd)]
                self.noted = self.noted if self.noted and not self.noted.error else None
                yield from self._work()
                yield events.called(self.pending[-1], None)
            case "tool_done":
                done = tui_hooks.action_of(payload, self.cwd).title
                self.pending = [one for one in self.pending if one.title != done]
            case "error":
                self.noted = ended_by(tui_hooks.error_of(payload))
            case "failure":
                yield from self._end(ended_by(tui_hooks.error_of(payload)))
            case "interrupt":
                self.noted = TurnEnded("interrupted")
            case "end" if self.phase == "turn":
                yield from self._hear_end(payload)

    def _hear_end(self, payload: tui_hooks.Payload) -> Events:
        if last_words := str(payload.get("last_assistant_message") or ""):
            yield Said("agent", last_words)
        # An agent that says why it stopped has got over whatever went wrong on the way.
        noted = None if last_words or payload.get("stopReason") else self.noted
        yield from self._end(
            noted or ended_with(last_words, len(payload.get("background_tasks") or ()))
        )

    def look(self, sight: Sight) -> Events:
        reading, now = Reading(self.tui, sight), sight.now
        if (picture := fingerprint(reading.whole)) != self.picture:
            self.picture, self.picture_since = picture, now
        state = reading.state(now - self.picture_since)
        # Whatever stands still before the agent has shown itself is waiting for someone.
        if state == "unknown" and self.phase in ("opening", "unsent") and sight.lines:
            state = "dialog" if now - self.picture_since > _STUCK_SECONDS else state
        if state != self.state:
            self.state, self.state_since = state, now
        yield from self._mind_dialog(reading)
        if self.keys and now - self.acted_at >= _SETTLE_SECONDS:
            yield self._press(self.keys.pop(0), now)
        elif state == "busy" and (self.phase in ("opening", "entered") or not self.has_hooks):
            yield from self._work()
        elif state != "dialog":
            yield from self._go_on(reading)
        if self.phase != "rest" and (state != "dialog" or self.keys or not self.request):
            yield LookAgain(_SETTLE_SECONDS)

    def _go_on(self, reading: Reading) -> Events:
        now = reading.sight.now
        ready_for = now - max(self.state_since, self.acted_at) if self.state == "ready" else -1
        waited, has_changed = now - self.acted_at, self.picture != self.acted_on
        still_for = now - self.picture_since
        match self.phase:
            case "unsent" if ready_for >= _SETTLE_SECONDS:
                # Gemini takes a message before it has loaded its history, and then drops it.
                is_loading = self.resumed and self.tui.reply and not reading.ending()
                if not reading.sight.in_use and not (is_loading and ready_for < _STUCK_SECONDS):
                    yield from self._paste(now)
            case "pasted" if has_changed and (
                still_for >= _SETTLE_SECONDS or waited >= _ENTER_AGAIN_SECONDS
            ):
                self.phase, self.enters = "entered", 1
                yield self._press("\r", now)
            # A list of commands or files can swallow an Enter.
            case "entered" if (
                waited >= _ENTER_AGAIN_SECONDS and not has_changed and self.enters < _ENTERS
            ):
                self.enters += 1
                yield self._press("\r", now)
            case "pasted" | "entered" if waited >= _STUCK_SECONDS and not has_changed:
                yield from self._end(
                    TurnEnded("failed", "It did not take the message. See its terminal.")
                )
            case "entered" if ready_for >= _ENTER_AGAIN_SECONDS and has_changed:
                yield from self._end(reading.ending() or TurnEnded("completed"))
            case "opening" if ready_for >= (
                _STUCK_SECONDS if self.message and self.tui.ready else 0
            ):
                yield from self._end(
                    (reading.ending() if self.message else None) or TurnEnded("completed")
                )
            case "turn" if ready_for >= _END_SECONDS:
                yield from self._end(self._ending(reading))

    def _paste(self, now: float) -> Events:
        if self.needs_clearing and self.tui.clear:
            self.needs_clearing = False
            yield self._press(self.tui.clear, now)
        else:
            self.phase, self.unconfirmed = "pasted", True
            yield self._press(f"\x1b[200~{self.message}\x1b[201~", now)

    def _ending(self, reading: Reading) -> TurnEnded:
        """For a turn whose end no hook has told of."""
        shown = reading.ending()
        if shown and shown.error and (self.noted is None or self.noted.error):
            return shown
        if self.noted:
            return self.noted
        return TurnEnded("interrupted") if self.has_hooks else shown or TurnEnded("completed")

    def _mind_dialog(self, reading: Reading) -> Events:
        now = reading.sight.now
        approval = reading.approval() if self.state == "dialog" else None
        dialog = fingerprint(approval or "") if self.state == "dialog" else ""
        answered_long_ago = not self.request and now - self.acted_at > _ENTER_AGAIN_SECONDS
        if dialog != self.dialog or (dialog and answered_long_ago):
            if self.request:
                yield events.Withdrew(self.request)
            self.dialog, self.request, self.verdict = "", None, None
            # A dialog is drawn in pieces, and its hook may come a moment after.
            if dialog and now - self.state_since >= _SETTLE_SECONDS:
                self.dialog, self.request = dialog, uuid.uuid4().hex
                yield self._ask(self.request, approval, reading)
        elif self.verdict is not None:
            self.noted = self.noted if self.verdict else TurnEnded("interrupted")
            yield self._press(self.tui.allow if self.verdict else self.tui.deny, now)
            self.request, self.verdict = None, None

    def _ask(self, request: str, approval: str | None, reading: Reading) -> events.Asked:
        if approval is None:
            waiting = Action("It is waiting in its terminal", without_frame(reading.bottom))
            return events.Asked(request, "dialog", waiting)
        action = tui_hooks.meant_by(approval, self.pending)
        return events.Asked(
            request, "permission", action or Action("Allow this?", without_frame(approval))
        )

    def _press(self, keys: str, now: float) -> Write:
        self.acted_at, self.acted_on = now, self.picture
        return Write(keys)

    def _work(self) -> Events:
        if self.phase != "unsent":
            self.phase = "turn"
        self.in_turn = True
        yield events.Working()

    def _end(self, ended: TurnEnded) -> Events:
        if self.request:
            yield events.Withdrew(self.request)
        self.needs_clearing = ended.outcome == "interrupted"
        self.phase, self.in_turn, self.resumed = "rest", False, False
        self.unconfirmed = False
        self.noted, self.pending, self.keys = None, [], []
        self.dialog, self.request, self.verdict = "", None, None
        yield ended

    def _within_bounds(self, message: Message) -> str:
        text = typeable(message).strip()
        if len(text.encode()) <= _LONGEST_MESSAGE_BYTES:
            return text
        (file := self.folder / "message.md").write_text(text, encoding="utf-8")
        return f"My message is too long to type. Read all of it in {file}"

    def exited(self, outcome: Exit, sight: Sight) -> TurnEnded | None:
        if not self.in_turn:
            return None
        last_words = without_frame("\n".join(sight.lines[-5:]))
        if self.resumed and self.phase in ("opening", "unsent") and outcome.code:
            return TurnEnded("conversation_lost", last_words)
        if outcome.code == 0 and self.phase in ("entered", "turn") and self.message.startswith("/"):
            return TurnEnded("completed")
        return TurnEnded(
            "failed", f"The agent {describe_exit(outcome.code)} in mid-turn. {last_words}"
        )
