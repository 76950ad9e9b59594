"""Charts of a range: its first column labels the points, and each other column is a series."""

from pydantic import Field

from towline.documents.records import Document
from towline.documents.rights import check_can
from towline.documents.sheets.areas import CellRange, column_name
from towline.documents.sheets.book import Book
from towline.documents.sheets.records import Chart, Charts, ChartType
from towline.documents.sheets.steps import check_is_sheet, open_sheet
from towline.errors import Invalid, NotFound, TooLarge
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.views import Input, View

_MAX_CHARTS, _MAX_SERIES, _MAX_POINTS = 20, 8, 1000
_LABEL_CHARACTERS = 60
_LABELS_NAMED = 3


class NewChart(Input):
    cells: str = Field(
        max_length=100,
        description="Such as A1:C9, or A:C to take in later rows. Labels are in the first column, "
        "and the series' names in the first row.",
    )
    tab: str = Field("", max_length=100, description="By default, the first.")
    type: ChartType = "bar"
    title: str = Field("", max_length=200)


class Series(View):
    name: str
    values: list[float | None]


class ChartView(View):
    number: int
    type: ChartType
    title: str
    cells: str = ""
    labels: list[str] = []
    series: list[Series] = []
    note: str = ""
    """What of its cells it does not show."""


def list_charts(reader: Reader, document: Document, book: Book | None = None) -> list[ChartView]:
    check_is_sheet(document)
    if not ((kept := reader.get(Charts.at(document.key))) and kept.charts):
        return []
    book = book or open_sheet(reader, document)
    used = book.used()
    return [_drawn(book, used, chart) for chart in kept.charts]


def add_chart(
    tx: Transaction, document: Document, new: NewChart, *, from_outside: bool = False
) -> ChartView:
    """One with the title of an earlier one takes its place, so a workflow can be run again."""
    check_can(document, "edit")
    book = open_sheet(tx, document)
    kept = tx.get(Charts.at(document.key)) or Charts(document=document.key)
    kept.charts = [one for one in kept.charts if not new.title or one.title != new.title]
    if len(kept.charts) >= _MAX_CHARTS:
        raise TooLarge(f"A sheet has up to {_MAX_CHARTS} charts. Remove one.")
    kept.made += 1
    area = book.find(new.cells, new.tab)[1]
    chart = Chart(number=kept.made, type=new.type, title=new.title, area=area)
    if not (drawn := _drawn(book, book.used(), chart)).series:
        raise Invalid(f"{new.cells} holds no numbers to draw, beside a first column of labels.")
    kept.charts.append(chart)
    document.from_outside |= from_outside
    tx.put(kept)
    tx.put(document)  # For the pages that show it to read again.
    return drawn


def remove_chart(tx: Transaction, document: Document, number: int) -> ChartView:
    check_can(document, "edit")
    kept = tx.get(Charts.at(document.key)) or Charts(document=document.key)
    if (chart := next((one for one in kept.charts if one.number == number), None)) is None:
        raise NotFound(f"{document.key} has no chart {number}.")
    kept.charts.remove(chart)
    tx.put(kept)
    tx.put(document)
    return ChartView.of(chart)


def _drawn(book: Book, used: dict[int, CellRange], chart: Chart) -> ChartView:
    view = ChartView.of(chart)
    tab = next((tab for tab in book.tabs() if chart.area and tab.id == chart.area.tab), None)
    if not (tab and chart.area and tab.id in used and (area := chart.area.within(used[tab.id]))):
        view.note = "Its cells are empty or gone."
        return view
    reader, view.cells = book.reader, f"{tab.name}!{area.name}"

    def shown(row: int, column: int) -> str:
        return reader.get_formatted_cell_value(tab.place, row, column)[:_LABEL_CHARACTERS]

    def number(row: int, column: int) -> float | None:
        value = reader.get_cell_value(tab.place, row, column)
        return value if isinstance(value, float) else None

    has_labels = len(area.columns) > 1
    columns = area.columns[has_labels:][:_MAX_POINTS]
    # Above the first number are the series' names, and maybe a title.
    top = next(
        (row for row in area.rows[:50] if any(number(row, at) is not None for at in columns)),
        area.top,
    )
    top += has_labels and top == area.top < area.bottom and not shown(top, area.left)
    every = range(top, area.bottom + 1)
    rows = every[-_MAX_POINTS:]
    view.labels = [shown(row, area.left) if has_labels else str(row) for row in rows]
    for column in columns:
        values = [number(row, column) for row in rows]
        if any(value is not None for value in values):
            name = shown(top - 1, column) if top > area.top else ""
            view.series.append(Series(name=name or column_name(column), values=values))
        if len(view.series) > (most := 1 if chart.type == "pie" else _MAX_SERIES):
            view.series, view.note = view.series[:most], f"It shows the first {most} series. "
            break
    view.note += f"It shows the last {_MAX_POINTS:,} rows. " * (len(every) > len(rows))
    if chart.type == "pie" and view.series:
        view.note += _left_out_of_pie(view.labels, view.series[0])
    view.note = view.note.strip()
    return view


def _left_out_of_pie(labels: list[str], series: Series) -> str:
    points = zip(labels, series.values, strict=True)
    if not (below := [label or "no label" for label, value in points if value and value < 0]):
        return ""
    more = len(below) - _LABELS_NAMED
    named = ", ".join(below[:_LABELS_NAMED]) + f" and {more:,} more" * (more > 0)
    return f"A pie cannot show values below zero, so it leaves out: {named}. Bars show them."
