"""Takes a forge's webhook. It only says what to read again, so its order does not matter."""

import hashlib
import hmac
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from towline.errors import Unauthorized
from towline.hook_calls import UNKNOWN, Receipt, find_hook, payload_of
from towline.protocol.forges import FORGE_KINDS
from towline.services import Services
from towline.signatures import unsealed, verify
from towline.store.reader import Reader
from towline.store.records import DAY, Record, Ref
from towline.store.tasks import Event
from towline.store.transaction import Transaction

PATHS = tuple(f"/hooks/{kind}/" for kind in FORGE_KINDS)

_REMEMBERED_DAYS = 3
_NOTED_EVERY_SECONDS = 60
_NAMED = 20
_NUMBERS = ("pull_request.number", "issue.number", "merge_request.iid", "object_attributes.iid")
_COMMITS = (
    *("sha", "after", "check_run.head_sha", "check_suite.head_sha", "workflow_run.head_sha"),
    *("workflow_job.head_sha", "object_attributes.sha"),
)


class HookAddress(Record):
    kind = "forge_hook_address"
    in_directory = True

    id: str
    team: str
    project: str
    sealed_secret: str

    @property
    def ref(self) -> Ref[HookAddress]:
        return HookAddress.at(self.id)


class ForgeHook(Record):
    kind = "forge_hook"

    project: str
    id: str
    url: str
    is_registered: bool
    called_at: float | None = None

    @property
    def ref(self) -> Ref[ForgeHook]:
        return ForgeHook.at(self.project)


class Delivered(Record):
    kind = "forge_hook_delivery"

    digest: str

    @property
    def ref(self) -> Ref[Delivered]:
        return Delivered.at(self.digest)


class ForgeCalled(Event):
    name = "pulls.forge_called"

    project: str
    event: str
    numbers: list[int]
    commits: list[str]


def hook_of(reader: Reader, project: str) -> ForgeHook | None:
    return reader.get(ForgeHook.at(project))


def receive(services: Services, hook_id: str, headers: Mapping[str, str], body: bytes) -> Receipt:
    address = find_hook(services, HookAddress, hook_id)
    secret = unsealed(services.vault.unseal, address.team, address.sealed_secret)
    delivery = _verify(secret, headers, body, services.clock())
    delivered = Delivered(digest=hashlib.sha256(f"{hook_id} {delivery}".encode()).hexdigest())
    payload = _parsed(body)
    called = ForgeCalled(
        project=address.project,
        event=(headers.get("x-github-event") or headers.get("x-gitlab-event") or "")[:100],
        numbers=[one for one in _found(payload, _NUMBERS) if type(one) is int][:_NAMED],
        commits=[
            one for one in _found(payload, _COMMITS) if isinstance(one, str) and one.isalnum()
        ],
    )
    called.commits = [commit[:64] for commit in called.commits]

    def take(tx: Transaction) -> Receipt:
        if tx.get(delivered.ref):
            return Receipt(repeat=True)
        tx.put(delivered.model_copy(update={"expires_at": tx.now + _REMEMBERED_DAYS * DAY}))
        hook = tx.require(ForgeHook.at(address.project), UNKNOWN)
        if (hook.called_at or 0) < tx.now - _NOTED_EVERY_SECONDS:
            hook.called_at = tx.now
            tx.put(hook)
        tx.emit(called)
        return Receipt(repeat=False)

    return services.store(address.team).transact(take)


def _verify(secret: str, headers: Mapping[str, str], body: bytes, now: float) -> str:
    """GitLab signs nothing, and sends the secret itself."""
    if "x-gitlab-token" not in headers:
        return verify(secret, headers, body, now)
    if not hmac.compare_digest(secret.encode(), headers["x-gitlab-token"].encode()):
        raise Unauthorized("The secret token does not match.")
    return headers.get("idempotency-key") or hashlib.sha256(body).hexdigest()


def _parsed(body: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(payload_of(body.decode(errors="replace")))
    return None


def _found(payload: Any, paths: tuple[str, ...]) -> Iterator[Any]:
    for path in paths:
        value = payload
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        yield value
