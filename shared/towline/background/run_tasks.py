"""Runs a task's subscribers, and finishes it in the same transaction as their changes."""

import logging
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from towline.errors import BlobsInUse, DiskFull
from towline.inbox.answers import ItemAnswered
from towline.inbox.items import Choice, Request, open_item
from towline.protocol.correlation import correlated
from towline.services import Services
from towline.store.holds import HOLD, Hold
from towline.store.records import new_id, team_of
from towline.store.store import Store
from towline.store.table import Key
from towline.store.tasks import Event, Task
from towline.store.transaction import Conclusion, Transaction
from towline.workflows.events import LoggedEvent

log = logging.getLogger(__name__)


LEASE_SECONDS = 60
MAX_TRIES = 5
_FRESH_SECONDS = 20
_PUT_OFF_SECONDS = 10
_LONGEST_HELD_SECONDS = 120
RETRY = Choice(id="retry", label="Try again")
DROP = Choice(id="drop", label="Drop it")


@dataclass(frozen=True)
class Subscription[EventT: Event]:
    event: type[EventT]
    handle: Callable[[Transaction, EventT], None]


@dataclass(frozen=True)
class Work[EventT: Event]:
    """For what one transaction cannot hold. It may be done twice, and is concluded once."""

    event: type[EventT]
    perform: Callable[[Services, Store, EventT], Conclusion]


Subscriber = Subscription[Any] | Work[Any]


@dataclass(frozen=True)
class OnDemand:
    """A handler that a tick with no such task never imports."""

    function: str
    """As `module:name`."""

    def __call__(self, *arguments: object) -> Any:
        return pkgutil.resolve_name(self.function)(*arguments)


def run_task(services: Services, key: Key, subscribers: Sequence[Subscriber]) -> None:
    """Harmless for a task that is gone, claimed or not yet due."""
    row = services.table.get(key)
    if row is None or row.due_at is None or row.due_at > services.clock():
        return
    found = Task.model_validate_json(row.body)
    store = services.store(team_of(key), found.actor, depth=found.depth)
    if hold := store.get(HOLD):
        _unless_changed(store, found, partial(_wait_for, hold))
        return
    is_fresh = not found.tries and services.clock() < row.due_at + _FRESH_SECONDS
    # Finishing is conditional, so a claim only keeps count, and spares slow work a rival.
    task = found if is_fresh and not found.is_slow else store.transact(partial(_claim, found.id))
    if task:
        its_own = [one for one in subscribers if one.event.name == task.event]
        handle = partial(_handle, services, store, task, its_own)
        services.offload(handle) if task.is_slow else handle()


def _handle(services: Services, store: Store, task: Task, subscribers: list[Subscriber]) -> None:
    def begin(one: Subscriber) -> Conclusion:
        event = one.event.model_validate_json(task.payload)
        if isinstance(one, Work):
            return one.perform(services, store, event)
        return lambda tx: one.handle(tx, event)

    def finish(tx: Transaction, current: Task) -> None:
        tx.delete(current)
        for conclude in conclusions:
            conclude(tx)
        # Nothing outside has happened or can follow, and losing this brings the task back.
        has_worked = any(isinstance(one, Work) for one in subscribers)
        tx.is_redone_if_lost = not has_worked and tx.changes_only(Task, LoggedEvent)

    def fail(tx: Transaction, current: Task) -> None:
        current.tries = max(current.tries, 1)
        _back_off(tx, current, reason)

    def put_off(tx: Transaction, current: Task) -> None:
        """It is not the task's fault, and so costs it no try."""
        current.tries, current.claim = max(current.tries - 1, 0), None
        current.due_at = tx.now + _PUT_OFF_SECONDS
        tx.put(current)

    details = {"event": task.event, "tries": task.tries}
    with correlated(task.correlation):
        try:
            conclusions = [begin(one) for one in subscribers]
            _unless_changed(store, task, finish)
            log.info("Handled an event", extra=details)
        except BlobsInUse:
            _unless_changed(store, task, put_off)
        except DiskFull:
            _unless_changed(store, task, put_off)
            raise
        except Exception as error:
            log.exception("A task failed", extra=details | {"metric": "TaskFailed"})
            reason = f"{type(error).__name__}: {error}"
            _unless_changed(store, task, fail)


def act_on_stuck_task(tx: Transaction, event: ItemAnswered) -> None:
    if event.request.topic != "stuck_task":
        return
    task = tx.get(Task.at(event.request.subject))
    if task is None or task.due_at is not None:
        return
    if event.choice == RETRY.id:
        task.due_at, task.tries = tx.now, 0
        tx.put(task)
    else:
        tx.delete(task)


def _wait_for(hold: Hold, tx: Transaction, task: Task) -> None:
    """The longer it has lasted, the less often it is asked about."""
    task.due_at = tx.now + min(1 + (tx.now - hold.since) / 10, _LONGEST_HELD_SECONDS)
    tx.put(task)


def _claim(task_id: str, tx: Transaction) -> Task | None:
    task = tx.get(Task.at(task_id))
    if task is None or task.due_at is None or task.due_at > tx.now:
        return None
    # Tries are counted at the claim, so that a task that kills its worker runs out of them too.
    if task.tries >= MAX_TRIES:
        _back_off(tx, task, "It never finished.")
        return None
    task.claim, task.due_at = new_id(), tx.now + LEASE_SECONDS
    task.tries += 1
    tx.put(task)
    return task


def _unless_changed(store: Store, task: Task, work: Callable[[Transaction, Task], None]) -> None:
    def guarded(tx: Transaction) -> None:
        current = tx.get(task.ref)
        if current == task:
            work(tx, current)

    store.transact(guarded)


def _back_off(tx: Transaction, task: Task, reason: str) -> None:
    task.claim = None
    task.due_at = tx.now + 4**task.tries if task.tries < MAX_TRIES else None
    tx.put(task)
    if task.due_at is None:
        request = Request(
            topic="stuck_task",
            title=f"Handling {task.event} failed {task.tries} times",
            detail=reason[:2000],
            choices=[RETRY, DROP],
            subject=task.id,
        )
        open_item(tx, request)
