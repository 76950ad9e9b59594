"""Tools that read a ticket's changes and comment on them. None approves: only a person does."""

from pydantic import Field

from towline.attempts.addresses import attempt_of
from towline.attempts.records import Attempt
from towline.errors import Invalid
from towline.protocol.changes import DiffStat, Digest, FileChange
from towline.review.drafts import Remark
from towline.review.readings import ChangesReading, last_reading
from towline.review.results import ResultView, read_results
from towline.review.submissions import Submitted, Summary, submit_agents_review
from towline.review.views import SubmissionView, list_submissions
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.tickets.work import Status
from towline.tools.allowance import spend
from towline.tools.calls import ToolCall
from towline.tools.reading import Next, OwnKey
from towline.tools.tool import FromOthers, tool
from towline.views import Input, View

_PAGE_CHARACTERS = 40_000
_FILE_CHARACTERS = 200
_REVIEWS_PER_PAGE = 2
_REMARKS = 50

_WHY_NO_PATCH = {
    "binary": "It is binary.",
    "deferred": "It is large. Read the file in the worktree that read_ticket names.",
    "too_large": "It is too large to compare.",
    "repository": "It is a repository of its own.",
}


class ChangesWanted(Input):
    key: OwnKey = None
    path: str | None = Field(None, description="Only this file, even if it is generated.")
    after: Next = None


class FileRead(View):
    path: str
    old_path: str | None
    status: str
    added: int
    removed: int
    patch: str
    note: str | None = None


class ChangesPage(FromOthers):
    version: str
    status: Status
    base: str
    stat: DiffStat
    tests: list[ResultView]
    files: list[FileRead]
    next: str | None


@tool(read_only=True, for_locked_down=True)
def read_changes(call: ToolCall, wanted: ChangesWanted) -> ChangesPage:
    """Read a ticket's diff against its base, committed or not, with the results of its tests. It is
    as of its agent's last rest. Go on with `next` until that is null.
    """
    attempt = _attempt(call, call.store, wanted.key)
    changes = last_reading(call.store, attempt, ChangesReading)
    files = [file for file in changes.files if wanted.path in (None, file.path)]
    if wanted.path and not files:
        raise Invalid(f"{wanted.path[:200]} is not among the changed files.")
    index, offset = _place(wanted.after, changes.version)
    page, room = [], _PAGE_CHARACTERS
    while index < len(files) and room > 0:
        page.append(read := _read(files[index], offset, room, asked_for=bool(wanted.path)))
        room -= len(read.patch) + _FILE_CHARACTERS
        offset += len(read.patch)
        if not read.patch or offset >= len(files[index].patch):
            index, offset = index + 1, 0
        else:
            break
    return ChangesPage(
        version=changes.version,
        status=attempt.status,
        base=attempt.base,
        stat=changes.stat,
        tests=read_results(call.store, attempt).tests,
        files=page,
        next=f"{changes.version}:{index}:{offset}" if index < len(files) else None,
    )


class ReviewsWanted(Input):
    key: OwnKey = None
    after: Next = None


class Reviews(FromOthers):
    reviews: list[SubmissionView]
    next: str | None


@tool(read_only=True, for_locked_down=True)
def read_reviews(call: ToolCall, wanted: ReviewsWanted) -> Reviews:
    """Read the reviews of a ticket's changes with their line comments, newest first."""
    attempt = _attempt(call, call.store, wanted.key)
    page = list_submissions(call.store, attempt, wanted.after, _REVIEWS_PER_PAGE)
    return Reviews(reviews=page.items, next=page.next)


def _place(after: str | None, version: str) -> tuple[int, int]:
    match (after or f"{version}:0:0").split(":"):
        case [read, index, offset] if read == version and index.isdecimal() and offset.isdecimal():
            return int(index), int(offset)
    raise Invalid("The changes are no longer those that `after` is from. Begin again without it.")


def _read(file: FileChange, offset: int, room: int, *, asked_for: bool) -> FileRead:
    read = FileRead.of(file)
    if file.omitted:
        read.note = _WHY_NO_PATCH[file.omitted]
    elif file.generated and not asked_for:
        read.patch, read.note = "", "It is generated. Ask for it by its path."
    else:
        end = file.patch.rfind("\n", offset, offset + room) + 1 or offset + room
        read.patch = file.patch[offset:end]
        read.note = "This goes on from the last page." if offset else None
    return read


class AgentsReview(Input):
    key: OwnKey = None
    version: Digest = Field(description="From read_changes.")
    summary: Summary = Field(
        min_length=1, description="Your verdict, and what is not about a line."
    )
    comments: list[Remark] = Field([], max_length=_REMARKS)


@tool(for_locked_down=True)
def review_changes(call: ToolCall, review: AgentsReview) -> Submitted:
    """Leave a review on a ticket's changes: a summary, and comments on lines of the diff. People
    see it beside the code, and can pass it on to the ticket's agent. It approves nothing.
    """

    def submit(tx: Transaction) -> Submitted:
        spend(tx, call, "comments")
        attempt = _attempt(call, tx, review.key)
        return submit_agents_review(tx, attempt, review.version, review.summary, review.comments)

    return call.change(Submitted, submit)


def _attempt(call: ToolCall, reader: Reader, key: str | None) -> Attempt:
    """Of its own ticket, a session means its own attempt and not a rival's."""
    ticket = call.ticket(reader, key)
    if call.own_attempt and call.own_attempt.ticket == ticket.key:
        return call.attempt(reader)
    return attempt_of(reader, key or ticket.key)
