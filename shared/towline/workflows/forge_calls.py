"""What workflows ask of a forge: calls, each as a slow task, and news of it."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from towline.errors import WrongState
from towline.forges.connections import Repository, repository_of
from towline.forges.views import ForgeChanged
from towline.projects.records import PROJECTS, find_project
from towline.projects.settings import ProjectChanged
from towline.protocol.base import Model
from towline.repositories.news import NEWS
from towline.repositories.watching import watch_for
from towline.runners.jobs import JobView, open_job
from towline.services import Services
from towline.store.reader import Reader
from towline.store.store import Store
from towline.store.tasks import Event
from towline.store.transaction import Conclusion, Transaction
from towline.workflows.actions import result_of
from towline.workflows.catalog import enabled_in
from towline.workflows.outcomes import do_job
from towline.workflows.steps import Step, Wait
from towline.workflows.triggers import settings_of, telling_of_faults

if TYPE_CHECKING:
    from towline.forges.forge import Forge

_PATCH_CHARACTERS = 200_000


class Said(Model):
    text: str


class SetIssues(Model):
    type: Literal["set_issues"] = "set_issues"
    issues: list[tuple[str, int]]
    state: Literal["open", "done", "wont_do"]

    def make(self, forge: Forge) -> str:
        for forge.repository, number in self.issues:
            forge.set_issue_state(number, self.state)
        return ""


class Comment(Model):
    type: Literal["comment"] = "comment"
    on: Literal["issue", "pull"]
    number: int
    text: str

    def make(self, forge: Forge) -> str:
        from towline.pulls.visit import OWN_MARK

        # GitLab obeys a line that begins with a slash, such as /merge, in the poster's name.
        lines = (
            f"\\{line.lstrip()}" if line.lstrip()[:1] == "/" else line
            for line in self.text.splitlines()
        )
        forge.comment(self.on, self.number, "\n".join([*lines, "", OWN_MARK]))
        return ""


class ReadPatch(Model):
    type: Literal["read_patch"] = "read_patch"
    number: int

    def make(self, forge: Forge) -> str:
        patch = forge.patch(self.number).replace("\0", "")
        rest = "\n[The rest is left out, and has not been read.]" * (len(patch) > _PATCH_CHARACTERS)
        return patch[:_PATCH_CHARACTERS] + rest


class BumpHomebrew(Model):
    type: Literal["bump_homebrew"] = "bump_homebrew"
    tap: str
    path: str
    version: str

    def make(self, forge: Forge) -> str:
        from towline.repositories.homebrew import bump

        forge.repository = self.tap
        return bump(forge, self.path, self.version)


Call = SetIssues | Comment | ReadPatch | BumpHomebrew


class CallDue(Event):
    name = "workflow.forge_call_due"
    is_slow = True

    job: str
    project: str
    call: Annotated[Call, Field(discriminator="type")]


class WatchesDue(Event):
    name = "workflow.watches_due"

    after: str | None = None


def forge_for(reader: Reader, project: str) -> Repository:
    if (repository := repository_of(reader, find_project(reader, project))) is None:
        raise WrongState(f"{project} has no forge. See `towline forge login`.", code="no_forge")
    return repository


def call_forge(step: Step, project: str, call: Call) -> str | Wait:
    """For every call of the step."""
    if step.memo:
        return said if isinstance(said := result_of(step, Said), Wait) else said.text
    host, job = forge_for(step.tx, project).connection.host, open_job(step.tx)
    step.tx.emit(CallDue(job=job.id, project=project, call=call))
    return step.await_job(JobView.of(job), f"Waiting for {host}")


def make_call(services: Services, team: Store, due: CallDue) -> Conclusion:
    from towline.forges.calling import calling

    def call() -> Model:
        with calling(services, team, forge_for(team, due.project)) as forge:
            return Said(text=due.call.make(forge))

    return do_job(team, due.job, call)


def mind_watch(tx: Transaction, event: ProjectChanged) -> None:
    _watch(tx, event.project or "")


def mind_watches(tx: Transaction, event: ForgeChanged | WatchesDue) -> None:
    page = tx.page(PROJECTS, limit=10, after=event.after if isinstance(event, WatchesDue) else None)
    for project in page.items:
        _watch(tx, project.key)
    if page.next:
        tx.emit(WatchesDue(after=page.next))


def _watch(tx: Transaction, key: str) -> None:
    wanted = set[str]()
    for workflow, document in enabled_in(tx, [key]):
        for node, _ in document.of_kind("on.event"):
            with telling_of_faults(tx, workflow, node):
                wanted.update(settings_of(workflow, document, node).event)
    watch_for(tx, find_project(tx, key), [news.name for news in NEWS if news.name in wanted])
