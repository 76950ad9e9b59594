"""An attempt's way through its playbook's phases. A workflow's step takes it into each."""

from towline.attempts.brief import brief
from towline.attempts.orders import attempt_for, command
from towline.attempts.records import Attempt, Play
from towline.attempts.reports import move_ticket, reported_attempt
from towline.attempts.settle import settle
from towline.errors import WrongState
from towline.protocol.playbooks import ArtifactWritten, EnterPhase, Phase
from towline.protocol.reports import Report
from towline.runners.access import Access
from towline.runners.jobs import JobView, finish_job, open_job
from towline.store.records import Record, Ref
from towline.store.tasks import Wake
from towline.store.transaction import Transaction
from towline.tickets.dependencies import check_unblocked
from towline.tickets.records import find_ticket
from towline.tickets.timeline import note


class Artifact(Record):
    """How the last one that an attempt has written begins."""

    kind = "artifact"

    attempt: str
    text: str = ""

    @property
    def ref(self) -> Ref[Artifact]:
        return Artifact.at(self.attempt)


def enter_phase(tx: Transaction, attempt: Attempt, play: Play, phase: Phase) -> JobView:
    ticket = find_ticket(tx, attempt.ticket)
    play.cycle += play.left == "review" and phase == "plan"
    play.number, play.phase, play.artifact = play.number + 1, phase, None
    if phase != "research":
        leave_backlog(tx, attempt)
    note(tx, ticket.key, f"Began {phase.capitalize()}, by the playbook {play.playbook}")
    order = EnterPhase(
        number=play.number,
        phase=phase,
        cycle=play.cycle,
        task=f"{ticket.title}\n\n{tx.read_text(ticket.body)}".strip(),
        brief=brief(tx, ticket),
    )
    return command(tx, attempt, order, "working")


def leave_phase(tx: Transaction, attempt: Attempt, play: Play) -> None:
    play.left, play.phase, play.wanted = play.phase, None, None
    settle(tx, attempt)


def leave_backlog(tx: Transaction, attempt: Attempt) -> None:
    if attempt.in_backlog and attempt.state == "active":
        attempt.in_backlog = False
        move_ticket(tx, attempt, "in_progress")


def move_on(tx: Transaction, key: str, to: Phase | None, *, force: bool) -> JobView:
    """Without `to`, to the next phase."""
    attempt = attempt_for(tx, key, "advance")
    Access(tx).check_use(attempt.runner)
    play, steering = attempt.play, attempt.steering
    assert play and play.phase and steering  # noqa: PT018
    here, following = f"{attempt.ticket} is in {play.phase}", play.rules.following(play.phase)
    if to is None and play.phase == "review":
        raise WrongState(f"{here}, its last phase. `towline merge {attempt.ticket}` ends it.")
    if (to := to or following[0]) not in following:
        raise WrongState(f"{here}, from where it goes to {' or '.join(following)}.")
    if not force and to not in play.moves:
        anyway = f"`towline advance {attempt.ticket} {to} --force` goes on without it."
        raise WrongState(f"{here}, and {to} needs the artifact of the phase before. {anyway}")
    if attempt.in_backlog and not force:
        check_unblocked(tx, find_ticket(tx, attempt.ticket), "advance")
    play.wanted, steering.needs_you = to, False
    settle(tx, attempt)
    tx.emit(Wake(topic=attempt.id))
    finish_job(tx, (job := open_job(tx)).id)
    return JobView.of(job)


def record_artifact(tx: Transaction, runner: str, report: Report) -> None:
    if isinstance(fact := report.fact, ArtifactWritten):
        attempt = reported_attempt(tx, runner, report)
        if (play := attempt.play) and play.phase and play.number == fact.number:
            if play.artifact is None:
                note(
                    tx,
                    attempt.ticket,
                    f"{play.phase.capitalize()} is ready: {fact.path}",
                    report.at,
                )
            artifact = tx.get(Artifact.at(attempt.id)) or Artifact(attempt=attempt.id)
            play.artifact, artifact.text = fact.path, fact.text
            tx.put(artifact)
            settle(tx, attempt)
