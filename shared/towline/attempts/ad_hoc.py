"""Sessions with no ticket. Each is a ticket kept off the board, so it has a key like any other."""

from collections.abc import Sequence

from pydantic import Field

from towline.attempts.addresses import attempt_of
from towline.attempts.records import Attempt
from towline.attempts.settle import settle
from towline.attempts.start import Place, StartOptions, begin_attempt
from towline.errors import Invalid, TooLarge, WrongState
from towline.personas.records import find_persona
from towline.projects.records import find_project
from towline.protocol.commands import FirstShell
from towline.protocol.definitions import Script, Values
from towline.runners.jobs import JobView
from towline.store.transaction import Transaction
from towline.tickets.cards import shelve_ticket
from towline.tickets.edits import NewTicket, create_ticket
from towline.tickets.records import Ticket, find_ticket
from towline.tickets.timeline import note
from towline.views import Label, Name, Prose, View, abridge

MAX_JOINED = 15
MAX_TRIGGERS = 8

_TITLE_CHARACTERS = 80


class NewSession(StartOptions):
    prompt: Prose = ""
    """Without one, its agent starts at the first message."""
    name: Label | None = None
    """Its title, which its branch is named for. By default, the prompt's first line."""
    worktree: Name | None = None
    """The key of a ticket or a session, to work in its worktree beside its agent."""
    in_checkout: bool = False
    """Work in the repository's own folder, and not in a worktree."""


class SessionBegun(View):
    key: str
    job: JobView


class Spawn(NewSession):
    """A prompt that is given with a template follows its text."""

    template: Name | None = None
    template_text: Prose | None = None
    """A template that is not saved."""
    agent_def: Name | None = None
    vars: Values = {}
    command: Script = ""
    """It runs in a terminal there, once the machine trusts it. It replaces a template's."""
    triggers: list[Name] | None = Field(None, max_length=MAX_TRIGGERS)
    """The idle triggers that follow it. By default, all that are on."""


class SessionSpawned(SessionBegun):
    has_agent: bool
    """False if it has only a terminal, or waits for its first message."""
    terminals: list[str]
    """Their titles. Each opens once the worktree is ready, and its command trusted."""
    unfilled: list[str]
    """The variables that were given no value."""


def start_session(
    tx: Transaction,
    project: str,
    new: NewSession,
    *,
    branch: str | None = None,
    shells: Sequence[FirstShell] = (),
) -> SessionBegun:
    if new.in_checkout and new.worktree:
        raise Invalid("A session works in the checkout or in a worktree. Name only one.")
    if new.base and (new.in_checkout or new.worktree):
        raise Invalid("Only a new worktree has a base. This session works on what is there.")
    host = _host_of(tx, project, new.worktree) if new.worktree else None
    if host and host.in_checkout:
        new, host = new.model_copy(update={"in_checkout": True, "runner": host.runner}), None
    is_idle = not new.prompt.strip()
    ticket = open_session(tx, project, new.prompt, new.name or "Session" * is_idle)
    place = Place(new.in_checkout, host, branch, tuple(shells))
    job = begin_attempt(tx, ticket, new, ticket.stage, place=place, held=is_idle)
    if is_idle:
        wait_for_a_message(tx, attempt_of(tx, ticket.key))
    return SessionBegun(key=ticket.key, job=job)


def wait_for_a_message(tx: Transaction, attempt: Attempt) -> None:
    """For one that was begun as held: it waits for a person, and not for a workflow."""
    attempt.held = False
    settle(tx, attempt)


def _host_of(tx: Transaction, project: str, key: str) -> Attempt:
    host = attempt_of(tx, key)
    host = tx.require(Attempt.at(host.host)) if host.host else host
    if find_ticket(tx, host.ticket).project != (project := find_project(tx, project).key):
        raise Invalid(f"{host.ticket} is not in {project}.")
    is_going = host.status in ("merging", "abandoning") or host.worktree_state == "missing"
    if host.state != "active" or is_going:
        raise WrongState(f"{host.ticket} has no worktree in use.", code="no_worktree")
    if host.reads_outside_text or find_persona(tx, host.persona).locked_down:
        raise WrongState(f"{host.ticket} is locked down, so nobody joins it.", code="locked_down")
    if len(host.joined) >= MAX_JOINED:
        raise TooLarge(f"{MAX_JOINED} sessions have joined {host.ticket} already. End one first.")
    return host


def open_session(tx: Transaction, project: str, prompt: str, title: str = "") -> Ticket:
    line = (title or prompt).strip().partition("\n")[0][: 2 * _TITLE_CHARACTERS]
    title = abridge("".join(c if c.isprintable() else " " for c in line), _TITLE_CHARACTERS)
    return create_ticket(tx, project, NewTicket(title=title or "…", body=prompt), "session")


def put_on_board(tx: Transaction, key: str) -> Ticket:
    ticket = find_ticket(tx, key)
    if ticket.shelf != "session":
        raise WrongState(f"{ticket.key} is a ticket already.")
    shelve_ticket(tx, ticket, None)
    note(tx, ticket.key, "Made a ticket")
    return ticket
