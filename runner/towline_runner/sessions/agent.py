"""What people can do to an agent's session."""

import asyncio
import base64
from collections.abc import Sequence

from towline.protocol import commands, reports
from towline_runner.agents.catalog import check_fit, find_agent
from towline_runner.agents.drivers.driver import Answer, Conversation
from towline_runner.agents.events import Said
from towline_runner.agents.record import Attachment, Message
from towline_runner.errors import Refusal
from towline_runner.git.worktree import Worktree
from towline_runner.keeper.processes import freeze_processes, thaw_processes
from towline_runner.secrets.cutting import one_line
from towline_runner.sessions import holds
from towline_runner.sessions.approvals import permissions_of, set_permissions
from towline_runner.sessions.phases import Phases
from towline_runner.sessions.records import Pause
from towline_runner.sessions.requests import close_request
from towline_runner.sessions.session import BUSY
from towline_runner.sessions.turns import GO_ON
from towline_runner.trust.approvals import Approvals

_MAX_WAITING_MESSAGES = 20
_SESSION_APPROVALS = 200


class AgentSession(Phases):
    def take_up(self) -> None:
        if self.record.launch and self.status in BUSY:
            self._shop.slots.hold(self.record.id)
        if self.record.pause:
            self._await_reset(self.record.pause)
        super().take_up()

    def repeat_state(self) -> None:
        self._report(reports.SessionChanged(state=self.record.state))

    def use_worktree(self, worktree: Worktree | None) -> None:
        """Without one, messages wait."""
        with self.saving():
            self.record.worktree = worktree

    def begin(self) -> None:
        """The ticket goes before any message that came while the worktree was being made."""
        record = self.record
        with self.saving():
            if not record.start.held:
                record.has_ticket = True
                record.waiting.insert(0, Message(text=record.start.prompt))
            elif not record.waiting:
                self._set_status("stopped", "Its agent has not been started")
            self._hand_over()

    def go_on(self) -> None:
        """With the messages that came while it had no worktree."""
        with self.saving():
            self._hand_over()

    # Messages

    def say(self, text: str, images: Sequence[commands.Image] = ()) -> None:
        if len(self.record.waiting) >= _MAX_WAITING_MESSAGES:
            message = f"{_MAX_WAITING_MESSAGES} messages are already waiting for this agent."
            raise Refusal("too_many_messages", message)
        attachments = [self._keep(image) for image in images]
        with self.saving():
            self.record.waiting.append(Message(text=text, images=attachments))
            self._hand_over()
        self._poke()

    def mention(self, news: str) -> None:
        """It starts no turn, unless the next may be typed into its terminal, unseen by us."""
        record = self.record
        if record.launch and record.state.mode == "terminal":
            self.say(f"{news} There is nothing to do now.")
            return
        with self.saving():
            if record.pause and record.owed:
                record.owed.append(Message(text=news))
            else:
                record.news = news

    def unsay(self, line: str) -> None:
        """Takes back a message that is still waiting, by the line that shows it."""
        shown = self._shop.redactor.text
        found = [m for m in self.record.waiting if shown(one_line(m.text)) == line]
        if not found:
            raise Refusal("already_sent", "That message is no longer waiting.")
        with self.saving():
            self.record.waiting.remove(found[-1])

    def _keep(self, image: commands.Image) -> Attachment:
        path = self._folder / "images" / f"{image.id}.{image.media_type.partition('/')[2]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(image.data))
        return Attachment(id=image.id, path=path, media_type=image.media_type)

    def press(self, keys: str) -> None:
        if self.record.state.mode != "terminal":
            advice = "Send it a message, or interrupt it."
            raise Refusal("unsupported", f"It runs as a conversation, with no terminal. {advice}")
        if (launch := self.record.launch) is None or not launch.started:
            raise Refusal("not_running", "Its agent is not running.")
        self._shop.keeper.type(self._files(launch), keys)
        self._shop.screens.note_typing(self._files(launch), keys)

    def interrupt(self) -> None:
        record = self.record
        if record.launch is None or self.status not in BUSY:
            return
        with self.saving():
            if record.driver and record.driver.in_turn:
                self._apply(list(record.driver.interrupt()))
            else:
                record.rests_at = None
                self._set_status("stopped", "Interrupted")
                if record.driver is None:
                    self._dismiss()

    # Requests

    def decide(self, order: commands.Decide, *, by_owner: bool) -> None:
        """An answer to a request that is no longer open does nothing."""
        record, asked = self.record, self.record.open_requests.get(order.request)
        if record.driver is None or asked is None:
            return
        rule = asked.rule
        # What holds for everyone on this machine is its owner's to say.
        holds_for = "session" if order.holds_for == "project" and not by_owner else order.holds_for
        holds_for = holds_for if rule and order.allow else "once"
        if rule and holds_for == "project":
            Approvals(self._shop.home).add(self._worktree.repository, rule)
        with self.saving():
            if rule and holds_for == "session":
                record.approved = [*record.approved, rule][-_SESSION_APPROVALS:]
            alike = [other for other in record.open_requests.values() if other.rule == rule]
            for request in [asked] if holds_for == "once" else alike:
                self._answer(request.asked_as, order, holds_for)

    def _answer(self, asked_as: str, order: commands.Decide, holds_for: str) -> None:
        request, driver = close_request(self.record, asked_as), self.record.driver
        if request is None or driver is None:
            return
        lasting = {"session": " for this session", "project": " for this project"}.get(
            holds_for, ""
        )
        verb = f"Allowed{lasting}" if order.allow else "Denied"
        words = f"\n{order.text}" if order.text else ""
        verb = "Answered" if request.kind == "question" else verb
        self._add(Said("notice", f"{verb}: {request.title}{words}"))
        self._apply(driver.answer(asked_as, Answer(order.allow, order.text)))
        if request.kind == "plan" and order.allow:
            wider = self._shop.limits().narrowed(self.record.permissions_before_plan or "edits")
            self._configure(commands.Configure(permissions=wider))
        if not self.record.before_suspension:
            self._show_requests()

    # Settings

    def configure(self, order: commands.Configure) -> None:
        record = self.record
        if order.permissions:
            self._shop.grants().check_launch(self._worktree.repository, order.permissions)
            if record.start.outfit.locked_down and order.permissions != "plan":
                raise Refusal("locked_down", "This persona is locked down, so it only reads.")
        is_other = order.agent not in (None, record.state.agent)
        is_moved = order.mode not in (None, record.state.mode)
        agent = find_agent(self._shop.home, order.agent or record.state.agent, order.mode)
        permissions = order.permissions or permissions_of(record)
        check_fit(agent, record.start.outfit, permissions, order.mode or record.state.mode)
        relaunch = is_other or is_moved or not isinstance(record.driver, Conversation)
        if relaunch and self.status in (*BUSY, "suspended"):
            raise Refusal(
                "agent_working",
                "That takes a new launch. Wait for its turn to end, or interrupt it.",
            )
        with self.saving():
            if relaunch:
                self._dismiss()
            if order.agent and is_other:
                self._change_agent(order.agent)
            record.state.mode = order.mode or record.state.mode
            self._configure(order)
            if is_other and record.pause and record.pause.until:
                self._unpause()

    def _configure(self, order: commands.Configure) -> None:
        record, state = self.record, self.record.state
        record.model, state.model = order.model or record.model, order.model or state.model
        set_permissions(record, order.permissions)
        if isinstance(record.driver, Conversation):
            self._apply(record.driver.configure(order.model, order.permissions))

    # Holding it up

    def pause(self, order: commands.Pause) -> None:
        if self.record.launch and self.status in BUSY:
            with self.saving():
                self.record.owed = self.record.owed or [Message(text=GO_ON)]
                self._pause(Pause(reason=order.reason, until=order.until))

    async def suspend(self) -> None:
        async with self._advancing:
            if self.record.launch is None or not self.record.launch.started:
                raise Refusal("not_running", "Its agent is not running.")
            await asyncio.to_thread(freeze_processes, self._folder)
            with self.saving():
                if self.status != "suspended":
                    self.record.before_suspension = (self.status, self.record.state.detail)
                self._set_status("suspended")

    async def thaw(self) -> None:
        if self.status != "suspended":
            return
        await asyncio.to_thread(thaw_processes, self._folder)
        with self.saving():
            self._end_suspension()
            self._hand_over()
        self._poke()

    def resume(self) -> None:
        """Goes on with whatever was cut short. An agent at rest only gets its terminal back."""
        record = self.record
        if self.status in ("queued", *BUSY):
            return
        with self.saving():
            if record.pause:
                if record.pause.until:
                    holds.lift(self._shop, record.state.agent)
                self._unpause()
            elif self.status not in ("idle", "exited"):
                text = GO_ON if record.state.has_run else record.start.prompt
                record.waiting = record.waiting or [Message(text=text)]
                self._hand_over()
            elif record.launch is None and record.resumable and self._has_tui():
                self._open()

    def _has_tui(self) -> bool:
        state = self.record.state
        tui = find_agent(self._shop.home, state.agent).terminal
        return state.mode == "terminal" and tui is not None and tui.resume is not None

    async def stop(self) -> None:
        self._call_off()
        await super().stop()
        # Its last words may have been of a limit, whose end would set it going again.
        self._call_off()

    def _call_off(self) -> None:
        record = self.record
        with self.saving():
            self._drop_waiting()
            self._forget_pause()
            record.before_suspension = None
            if self.status == "paused":
                self._set_status("stopped")
            if record.launch and record.launch.dismissed and self.status in BUSY:
                self._set_status("stopped")
