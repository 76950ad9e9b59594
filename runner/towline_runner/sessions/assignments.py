"""A workflow's step has the session work on a task, or lends it to a guest for that."""

from towline.protocol.assignments import Assign, Guest
from towline.protocol.reports import Offers, OffersChanged, SessionState
from towline_runner.agents.catalog import check_fit, find_agent
from towline_runner.agents.events import Said
from towline_runner.agents.record import Message
from towline_runner.sessions.approvals import permissions_of
from towline_runner.sessions.records import Seat
from towline_runner.sessions.session import BUSY
from towline_runner.sessions.unattended import Unattended
from towline_runner.workshop.slots import WAITING_FOR_A_SLOT

_OF_THE_SESSION = ("has_run", "usage", "requests", "queued_messages")


class Assignments(Unattended):
    def take_up(self) -> None:
        if self.record.awaits_slot:
            self._await_slot()
        super().take_up()

    def seat_for(self, guest: Guest) -> Seat:
        """Refuses a guest that this machine cannot or may not run."""
        record = self.record
        agent = find_agent(self._shop.home, guest.agent or record.state.agent)
        is_same = agent.name == record.state.agent
        permissions = guest.permissions or permissions_of(record)
        mode = record.state.mode if is_same else agent.modes[0]
        check_fit(agent, guest.outfit, permissions, mode)
        return Seat(
            start=record.start.model_copy(update={"outfit": guest.outfit}),
            model=guest.model or (record.model if is_same else None),
            state=SessionState(
                agent=agent.name,
                mode=mode,
                is_plain=agent.is_plain,
                permissions=permissions,
            ),
        )

    def assign(self, order: Assign, guest: Seat | None) -> None:
        """Before a guest comes in, the session's process must have ended."""
        record = self.record
        with self.saving():
            if guest:
                record.host = Seat.model_validate(dict(record))
                self._seat(guest)
                self._recap.clear()
            prompt = "\n\n".join(filter(None, [order.brief.rstrip(), order.task]))
            record.start = record.start.model_copy(update={"prompt": prompt})
            record.deny_after = order.deny_after
            knows_ticket = record.has_ticket and record.resumable and not record.state.is_plain
            record.has_ticket = True
            self._give(order.task if knows_ticket else prompt)

    def nudge(self, text: str) -> None:
        """It goes first, in one turn with any task that waits, or the step could be done twice."""
        record = self.record
        with self.saving():
            tasks = [one.text for one in record.waiting if one.is_task]
            others = [one for one in record.waiting if not one.is_task]
            record.waiting = [Message(text="\n\n".join([*tasks, text]), is_task=True), *others]
            self._hand_over()
        self._poke()

    def restart(self) -> None:
        """Its process must have ended."""
        record = self.record
        with self.saving():
            record.resumable, record.owed = False, []
            self._add(Said("notice", "A new conversation starts, with the ticket and a recap."))
            self._give(record.start.prompt)

    def release(self, *, has_outcome: bool = False) -> None:
        """A guest's process must have ended."""
        record = self.record
        with self.saving():
            if has_outcome and not record.launch:  # Or its next launch would get that task again.
                self._settle_debts()
            host, record.host, record.deny_after = record.host, None, None
            if host:
                self._seat(host)

    def _seat(self, seat: Seat) -> None:
        record = self.record
        kept = {name: getattr(record.state, name) for name in _OF_THE_SESSION}
        if record.host or record.worktree is None:
            kept |= {"status": self.status, "detail": record.state.detail}
        elif seat.state.status in ("queued", *BUSY):  # It left while the worktree was being made.
            kept |= {"status": "stopped", "detail": ""}
        if seat.state.agent != record.state.agent:
            self._report(OffersChanged(offers=Offers()))
        for name, value in seat:
            setattr(record, name, value)
        record.state = seat.state.model_copy(update=kept)
        verb = "takes over" if record.host else "has the session back"
        self._add(Said("notice", f"{seat.start.outfit.role} ({seat.state.agent}) {verb}."))

    def _give(self, text: str) -> None:
        record = self.record
        record.waiting.append(Message(text=text, is_task=True))
        # Until it has a worktree, whatever is making that has a slot for it.
        if record.worktree and not self._shop.slots.take_if_free(record.id):
            record.awaits_slot = True
            self._set_status("queued", WAITING_FOR_A_SLOT)
            self._await_slot()
        self._hand_over()

    def _await_slot(self) -> None:
        record = self.record

        async def wait() -> None:
            if record.awaits_slot and await self._shop.slots.take(record.id, lambda: None):
                with self.saving():
                    record.awaits_slot = False
                    self._hand_over()

        self._shop.tasks.create_task(wait())
