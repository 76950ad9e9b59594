"""What the parts of a running runner share."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from towline_runner.door.opening import Door
from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.keeper.client import KeeperClient
from towline_runner.ledger.ledger import Ledger
from towline_runner.machine.settings import Settings, read_settings
from towline_runner.screens.screens import Screens
from towline_runner.secrets.redactor import Redactor
from towline_runner.secrets.store import SecretStore
from towline_runner.trust.desk import TrustDesk
from towline_runner.trust.store import TrustStore
from towline_runner.workshop.api import Api
from towline_runner.workshop.awake import Awake
from towline_runner.workshop.drafts import Drafts
from towline_runner.workshop.lines import Lines
from towline_runner.workshop.merge_queue import MergeQueue
from towline_runner.workshop.ports import Ports
from towline_runner.workshop.slots import Slots
from towline_runner.workshop.under_way import UnderWay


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
        self._last_good.repositories = [*self._last_good.repositories, self.home.desk]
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
