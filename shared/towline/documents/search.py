"""Lists documents, and finds them by their words."""

import heapq
import re
from collections.abc import Iterable
from itertools import islice

from pydantic import Field

from towline.documents.content import load
from towline.documents.index import DELETED, Entry, entries_that_may_have, holding
from towline.documents.kinds import kind_called
from towline.documents.recent import latest_first
from towline.documents.records import Document, linked_to, links_of
from towline.documents.views import DocumentCard, cards_of
from towline.errors import Invalid
from towline.projects.records import find_project
from towline.protocol.letters import fold
from towline.store.reader import Reader
from towline.store.store import Store
from towline.tickets.records import find_ticket
from towline.views import Input, Name, Page

_PAGE_DOCUMENTS, _PAGE_HITS = 100, 20
_BEFORE_A_HIT, _EXCERPT_CHARACTERS = 40, 160


class DocumentSearch(Input):
    project: Name | None = None
    ticket: Name | None = Field(None, description="Only those that are linked to it.")
    q: str = Field("", max_length=200, description="Words that its title or text must all hold.")
    deleted: bool = False
    after: str | None = Field(None, pattern=r"^\d{1,6}$", description="The last page's `next`.")


def find_documents(reader: Store, wanted: DocumentSearch) -> Page[DocumentCard]:
    """The last changed first. Of those that a search finds, first those with it in their title."""
    opened, words = dict[str, float | None](), re.findall(r"\w+", fold(wanted.q))
    start = int(wanted.after or 0)
    end = start + (_PAGE_HITS if words else _PAGE_DOCUMENTS)
    read: dict[Entry, Document] = {}

    def entry_of(document: Document) -> Entry:
        read[entry := Entry.of(document)] = document
        return entry

    own: Iterable[Entry] = ()
    if wanted.ticket:
        subject = find_ticket(reader, wanted.ticket).key
        opened = {link.document: link.opened_at for link in reader.each(links_of(subject))}
    elif wanted.project:
        subject = find_project(reader, wanted.project).key
        if words or wanted.deleted:
            own = sorted(entries_that_may_have(reader, subject, words + [DELETED] * wanted.deleted))
        else:
            own = map(entry_of, latest_first(reader, subject, end + 1))
    else:
        raise Invalid("Name a project or a ticket.")
    every = heapq.merge(own, sorted(map(entry_of, linked_to(reader, subject))))
    listed = (one for one in every if one.deleted == wanted.deleted)
    found = list(islice(holding(reader, listed, words), end + 1))
    documents = _documents_of(reader, found[start:end], read)
    cards = cards_of(reader, documents)
    for card, document in zip(cards, documents, strict=True):
        card.opened_at = opened.get(card.key)
        card.excerpt = _excerpt(reader, document, words) if words else ""
    return Page(items=cards, next=str(end) if end < len(found) else None)


def _documents_of(
    reader: Reader, entries: list[Entry], read: dict[Entry, Document]
) -> list[Document]:
    """In their order, without one that has been erased meanwhile."""
    rest = {one.ref: one for one in reader.get_many(e.document for e in entries if e not in read)}
    return [found for one in entries if (found := read.get(one) or rest.get(one.document))]


def _excerpt(reader: Reader, document: Document, words: list[str]) -> str:
    for line in kind_called(document.type).text(load(reader, document.content)).splitlines():
        folded = fold(line)
        if hits := [at for word in words if (at := folded.find(word)) >= 0]:
            start = max(min(hits) - _BEFORE_A_HIT, 0)
            return "…" * bool(start) + line[start : start + _EXCERPT_CHARACTERS].strip("# \t")
    return ""
