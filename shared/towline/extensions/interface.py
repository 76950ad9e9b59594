"""What an integration declares. An instance is a connection, for the length of one call."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args, get_type_hints

import httpx2
from pydantic import AfterValidator, Field, StringConstraints

from towline.forges.client import Client
from towline.forges.facts import Check
from towline.outside import web_address
from towline.services import Services
from towline.store.store import Store
from towline.views import Input, Name, View

Role = Literal["node", "trigger", "tool"]


Address = Annotated[Name, AfterValidator(web_address)]
"""A host is taken to speak HTTPS."""
Secret = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{1,2000}$"),
    Field(json_schema_extra={"format": "password"}),
]
"""It is stored encrypted, and never shown again."""


@dataclass(frozen=True)
class Api:
    url: str
    token: str
    scheme: str = "Bearer"
    """What stands before the token in the Authorization header."""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Look:
    """One call of a trigger."""

    project: str | None
    since: float | None
    """It has seen all that is older. None at the first look, and once a day."""


class Found(View):
    """What a trigger gives. A run starts once for each `id`, and reads it as `trigger`."""

    id: str
    title: str
    ticket: str | None = None


@dataclass(frozen=True)
class Notice:
    title: str
    body: str
    url: str
    user: str
    item: str | None
    """The Inbox item that it tells of."""


@dataclass(frozen=True)
class Operation:
    name: str
    title: str
    help: str
    takes: type[Input]
    gives: type[View]


def _offered[M: Callable[..., Any]](role: Role, title: str) -> Callable[[M], M]:
    def mark(method: M) -> M:
        vars(method).setdefault("roles", {})[role] = title
        return method

    return mark


def node[M: Callable[..., Any]](title: str) -> Callable[[M], M]:
    """A step, `NAME.METHOD`. It takes its settings and gives its outputs."""
    return _offered("node", title)


def trigger[M: Callable[..., Any]](title: str) -> Callable[[M], M]:
    """`on.NAME.METHOD`. It takes its settings and a `Look`, and yields what it has `Found`."""
    return _offered("trigger", title)


def tool[M: Callable[..., Any]](method: M) -> M:
    """For agents, as `NAME_METHOD`. No person is asked, so it must change nothing."""
    return _offered("tool", "")(method)


class Integration[F: Input](ABC):
    """A subclass's docstring is what Settings says of it."""

    title: ClassVar[str]
    form: type[F]
    """The fields of its connection, each a text."""
    recipient: ClassVar[str] = ""
    """If it has `notify`: what a person enters to be reached, such as "Your phone number"."""
    kinds: ClassVar[Mapping[str, Any]] = {}
    """Further nodes, each a `Kind`, for work that needs its step's transaction."""

    def __init__(
        self, name: str, fields: F, services: Services, store: Store, http: httpx2.Client
    ) -> None:
        self.name, self.fields, self.services, self.store = name, fields, services, store
        api = self.api()
        self.client = Client(
            http,
            api.url,
            api.token,
            api.headers,
            clock=services.clock,
            scheme=api.scheme,
            judge=self.judge,
        )

    @abstractmethod
    def api(self) -> Api: ...

    @abstractmethod
    def account(self) -> str:
        """Tries the connection, and says whose it is."""

    def judge(self, response: httpx2.Response, body: bytes) -> None:
        """Raises for an answer whose status does not say what is wrong."""

    def notify(self, address: str, notice: Notice) -> None:
        raise NotImplementedError

    @classmethod
    def workflow(cls, name: str) -> dict[str, Any] | None:
        """The document that a project is given when it takes the integration into use."""
        return None


class CiProvider[F: Input](Integration[F]):
    """Its checks count for a pull request as the forge's own do."""

    @abstractmethod
    def pipelines(self, host: str, repository: str) -> list[str]:
        """Those that build it, by names of its own. With none, no commit is asked about."""

    @abstractmethod
    def checks(self, pipelines: list[str], commit: str) -> list[Check]:
        """What is not known to have passed is pending."""

    @abstractmethod
    def has_checks(self, pipelines: list[str], branch: str) -> bool: ...

    @abstractmethod
    def log(self, job: str) -> str: ...

    @abstractmethod
    def rerun(self, job: str) -> None: ...


Declared = type[Integration[Any]]


@cache
def operations_of(declared: Declared, role: Role) -> dict[str, Operation]:
    found = {}
    for name, method in inspect.getmembers(declared, inspect.isfunction):
        if (title := getattr(method, "roles", {}).get(role)) is not None:
            takes, *_, gives = get_type_hints(method).values()
            gives = get_args(gives)[0] if role == "trigger" else gives
            found[name] = Operation(name, title, inspect.getdoc(method) or title, takes, gives)
    return found
