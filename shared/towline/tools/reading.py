"""Tools that read tickets. Each answer is small enough for an agent's context."""

from base64 import b64encode
from typing import Annotated

from pydantic import AfterValidator, Field

from towline.accounts.users import find_user
from towline.attempts.addresses import shown_attempt
from towline.errors import Invalid, NotFound
from towline.tickets import search
from towline.tickets.comments import CommentView, read_comments
from towline.tickets.files import content_of
from towline.tickets.records import Attachment, Link, Priority, Shelf, Stage, Ticket, find_tickets
from towline.tickets.work import Status
from towline.tools.calls import ToolCall
from towline.tools.tool import FromOthers, Picture, tool
from towline.views import Input, Name, View

_BODY_CHARACTERS = 40_000

OwnKey = Annotated[Name | None, Field(description="Such as APP-12. Default: your own ticket.")]
OwnProject = Annotated[Name | None, Field(description="Such as APP. Default: your own project.")]
Next = Annotated[
    str | None,
    Field(max_length=250, description="The last answer's `next`."),
    AfterValidator(lambda after: after or None),
]


class TicketWanted(Input):
    key: OwnKey = None
    body_from: int = Field(0, ge=0, description="The last answer's `body_goes_on_at`.")
    after: Next = None


class AttemptRead(View):
    status: Status
    detail: str
    persona: str
    agent: str | None
    base: str
    branch: str | None
    worktree: str | None


class Relative(View):
    key: str
    title: str | None
    """Null for a ticket that is out of this session's reach."""
    stage: Stage
    shelf: Shelf | None


class TicketRead(FromOthers):
    key: str
    title: str
    stage: Stage
    shelf: Shelf | None
    labels: tuple[str, ...]
    priority: Priority
    assignee: str | None
    parent: Relative | None
    parts: list[Relative]
    blocked_by: list[Relative]
    blocks: list[Relative]
    related: list[Relative]
    links: tuple[Link, ...]
    attachments: tuple[Attachment, ...]
    body: str
    body_goes_on_at: int | None
    attempt: AttemptRead | None
    comments: list[CommentView]
    next: str | None


@tool(read_only=True, for_locked_down=True)
def read_ticket(call: ToolCall, wanted: TicketWanted) -> TicketRead:
    """Read a ticket: its description, properties, relations, links and attachments, how its
    latest attempt stands, and its comments, newest first. `next` leads to older comments.
    """
    store = call.store
    ticket = call.ticket(store, wanted.key)
    body, end = store.read_text(ticket.body), wanted.body_from + _BODY_CHARACTERS
    is_locked_down = bool(call.persona and call.persona.locked_down)
    comments = read_comments(store, ticket.key, wanted.after, for_trusted_agent=not is_locked_down)

    def relatives(*keys: str) -> list[Relative]:
        return [_relative(call, other) for other in find_tickets(store, keys)]

    return TicketRead(
        key=ticket.key,
        title=ticket.title,
        stage=ticket.stage,
        shelf=ticket.shelf,
        labels=ticket.labels,
        priority=ticket.priority,
        assignee=find_user(store, ticket.assignee).name if ticket.assignee else None,
        parent=relatives(ticket.parent)[0] if ticket.parent else None,
        parts=relatives(*ticket.parts),
        blocked_by=relatives(*ticket.blocked_by),
        blocks=relatives(*ticket.blocks),
        related=relatives(*ticket.related),
        links=ticket.links,
        attachments=ticket.attachments,
        body=body[wanted.body_from : end],
        body_goes_on_at=end if end < len(body) else None,
        attempt=AttemptRead.of(attempt) if (attempt := shown_attempt(store, ticket)) else None,
        comments=comments.items,
        next=comments.next,
    )


class Search(Input):
    query: str = Field(
        "", max_length=200, description="Words that must all be in the title or description."
    )
    stage: Stage | None = None
    labels: list[Name] = Field([], max_length=20, description="It must have all of them.")
    priority: Priority | None = None
    assignee: Name | None = Field(None, description='A name, "me" or "none".')
    parent: Name | None = Field(None, description="Only the parts of this ticket.")
    blocked: bool | None = None
    project: OwnProject = None
    limit: int = Field(20, ge=1, le=100)
    after: Annotated[str | None, Field(pattern=r"^[0-9]{0,9}$")] = Field(
        None, description="The last answer's `next`."
    )


class Match(View):
    key: str
    title: str
    stage: Stage
    shelf: Shelf | None
    labels: tuple[str, ...]
    priority: Priority
    parent: str | None
    waits_for: tuple[str, ...]
    excerpt: str


class Found(FromOthers):
    tickets: list[Match]
    total: int
    next: str | None


@tool(read_only=True, for_locked_down=True)
def search_tickets(call: ToolCall, wanted: Search) -> Found:
    """Find tickets, the best match first; without a query, list them, newest first. Those that are
    only proposed so far are found too, and say so in `shelf`.
    """
    asked = search.Search(
        project=call.project(wanted.project),
        q=wanted.query,
        stage=[wanted.stage] if wanted.stage else [],
        label=wanted.labels,
        priority=[wanted.priority] if wanted.priority else [],
        assignee=[wanted.assignee] if wanted.assignee else [],
        parent=wanted.parent,
        blocked=wanted.blocked,
        order="best" if wanted.query.strip() else "newest",
        limit=wanted.limit,
        after=wanted.after or None,
    )
    hits = search.search_tickets(call.store, asked, also=["proposed"])
    return Found(tickets=[Match.of(hit) for hit in hits.items], total=hits.total, next=hits.next)


def _relative(call: ToolCall, ticket: Ticket) -> Relative:
    relative = Relative.of(ticket)
    if call.is_confined and call.project(None) != ticket.project:
        relative.title = None
    return relative


class AttachmentWanted(Input):
    name: Name = Field(description="Its name or id.")
    key: OwnKey = None
    text_from: int = Field(0, ge=0, description="The last answer's `text_goes_on_at`.")
    as_base64: bool = Field(False, description="For programs: the whole file, whatever it is.")


class AttachmentRead(FromOthers):
    name: str
    text: str | None = None
    text_goes_on_at: int | None = None
    base64: str | None = None


@tool(read_only=True, for_locked_down=True)
def read_attachment(call: ToolCall, wanted: AttachmentWanted) -> AttachmentRead | Picture:
    """Look at an image, or read a text file, that is attached to a ticket."""
    ticket, name = call.ticket(call.store, wanted.key), wanted.name.removeprefix("attachment:")
    # Of two with one name, the later is meant.
    file = next((one for one in reversed(ticket.attachments) if name in (one.id, one.name)), None)
    if file is None:
        names = ", ".join(one.name for one in ticket.attachments) or "none"
        raise NotFound(f"{ticket.key} has no such attachment. It has: {names}.")
    data = content_of(call.store, file)
    if wanted.as_base64:
        return AttachmentRead(name=file.name, base64=b64encode(data).decode())
    if file.image_type:
        return Picture(media_type=file.image_type, data=b64encode(data).decode())
    try:
        text, end = data.decode("utf-8-sig"), wanted.text_from + _BODY_CHARACTERS
    except UnicodeDecodeError as error:
        how = f"`towline ticket download {ticket.key} {file.id} --to PATH`"
        raise Invalid(f"{file.name} is no image and no UTF-8 text. Save it with {how}.") from error
    rest = end if end < len(text) else None
    return AttachmentRead(name=file.name, text=text[wanted.text_from : end], text_goes_on_at=rest)
