"""Lists documents, and finds them by their words."""

import heapq
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from sys import getsizeof

from pydantic import Field

from towline.documents.content import load
from towline.documents.kinds import kind_called
from towline.documents.recent import age_of, latest_first
from towline.documents.records import Document, documents_of, linked_to, links_of
from towline.documents.views import DocumentCard, cards_of
from towline.errors import Invalid
from towline.projects.records import find_project
from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.transaction import Transaction
from towline.tickets.digests import fold
from towline.tickets.records import find_ticket
from towline.views import Input, Name, Page

_WORDS_BYTES = 300_000
_PAGE_DOCUMENTS, _PAGE_HITS = 100, 20
_BEFORE_A_HIT, _EXCERPT_CHARACTERS = 40, 160
_CACHED_BYTES = 32 * 1024 * 1024
_WORDS_READ_AT_ONCE = 100

_cache = Cache[str](_CACHED_BYTES)


class Words(Record):
    """Apart from the document, so that a search reads no blob and a list reads no words."""

    kind = "document_words"

    project: str
    number: int
    words: str

    @property
    def ref(self) -> Ref["Words"]:
        return words_ref(self.project, self.number)


class DocumentSearch(Input):
    project: Name | None = None
    ticket: Name | None = Field(None, description="Only those that are linked to it.")
    q: str = Field("", max_length=200, description="Words that its title or text must all hold.")
    deleted: bool = False
    after: str | None = Field(None, pattern=r"^\d{1,6}$", description="The last page's `next`.")


def index(tx: Transaction, document: Document, content: bytes) -> None:
    each_once = dict.fromkeys(re.findall(r"\w+", fold(kind_called(document.type).text(content))))
    words = " ".join(each_once).encode()[:_WORDS_BYTES].decode(errors="ignore")
    fresh = Words(project=document.project, number=document.number, words=words)
    if (known := tx.get(fresh.ref)) is None or known.words != words:
        tx.put(fresh)


def find_documents(reader: Reader, wanted: DocumentSearch) -> Page[DocumentCard]:
    """The last changed first. Of those that a search finds, first those with it in their title."""
    opened, words = dict[str, float | None](), re.findall(r"\w+", fold(wanted.q))
    start = int(wanted.after or 0)
    end = start + (_PAGE_HITS if words else _PAGE_DOCUMENTS)
    own: Iterable[Document] = ()
    if wanted.ticket:
        subject = find_ticket(reader, wanted.ticket).key
        opened = {link.document: link.opened_at for link in reader.each(links_of(subject))}
    elif wanted.project:
        subject = find_project(reader, wanted.project).key
        if words or wanted.deleted:
            own = sorted(reader.each(documents_of(subject)), key=age_of)
        else:
            own = latest_first(reader, subject, end + 1)
    else:
        raise Invalid("Name a project or a ticket.")
    every = heapq.merge(own, sorted(linked_to(reader, subject), key=age_of), key=age_of)
    listed = (one for one in every if one.deleted == wanted.deleted)
    found = list(islice(_holding(reader, listed, words) if words else listed, end + 1))
    cards = cards_of(reader, found[start:end])
    for card, document in zip(cards, found[start:end], strict=True):
        card.opened_at = opened.get(card.key)
        card.excerpt = _excerpt(reader, document, words) if words else ""
    return Page(items=cards, next=str(end) if end < len(found) else None)


def _holding(reader: Reader, documents: Iterable[Document], words: list[str]) -> Iterator[Document]:
    """Texts are looked at only as far as the caller goes on."""
    others = list[tuple[Document, list[str]]]()
    for one in documents:
        name = fold(f"{one.key} {one.title} {one.location}")
        if missing := [word for word in words if word not in name]:
            others.append((one, missing))
        else:
            yield one
    for start in range(0, len(others), _WORDS_READ_AT_ONCE):
        some = others[start : start + _WORDS_READ_AT_ONCE]
        texts = _words_of(reader, [one for one, _ in some])
        for one, missing in some:
            if all(word in texts.get(one.key, "") for word in missing):
                yield one


def _words_of(reader: Reader, documents: list[Document]) -> dict[str, str]:
    """By key. They are read after their document, so none is older than its edition."""

    def entry(one: Document) -> tuple[str, str]:
        return f"{reader.team}/{one.key}", f"{one.revision} {one.content.digest}"

    known = {one.key: text for one in documents if (text := _cache.get(*entry(one))) is not None}
    unknown = {words_ref(one.project, one.number): one for one in documents if one.key not in known}
    for row in reader.get_many(unknown):
        known[unknown[row.ref].key] = row.words
        _cache.put(*entry(unknown[row.ref]), row.words, getsizeof(row.words))
    return known


def _excerpt(reader: Reader, document: Document, words: list[str]) -> str:
    for line in kind_called(document.type).text(load(reader, document.content)).splitlines():
        folded = fold(line)
        if hits := [at for word in words if (at := folded.find(word)) >= 0]:
            start = max(min(hits) - _BEFORE_A_HIT, 0)
            return "…" * bool(start) + line[start : start + _EXCERPT_CHARACTERS].strip("# \t")
    return ""


def words_ref(project: str, number: int) -> Ref[Words]:
    return Partition(Words, project)[sortable(number)]
