"""Commands wait here, as rows, until their runner reports them done."""

import logging
from functools import cache, partial

from towline.accounts.users import if_entitled
from towline.errors import WrongState
from towline.protocol.actions import Action, CallOffAction
from towline.protocol.assignments import Release
from towline.protocol.base import Failure
from towline.protocol.commands import Command, CommandPage, Confirm, Order, Pause, Stop
from towline.protocol.documents import FolderOrder, WriteFolderFile
from towline.protocol.reports import CommandDone, Report
from towline.protocol.review import KeepVersion
from towline.runners.access import Access
from towline.runners.jobs import JobView, describe_job, finish_job, open_job
from towline.runners.records import RUNNERS
from towline.services import Services
from towline.store.blobs import PASSING
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, Text, new_id, sortable
from towline.store.store import Store
from towline.store.tasks import Event
from towline.store.transaction import Conclusion, Transaction

log = logging.getLogger(__name__)

QUESTION_SECONDS = 30
_TEXT_LINGERS_SECONDS = 60 * 60
"""So that none comes and goes between a backup's two looks at the blobs."""
_TAKEN_BACK = 30
_PAGE_COMMANDS = 100
_PAGE_BYTES = 1024 * 1024


class WaitingCommand(Record):
    kind = "command"

    runner: str
    place: str
    command: Text

    @property
    def ref(self) -> Ref[WaitingCommand]:
        return _mailbox(self.runner)[self.place]


class CommandGone(Event):
    name = "runners.command_gone"

    blob: str


def give(tx: Transaction, runner: str, attempt: str | None, number: int, order: Order) -> JobView:
    """Give a command that waits for the runner, however long it is away."""
    Access(tx).check_use(runner)
    return _post(tx, runner, attempt, number, order, by=tx.actor)


def call_off_action(tx: Transaction, runner: str, command: str) -> None:
    """It needs nobody's leave. The runner is told too, since it may have read the command."""
    if waiting := tx.get(_mailbox(runner)[_place(None, 0, command)]):
        tx.delete(waiting)
        give_as_owner(tx, runner, None, 0, CallOffAction(id=command))


def give_as_owner(
    tx: Transaction,
    runner: str,
    attempt: str | None,
    number: int,
    order: Stop | Pause | Confirm | Release | Action | CallOffAction | FolderOrder,
) -> JobView:
    """Holding an agent up needs nobody's leave, nor does Towline's own housekeeping."""
    return _post(tx, runner, attempt, number, order, by=tx.require(RUNNERS[runner]).owner)


def give_for_team(tx: Transaction, runner: str, attempt: str, order: KeepVersion) -> None:
    """Anyone in the team reviews, so this needs no leave to use the machine. It waits for it."""
    _post(tx, runner, attempt, 0, order, by=tx.actor)


def ask(tx: Transaction, runner_id: str, attempt: str | None, order: Order) -> JobView:
    """Ask something whose answer is only of use now."""
    runner = tx.require(RUNNERS[runner_id])
    if not runner.is_reachable(tx.now):
        message = (
            f"The runner on {runner.name} {'was removed' if runner.removed else 'is offline'}."
        )
        raise WrongState(message, code="runner_offline")
    return _post(tx, runner_id, attempt, 0, order, by=tx.actor, deadline=tx.now + QUESTION_SECONDS)


def has_commands(reader: Reader, runner: str) -> bool:
    page = reader.page(_mailbox(runner), limit=_PAGE_COMMANDS)
    return bool(page.items or page.next)


def waiting_commands(reader: Reader, runner: str, after: str | None) -> CommandPage:
    page = reader.page(_mailbox(runner), limit=_PAGE_COMMANDS, after=after)
    commands, size, entitled = [], 0, cache(partial(if_entitled, reader))
    for waiting in page.items:
        command = Command.model_validate_json(reader.read_text(waiting.command))
        command.by = entitled(command.by)
        commands.append(command)
        size += waiting.command.size
        if size >= _PAGE_BYTES:
            return CommandPage(commands=commands, next=waiting.place)
    return CommandPage(commands=commands, next=page.next)


def acknowledge(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(done := report.fact, CommandDone):
        return
    if waiting := tx.get(_mailbox(runner)[_place(report.attempt, done.number, done.command)]):
        _remove(tx, waiting)
        finish_job(tx, done.command, failure=done.failure)
        log.info("A command is done", extra={"command": done.command, "failed": bool(done.failure)})


def take_back(tx: Transaction, runner: str, attempt: str, reason: Failure) -> None:
    """Fail an attempt's waiting commands, for a runner that will not come for them."""
    page = tx.page(_mailbox(runner), limit=_TAKEN_BACK, after=f"{attempt}#")
    for waiting in page.items:
        if waiting.place.startswith(f"{attempt}#"):
            tx.delete(waiting)
            finish_job(tx, waiting.place.rpartition("#")[2], failure=reason)


def _remove(tx: Transaction, waiting: WaitingCommand) -> None:
    tx.delete(waiting)
    if (blob := waiting.command.blob) and not blob.startswith(PASSING):
        tx.set_timer(new_id(), CommandGone(blob=blob), tx.now + _TEXT_LINGERS_SECONDS)


def delete_command_text(_: Services, store: Store, gone: CommandGone) -> Conclusion:
    """It holds its command's id, so no other record has the same."""
    store.delete_blobs(gone.blob)
    return lambda _: None


def _post(
    tx: Transaction,
    runner: str,
    attempt: str | None,
    number: int,
    order: Order,
    *,
    by: str | None,
    deadline: float | None = None,
) -> JobView:
    job = open_job(tx, runner, deadline)
    command = Command(id=job.id, attempt=attempt, number=number, order=order, by=by)
    is_passing = deadline is not None or isinstance(order, Action | WriteFolderFile)
    log.info("Giving a command", extra={"command": job.id, "order": order.type})
    tx.put(
        WaitingCommand(
            runner=runner,
            place=_place(attempt, number, job.id),
            command=tx.keep_text(
                command.model_dump_json(),
                passing=is_passing,
                prefix="" if is_passing else "commands/",
            ),
            expires_at=deadline,
        )
    )
    return describe_job(tx, job)


def _mailbox(runner: str) -> Partition[WaitingCommand]:
    return Partition(WaitingCommand, runner)


def _place(attempt: str | None, number: int, command: str) -> str:
    return f"{attempt or ''}#{sortable(number)}#{command}"
