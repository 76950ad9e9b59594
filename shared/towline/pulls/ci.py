"""A repository's CI: its forge's own checks, and those of the integrations that build it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from towline.errors import Busy, TowlineError
from towline.extensions.calling import calling
from towline.extensions.connections import Connection, turned_on
from towline.extensions.interface import CiProvider
from towline.forges.client import Away, LoginRefused, Refused
from towline.forges.connections import Repository
from towline.forges.facts import Check, Pull
from towline.forges.forge import Forge
from towline.services import Services
from towline.store.records import Record, Ref
from towline.store.store import Store
from towline.store.transaction import Transaction

_FRESH_SECONDS = 600
_CALL_SECONDS = 6
"""The visit's own time runs meanwhile."""
_OF_A_PROVIDER = "via "


class Pipelines(Record):
    """Kept, so that a provider that is away holds up only the repositories that it builds."""

    kind = "ci_pipelines"

    about: str
    names: list[str]
    connection: str
    read_at: float

    @property
    def ref(self) -> Ref[Pipelines]:
        return Pipelines.at(self.about)


class Ci:
    def __init__(
        self, services: Services, store: Store, repository: Repository, forge: Forge
    ) -> None:
        self._services, self._store = services, store
        self._repository, self._forge = repository, forge

    @property
    def is_all_on_the_forge(self) -> bool:
        return not self._providers

    def checks(self, pull: Pull, *, is_early: bool = False) -> list[Check]:
        own = self._forge.checks(pull, is_early=is_early)
        others = [check for one in self._providers for check in self._checks_of(*one, pull.head)]
        # A provider reports its builds to the forge as well, later and without their logs.
        pages = {check.url.partition("#")[0] for check in others if check.url}
        return [one for one in own if (one.url or "").partition("#")[0] not in pages] + others

    def has_checks(self, branch: str) -> bool:
        for connection, pipelines in self._providers:
            with self._calling(connection.name) as provider:
                if provider.has_checks(pipelines or [], branch):
                    return True
        return self._forge.has_checks(branch)

    def log(self, job: str) -> str:
        if not job.startswith(_OF_A_PROVIDER):
            return self._forge.log(job)
        _, name, job = job.split(" ", 2)
        with self._calling(name) as provider:
            return provider.log(job)

    def rerun(self, jobs: list[str]) -> None:
        if own := [job for job in jobs if not job.startswith(_OF_A_PROVIDER)]:
            self._forge.rerun(own)
        for _, name, job in (job.split(" ", 2) for job in jobs if job not in own):
            with self._calling(name) as provider:
                provider.rerun(job)

    @cached_property
    def _providers(self) -> list[tuple[Connection, list[str] | None]]:
        """Each with its pipelines, or None if those have never been read."""
        on = (one for one, declared in turned_on(self._store) if issubclass(declared, CiProvider))
        found = ((connection, self._pipelines_of(connection)) for connection in on)
        return [(connection, pipelines) for connection, pipelines in found if pipelines != []]

    def _pipelines_of(self, connection: Connection) -> list[str] | None:
        host, path = self._repository.connection.host, self._repository.path
        about, now = f"{connection.name} {host}/{path}", self._store.now
        known = self._store.get(Pipelines.at(about))
        if known and known.connection == connection.id and now < known.read_at + _FRESH_SECONDS:
            return known.names
        try:
            with self._calling(connection.name) as provider:
                names = provider.pipelines(host, path)
        except Away, Refused:
            return known.names if known else None
        read = Pipelines(about=about, names=names, connection=connection.id, read_at=now)
        self._store.transact(partial(_keep, read))
        return names

    def _checks_of(
        self, connection: Connection, pipelines: list[str] | None, commit: str
    ) -> list[Check]:
        """What cannot be read is pending, and the rest of the visit goes on."""
        why = "Its pipelines cannot be read."
        try:
            if pipelines:
                with self._calling(connection.name) as provider:
                    checks = provider.checks(pipelines, commit)
                for check in checks:
                    check.job = check.job and f"{_OF_A_PROVIDER}{connection.name} {check.job}"
                return checks
        except (Away, Refused) as error:
            why = str(error)
        return [Check(name=connection.title, state="pending", summary=why)]

    @contextmanager
    def _calling(self, name: str) -> Iterator[CiProvider[Any]]:
        """Its refused token or rate limit must not be taken for the forge's."""
        try:
            with calling(self._services, self._store, name) as live:
                assert isinstance(live, CiProvider)
                live.client.allow(_CALL_SECONDS)
                yield live
        except Busy, Refused:
            raise
        except LoginRefused as error:
            raise Refused(str(error), 401) from error
        except TowlineError as error:
            raise Away(str(error)) from error


def _keep(read: Pipelines, tx: Transaction) -> None:
    tx.get(read.ref)
    tx.put(read.model_copy())
