"""The log's events are listed by ticket, name, project, and both, so a filter reads its own."""

import heapq
from collections.abc import Iterator

from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.tasks import News
from towline.store.transaction import Transaction

_MOST_AT_ONCE = 500


class TicketsEvent(Record):
    kind = "tickets_event"

    ticket: str
    event: str
    name: str | None = None

    @property
    def ref(self) -> Ref[TicketsEvent]:
        return Partition(TicketsEvent, self.ticket)[self.event]


class ListedEvent(Record):
    kind = "listed_event"

    project: str
    name: str
    """Either is empty in the list of all that have the other."""
    event: str

    @property
    def ref(self) -> Ref[ListedEvent]:
        return _list_of(self.project, self.name)[self.event]


def list_event(tx: Transaction, news: News, until: float | None) -> None:
    lists = [("", news.name)]
    if news.project:
        lists += [(news.project, ""), (news.project, news.name)]
    for project, name in lists:
        tx.append(ListedEvent(project=project, name=name, event=news.id, expires_at=until))
    if news.ticket:
        tx.append(TicketsEvent(ticket=news.ticket, event=news.id, name=news.name, expires_at=until))


def ids_of(
    reader: Reader, names: list[str] | None, project: str, ticket: str, after: str | None, page: int
) -> Iterator[str]:
    """Newest first, and read as the caller goes on, who expects to take a `page` and one more."""
    if not ticket:
        lists = [_list_of(project, name) for name in ([""] if names is None else names)]
        each = (_newest_first(reader, one, after, page // len(lists) + 1) for one in lists)
        return heapq.merge(*((one.event for one in listed) for listed in each), reverse=True)
    if project not in ("", ticket.rpartition("-")[0]):
        return iter(())
    its = _newest_first(reader, Partition(TicketsEvent, ticket), after, page + 1)
    return (one.event for one in its if names is None or one.name in (None, *names))


def _list_of(project: str, name: str) -> Partition[ListedEvent]:
    return Partition(ListedEvent, f"{project}#{name}")


def _newest_first[Listed: (TicketsEvent, ListedEvent)](
    reader: Reader, listed: Partition[Listed], after: str | None, at_once: int
) -> Iterator[Listed]:
    while True:
        page = reader.page(listed, limit=at_once, after=after, descending=True)
        yield from page.items
        if page.next is None or not page.items:  # Those have expired, and so have all older ones.
            return
        after, at_once = page.next, min(2 * at_once, _MOST_AT_ONCE)
