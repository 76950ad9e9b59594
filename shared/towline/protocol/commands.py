"""What the API asks of a runner."""

from typing import Annotated, Literal

from pydantic import Field

from towline.protocol.actions import Action, CallOffAction
from towline.protocol.assignments import AssignmentOrder
from towline.protocol.base import Handle, ImageType, MergeStrategy, Mode, Model, Permissions
from towline.protocol.changes import Digest
from towline.protocol.conversations import ListConversations
from towline.protocol.correlation import current_correlation
from towline.protocol.definitions import ReadDefinitions, WriteDefinition
from towline.protocol.documents import FolderOrder
from towline.protocol.files import FileQuestion
from towline.protocol.names import Branch, Id
from towline.protocol.playbooks import EnterPhase, Playbook
from towline.protocol.pulls import PullOrder
from towline.protocol.review import Revert, ReviewOrder, Rewind
from towline.protocol.runs import ControlRuns, Prepare
from towline.protocol.tools import CheckServer, Errand, Outfit
from towline.protocol.trust import GrantTrust, ProposeProjectFile
from towline.protocol.worktrees import WorktreeQuestion

DESK = ""
"""In the place of a repository's path: the runner's own folder for a PM."""


class InspectRepository(Model):
    type: Literal["inspect_repository"] = "inspect_repository"
    path: str
    base: Branch | None = None
    moved_from: str | None = None
    """Where it was before. The attempts that began there follow it."""
    taken: list[str] = []
    """Where other projects are. The server will refuse a move there, so no attempt makes it."""


class FirstShell(Model):
    title: str
    command: str = ""
    """What it runs, once that is trusted, in place of the user's shell."""


class Start(Model):
    type: Literal["start"] = "start"
    repository: str
    ticket: Id
    title: str
    """What follows the ticket's key in the name of its branch."""
    base: Branch
    start_from: str | None
    in_checkout: bool = False
    """In the repository's own folder, with no worktree."""
    host: Id | None = None
    """The attempt in whose worktree it works, with none of its own."""
    shells: list[FirstShell] = []
    """Opened beside its agent, once the worktree is ready."""
    follows_remote: bool = False
    """It will merge by pull request, so it builds on the remote's base and not on the local one."""
    session: Id
    agent: str | None
    mode: Mode | None
    permissions: Permissions
    model: Handle | None = None
    conversation: Handle | None = None
    """One of the agent's own, to take over."""
    fallback_agent: str | None = None
    outfit: Outfit = Field(default_factory=Outfit)
    prompt: str
    held: bool = False
    """Make the worktree ready, and launch no agent until there is a message for it."""
    playbook: Playbook | None = None


class Image(Model):
    id: str = Field(pattern=r"^[0-9a-f]{64}$")
    media_type: ImageType
    data: str
    """In base64."""


class Send(Model):
    type: Literal["send"] = "send"
    text: str
    images: list[Image] = []
    is_nudge: bool = False
    """It has a stuck agent go on with its step."""


class Unsend(Model):
    type: Literal["unsend"] = "unsend"
    line: str


class Decide(Model):
    """The answer to one of an agent's requests."""

    type: Literal["decide"] = "decide"
    request: str
    allow: bool
    holds_for: Literal["once", "session", "project"] = "once"
    text: str = ""


class Configure(Model):
    """What is left out stays as it is."""

    type: Literal["configure"] = "configure"
    agent: str | None = None
    mode: Mode | None = None
    model: Handle | None = None
    permissions: Permissions | None = None


class Confirm(Model):
    """It changes nothing. Like any order, it ends an attempt that its runner does not know."""

    type: Literal["confirm"] = "confirm"


class Suspend(Model):
    type: Literal["suspend"] = "suspend"


class Press(Model):
    """Keys for the agent's terminal, as a person would type them there."""

    type: Literal["press"] = "press"
    keys: str


class Pause(Model):
    """Ends the agent's process, and keeps its messages. It does nothing to an agent at rest."""

    type: Literal["pause"] = "pause"
    reason: str
    until: float | None = None
    """By default, until it is resumed."""


class Resume(Model):
    type: Literal["resume"] = "resume"


class Interrupt(Model):
    type: Literal["interrupt"] = "interrupt"


class Stop(Model):
    type: Literal["stop"] = "stop"


class OpenShell(Model):
    type: Literal["open_shell"] = "open_shell"
    session: Id
    title: str


class StopSide(Model):
    type: Literal["stop_side"] = "stop_side"
    session: Id
    close: bool


UpdateStep = Literal["merge", "rebase", "continue", "abort"]


class Update(Model):
    """Bring the base into the attempt's branch."""

    type: Literal["update"] = "update"
    step: UpdateStep = "merge"
    hand_conflicts_to_agent: bool
    keep_conflicts: bool = False
    """Leave a merge's conflicts in the worktree for a person. A rebase always does."""
    new_base: Branch | None = None


class Merge(Model):
    type: Literal["merge"] = "merge"
    message: str
    strategy: MergeStrategy
    only_versions: list[str] = []
    """If there are any, the worktree must be exactly one of them."""
    with_tests: bool = False
    """The merged result must pass all of the project's tests, and not only its [ci]."""


class Abandon(Model):
    type: Literal["abandon"] = "abandon"


class Restore(Model):
    type: Literal["restore"] = "restore"


class ReadChanges(Model):
    type: Literal["read_changes"] = "read_changes"
    known: Digest | None = None
    """The name of the server's reading. With it, the answer may be that this stands."""


class ReadTerminal(Model):
    type: Literal["read_terminal"] = "read_terminal"


AttemptOrder = (
    Start
    | Send
    | Decide
    | Interrupt
    | Pause
    | Resume
    | Stop
    | Update
    | Merge
    | Abandon
    | Restore
    | Prepare
    | Rewind
    | Revert
    | PullOrder
    | AssignmentOrder
    | EnterPhase
)
Adjustment = Unsend | Configure | Suspend | Press
"""Like a question, it is of use only now, and only its caller hears if it fails."""
Question = ReadChanges | ReadTerminal
Order = Annotated[
    InspectRepository
    | AttemptOrder
    | ControlRuns
    | GrantTrust
    | ProposeProjectFile
    | ReadDefinitions
    | WriteDefinition
    | FolderOrder
    | Question
    | FileQuestion
    | WorktreeQuestion
    | ListConversations
    | ReviewOrder
    | Adjustment
    | Confirm
    | Errand
    | Action
    | CallOffAction
    | CheckServer
    | OpenShell
    | StopSide,
    Field(discriminator="type"),
]  # fmt: skip


class Command(Model):
    id: Id
    """Also the id of the job that a client awaits."""
    attempt: Id | None
    number: int
    """Its place among the attempt's commands. Questions have 0, and wait for nothing."""
    order: Order
    by: str | None
    """Who asked; None if they have lost the right since. The runner checks that it serves them."""
    correlation: str = Field(default_factory=current_correlation)


class CommandPage(Model):
    commands: list[Command]
    next: str | None
    owner: str | None = None
    """The id of the runner's owner, which an import changes."""
