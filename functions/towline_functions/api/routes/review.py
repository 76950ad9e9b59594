from towline.attempts.addresses import attempt_of
from towline.pulls.merging import merge_attempt
from towline.review import landing, readings
from towline.review.landing import MergeOptions, MergeProposal, RevertOptions, UpdateOptions
from towline.review.readings import ChangesReading, TerminalReading
from towline.runners.jobs import JobView
from towline_functions.api.calls import MemberCall, ViewerCall
from towline_functions.api.routing import feature_router

router = feature_router("review", "/tickets/{key}")


@router.get("/changes")
def get_changes(call: ViewerCall, key: str) -> ChangesReading:
    """The changes as the runner last read them."""
    return readings.last_reading(call.store, attempt_of(call.store, key), ChangesReading)


@router.post("/changes", status_code=202)
def refresh_changes(call: ViewerCall, key: str) -> JobView:
    """Have the runner read the changes again."""
    return call.change(lambda tx: readings.ask_for_changes(tx, attempt_of(tx, key)))


@router.get("/terminal")
def get_terminal(call: ViewerCall, key: str) -> TerminalReading:
    """A terminal agent's output as the runner last read it, in plain text."""
    return readings.last_terminal(call.store, key)


@router.post("/terminal", status_code=202)
def refresh_terminal(call: MemberCall, key: str) -> JobView:
    """Have the runner read the terminal's output again."""
    return call.change(lambda tx: readings.ask_for_terminal(tx, key))


@router.post("/update", status_code=202)
def update(call: MemberCall, key: str, body: UpdateOptions | None = None) -> JobView:
    """Merge the base in or rebase onto it, or continue or abort that."""
    options = body or UpdateOptions()
    return call.change(lambda tx: landing.update_attempt(tx, attempt_of(tx, key), options))


@router.post("/revert", status_code=202)
def revert(call: MemberCall, key: str, body: RevertOptions | None = None) -> JobView:
    """Undo the merge with a new commit on the base, and reopen the ticket."""
    options = body or RevertOptions()
    return call.change(lambda tx: landing.revert_attempt(tx, attempt_of(tx, key), options))


@router.get("/merge")
def get_merge_proposal(call: ViewerCall, key: str) -> MergeProposal:
    return landing.propose_merge(call.store, key)


@router.post("/merge", status_code=202)
def merge(call: MemberCall, key: str, body: MergeOptions | None = None) -> JobView:
    """Commit what is left, and merge it. With a forge, the job ends once that has it."""
    return call.change(lambda tx: merge_attempt(tx, key, body or MergeOptions()))
