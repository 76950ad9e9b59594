from dataclasses import dataclass

from towline.attempts.addresses import key_of
from towline.attempts.brief import brief
from towline.attempts.budgets import check_budget
from towline.attempts.news import AttemptStarted, about
from towline.attempts.orders import command
from towline.attempts.outfit import model_for, outfit_for, permissions_for
from towline.attempts.records import Attempt, Play
from towline.attempts.settle import make_latest
from towline.errors import WrongState
from towline.forges.connections import repository_of
from towline.personas.records import LockedDown, find_persona
from towline.playbooks.moves import Rules
from towline.projects.records import PM, Project, find_project
from towline.protocol.base import Handle, Mode, Permissions
from towline.protocol.commands import FirstShell, Start
from towline.protocol.playbooks import Playbook
from towline.protocol.reports import SessionState
from towline.runners.choice import choose_runner
from towline.runners.jobs import JobView
from towline.sessions.records import Session
from towline.store.records import new_id
from towline.store.transaction import Transaction
from towline.tickets.cards import place_ticket
from towline.tickets.dependencies import check_unblocked
from towline.tickets.records import (
    CLOSED_STAGES,
    STAGE_NAMES,
    Stage,
    Ticket,
    check_in_play,
    find_ticket,
)
from towline.tickets.timeline import note
from towline.views import Input, Name

_READ_ONLY = {"permissions": "plan"}


class StartOptions(Input):
    """Whatever is left out comes from the persona, or else from the project's settings."""

    persona: Name | None = None
    agent: Name | None = None
    base: Name | None = None
    """A branch to start from and merge into, or a tag or commit to start from."""
    runner: Name | None = None
    """A runner's name or id."""
    mode: Mode | None = None
    permissions: Permissions | None = None
    model: Handle | None = None
    conversation: Handle | None = None
    """The id of a conversation that the agent has had on that machine, to take over."""
    force: bool = False
    """Start it although it is blocked, or has parts that are open."""


@dataclass(frozen=True)
class Place:
    """Where an attempt works. By default, in a new worktree that is named for its ticket."""

    in_checkout: bool = False
    host: Attempt | None = None
    name: str | None = None
    """For its branch."""
    shells: tuple[FirstShell, ...] = ()
    project: Project | None = None
    """In the place of the ticket's as it is stored."""


_OWN_WORKTREE = Place()


def start_attempt(
    tx: Transaction, key: str, options: StartOptions, *, held: bool = False
) -> JobView:
    ticket = find_ticket(tx, key)
    check_startable(tx, ticket, force=options.force)
    return begin_attempt(tx, ticket, options, ticket.stage, held=held)


def begin_attempt(
    tx: Transaction,
    ticket: Ticket,
    options: StartOptions,
    stage_before: Stage,
    *,
    place: Place = _OWN_WORKTREE,
    held: bool = False,
    reads_outside_text: bool = False,
    playbook: Playbook | None = None,
    in_backlog: bool = False,
) -> JobView:
    project = place.project or find_project(tx, ticket.project)
    if ticket.project == PM and not place.project:
        raise WrongState(f"{PM} holds the PM's conversations. `towline pm` begins one.")
    if not project.checkouts:
        how = f"`towline project add PATH --key {project.key}`"
        raise WrongState(f"{project.key} has no repository. Add one with {how}.", code="no_runner")
    persona = find_persona(tx, options.persona or project.persona)
    if reads_outside_text:
        persona, options = LockedDown(**dict(persona)), options.model_copy(update=_READ_ONLY)
    agent = options.agent or persona.profile.agent or project.agent
    host = place.host
    runner = choose_runner(tx, [host.runner] if host else project.checkouts, options.runner, agent)
    check_budget(tx, project, ticket.key, runner.id)
    attempt_id = new_id()
    session = Session(
        id=new_id(),
        ticket=ticket.key,
        attempt=attempt_id,
        runner=runner.id,
        permissions=permissions_for(project, persona, runner, options.permissions),
        state=SessionState(agent=agent),
        only_for=ticket.only_for,
    )
    ticket.attempts += 1
    attempt = Attempt(
        id=attempt_id,
        ticket=ticket.key,
        number=ticket.attempts,
        previous=ticket.newest_attempt,
        runner=runner.id,
        session=session.id,
        started_by=tx.actor,
        started_at=tx.now,
        only_for=ticket.only_for,
        stage_before=stage_before,
        base=project.base,
        persona=persona.id,
        in_checkout=place.in_checkout,
        host=host.id if host else None,
        joins=key_of(find_ticket(tx, host.ticket), host) if host else None,
        reads_outside_text=reads_outside_text,
        in_backlog=in_backlog,
        play=Play(playbook=playbook.name, rules=Rules.of(playbook)) if playbook else None,
        # Starting a ticket that a person wrote is progress, however long the chain that led to it.
        depth=tx.depth and ticket.depth + ticket.attempts,
    )
    tx.emit(AttemptStarted(**about(attempt)))
    ticket.newest_attempt = attempt.id
    if ticket.race:
        ticket.race.entrants[attempt.id] = attempt.number
    tx.put(session)
    tx.put(attempt)
    make_latest(tx, ticket, attempt)
    if not in_backlog:
        place_ticket(tx, ticket, "in_progress")
    note(tx, ticket.key, f"Started attempt {attempt.number} on {runner.name}")
    # A project's mode and model are those of its own agent.
    is_usual = agent == project.agent
    order = Start(
        repository=project.checkouts[runner.id],
        ticket=ticket.key,
        title=f"{attempt.number} {ticket.title}" if ticket.race else place.name or ticket.title,
        base=project.base,
        start_from=options.base,
        in_checkout=place.in_checkout,
        host=attempt.host,
        shells=list(place.shells),
        follows_remote=repository_of(tx, project) is not None,
        session=session.id,
        agent=agent,
        mode=options.mode or (project.mode if is_usual else None),
        permissions=session.permissions,
        model=options.model or model_for(persona, agent) or (project.model if is_usual else None),
        conversation=options.conversation,
        fallback_agent=project.fallback_agent,
        outfit=outfit_for(tx, project, persona),
        prompt=brief(tx, ticket),
        held=held or playbook is not None,
        playbook=playbook,
    )
    return command(tx, attempt, order)


def check_startable(tx: Transaction, ticket: Ticket, *, force: bool) -> None:
    if "start" in tx.require(ticket.card).actions:
        if not force:
            check_unblocked(tx, ticket)
        return
    check_in_play(ticket)
    if ticket.stage in CLOSED_STAGES:
        raise WrongState(
            f"{ticket.key} is in {STAGE_NAMES[ticket.stage]}. "
            f"Reopen it first, with `towline ticket move {ticket.key} todo`."
        )
    raise WrongState(
        f"{ticket.key} already has an attempt. Send it a message, or abandon it to start afresh.",
        code="already_started",
    )
