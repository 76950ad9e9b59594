from towline.inbox.answers import Answer, answer_item, undo_answer
from towline.inbox.items import ItemView, list_items, read_item
from towline.runners.jobs import JobView
from towline.views import Page
from towline_functions.api.calls import After, MemberCall, ViewerCall
from towline_functions.api.routing import feature_router

router = feature_router("inbox", "/inbox")


@router.get("")
def list_inbox(call: ViewerCall, after: After = None) -> Page[ItemView]:
    """Newest first."""
    return list_items(call.store, after)


@router.get("/{item}")
def read_inbox_item(call: ViewerCall, item: str) -> ItemView:
    """One that is still open."""
    return read_item(call.store, item)


@router.post("/{item}/answer", status_code=202)
def answer(call: MemberCall, item: str, body: Answer) -> JobView:
    """Pick a choice, or answer in words if the item takes text. The first answer wins."""
    return call.change(lambda tx: answer_item(tx, item, body))


@router.post("/{item}/undo")
def undo(call: MemberCall, item: str) -> ItemView:
    """Take back your `undoable` answer, while it is still held."""
    return call.change(lambda tx: undo_answer(tx, item))
