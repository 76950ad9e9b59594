"""How each revision of a sheet came about, by which edits made at the same time are combined."""

from collections.abc import Iterable

from pydantic import Field, TypeAdapter

from towline.documents.content import blobs_of
from towline.documents.edits import change_content
from towline.documents.records import Document, Place
from towline.documents.revisions import read_content
from towline.documents.sheets.areas import CellRange, Shift
from towline.documents.sheets.book import Book
from towline.documents.sheets.records import Charts
from towline.errors import WrongState
from towline.protocol.base import Model
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref, Text, sortable
from towline.store.transaction import Transaction
from towline.tickets.files import from_base64

_STEP_DAYS = 7
_STEPS_FOLLOWED = 500


class SheetChange(Model):
    diffs: str = Field(description="IronCalc's, in base64.")
    shift: Shift | None = None
    """A change that shifts does nothing else."""
    touched: CellRange | None = None
    """The cells that it writes."""

    def apply_to(self, book: Book) -> bool:
        return book.apply(from_base64(self.diffs), self.shift)


_CHANGES = TypeAdapter(list[SheetChange])


class SheetStep(Record):
    kind = "sheet_step"

    document: str
    revision: int
    editor: str
    """A page, or an agent. Empty for other callers."""
    changes: Text
    is_exact: bool
    """Its changes, made on the revision before, give this one."""

    @property
    def ref(self) -> Ref[SheetStep]:
        return Partition(SheetStep, self.document)[sortable(self.revision)]


def open_sheet(reader: Reader, document: Document, revision: int | None = None) -> Book:
    check_is_sheet(document)
    return Book.open(read_content(reader, document, revision))


def check_is_sheet(document: Document) -> None:
    if document.type != "sheet":
        raise WrongState(f"{document.key} is a {document.type}, not a sheet.", code="wrong_kind")


def steps_since(reader: Reader, document: Document, base: int) -> list[SheetStep] | None:
    """None if some revision has none, such as a restored version or a changed file."""
    if not 0 <= document.revision - base <= _STEPS_FOLLOWED:
        return None
    numbers = range(base + 1, document.revision + 1)
    refs = [Partition(SheetStep, document.key)[sortable(number)] for number in numbers]
    steps = sorted(reader.get_many(refs), key=lambda step: step.revision) if refs else []
    return steps if len(steps) == len(refs) else None


def changes_of(reader: Reader, steps: Iterable[SheetStep]) -> list[SheetChange]:
    return [one for step in steps for one in _CHANGES.validate_json(reader.read_text(step.changes))]


def shifts_of(changes: Iterable[SheetChange]) -> list[Shift]:
    return [change.shift for change in changes if change.shift]


def touched_by(changes: list[SheetChange]) -> list[CellRange]:
    """Where those cells are once all the changes are made."""
    areas, later = list[CellRange | None](), list[Shift]()
    for change in reversed(changes):
        areas.append(change.touched and change.touched.after(later))
        later = shifts_of([change]) + later
    return list(filter(None, reversed(areas)))


def overlap(ours: Iterable[CellRange], theirs: list[CellRange]) -> CellRange | None:
    return next(filter(None, (one.within(other) for one in ours for other in theirs)), None)


def save(
    tx: Transaction,
    document: Document,
    book: Book,
    changes: list[SheetChange],
    editor: str,
    *,
    is_exact: bool = True,
    is_typing: bool = False,
    from_outside: bool = False,
) -> None:
    if shifts := shifts_of(changes):
        _move_what_points_at_cells(tx, document, shifts)
    before = document.revision
    change_content(tx, document, book.content(), is_typing=is_typing, from_outside=from_outside)
    if document.revision != before:
        tx.put(
            SheetStep(
                document=document.key,
                revision=document.revision,
                editor=editor,
                changes=tx.keep_text(
                    _CHANGES.dump_json(changes).decode(),
                    passing=True,
                    prefix=blobs_of(document.key),
                ),
                is_exact=is_exact,
                expires_at=tx.now + _STEP_DAYS * DAY,
            )
        )


def _move_what_points_at_cells(tx: Transaction, document: Document, shifts: list[Shift]) -> None:
    for thread, place in document.places.items():
        area = CellRange.parse(place.start, place.cells).after(shifts) if place else None
        document.places[thread] = Place(start=area.tab, cells=area.name) if area else None
    if kept := tx.get(Charts.at(document.key)):
        for chart in kept.charts:
            chart.area = chart.area and chart.area.after(shifts)
        tx.put(kept)
