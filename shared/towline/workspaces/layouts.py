"""How each person has arranged an attempt's tabs. The web app alone knows what a tab shows."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from towline.attempts.records import Attempt
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.views import Input, View

MAX_COLUMNS = 4
MAX_STACKED = 3
MAX_TABS = 60
_KEPT_DAYS = 90

Tab = Annotated[str, StringConstraints(min_length=1, max_length=1100)]
Share = Annotated[float, Field(gt=0, le=100)]
"""Of the room, in proportion to its neighbours'."""


class Pane(Input):
    id: str = Field(pattern=r"^\w{1,16}$")
    share: Share
    tabs: list[Tab] = Field(min_length=1, max_length=MAX_TABS)
    shown: Tab


class PaneColumn(Input):
    share: Share
    panes: list[Pane] = Field(min_length=1, max_length=MAX_STACKED)


class Layout(Input):
    columns: list[PaneColumn] = Field(min_length=1, max_length=MAX_COLUMNS)
    current: Tab
    """The tab last chosen, which a screen with room for only one pane shows."""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        panes = [pane for column in self.columns for pane in column.panes]
        tabs = [tab for pane in panes for tab in pane.tabs]
        if len(tabs) > MAX_TABS:
            raise ValueError(f"a workspace has up to {MAX_TABS} tabs")
        if len(set(tabs)) < len(tabs) or len({pane.id for pane in panes}) < len(panes):
            raise ValueError("each tab and each pane may appear once")
        if self.current not in tabs or any(pane.shown not in pane.tabs for pane in panes):
            raise ValueError("only a tab that is there can be shown")
        return self


class Arrangement(View):
    layout: Layout | None
    """None until the caller has arranged anything."""


class KeptLayout(Record):
    kind = "layout"

    user: str
    attempt: str
    layout: Layout

    @property
    def ref(self) -> Ref[KeptLayout]:
        return _layouts(self.user)[self.attempt]


def read_layout(reader: Reader, attempt_id: str) -> Arrangement:
    kept = reader.get(_layouts(reader.actor)[reader.require(Attempt.at(attempt_id)).id])
    return Arrangement(layout=kept.layout if kept else None)


def keep_layout(tx: Transaction, attempt_id: str, layout: Layout) -> Arrangement:
    """The last one to arrive wins."""
    attempt = tx.require(Attempt.at(attempt_id))
    tx.get(_layouts(tx.actor)[attempt.id])
    expires_at = tx.now + _KEPT_DAYS * DAY
    tx.put(
        KeptLayout(user=tx.actor or "", attempt=attempt.id, layout=layout, expires_at=expires_at)
    )
    return Arrangement(layout=layout)


def _layouts(user: str | None) -> Partition[KeptLayout]:
    return Partition(KeptLayout, user or "")
