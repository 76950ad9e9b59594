"""What the parts of a running runner share."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from towline.protocol.base import Failure
from towline_runner.actions.under_way import UnderWay
from towline_runner.awake import Awake
from towline_runner.door.opening import Door
from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.keeper.client import KeeperClient
from towline_runner.ledger import Ledger, LedgerError
from towline_runner.link.api import Api
from towline_runner.link.drafts import Drafts
from towline_runner.machine import Settings, read_settings
from towline_runner.review.queue import MergeQueue
from towline_runner.runs.ports import Ports
from towline_runner.secrets.redactor import Redactor, redact
from towline_runner.secrets.store import SecretStore
from towline_runner.slots import Slots
from towline_runner.terminals.screens import Screens
from towline_runner.tools.lines import Lines
from towline_runner.trust.desk import TrustDesk
from towline_runner.trust.store import TrustStore

log = logging.getLogger(__name__)

_MESSAGE_CHARACTERS = 4000
_FILES_NAMED = 100


@dataclass(eq=False)
class Workshop:
    home: Home
    ledger: Ledger
    keeper: KeeperClient
    tasks: asyncio.TaskGroup
    """An error in any of these ends the runner, which then starts again from its ledger."""
    owner: str | None
    api: Api = field(init=False)
    lines: Lines = field(init=False, default_factory=Lines)
    drafts: Drafts = field(init=False)
    slots: Slots = field(init=False)
    awake: Awake = field(init=False)
    ports: Ports = field(init=False, default_factory=Ports)
    merges: MergeQueue = field(init=False, default_factory=MergeQueue)
    trust: TrustDesk = field(init=False)
    actions: UnderWay = field(init=False)
    door: Door = field(init=False)
    screens: Screens = field(init=False)
    on_moved_base: list[Callable[[], None]] = field(init=False, default_factory=list)
    work_changed: asyncio.Event = field(init=False, default_factory=asyncio.Event)
    """Set when an attempt's changes have been read, or a base has moved."""
    _last_good: Settings = field(init=False, default_factory=Settings)

    def __post_init__(self) -> None:
        self.slots = Slots(lambda: self.limits().slots)
        self.awake = Awake(lambda: self.limits().awake_seconds)
        self.actions = UnderWay(self.ledger)
        self.door = Door(self.home, self.tasks)
        self.screens = Screens(self.keeper)
        self.drafts = Drafts(self.redactor)
        self.trust = TrustDesk(
            TrustStore(self.home), self.ledger, self.tasks, lambda: self.grants().grant_from_web
        )

    @property
    def redactor(self) -> Redactor:
        """Reports and drafts pass through it by themselves. Anything else that leaves must too."""
        return self.ledger.redactor

    @property
    def secrets(self) -> SecretStore:
        return SecretStore(self.home, self.redactor.learn)

    def note_moved_base(self) -> None:
        self.work_changed.set()
        for listener in self.on_moved_base:
            listener()

    def grants(self) -> Settings:
        """For decisions on what is allowed: a broken file allows nothing."""
        self._last_good = read_settings(self.home)
        self._last_good.repositories.append(self.home.desk)
        return self._last_good

    def check_user(self, user: str | None) -> None:
        """A broken settings file does not keep the owner from stopping an agent."""
        if user is None:
            raise Refusal("user_removed", "Whoever asked for this may no longer do so.")
        if user != self.owner:
            self.grants().check_user(user)

    def limits(self) -> Settings:
        """For intervals and limits: a broken file changes nothing."""
        try:
            return self.grants()
        except Refusal:
            return self._last_good


def failure_of(error: Exception) -> Failure:
    if not isinstance(error, Refusal):
        log.warning("Unexpected error", exc_info=error)
        error = Refusal("runner_error", f"The runner failed: {type(error).__name__}: {error}")
    return Failure(
        code=error.code,
        message=clean(error.message, _MESSAGE_CHARACTERS),
        files=[clean(path, 300) for path in error.files[:_FILES_NAMED]],
    )


@contextmanager
def unasked(what: str) -> Iterator[None]:
    """For work that nobody waits for. Whoever asks for the same is told why it fails."""
    try:
        yield
    except LedgerError:
        raise
    except Exception as error:
        log.info("%s: %s", what, failure_of(error).message)


def clean(text: str, limit: int) -> str:
    """Text that JSON can carry, cut to a limit with a note of what is left out."""
    if len(text) > limit and len(text := redact(text)) > limit:
        text = f"{text[:limit]}… ({len(text) - limit:,} more characters)"
    return text.encode(errors="replace").decode()
