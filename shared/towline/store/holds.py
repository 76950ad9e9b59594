"""A hold keeps a team's data still, while it is read whole or written whole.

The API's changes and the team's tasks wait for it. A commit that was under way may still land.
"""

from typing import Literal

from towline.errors import WrongState
from towline.store.records import Record, Ref


class Hold(Record):
    kind = "hold"

    reason: Literal["export", "import"]
    since: float

    @property
    def ref(self) -> Ref[Hold]:
        return HOLD


HOLD = Hold.at("team")


class BlobHold(Record):
    """No blob is deleted while it lasts: an export has read records that may name it."""

    kind = "blob_hold"

    id: str
    """Another after each lapse."""

    @property
    def ref(self) -> Ref[BlobHold]:
        return BLOB_HOLD


BLOB_HOLD = BlobHold.at("team")


def refusal_for(hold: Hold) -> WrongState:
    message = (
        "The team's data is being exported, and changes wait until that is done. Try again shortly."
        if hold.reason == "export"
        else "An import into this team is not finished, so nothing can be changed. Run `towline "
        "import` with its file to go on, or `towline import --cancel` to undo it."
    )
    return WrongState(message, code=f"{hold.reason}_under_way")
