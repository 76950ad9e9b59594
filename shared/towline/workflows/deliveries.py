"""Takes a call to a workflow's webhook. It loads none of the engine: `tick` starts the run."""

import hashlib
from collections.abc import Mapping

from towline.errors import TooLarge, TooOften, WrongState
from towline.hook_calls import UNKNOWN, Receipt, find_hook
from towline.services import Services
from towline.signatures import signs_time, unsealed, verify
from towline.store.records import DAY, Record, Ref, Text
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.workflows.records import workflows_of

PATH = "/hooks/workflows/"
MAX_BODY_BYTES = 1024 * 1024
MAX_CALLS_A_MINUTE = 120

_REMEMBERED_DAYS = 7


class Hook(Record):
    kind = "workflow_hook"
    in_directory = True

    id: str
    team: str
    project: str | None
    workflow: str
    sealed_secret: str
    secret_made_at: float
    called_at: float | None = None
    calls: int = 0
    """In the minute of the last one."""

    @property
    def ref(self) -> Ref[Hook]:
        return Hook.at(self.id)


class Taken(Record):
    kind = "workflow_hook_delivery"

    digest: str

    @property
    def ref(self) -> Ref[Taken]:
        return Taken.at(self.digest)


class HookCalled(Event):
    name = "workflow.hook_called"

    project: str | None
    workflow: str
    delivery: str
    event: str
    body: Text


def receive(services: Services, hook_id: str, headers: Mapping[str, str], body: bytes) -> Receipt:
    if len(body) > MAX_BODY_BYTES:
        raise TooLarge(f"A webhook's body may have at most {MAX_BODY_BYTES // 1024**2} MB.")
    found = find_hook(services, Hook, hook_id)
    secret = unsealed(services.vault.unseal, found.team, found.sealed_secret)
    delivery = verify(secret, headers, body, services.clock())
    # GitHub signs no id and no time, so only the body tells a replay, and at any age.
    is_timed = signs_time(headers)
    signed = delivery.encode() if is_timed else b"%f %b" % (found.secret_made_at, body)
    digest = hashlib.sha256(f"{hook_id} ".encode() + signed).hexdigest()

    def take(tx: Transaction) -> Receipt:
        if tx.get(Taken.at(digest)):
            return Receipt(repeat=True)
        hook = tx.require(found.ref, UNKNOWN)
        if not tx.require(workflows_of(hook.project)[hook.workflow]).enabled:
            raise WrongState("The workflow is turned off.", code="workflow_off")
        _count(tx, hook)
        tx.put(
            Taken(digest=digest, expires_at=tx.now + _REMEMBERED_DAYS * DAY if is_timed else None)
        )
        called = HookCalled(
            project=hook.project,
            workflow=hook.workflow,
            delivery=delivery[:200],
            event=headers.get("x-github-event", "")[:100],
            body=tx.keep_text(body.decode(errors="replace"), passing=True),
        )
        tx.emit(called)
        return Receipt(repeat=False)

    return services.store(found.team).transact(take)


def _count(tx: Transaction, hook: Hook) -> None:
    """Only signed calls count, so that no stranger can shut the sender out."""
    is_same_minute = (hook.called_at or 0) // 60 == tx.now // 60
    hook.calls, hook.called_at = hook.calls + 1 if is_same_minute else 1, tx.now
    if hook.calls > MAX_CALLS_A_MINUTE:
        raise TooOften(f"A webhook takes {MAX_CALLS_A_MINUTE} calls a minute.")
    tx.put(hook)
