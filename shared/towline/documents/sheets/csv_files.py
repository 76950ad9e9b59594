"""CSV in and out. Each line keeps its row, and no text in it becomes a formula."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import dropwhile, islice, zip_longest

from towline.documents.sheets.areas import LAST_COLUMN, LAST_ROW, cell_name
from towline.documents.sheets.book import MAX_CELLS, Book, Cell
from towline.documents.sheets.values import Spelling, date_order_of, decimal_mark_of, read
from towline.errors import Invalid, TooLarge
from towline.tickets.exchange.columns import as_typed, inert

# On a tie the earlier wins: a comma is the likeliest to be part of a cell.
_SEPARATORS = "\t;,|"
_WITH_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d+ ?[%€]?")
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 200
_MAX_FIELD_CHARACTERS = 2**30  # The file's own limit is lower.
_MAX_GRID_CELLS = 4 * MAX_CELLS
"""With the empty ones."""
_PIXELS_A_CHARACTER, _USUAL_PIXELS, _WIDEST_PIXELS = 8, 90, 320


def from_csv(file: bytes) -> Book:
    try:
        text = file.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid('It is not text in UTF-8. Save it as "CSV UTF-8", or as xlsx.') from error
    if "\0" in text:
        raise Invalid("It is neither CSV in UTF-8 nor xlsx: it holds a NUL character.")
    text = io.StringIO(text, newline=None).read()
    csv.field_size_limit(_MAX_FIELD_CHARACTERS)
    named = re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE)
    separator = named[1] if named else _separator_of(text)
    rows = _rows(text[named.end() :] if named else text, separator)
    columns = [[cell.strip() for cell in one] for one in zip_longest(*rows, fillvalue="")]
    marks = [decimal_mark_of(column) for column in columns]
    usual = Spelling(None if separator == ";" else ".").decimal
    if len(seen := set(marks) - {None}) == 1:
        usual = seen.pop()
    book = Book.blank()
    for left, (texts, mark) in enumerate(zip(columns, marks, strict=True)):
        has_codes = any(text[0] == "0" for text in texts if len(text) > 1 and text.isdigit())
        spelling = Spelling(mark or usual, date_order_of(texts), has_codes)
        for top in (top for top, text in enumerate(texts) if text):
            try:
                entry = read(as_typed(rows[top][left]), spelling)
            except TooLarge as error:
                raise TooLarge(f"{cell_name(top + 1, left + 1)}: {error}") from error
            book.enter((0, top + 1, left + 1), entry)
        # A title is alone in its row, and may run on into the next cells.
        beside_others = (
            t for t, row in zip(texts, rows, strict=True) if sum(map(bool, row[:9])) > 1
        )
        longest = max(map(len, islice(beside_others, _SAMPLE_ROWS)), default=0)
        if (width := (longest + 2) * _PIXELS_A_CHARACTER) > _USUAL_PIXELS:
            book.writer.set_columns_width(0, left + 1, left + 1, min(width, _WIDEST_PIXELS))
    return book


def to_csv(book: Book, tab_name: str) -> bytes:
    tab, text = book.tab(tab_name), io.StringIO()
    text.write("\ufeff")  # Without it, Excel does not read UTF-8.
    if used := book.used().get(tab.id):
        if used.bottom * used.right > _MAX_GRID_CELLS:
            raise TooLarge(f"{tab.name} reaches too far for CSV: {used.name}. Take it as xlsx.")
        # With every cell quoted, no other separator can cut a formula out of the middle of one.
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
            [_written(book, (tab.place, row, column)) for column in used.columns]
            for row in used.rows
        )
    return text.getvalue().encode()


def _written(book: Book, cell: Cell) -> str:
    """A number has all its digits, whatever its format shows. Only a date or a time is as shown."""
    reader = book.reader
    if isinstance(value := reader.get_cell_value(*cell), str):
        return inert(value)
    if isinstance(value, float):
        shape = re.sub(
            r'"[^"]*"|\[[^]]*]|general', "", reader.get_cell_style(*cell)["num_fmt"].lower()
        )
        if not re.search("[ydhs]", shape):
            return f"{value:.15g}"
    return inert(reader.get_formatted_cell_value(*cell))


def _separator_of(text: str) -> str:
    """The one that cuts most lines into the same number of cells, from the header on."""

    def agreeing(separator: str) -> int:
        sample, widths = io.StringIO(text[:_SAMPLE_CHARACTERS]), list[int]()
        reader = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            widths += map(len, islice(filter(None, reader), _SAMPLE_ROWS))
        table = list(dropwhile(lambda width: width == 1, widths))
        cut = Counter(width for width in table if width > 1)
        is_a_table = 2 * cut.total() > len(table) and (cut.total() > 1 or len(widths) == 1)
        return max(cut.values()) if is_a_table else 0

    if _is_one_column_of_numbers(text[:_SAMPLE_CHARACTERS].split("\n")[:_SAMPLE_ROWS]):
        return ";"
    best = max(_SEPARATORS, key=agreeing)
    return best if agreeing(best) else ","


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Under a header without a comma, 1,5 is a number and not two cells."""
    header, *others = [line for line in lines if line.strip()] or [""]
    with_commas = [line for line in others if "," in line]
    is_numbers = bool(with_commas) and all(map(_WITH_DECIMAL_COMMA.fullmatch, with_commas))
    return is_numbers and not any(separator in header for separator in _SEPARATORS)


def _rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, filled, widest, line = list[list[str]](), 0, 0, 1
    try:
        for row in reader:
            rows.append(row)
            filled, widest = filled + sum(map(bool, row)), max(widest, len(row))
            is_too_far = widest > LAST_COLUMN or len(rows) > LAST_ROW
            if filled > MAX_CELLS or widest * len(rows) > _MAX_GRID_CELLS or is_too_far:
                raise TooLarge(f"A sheet holds up to {MAX_CELLS:,} cells. Split the file.")
            line = reader.line_num + 1
    except csv.Error as error:
        raise Invalid(
            f"Line {line}: a quoted cell does not end where it should. "
            'Write a quotation mark inside a cell twice, as "".'
        ) from error
    return rows
