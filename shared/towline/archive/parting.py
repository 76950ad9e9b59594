"""What does not travel: whatever lets someone in, or is sealed with this server's key.

An import applies the same rules, so that no file can bring such a thing with it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from towline.accounts.providers import Provider
from towline.accounts.users import User
from towline.extensions import connections as integrations
from towline.forges import connections as forges
from towline.notifications.channels import Channel
from towline.pulls.hooks import ForgeHook
from towline.runners.presence import LeaseDue
from towline.runners.records import Runner
from towline.store.records import Record
from towline.store.tasks import Task
from towline.workflows.records import Workflow

STAYING = frozenset(
    {
        *("device", "invitation", "connection", "receipt", "forge_device_code"),
        *("listener", "push_key", "delivery", "chat_line", "chat_asked"),
        *("forge_hook_delivery", "workflow_hook_delivery"),
        *("hold", "blob_hold", "export_place", "team_import"),
    }
)
"""The kinds that are left out without a word."""

_NOT_IMPORTED = "Its credentials did not come with the import."


class Parted(NamedTuple):
    record: Record | None
    note: str | None = None
    """What a person must do again at the other end."""


def part(record: Record) -> Parted:
    if record.kind in STAYING or record.in_directory:
        return Parted(None)
    return RULES[record.kind][1](record) if record.kind in RULES else Parted(record)


def _user(user: User) -> Parted:
    user.awaited = not user.removed
    return Parted(user)


def _runner(runner: Runner) -> Parted:
    """It keeps its projects and attempts, for when its machine is paired again."""
    gone = Runner(id=runner.id, owner=runner.owner, name=runner.name, removed=True, version=1)
    return Parted(gone)


def _task(task: Task) -> Parted:
    return Parted(None if task.event == LeaseDue.name else task)


def _forge(forge: forges.Connection) -> Parted:
    """Without the record, its projects would begin to merge locally."""
    forge.sealed_token, forge.sealed_refresh_token, forge.refused = "", None, _NOT_IMPORTED
    return Parted(forge, f"The sign-in to {forge.host}: `towline forge login {forge.host}`")


def _integration(service: integrations.Connection) -> Parted:
    service.sealed_secrets, service.is_refused, service.problem = {}, True, _NOT_IMPORTED
    return Parted(service, f"{service.title}: `towline integration connect {service.name}`")


def _workflow(workflow: Workflow) -> Parted:
    had_a_hook, workflow.hook = workflow.hook, None
    return Parted(workflow, had_a_hook and f"The webhook of the workflow {workflow.id}")


def _provider(provider: Provider) -> Parted:
    return Parted(None, f"Signing in with {provider.label}: `towline team providers --add`")


def _channel(_: Channel) -> Parted:
    return Parted(None, "Each person's notifications by push, chat or mail, in Settings")


def _forge_hook(hook: ForgeHook) -> Parted:
    return Parted(None, f"The forge's webhook of {hook.project}")


_RULES: list[tuple[type[Record], Callable[[Any], Parted]]] = [
    (User, _user),
    (Runner, _runner),
    (Task, _task),
    (forges.Connection, _forge),
    (integrations.Connection, _integration),
    (Workflow, _workflow),
    (Provider, _provider),
    (Channel, _channel),
    (ForgeHook, _forge_hook),
]
RULES = {record_type.kind: (record_type, rule) for record_type, rule in _RULES}
