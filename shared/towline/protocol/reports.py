"""What a runner tells the API. Reports are numbered, and each is recorded once."""

from typing import Annotated, Literal

from pydantic import Field

from towline.protocol.actions import ActionNoted
from towline.protocol.base import Billing, Failure, Instant, Mode, Model, Permissions
from towline.protocol.changes import Changes, Digest
from towline.protocol.conversations import ConversationsListed
from towline.protocol.correlation import current_correlation
from towline.protocol.definitions import DefinitionsRead
from towline.protocol.documents import FolderFact
from towline.protocol.files import FileFact
from towline.protocol.playbooks import ArtifactWritten
from towline.protocol.pulls import Published
from towline.protocol.review import ReviewFact
from towline.protocol.runs import RunFact
from towline.protocol.tools import ServerChecked
from towline.protocol.trust import TrustAsked, TrustSettled
from towline.protocol.worktrees import WorktreeMeasured

MAX_ENTRY_CHARACTERS = 500_000
MAX_UPLOAD_BYTES = 8 * 1024 * 1024

MAX_SIDES = 20

Purpose = Literal["agent", "shell", "run"]
SessionStatus = Literal[
    "queued",
    "starting",
    "working",
    "needs_you",
    "idle",
    "paused",
    "suspended",
    "interrupted",
    "stopped",
    "exited",
    "failed",
]
Outcome = Literal["merged", "abandoned", "not_started"]
EntryKind = Literal["user", "agent", "thinking", "tool", "result", "plan", "notice", "error", "raw"]
TextFormat = Literal["text", "markdown", "diff"]
"""A diff is, for each file, a line `+++ PATH` and then its hunks."""
RequestKind = Literal["permission", "question", "plan", "dialog"]


class Usage(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(**{name: value + getattr(other, name) for name, value in self})

    def __sub__(self, other: Usage) -> Usage:
        return Usage(**{name: max(value - getattr(other, name), 0) for name, value in self})


class AgentRequest(Model):
    id: str
    kind: RequestKind = "permission"
    title: str
    detail: str
    format: TextFormat = "text"
    options: list[str] = []
    """A question's."""
    repeatable: bool = False
    """Whether an approval can hold for later requests like it."""


class Offer(Model):
    name: str
    description: str


class Offers(Model):
    """What an agent says that it has."""

    models: list[Offer] = []
    commands: list[Offer] = []


class SessionState(Model):
    """All that is observed of a session. Each one replaces the last."""

    status: SessionStatus = "starting"
    detail: str = ""
    """What the agent is doing, what it waits for, or why it failed."""
    has_run: bool = False
    """Whether the agent's program was ever launched."""
    exit_code: int | None = None
    """That of its last launch, once over. Negative for a signal."""
    agent: str | None = None
    mode: Mode | None = None
    is_plain: bool = False
    """A plain program has no turns to interrupt, and no model or permissions to set."""
    version: str | None = None
    billing: Billing | None = None
    conversation: str | None = None
    """The agent's own id for it."""
    model: str | None = None
    permissions: Permissions | None = None
    context_used: int | None = None
    context_size: int | None = None
    resumes_at: Instant | None = None
    """When a pause for a usage limit ends."""
    silent_since: Instant | None = None
    """Set once it has worked for long with no sign of life."""
    requests: list[AgentRequest] = []
    queued_messages: list[str] = []
    usage: Usage = Field(default_factory=Usage)


class Entry(Model):
    """One step of a conversation."""

    kind: EntryKind
    text: str
    title: str = ""
    """For a tool call, one line such as "Edit src/app.py"."""
    call: str | None = None
    """Ties a tool call to its result."""
    failed: bool = False
    format: TextFormat = "text"
    images: list[str] = []


class RepositoryFacts(Model):
    path: str
    name: str
    base: str
    remote: str | None = None
    """As https://host/owner/name or ssh://host/owner/name, with no credentials."""


class CommandDone(Model):
    """Acknowledges a command. It follows the reports of everything that the command did."""

    type: Literal["command_done"] = "command_done"
    command: str
    number: int
    failure: Failure | None = None


class CommandWaits(Model):
    """What a command that can take long is doing. Stop calls it off meanwhile."""

    type: Literal["command_waits"] = "command_waits"
    command: str
    number: int
    detail: str = Field(max_length=300)


class RepositoryInspected(Model):
    type: Literal["repository_inspected"] = "repository_inspected"
    command: str
    facts: RepositoryFacts


class WorktreeReady(Model):
    type: Literal["worktree_ready"] = "worktree_ready"
    path: str
    branch: str
    base: str


class WorktreeMissing(Model):
    type: Literal["worktree_missing"] = "worktree_missing"


class WorktreeRemoved(Model):
    type: Literal["worktree_removed"] = "worktree_removed"


class LedgerLost(Model):
    """The runner has begun a new one, and knows no attempt from before."""

    type: Literal["ledger_lost"] = "ledger_lost"


class AttemptEnded(Model):
    type: Literal["attempt_ended"] = "attempt_ended"
    outcome: Outcome
    commit: str | None = None
    failure: Failure | None = None
    """Why it did not start, or why a merged attempt's worktree is still there."""


class SessionChanged(Model):
    type: Literal["session_changed"] = "session_changed"
    session: str | None = None
    """By default, the attempt's agent."""
    state: SessionState


class SideOpened(Model):
    type: Literal["side_opened"] = "side_opened"
    session: str = Field(pattern=r"^[0-9a-z-]{1,64}$")
    purpose: Purpose
    title: str


class SideClosed(Model):
    type: Literal["side_closed"] = "side_closed"
    session: str


class EntryAdded(Model):
    type: Literal["entry_added"] = "entry_added"
    number: int = Field(gt=0)
    """Its place in the session's transcript."""
    entry: Entry


class OffersChanged(Model):
    type: Literal["offers_changed"] = "offers_changed"
    offers: Offers


class ChangesRead(Model):
    type: Literal["changes_read"] = "changes_read"
    changes: Changes
    name: Digest | None = None
    """Readings of one name are the same."""


class ChangesStand(Model):
    """A reading now would be the same as the one that the server knows."""

    type: Literal["changes_stand"] = "changes_stand"
    name: Digest


class TerminalRead(Model):
    type: Literal["terminal_read"] = "terminal_read"
    text: str


Fact = Annotated[
    CommandDone
    | CommandWaits
    | RepositoryInspected
    | WorktreeReady
    | RunFact
    | TrustAsked
    | TrustSettled
    | WorktreeMissing
    | WorktreeRemoved
    | AttemptEnded
    | LedgerLost
    | SessionChanged
    | ServerChecked
    | ActionNoted
    | FileFact
    | WorktreeMeasured
    | DefinitionsRead
    | FolderFact
    | ConversationsListed
    | SideOpened
    | SideClosed
    | EntryAdded
    | OffersChanged
    | ChangesRead
    | ChangesStand
    | ReviewFact
    | Published
    | ArtifactWritten
    | TerminalRead,
    Field(discriminator="type"),
]


class Report(Model):
    number: int
    at: Instant
    attempt: str | None
    fact: Fact
    correlation: str = Field(default_factory=current_correlation, max_length=100)


class ReportBatch(Model):
    spool: str = Field(pattern=r"^[0-9a-z]{1,64}$")
    """Names the numbering, which starts again if a runner's spool is lost."""
    reports: list[Report]


class ReportReceipt(Model):
    recorded: int
    """Every report up to this number may leave the spool."""


class UploadRequest(Model):
    size: int = Field(gt=0, le=MAX_UPLOAD_BYTES)


class Upload(Model):
    id: str
    url: str
    """PUT the batch there, with no token."""
