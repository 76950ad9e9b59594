"""Starting a ticket from a pull request that is there already."""

from towline.attempts.addresses import attempt_of
from towline.attempts.start import StartOptions
from towline.errors import Invalid, WrongState
from towline.forges.connections import Repository, repository_of
from towline.forges.facts import Pull
from towline.projects.keys import project_of
from towline.projects.records import find_project
from towline.pulls.polling import pulls_in_flight
from towline.pulls.pushing import pull_of
from towline.pulls.records import look_at
from towline.pulls.standing import save_pull
from towline.services import Services
from towline.store.store import Store
from towline.store.transaction import Transaction
from towline.tickets.records import find_ticket
from towline.tickets.timeline import note


def read_to_adopt(
    services: Services, store: Store, key: str, number: int
) -> tuple[Repository, Pull]:
    from towline.forges.calling import calling

    project = find_project(store, find_ticket(store, key).project)
    if (repository := repository_of(store, project)) is None:
        raise WrongState(f"{project.key} has no forge. See `towline forge login`.", code="no_forge")
    with calling(services, store, repository) as forge:
        pull = forge.pull(number)
    if pull.state != "open":
        raise WrongState(f"Pull request {number} is {pull.state}.")
    if pull.is_from_fork:
        raise WrongState(f"Pull request {number} is from a fork, to which Towline cannot push.")
    if pull.base != project.base:
        raise WrongState(f"Pull request {number} is for {pull.base}, and not for {project.base}.")
    return repository, pull


def options_for[OptionsT: StartOptions](pull: Pull, options: OptionsT) -> OptionsT:
    if options.base:
        raise Invalid("A pull request has its own base. Give no other.")
    return options.model_copy(update={"base": pull.head})


def adopt(tx: Transaction, key: str, repository: Repository, seen: Pull) -> None:
    """For the attempt that has just been started at its head."""
    attempt = attempt_of(tx, key)
    for other in pulls_in_flight(tx, project_of(attempt.ticket)):
        if other.seen and other.seen.number == seen.number:
            raise WrongState(f"Pull request {seen.number} is that of {other.ticket} already.")
    pull = pull_of(tx, attempt, repository)
    pull.is_adopted, pull.branch, pull.pushed = True, seen.branch, seen.head
    pull.seen, pull.head_since = seen.model_copy(update={"body": ""}), tx.now
    note(tx, attempt.ticket, f"Took over pull request {seen.number}: {seen.url}")
    save_pull(tx, pull)
    look_at(tx, attempt.id)
