"""Comments, by people and by agents. Each also stands on its ticket's timeline."""

from typing import Annotated

from pydantic import StringConstraints

from towline.accounts.audit import audit
from towline.accounts.users import USERS
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.news import TicketCommented
from towline.tickets.records import Ticket, find_ticket
from towline.tickets.timeline import Moment, MomentView, describe_moment, note
from towline.views import Input, Message, Page, View

MAX_COMMENT_CHARACTERS = 20_000
_PAGE_COMMENTS = 20
_PAGE_CHARACTERS = 30_000
_WITHHELD = "(This holds text from outside the team, and is kept from you.)"

CommentText = Annotated[Message, StringConstraints(max_length=MAX_COMMENT_CHARACTERS)]


class Comment(Record):
    """Apart from the timeline, so that reading a ticket's comments passes over nothing else."""

    kind = "comment"

    id: str
    ticket: str
    text: str
    by: str | None
    via: str | None
    written_at: float
    is_from_outside: bool = False

    @property
    def ref(self) -> Ref[Comment]:
        return Partition(Comment, self.ticket)[self.id]


class NewComment(Input):
    text: CommentText


class CommentView(View):
    author: str
    text: str
    written_at: float


def add_comment(
    tx: Transaction, key: str, new: NewComment, *, from_outside: bool = False
) -> MomentView:
    ticket = find_ticket(tx, key)
    audit(tx, f"Commented on {ticket.key}")
    tx.emit(TicketCommented(ticket=ticket.key, text=new.text))
    return describe_moment(keep_comment(tx, ticket, new.text, from_outside=from_outside))


def keep_comment(
    tx: Transaction,
    ticket: Ticket,
    text: str,
    deed: str = "Commented",
    *,
    from_outside: bool = False,
) -> Moment:
    moment = note(tx, ticket.key, deed)
    moment.comment = text
    ticket.comments += 1
    tx.put(ticket)
    tx.put(
        Comment(
            id=moment.id,
            ticket=ticket.key,
            text=text,
            by=tx.actor,
            via=tx.via,
            written_at=tx.now,
            is_from_outside=from_outside,
        )
    )
    return moment


def read_comments(
    reader: Reader, key: str, after: str | None, *, for_trusted_agent: bool = False
) -> Page[CommentView]:
    """Newest first. An agent that is not locked down gets no text from outside."""
    comments = Partition(Comment, find_ticket(reader, key).key)
    page = reader.page(comments, limit=_PAGE_COMMENTS, after=after, descending=True)
    users = reader.get_many(USERS[comment.by] for comment in page.items if comment.by)
    names = {user.id: user.name for user in users}
    views, size = [], 0
    for comment in page.items:
        name = names.get(comment.by or "", "Towline")
        author = f"{comment.via}, for {name}" if comment.via else name
        text = _WITHHELD if for_trusted_agent and comment.is_from_outside else comment.text
        views.append(CommentView(author=author, text=text, written_at=comment.written_at))
        size += len(comment.text)
        if size >= _PAGE_CHARACTERS:
            return Page(items=views, next=comment.id)
    return Page(items=views, next=page.next)
