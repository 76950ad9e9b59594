"""Turns committed changes into live updates for pages, and doorbells for runners."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

from towline.accounts.credentials import Device
from towline.accounts.users import User, UserView
from towline.attempts.records import Attempt
from towline.attempts.views import AttemptView
from towline.definitions.listings import Listing
from towline.documents.records import Document, Folder
from towline.inbox.items import Item, describe_item
from towline.live.connections import (
    CONNECTIONS,
    MAX_FRAME_BYTES,
    Connection,
    disconnect,
    push,
    still_welcome,
)
from towline.live.frames import RecordUpdate
from towline.live.terminals import may_go_on
from towline.notes.notes import Note
from towline.pm.records import Deed, Manager
from towline.projects.records import Project, ProjectView, is_a_pms
from towline.protocol.presence import Doorbell
from towline.review.records import Review
from towline.review.views import ReviewChanged
from towline.runners.access import Access
from towline.runners.mailbox import WaitingCommand
from towline.runners.records import Runner
from towline.runs.records import Runs, RunsView
from towline.services import Services
from towline.sessions.entries import StoredEntry
from towline.sessions.records import Session, SessionView
from towline.sessions.transcript import describe_entry
from towline.store.feed import Change
from towline.store.holds import Hold
from towline.store.records import Record, team_of
from towline.store.store import Store
from towline.tickets.board import TallyView, describe_card
from towline.tickets.records import Card, Tally, stored_tickets
from towline.tickets.timeline import Moment, describe_moment
from towline.views import View
from towline.watches.watches import Watching
from towline.workflows.records import Workflow
from towline.workflows.watching import Pulse
from towline.workspaces.grid import Grid


@dataclass(frozen=True)
class _Live[R: Record]:
    record: type[R]
    view: Callable[[R, Access], View | None]
    id: Callable[[R], str]
    ticket: Callable[[R], str | None] = lambda _: None
    """If it gives a key, only the pages that watch that ticket get the update."""
    run: Callable[[R], str | None] = lambda _: None
    """The same, for a workflow's run."""
    user: Callable[[R], str | None] = lambda _: None
    """If it gives an id, only that person's pages get the update."""
    parts: Callable[[R], list[R]] = lambda record: [record]
    """For a row that holds several."""


@dataclass(frozen=True, eq=False)
class _Changed:
    live: _Live[Any]
    record: Any
    version: int
    deleted: bool


def _for_all[R: Record](view: Callable[[R], View]) -> Callable[[R, Access], View]:
    return lambda record, _: view(record)


_OWN: list[type[Any]] = [Manager, Deed, Watching, Note]
_LIVE: list[_Live[Any]] = [
    _Live(User, _for_all(UserView.of), lambda r: r.id),
    _Live(Project, _for_all(ProjectView.of), lambda r: r.key),
    _Live(Runner, lambda r, access: access.describe(r), lambda r: r.id),
    _Live(Tally, _for_all(TallyView.of), lambda r: r.project),
    _Live(Card, describe_card, lambda r: r.key),
    _Live(Item, describe_item, lambda r: r.id, user=lambda r: r.request.only_for),
    _Live(Attempt, _for_all(AttemptView.of), lambda r: r.id, lambda r: r.ticket),
    _Live(Session, _for_all(SessionView.of), lambda r: r.id, lambda r: r.ticket),
    _Live(
        StoredEntry,
        _for_all(describe_entry),
        lambda r: f"{r.session}:{r.number}",
        lambda r: r.ticket,
        parts=StoredEntry.unpacked,
    ),
    _Live(Runs, _for_all(RunsView.of), lambda r: r.attempt, lambda r: r.ticket),
    _Live(Review, _for_all(ReviewChanged.of), lambda r: r.attempt, lambda r: r.ticket),
    _Live(Moment, _for_all(describe_moment), lambda r: r.id, lambda r: r.ticket),
    _Live(Workflow, lambda *_: None, lambda r: r.id),
    _Live(Document, lambda *_: None, lambda r: r.key),
    _Live(Folder, lambda *_: None, lambda r: r.project),
    _Live(Grid, lambda *_: None, lambda r: r.user),
    _Live(Listing, lambda *_: None, lambda r: r.runner),
    *(_Live(own, lambda *_: None, lambda r: r.user, user=lambda r: r.user) for own in _OWN),
    _Live(Pulse, lambda *_: None, lambda r: r.run, run=lambda r: r.run),
]
_BY_KIND = {live.record.kind: live for live in _LIVE}
PUBLISHED_KINDS = frozenset({*_BY_KIND, WaitingCommand.kind, Device.kind, Hold.kind})
_FRAME = '{"type":"updates","updates":[%s]}'
_ROOM = MAX_FRAME_BYTES - len(_FRAME)


def publish(services: Services, changes: Iterable[Change]) -> None:
    by_team: defaultdict[str, list[Change]] = defaultdict(list)
    for change in changes:
        if change.row.kind in PUBLISHED_KINDS:
            by_team[team_of(change.row.key)].append(change)
    for team, team_changes in by_team.items():
        commanded = _commanded_runners(team_changes)
        access_changed = any(row.kind in (User.kind, Device.kind) for row, _ in team_changes)
        is_importing = any(map(_begins_an_import, team_changes))
        frames_for = _frames_by_page(services, team, team_changes)
        for connection in list(services.store(team).each(CONNECTIONS)):
            if is_importing:  # It connects again afterwards, and reads once what has come.
                services.sockets.close(connection.socket)
                disconnect(services, connection.socket)
                continue
            if connection.viewing:
                if access_changed or any(row.kind == Runner.kind for row, _ in team_changes):
                    may_go_on(services, connection)
                continue
            if connection.holder.runner is None:
                frames = frames_for(connection)
            else:
                frames = [Doorbell().model_dump_json()] * (connection.holder.runner in commanded)
            if (frames or access_changed) and still_welcome(services, connection):
                push(services, connection, frames)


def _begins_an_import(change: Change) -> bool:
    is_a_hold = change.row.kind == Hold.kind and not change.deleted
    return is_a_hold and Hold.model_validate_json(change.row.body).reason == "import"


def _commanded_runners(changes: list[Change]) -> set[str]:
    return {
        WaitingCommand.model_validate_json(row.body).runner
        for row, deleted in changes
        if row.kind == WaitingCommand.kind and not deleted
    }


def _frames_by_page(
    services: Services, team: str, changes: list[Change]
) -> Callable[[Connection], list[str]]:
    """Each record is parsed once, and described once for each person whose page shows it."""

    @cache
    def newest() -> list[_Changed]:
        found = dict[tuple[str, str], _Changed]()
        for row, deleted in sorted(changes, key=lambda one: (one.row.version, one.deleted)):
            if live := _BY_KIND.get(row.kind):
                for record in live.parts(live.record.model_validate_json(row.body)):
                    found[row.kind, live.id(record)] = _Changed(live, record, row.version, deleted)
        return list(found.values())

    @cache
    def place_of(user: str) -> tuple[Store, Access]:
        return (store := services.store_for_request(team, user)), Access(store)

    @cache
    def text_for(changed: _Changed, user: str) -> str | None:
        return _describe(changed, *place_of(user))

    def frames_for(page: Connection) -> list[str]:
        shown = (changed for changed in newest() if _is_shown(changed, page))
        return list(_frames(filter(None, (text_for(one, page.holder.user) for one in shown))))

    return frames_for


def _is_shown(changed: _Changed, page: Connection) -> bool:
    ticket, run = changed.live.ticket(changed.record), changed.live.run(changed.record)
    return (not ticket or page.watches(ticket)) and run in (None, page.run)


def _describe(changed: _Changed, store: Store, access: Access) -> str | None:
    """As that person may see it, if they may."""
    live, record = changed.live, changed.record
    if record.is_hidden_from(access.user) or live.user(record) not in (None, access.user):
        return None
    if (ticket := live.ticket(record)) and is_a_pms(ticket) and not stored_tickets(store, [ticket]):
        return None
    # Validating would try each kind of view on the value, at five times the cost of all the rest.
    update = RecordUpdate.model_construct(
        kind=record.kind,
        id=live.id(record),
        version=changed.version,
        deleted=changed.deleted,
        value=None if changed.deleted else cast(Any, live.view(record, access)),
    )
    text = update.model_dump_json()
    is_too_large = len(text.encode()) > _ROOM
    return update.model_copy(update={"value": None}).model_dump_json() if is_too_large else text


def _frames(updates: Iterable[str]) -> Iterator[str]:
    batch: list[str] = []
    used = 0
    for update in updates:
        size = len(update.encode()) + 1
        if batch and used + size > _ROOM:
            yield _FRAME % ",".join(batch)
            batch, used = [], 0
        batch.append(update)
        used += size
    if batch:
        yield _FRAME % ",".join(batch)
