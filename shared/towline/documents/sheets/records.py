"""A sheet's charts. They are kept beside its content, since its file cannot hold them."""

from typing import Literal

from towline.documents.sheets.areas import CellRange
from towline.protocol.base import Model
from towline.store.records import Record, Ref

ChartType = Literal["bar", "line", "pie"]


class Chart(Model):
    number: int
    type: ChartType
    title: str
    area: CellRange | None
    """None once its cells are deleted."""


class Charts(Record):
    kind = "sheet_charts"

    document: str
    charts: list[Chart] = []
    made: int = 0

    @property
    def ref(self) -> Ref[Charts]:
        return Charts.at(self.document)
