"""Leaves by how a runner's disk stands now.

It keeps one warning in the Inbox for a disk that is low, and takes that back when it has recovered.
"""

from towline.inbox.items import DISMISS, Request, close_item, open_item
from towline.protocol.presence import Disk, DiskLevel
from towline.runners.records import Runner
from towline.store.records import Record, Ref
from towline.views import View
from towline.workflows.actions import machine_of
from towline.workflows.kinds import Kind
from towline.workflows.nodes.storage._tending import OnRunner
from towline.workflows.steps import Exit, Step


class Warned(Record):
    kind = "disk_warning"

    runner: str
    level: DiskLevel = "ok"
    item: str = "none"

    @property
    def ref(self) -> Ref[Warned]:
        return Warned.at(self.runner)


class Checked(View):
    free_gb: float | None


def run(step: Step, settings: OnRunner) -> Exit:
    tx, runner = step.tx, machine_of(step, settings.runner)
    warned, disk = tx.get(Warned.at(runner.id)) or Warned(runner=runner.id), runner.disk
    if disk and disk.level != warned.level:
        close_item(tx, warned.item)
        warned.level = disk.level
        warned.item = "none" if disk.level == "ok" else open_item(tx, _warning(runner, disk))
        tx.put(warned)
    return Exit(warned.level, Checked(free_gb=disk.free_gb if disk else None))


def _warning(runner: Runner, disk: Disk) -> Request:
    state = "almost full" if disk.level == "critical" else "running low"
    return Request(
        topic="failure",
        title=f"The disk of {runner.name} is {state}: {disk.free_gb:g} GB free",
        detail="Free some space, and this goes by itself. The list of worktrees, in the web app or "
        "`towline worktree list`, shows what each takes, and cleans or deletes it.",
        choices=[DISMISS],
        runner=runner.id,
        subject=runner.id,
    )


KIND = Kind("Check a disk", OnRunner, run, Checked, ports=("ok", "low", "critical"))
