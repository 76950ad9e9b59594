"""What Towline asks of a forge. A flavour says only how its own API puts each."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

from towline.errors import Upstream
from towline.forges.client import Client
from towline.forges.facts import (
    Author,
    Capabilities,
    Check,
    FailedRun,
    File,
    Issue,
    NewPull,
    Pull,
    PullEdit,
    PullLine,
    Release,
    Remark,
)
from towline.protocol.base import MergeStrategy

LATEST = 20


class NotNow(Upstream):
    """The forge will not merge it as things stand, as for want of an approval."""

    code = "forge_not_ready"


class DeviceFlow(NamedTuple):
    code_path: str
    token_path: str
    scope: str


class SignInHelp(NamedTuple):
    """`make types` hands this to the web app."""

    name: str
    hosts: tuple[str, ...]
    """The well-known ones, the most usual first."""
    token: str
    """What a token must allow."""


class Forge(ABC):
    label: ClassVar[str]
    sign_in: ClassVar[SignInHelp]
    capabilities: ClassVar[Capabilities]
    device_flow: ClassVar[DeviceFlow | None] = None
    headers: ClassVar[Mapping[str, str]] = {}

    def __init__(self, client: Client, repository: str) -> None:
        self.client = client
        self.repository = repository

    @staticmethod
    @abstractmethod
    def api_of(url: str) -> str:
        """From the address of its web pages."""

    @abstractmethod
    def account(self) -> Author: ...

    @abstractmethod
    def may_write(self, author: Author) -> bool:
        """Whether they can push to the repository. Anyone else is a stranger."""

    # Pull requests

    @abstractmethod
    def open_pulls(self) -> Iterator[PullLine]: ...

    @abstractmethod
    def changed_pulls(self) -> Iterator[PullLine]:
        """Open or not, the one that changed last first, read LATEST at a time."""

    @abstractmethod
    def open_pull_of(self, branch: str, base: str) -> Pull | None:
        """Never one from a fork, and never a closed one."""

    @abstractmethod
    def pull(self, number: int) -> Pull: ...

    @abstractmethod
    def create_pull(self, new: NewPull) -> Pull: ...

    @abstractmethod
    def edit_pull(self, pull: Pull, edit: PullEdit) -> None: ...

    @abstractmethod
    def close_pull(self, pull: Pull) -> None: ...

    @abstractmethod
    def is_behind(self, pull: Pull) -> bool:
        """Whether its base has commits that its head lacks."""

    @abstractmethod
    def remarks(self, pull: Pull) -> list[Remark]: ...

    @abstractmethod
    def patch(self, number: int) -> str: ...

    @abstractmethod
    def merge(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        """Only at `pull.head`. Raises NotNow."""

    def merge_when_ready(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        """Turns on the forge's auto-merge. Raises NotNow if this repository has none."""
        raise NotNow(f"{self.label} has no auto-merge.")

    def queue_state(self, pull: Pull) -> Literal["no_queue", "outside", "queued"]:
        return "no_queue"

    def enqueue(self, pull: Pull, strategy: MergeStrategy) -> None:
        raise NotNow(f"{self.label} has no merge queue.")

    @abstractmethod
    def hold_back(self, pull: Pull) -> None:
        """Takes it out of the queue, and turns auto-merge off. Harmless if neither is on."""

    # CI

    @abstractmethod
    def checks(self, pull: Pull, *, is_early: bool = False) -> list[Check]:
        """Of its head. What is not known to have passed is pending.

        While it `is_early`, nothing follows from there being none, so that need not be made sure.
        """

    @abstractmethod
    def has_checks(self, branch: str) -> bool: ...

    @abstractmethod
    def log(self, job: str) -> str: ...

    def rerun(self, jobs: list[str]) -> None:
        raise Upstream(f"{self.label} cannot run a job again through its API.")

    @abstractmethod
    def failed_runs(self, branch: str) -> list[FailedRun]:
        """The latest few, newest first."""

    # Issues, releases and files

    @abstractmethod
    def issues(self, since: str | None) -> Iterator[Issue]:
        """Those changed since that time, open or not. Without one, the open ones."""

    @abstractmethod
    def issue(self, number: int) -> Issue: ...

    @abstractmethod
    def set_issue_state(self, number: int, state: Literal["open", "done", "wont_do"]) -> None: ...

    @abstractmethod
    def comment(self, on: Literal["issue", "pull"], number: int, text: str) -> None: ...

    @abstractmethod
    def releases(self) -> list[Release]:
        """The latest few that are published, newest first."""

    @abstractmethod
    def default_branch(self) -> str: ...

    @abstractmethod
    def read_file(self, path: str, branch: str) -> File | None: ...

    @abstractmethod
    def create_branch(self, name: str, start: str) -> None:
        """Harmless if it exists."""

    @abstractmethod
    def write_file(self, path: str, branch: str, file: File, message: str) -> None:
        """`file.version` is that of the file that it replaces."""

    # Webhooks

    @abstractmethod
    def register_hook(self, url: str, secret: str) -> None:
        """In place of any with the same address."""

    @abstractmethod
    def remove_hook(self, url: str) -> None: ...


def author_of(user: Mapping[str, Any] | None, name: str = "login") -> Author:
    """An account that has been deleted has none."""
    return Author(id=str(user["id"]), login=user[name]) if user else Author(id="", login="ghost")
