"""A file's text as rows of named cells, whether it is CSV, JSON or a list."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

from towline.errors import Invalid, TooLarge
from towline.tickets.exchange.columns import FIELDS, STAGES, as_typed, plain

MAX_ROWS = 20_000
MAX_VALUES = 3_000_000

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_ROWS_ABOVE_HEADER = 30
_MAX_COLUMNS = 5000
_MAX_LINES = 1_000_000
_MAX_CELL_CHARACTERS = 2**30  # The file's own limit is lower.
_HEAD_CHARACTERS = 500_000
_ITEM = re.compile(r"(\s*)(?:[-*+•◦\u2013]|\d{1,4}[.)])\s+(?:\[([ xX])\](?:\s+|$))?(.*)")
_TABLE_RULE = re.compile(r"^\|[ :]*+---[-| :]*+$", re.MULTILINE)
_FENCES = ("```", "~~~")
_LIST_NAMES = ("tickets", "issues", "items", "nodes", "data", "tasks")
_VALUE_NAMES = ("identifier", "key", "body", "text", "url", "displayName", "name", "login")


class Row(NamedTuple):
    where: str
    """Such as "Line 7"."""
    cells: list[tuple[str, str]]
    """Those that are filled, by their column's name. A name may come several times."""


@dataclass(frozen=True, slots=True)
class Sheet:
    columns: list[str]
    rows: list[Row]
    is_list: bool = False


def read_sheet(name: str, text: str) -> Sheet:
    text, kind = io.StringIO(text, newline=None).read(), name.rpartition(".")[2].lower()
    if not text.strip():
        raise Invalid(f"{name} is empty.")
    if text.count("\n") > _MAX_LINES:
        raise TooLarge(f"A file may have at most {_MAX_LINES:,} lines. Split it.")
    if kind in ("json", "jsonl") or re.match(r'\s*(\[\s*[{\]]|{\s*")', text):
        return _from_json(name, text)
    if kind == "md" and _TABLE_RULE.search(text) and not any(map(_ITEM.match, text.split("\n"))):
        text, kind = _TABLE_RULE.sub("", text), "csv"  # Markdown's table is one with bars.
    may_be_list = kind in ("md", "txt") or bool(_ITEM.match(text.lstrip()))
    if kind != "md" and (header := _find_header(text, may_be_list=may_be_list)):
        return _from_table(text, *header)
    if may_be_list:
        return Sheet(
            ["id", "title", "body", "stage", "parent"], _limited(_items(text)), is_list=True
        )
    raise Invalid(
        f"{name} has no column of titles. Name one Title or Summary, in a header row. "
        "For a plain list with a ticket on each line, name the file .txt."
    )


def _limited(rows: Iterable[Row]) -> list[Row]:
    found = list(islice((row for row in rows if row.cells), MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise TooLarge(f"A file may hold at most {MAX_ROWS:,} tickets. Split it.")
    return found


def _find_header(text: str, *, may_be_list: bool) -> tuple[str, int] | None:
    """The separator and the row that name the most fields, a title among them."""
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    head = text[:_HEAD_CHARACTERS]
    best, found = (0, False, 0), None
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows += islice(reader, _ROWS_ABOVE_HEADER + 1)
        for place, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
            names = [plain(cell[:100]) for cell in row[:_MAX_COLUMNS] if cell.strip()]
            # "Done" may name a column, but is far more often a row's stage.
            fields = {FIELDS[name] for name in names if name in FIELDS and name not in STAGES}
            if "title" not in fields or (may_be_list and _is_item(rows, place)):
                continue
            if (score := (len(fields), len(names) > 1, -place)) > best:
                best, found = score, (separator if len(row) > 1 else _NO_SEPARATOR, place)
    return found


def _is_item(rows: list[list[str]], place: int) -> bool:
    """A line of a list may hold a column's name too, as in "Check id, name and email"."""
    row, below = rows[place], next(filter(None, rows[place + 1 :]), [])
    if _ITEM.match(row[0]) or (len(row) == 1 and any(rows[:place])):
        return True
    return plain(row[0][:100]) not in FIELDS and len(below) != len(row)


def _from_table(text: str, separator: str, place: int) -> Sheet:
    lines = io.StringIO(text)
    above = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    header = [name.strip() for name in next(islice(above, place, None))]
    filled = in_this_row = 0

    def counted(line: str) -> str:
        nonlocal in_this_row
        _check_count(filled + (in_this_row := in_this_row + line.count(separator)))
        return line

    reader = csv.reader(
        map(counted, lines), delimiter=separator, skipinitialspace=True, strict=True
    )

    def rows() -> Iterator[Row]:
        nonlocal filled, in_this_row
        while True:
            where = f"Line {above.line_num + reader.line_num + 1}"
            try:
                cells = next(reader, None)
            except csv.Error as error:
                raise Invalid(
                    f"{where}: a quoted cell does not end where it should. "
                    'Write a quotation mark inside a cell twice, as "".'
                ) from error
            if cells is None:
                return
            if any(map(str.strip, cells[len(header) :])):
                raise Invalid(
                    f"{where} has {len(cells)} cells, and the header has {len(header)}. "
                    f"Put quotation marks around a cell that holds {separator!r}."
                )
            named = [
                (name, cell) for name, cell in zip(header, cells, strict=False) if cell.strip()
            ]
            filled, in_this_row = filled + len(named), 0
            if any(name != cell.strip() for name, cell in named):  # A header may be repeated.
                yield Row(where, [(name, as_typed(cell)) for name, cell in named])

    return Sheet(header, _limited(rows()))


def _check_count(values: int) -> None:
    """Each costs a hundred bytes of memory, and may take two of the file."""
    if values > MAX_VALUES:
        raise TooLarge(f"A file may hold about {MAX_VALUES:,} values. Split it.")


def _from_json(name: str, text: str) -> Sheet:
    _check_count(sum(map(text.count, ",[{")))
    try:
        records = (record for value in _values_in(text) for record in _records(value))
        rows = _limited(Row(f"Item {n}", _cells(record)) for n, record in enumerate(records, 1))
    except json.JSONDecodeError as error:
        raise Invalid(f"{name} is not valid JSON: {error}.") from error
    except (RecursionError, ValueError) as error:
        raise Invalid(f"{name} is nested too deeply, or holds too long a number.") from error
    columns = list(dict.fromkeys(column for row in rows for column, _ in row.cells))
    if rows and "title" not in {FIELDS.get(plain(column)) for column in columns}:
        raise Invalid(f'{name} holds no tickets. It should be a list of objects with a "title".')
    return Sheet(columns, rows)


def _values_in(text: str) -> Iterator[Any]:
    """There are several in JSON Lines, and in what `gh api --paginate` prints."""
    decoder, filled, end = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := filled.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        yield value


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for one in value:
            yield from _records(one)
    elif not isinstance(value, dict):
        yield {"title": value}
    elif "title" not in value and (name := next((n for n in _LIST_NAMES if n in value), None)):
        yield from _records(value[name])
    else:
        yield value | value["fields"] if isinstance(value.get("fields"), dict) else value


def _cells(record: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, text) for name, value in record.items() for text in _texts(value) if text.strip()
    ]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for one in value:
            yield from _texts(one)
    elif not isinstance(value, dict):
        yield "" if value is None else str(value)
    elif value.get("type") == "doc":
        yield _prose(value).strip()
    elif isinstance(inner := value.get("nodes", value.get("comments")), list):
        yield from _texts(inner)
    else:
        names = ("name", *_VALUE_NAMES) if "color" in value else _VALUE_NAMES  # A label's.
        text = "".join(_texts(next((value[name] for name in names if value.get(name)), None)))
        author = "".join(_texts(value.get("author")))
        yield f"{author} wrote:\n\n{text}" if author and text else text


def _prose(node: Any) -> str:
    """The text of Jira's document format."""
    if not isinstance(node, dict):
        return ""
    children = node["content"] if isinstance(node.get("content"), list) else []
    end = "\n\n" if node.get("type") in ("paragraph", "heading", "codeBlock") else ""
    return str(node.get("text", "")) + "".join(map(_prose, children)) + end


def _items(text: str) -> Iterator[Row]:
    """An indented item is a part of the one above it, and other text is an item's description.

    In a list without bullets or numbers, each line is an item.
    """
    lines = text.expandtabs(4).split("\n")
    has_bullets = any(map(_ITEM.match, lines))
    parents: list[tuple[int, str]] = []
    row, body, seen = Row("", []), list[str](), Counter[str]()
    fence, indent = "", 0
    for number, line in enumerate(lines, 1):
        if fence or (bare := line.lstrip()).startswith(_FENCES):
            if not fence:
                fence, indent = bare[:3], len(line) - len(bare)
            elif line.lstrip().startswith(fence):
                fence = ""
            body.append(line[:indent].lstrip() + line[indent:])
            continue
        item = _ITEM.match(line if has_bullets else re.sub(r"^\s*+(?=[^#])", r"\g<0>- ", line))
        if item and item[3].strip():
            yield _described(row, body)
            while parents and parents[-1][0] >= len(item[1]):
                parents.pop()
            # Its place in the outline names it, so that alike parts of two parents stay apart.
            path = f"{parents[-1][1] if parents else ''} {item[3].strip().casefold()}"
            seen[path] += 1
            name = sha256(f"{path} {seen[path]}".encode()).hexdigest()
            cells = [("id", name), ("title", item[3])]
            cells += [("stage", "done")] if item[2] in ("x", "X") else []
            cells += [("parent", parents[-1][1])] if parents else []
            parents.append((len(item[1]), name))
            row, body = Row(f"Line {number}", cells), []
        elif not item and not line.startswith("#"):
            body.append(line.strip())
    yield _described(row, body)


def _described(row: Row, body: list[str]) -> Row:
    if row.cells and any(body):
        row.cells.append(("body", "\n".join(body).strip()))
    return row
