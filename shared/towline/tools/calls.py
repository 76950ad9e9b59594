"""Who is calling a tool, and how far they reach."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from towline.accounts.credentials import Caller
from towline.accounts.users import Role, find_user
from towline.attempts.records import Attempt
from towline.documents.records import find_document
from towline.errors import Forbidden, Invalid
from towline.personas.records import LockedDown, Persona, get_persona
from towline.projects.keys import project_of
from towline.projects.records import PM, PROJECTS, find_project
from towline.runners.records import RUNNERS
from towline.services import Services
from towline.store.reader import Reader
from towline.store.receipts import once
from towline.store.store import Store
from towline.store.transaction import Transaction
from towline.tickets.records import Ticket, find_ticket
from towline.views import View


@dataclass(frozen=True)
class ToolCall:
    """A session reaches its own project. A PM, or an outside agent, reaches what its user does."""

    store: Store
    role: Role
    own_attempt: Attempt | None = None
    persona: Persona | None = None
    idempotency_key: str | None = None
    fingerprint: bytes = b""
    services: Services | None = None
    """For the tools of integrations."""
    is_allowed: bool = False
    """A person has agreed to exactly this call of a PM's."""

    @property
    def is_pm(self) -> bool:
        return bool(self.own_attempt and self.own_attempt.is_pm)

    @property
    def is_confined(self) -> bool:
        return self.own_attempt is not None and not self.is_pm

    def change[A: View](self, answer_type: type[A], use_case: Callable[[Transaction], A]) -> A:
        """Run a use case, or give its first answer again if this request is a repeat."""
        if (key := self.idempotency_key) is None:
            return self.store.transact(use_case)
        return self.store.transact(
            lambda tx: once(tx, key, self.fingerprint, answer_type, use_case)
        )

    def attempt(self, reader: Reader) -> Attempt:
        """The caller's own, as it is now."""
        if self.own_attempt is None:
            raise Forbidden("Only an agent that Towline runs can do this.")
        return _active(reader.require(self.own_attempt.ref))

    def project(self, key: str | None) -> str:
        if self.own_attempt and self.is_confined:
            own = project_of(self.own_attempt.ticket)
            if key and key.strip().upper() != own:
                raise Forbidden(f"This session reaches only the project {own}.")
            return own
        if key:
            return find_project(self.store, key.strip()).key
        keys = [project.key for project in self.store.each(PROJECTS)]
        if len(keys) != 1:
            raise Invalid(f"Name the project: {', '.join(keys) or 'there is none yet'}.")
        return keys[0]

    def ticket(self, reader: Reader, key: str | None) -> Ticket:
        """By default, the session's own."""
        if self.own_attempt and self.is_confined:
            key = key or self.own_attempt.ticket
            self.project(project_of(key))
        if key is None:
            raise Invalid("Name the ticket by its key, such as APP-12.")
        ticket = find_ticket(reader, key)
        if self.is_pm and ticket.project == PM:
            raise Forbidden(f"{ticket.key} is a PM's conversation. Name a project's ticket.")
        return ticket

    def project_named_by(self, arguments: Mapping[str, Any]) -> str | None:
        """So that a person is not asked about something that is not there."""
        if key := arguments.get("key") or arguments.get("ticket"):
            is_document = key.upper().rpartition("-")[2].startswith("D")
            return (find_document if is_document else self.ticket)(self.store, key).project
        has_one = arguments.get("project") or len(self.store.page(PROJECTS, limit=2).items) == 1
        return self.project(arguments.get("project")) if has_one else None


def admit(
    services: Services, caller: Caller, attempt_id: str | None, idempotency_key: str | None
) -> ToolCall:
    """A runner speaks for its attempts' agents, each with the rights of whoever started it."""
    if caller.runner is None:
        store = services.store_for_request(caller.team, caller.user, via="An outside agent")
        return ToolCall(store, caller.role, idempotency_key=idempotency_key, services=services)
    team = services.store(caller.team)
    attempt = team.get(Attempt.at(attempt_id)) if attempt_id else None
    if attempt is None or attempt.runner != caller.runner:
        raise Forbidden("A runner's token reaches the tools only for one of its own attempts.")
    user = find_user(team, _active(attempt).started_by or "nobody")
    if user.removed or not team.require(RUNNERS[attempt.runner]).serves(user.id):
        raise Forbidden(f"{user.name}, who started this session, may no longer use it.")
    guest = attempt.assignment.guest if attempt.assignment else None
    persona = get_persona(team, guest or attempt.persona)
    if persona and attempt.reads_outside_text:
        persona = LockedDown(**dict(persona))
    store = services.store_for_request(
        caller.team, user.id, via=via_of(persona, attempt), depth=attempt.depth
    )
    return ToolCall(store, user.role, attempt, persona, idempotency_key, services=services)


def via_of(persona: Persona | None, attempt: Attempt) -> str:
    return f"{persona.profile.name if persona else 'The agent'} on {attempt.ticket}"


def _active(attempt: Attempt) -> Attempt:
    if attempt.state != "active":
        raise Forbidden("This session's attempt has ended.", code="attempt_ended")
    return attempt
