"""Which hunks a person has marked as viewed. A hunk goes by its content, so nothing is cleared."""

from hashlib import sha256
from typing import Annotated

from pydantic import Field, StringConstraints

from towline.attempts.records import Attempt
from towline.protocol.changes import MAX_MARKS, Digest
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.views import Input, Page, View

_KEPT_FOR_A_FILE = 4 * MAX_MARKS
_PAGE_FILES = 2000


class FileMarks(Record):
    kind = "viewed"

    reader: str
    file: str
    marks: list[str] = []
    """The newest last."""

    @property
    def ref(self) -> Ref[FileMarks]:
        return Partition(FileMarks, self.reader)[self.file]


class Marking(Input):
    path: Annotated[str, StringConstraints(max_length=10_000)]
    marks: list[Digest] = Field(max_length=MAX_MARKS)
    """Of the file's `marks` in a diff."""
    viewed: bool


class MarksView(View):
    marks: list[str]


def mark(tx: Transaction, attempt: Attempt, marking: Marking) -> MarksView:
    name = sha256(marking.path.encode(errors="replace")).hexdigest()[:24]
    new = FileMarks(reader=_reader(tx, attempt), file=name)
    file, named = tx.get(new.ref) or new, dict.fromkeys(marking.marks)
    others = [one for one in file.marks if one not in named]
    file.marks = [*others, *named][-_KEPT_FOR_A_FILE:] if marking.viewed else others
    tx.put(file)
    return MarksView.of(file)


def list_marks(reader: Reader, attempt: Attempt, after: str | None) -> Page[MarksView]:
    files = Partition(FileMarks, _reader(reader, attempt))
    page = reader.page(files, limit=_PAGE_FILES, after=after)
    return Page(items=[MarksView.of(file) for file in page.items], next=page.next)


def _reader(reader: Reader, attempt: Attempt) -> str:
    return f"{attempt.id}#{reader.actor}"
