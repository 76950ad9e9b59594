"""Threads of comments, each on a whole document or anchored to a part of it."""

from pydantic import Field

from towline.accounts.users import own_or_managed
from towline.documents.authors import namer
from towline.documents.content import load
from towline.documents.kinds import Anchor, kind_called
from towline.documents.news import DocumentCommented
from towline.documents.records import Document, Place
from towline.documents.rights import check_can
from towline.errors import Invalid, TooLarge
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.transaction import Transaction
from towline.tickets.comments import CommentText
from towline.views import Input, View

MAX_COMMENTS = 1000
MAX_OPEN_THREADS = 200
_WITHHELD = "(This holds text from outside the team, and is kept from you.)"


class DocumentComment(Record):
    kind = "document_comment"

    document: str
    number: int
    thread: int
    """The number of its first comment, which has the anchor and says whether it is resolved."""
    text: str
    anchor: Anchor | None = None
    resolved: bool = False
    by: str | None
    via: str | None
    written_at: float
    from_outside: bool

    @property
    def ref(self) -> Ref[DocumentComment]:
        return _ref(self.document, self.number)


class NewDocumentComment(Input):
    text: CommentText
    anchor: Anchor | None = Field(None, description="Without it, it is on the whole document.")
    thread: int | None = Field(None, description="The thread that it answers, and opens again.")


class ThreadChange(Input):
    resolved: bool


class DocumentCommentView(View):
    number: int
    author: str
    by: str | None
    text: str
    written_at: float


class ThreadView(View):
    thread: int
    anchor: Anchor | None
    place: Place | None
    """Where the anchor is now. Null if that part is gone, or the thread is resolved."""
    resolved: bool
    comments: list[DocumentCommentView]


class Threads(View):
    revision: int
    """The one that the places are in."""
    threads: list[ThreadView]


class Commented(View):
    thread: int


def add_comment(
    tx: Transaction, document: Document, new: NewDocumentComment, *, from_outside: bool = False
) -> Commented:
    check_can(document, "comment")
    if document.comments >= MAX_COMMENTS:
        raise TooLarge(f"A document can have {MAX_COMMENTS:,} comments.")
    document.comments += 1
    first = comment = DocumentComment(
        document=document.key,
        number=document.comments,
        thread=document.comments,
        text=new.text,
        by=tx.actor,
        via=tx.via,
        written_at=tx.now,
        from_outside=from_outside,
    )
    if new.thread is None:
        comment.anchor = new.anchor
        if _open(tx, document, comment) is None and new.anchor:
            message = f"{document.key} does not hold that, exactly as given. It may have changed."
            raise Invalid(message, code="anchor_not_found")
    else:
        first = resolve_thread(tx, document, new.thread, resolved=False)
        comment.thread = first.number
    tx.put(comment)
    tx.put(document)
    tx.emit(
        DocumentCommented(
            project=document.project,
            document=document.key,
            title=document.title,
            is_marked=document.from_outside,
            thread=first.number,
            quote=(first.anchor.cells or first.anchor.quote) if first.anchor else "",
            text=new.text,
        )
    )
    return Commented(thread=first.number)


def resolve_thread(
    tx: Transaction, document: Document, thread: int, *, resolved: bool
) -> DocumentComment:
    check_can(document, "comment")
    first = _find(tx, document, _find(tx, document, thread).thread)
    if first.resolved != resolved:
        first.resolved = resolved
        if resolved:
            document.open_threads -= 1
            document.places.pop(str(first.number), None)
        else:
            _open(tx, document, first)
        tx.put(first)
        tx.put(document)
    return first


def delete_comment(tx: Transaction, document: Document, number: int) -> Commented:
    """The first of a thread leaves its place empty, since the answers hang on it."""
    comment = _find(tx, document, number)
    own_or_managed(tx, comment.by or tx.actor or "")
    comment.text = ""
    tx.put(comment)
    tx.put(document)
    if not any(one.text for one in tx.each(_all(document.key)) if one.thread == comment.thread):
        resolve_thread(tx, document, comment.thread, resolved=True)
    return Commented(thread=comment.thread)


def read_threads(reader: Reader, document: Document, *, for_trusted_agent: bool = False) -> Threads:
    """Oldest first. An agent that is not locked down gets no text from outside."""
    comments = list(reader.each(_all(document.key))) if document.comments else []
    name = namer(reader, (one.by for one in comments))
    threads = dict[int, ThreadView]()
    for one in comments:
        if one.number == one.thread:
            place = document.places.get(str(one.number))
            threads[one.number] = ThreadView(
                thread=one.number,
                anchor=one.anchor,
                place=place,
                resolved=one.resolved,
                comments=[],
            )
        if one.text:
            text = _WITHHELD if for_trusted_agent and one.from_outside else one.text
            said = dict(one) | {"author": name(one.by, one.via) or "Towline", "text": text}
            threads[one.thread].comments.append(DocumentCommentView.of(said))
    return Threads(revision=document.revision, threads=[t for t in threads.values() if t.comments])


def follow_anchors(tx: Transaction, document: Document, content: bytes) -> None:
    """To a content that is about to replace the document's. What is lost may turn up again."""
    if not document.places:
        return
    kind = kind_called(document.type)
    placed = {thread: place for thread, place in document.places.items() if place}
    moved = kind.follow(load(tx, document.content), content, list(placed.values()))
    document.places |= dict(zip(placed, moved, strict=True))
    lost = [_ref(document.key, int(thread)) for thread, at in document.places.items() if not at]
    for first in tx.get_many(lost) if lost else ():
        if first.anchor:
            document.places[str(first.number)] = kind.locate(content, first.anchor)


def _open(tx: Transaction, document: Document, first: DocumentComment) -> Place | None:
    if document.open_threads >= MAX_OPEN_THREADS:
        raise TooLarge(f"A document can have {MAX_OPEN_THREADS} open threads. Resolve some.")
    document.open_threads += 1
    if first.anchor is None:
        return None
    place = kind_called(document.type).locate(load(tx, document.content), first.anchor)
    document.places[str(first.number)] = place
    return place


def _find(reader: Reader, document: Document, number: int) -> DocumentComment:
    return reader.require(_ref(document.key, number), f"{document.key} has no comment {number}.")


def _all(key: str) -> Partition[DocumentComment]:
    return Partition(DocumentComment, key)


def _ref(key: str, number: int) -> Ref[DocumentComment]:
    return _all(key)[sortable(number)]
