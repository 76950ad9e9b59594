"""What a search needs of each document. A process keeps it, and reads only what has changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from sys import getsizeof
from typing import NamedTuple, Self

from towline.documents.kinds import kind_called
from towline.documents.library import library_of
from towline.documents.news import GistsDue
from towline.documents.recent import age_of
from towline.documents.records import STAMPS, Document, documents_of
from towline.protocol.letters import fold, in_plain_letters
from towline.store.cache import Cache
from towline.store.gists import Gists
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.stamps import stamps_up_to
from towline.store.store import Store
from towline.store.transaction import Transaction

DELETED = "DELETED"
"""A term of each deleted document."""

_GISTS = Gists(1024)
_WORDS_BYTES = 300_000
_WORDS_READ_AT_ONCE = 100
_CACHED_WORDS_BYTES, _CACHED_ENTRIES_BYTES = 32 * 1024 * 1024, 16 * 1024 * 1024
_BYTES_AN_ENTRY = 700


class Words(Record):
    """Apart from the document, so that a search reads no blob and a list reads no words."""

    kind = "document_words"

    project: str
    number: int
    words: str

    @property
    def ref(self) -> Ref[Words]:
        return words_ref(self.project, self.number)


class Entry(NamedTuple):
    """They sort with the last changed first."""

    age: tuple[float, int]
    project: str
    number: int
    deleted: bool
    name: str
    """Its key, title and location, folded."""
    edition: str
    """Of its content."""

    @classmethod
    def of(cls, one: Document) -> Self:
        name = fold(f"{one.key} {one.title} {one.location}")
        edition = f"{one.revision} {one.content.digest}"
        return cls(age_of(one), one.project, one.number, one.deleted, name, edition)

    @property
    def document(self) -> Ref[Document]:
        return documents_of(self.project)[sortable(self.number)]


_words = Cache[str](_CACHED_WORDS_BYTES)
_entries = Cache[tuple[Entry, ...]](_CACHED_ENTRIES_BYTES)
"""One for each number, or none for that of an erased document."""


def words_ref(project: str, number: int) -> Ref[Words]:
    return Partition(Words, project)[sortable(number)]


def keep_words(tx: Transaction, document: Document, content: bytes) -> None:
    each_once = dict.fromkeys(re.findall(r"\w+", fold(kind_called(document.type).text(content))))
    words = " ".join(each_once).encode()[:_WORDS_BYTES].decode(errors="ignore")
    fresh = Words(project=document.project, number=document.number, words=words)
    if (known := tx.get(fresh.ref)) is None or known.words != words:
        tx.put(fresh)


def entries_that_may_have(reader: Store, project: str, terms: list[str]) -> list[Entry]:
    """In no set order. To a transaction, its own new one would look erased."""
    numbered = _Numbered(reader, project)
    return numbered.entries(_GISTS.possible(numbered, ([term] for term in terms)))


def make_gists(tx: Transaction, due: GistsDue) -> None:
    _GISTS.update(_Numbered(tx.committed(), due.project))


class _Numbered:
    """A project's documents, as the parts that have gists. Part 0 stays empty."""

    def __init__(self, reader: Reader, project: str) -> None:
        self.reader, self._project = reader, project
        self.count = library_of(reader, project).last_number + 1
        self.newest = STAMPS.newest(reader, project)
        self._stamps = stamps_up_to(reader, self.newest, self.count - 1)

    def edition(self, number: int) -> str:
        return self._stamps.get(number, "first")

    def is_full(self, number: int) -> bool:
        return True

    def terms(self, numbers: Sequence[int]) -> Iterator[str]:
        for some in batched(numbers, _WORDS_READ_AT_ONCE):
            entries = self.entries(some)
            terms = {
                one.number: f"{one.name} {words} {DELETED * one.deleted}"
                for one, words in zip(entries, _words_of(self.reader, entries), strict=True)
            }
            yield from (terms.get(number, "") for number in some)

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        """Without those that were erased."""
        reader, project = self.reader, self._project
        entries, unknown = list[Entry](), list[int]()
        for number in filter(None, numbers):
            known = _entries.get(_name(reader, project, number), self.edition(number))
            if known is None:
                unknown.append(number)
            else:
                entries += known
        is_being_imported = unknown and reader.is_being_imported()
        documents = reader.get_many(documents_of(project)[sortable(number)] for number in unknown)
        fresh = {one.number: (Entry.of(one),) for one in documents}
        for number in unknown:
            entries += (found := fresh.get(number, ()))
            if not is_being_imported:
                name = _name(reader, project, number)
                _entries.put(name, self.edition(number), found, _BYTES_AN_ENTRY)
        return entries


def holding(reader: Reader, entries: Iterable[Entry], words: list[str]) -> Iterator[Entry]:
    """First those with the words in their name. Texts are looked at only as the caller goes on."""
    others = list[tuple[Entry, list[str]]]()
    for one in entries:
        if missing := [word for word in words if word not in one.name]:
            others.append((one, missing))
        else:
            yield one
    for some in batched(others, _WORDS_READ_AT_ONCE):
        texts = _words_of(reader, [one for one, _ in some])
        for (one, missing), text in zip(some, texts, strict=True):
            if all(word in text for word in missing):
                yield one


def _words_of(reader: Reader, entries: list[Entry]) -> list[str]:
    """They are read after their document, so none is older than its edition."""
    known = {
        one: _words.get(_name(reader, one.project, one.number), one.edition) for one in entries
    }
    unknown = {words_ref(one.project, one.number): one for one in entries if known[one] is None}
    for row in reader.get_many(unknown):
        # Data of format 1 may hold words that still have their strokes.
        known[one := unknown[row.ref]] = words = in_plain_letters(row.words)
        name = _name(reader, one.project, one.number)
        _words.put(name, one.edition, words, getsizeof(words))
    return [known[one] or "" for one in entries]


def _name(reader: Reader, project: str, number: int) -> str:
    return f"{reader.team}/{project}/{number}"
