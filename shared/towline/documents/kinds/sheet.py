"""A workbook. Its file is xlsx, and it is made from CSV too."""

from collections.abc import Sequence
from itertools import groupby

from towline.documents.kinds import Anchor, Kind
from towline.documents.records import Place
from towline.documents.sheets import comparing, xlsx_files
from towline.documents.sheets.book import Book
from towline.documents.sheets.csv_files import from_csv
from towline.errors import Invalid, NotFound, WrongState

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Sheet:
    def blank(self) -> bytes:
        return Book.blank().content()

    def from_file(self, file: bytes) -> bytes:
        if file.startswith(_COMPOUND_FILE):
            raise Invalid("It is an old xls file, or has a password. Save it as plain xlsx.")
        return (xlsx_files.from_xlsx if file.startswith(b"PK\3\4") else from_csv)(file).content()

    def to_file(self, content: bytes, earlier: bytes | None) -> bytes:
        if lost := xlsx_files.what_would_be_lost(earlier or b""):
            raise WrongState(
                f"Its file has {', '.join(lost)}, which Towline would lose in writing it. Edit it "
                "in the program that made it, or import a copy.",
                code="unsupported",
            )
        return xlsx_files.to_xlsx(Book.open(content))

    def text(self, content: bytes) -> str:
        book, lines = Book.open(content), list[str]()
        shown, tabs = book.reader.get_formatted_cell_value, book.tabs()
        for place, cells in groupby(book.cells(), lambda cell: cell[0]):
            lines += [f"# {tabs[place].name}"] * (len(tabs) > 1)
            for _, row in groupby(cells, lambda cell: cell[1]):
                lines.append("\t".join([shown(*cell) for cell in row]))
        return "\n".join(lines)

    def merge(self, base: bytes, current: bytes, edited: bytes) -> bytes | None:
        merged = comparing.merge(Book.open(base), Book.open(current), Book.open(edited))
        return merged.content() if merged else None

    def locate(self, content: bytes, anchor: Anchor) -> Place | None:
        try:
            tab, area = Book.open(content).find(anchor.cells)
        except Invalid, NotFound:
            return None
        return Place(start=tab.id, cells=area.name)

    def follow(self, before: bytes, after: bytes, places: Sequence[Place]) -> list[Place | None]:
        """Only an edit knows what it has shifted, so `steps.save` has moved them already."""
        return list(places)


KIND: Kind = Sheet()
