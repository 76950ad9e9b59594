"""Several attempts on one ticket at once, until a person keeps one."""

from pydantic import Field

from towline.accounts.audit import audit
from towline.attempts.addresses import entrants_of
from towline.attempts.orders import attempt_for, command
from towline.attempts.settle import end_race, settle
from towline.attempts.start import StartOptions, begin_attempt, check_startable
from towline.errors import Invalid
from towline.protocol.commands import Abandon
from towline.runners.access import Access
from towline.runners.jobs import JobView
from towline.runners.records import RUNNERS, Runner
from towline.sessions.records import Session
from towline.store.transaction import Transaction
from towline.tickets.records import Race, find_ticket
from towline.tickets.timeline import note
from towline.views import Input, View

MAX_ENTRANTS = 5


class NewRace(Input):
    entrants: list[StartOptions] = Field(min_length=2, max_length=MAX_ENTRANTS)


class Jobs(View):
    jobs: list[JobView]


def start_race(tx: Transaction, key: str, race: NewRace) -> Jobs:
    ticket = find_ticket(tx, key)
    check_startable(tx, ticket, force=any(options.force for options in race.entrants))
    ticket.race, stage = Race(), ticket.stage
    jobs = [begin_attempt(tx, ticket, options, stage) for options in race.entrants]
    for entrant in entrants_of(tx, ticket):
        _check_agent(tx.require(RUNNERS[entrant.runner]), tx.require(Session.at(entrant.session)))
    return Jobs(jobs=jobs)


def _check_agent(runner: Runner, session: Session) -> None:
    """A runner would refuse only the one, and the others would race without it."""
    problems = {agent.name: agent.problem for agent in runner.agents}
    if not (problems and (name := session.state.agent)):
        return
    ready = ", ".join(one for one in problems if not problems[one]) or "none"
    unknown = f'There is no agent "{name[:60]}" on {runner.name}. It has: {ready}.'
    if problem := problems.get(name, unknown):
        raise Invalid(f"Nothing was started. {problem}", code="agent_unavailable")


def keep_attempt(tx: Transaction, key: str) -> Jobs:
    """There is a job for each of the others, which are abandoned."""
    ticket, kept = find_ticket(tx, key), attempt_for(tx, key, "keep")
    Access(tx).check_use(kept.runner)
    others = [one for one in entrants_of(tx, ticket) if one.id != kept.id]
    end_race(tx, ticket, kept)
    note(tx, ticket.key, f"Kept attempt {kept.number}")
    audit(tx, f"Kept {ticket.key}, attempt {kept.number}")
    going = [one for one in others if one.holds_ticket and one.status != "abandoning"]
    jobs = [command(tx, attempt, Abandon(), "abandoning") for attempt in going]
    for attempt in (*others, kept):
        settle(tx, attempt)
    return Jobs(jobs=jobs)
