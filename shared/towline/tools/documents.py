"""Tools for documents. A session reaches those of its project, and those linked into it."""

from pydantic import Field

from towline.documents import comments, edits, links, search, texts
from towline.documents.kinds import Anchor, kind_called
from towline.documents.records import WITHHELD_TITLE, Document, find_document
from towline.documents.revisions import read_content
from towline.errors import Forbidden, Invalid
from towline.protocol.documents import DocumentKind
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.tickets.comments import CommentText
from towline.tools.allowance import spend
from towline.tools.calls import ToolCall
from towline.tools.reading import OwnProject
from towline.tools.tool import FromOthers, tool
from towline.views import Input, Name, Prose, Title, View

_TEXT_CHARACTERS = 40_000
_THREADS_CHARACTERS = 30_000


class OneDocument(Input):
    key: Name = Field(description="Such as APP-D3.")


def reach_document(call: ToolCall, reader: Reader, key: str) -> Document:
    document = find_document(reader, key)
    if call.is_confined and not document.is_in(own := call.project(None)):
        raise Forbidden(f"This session reaches only the documents of {own}.")
    if document.from_outside and not _is_locked_down(call):
        raise Forbidden(
            f"{document.key} holds text from outside the team, and is kept from you until a person "
            "has admitted it.",
            code="from_outside",
        )
    return document


def _is_locked_down(call: ToolCall) -> bool:
    return bool(call.persona and call.persona.locked_down)


class DocumentsWanted(Input):
    words: str = Field("", max_length=200, description="That its title or text must all hold.")
    ticket: Name | None = Field(None, description="Only those that are linked to this ticket.")
    project: OwnProject = None
    after: str = Field("", pattern=r"^\d{0,6}$", description="The last answer's `next`.")


class Listed(View):
    key: str
    type: DocumentKind
    title: str
    links: tuple[str, ...]
    open_threads: int
    excerpt: str


class DocumentsListed(FromOthers):
    documents: list[Listed]
    next: str | None


@tool(read_only=True, for_locked_down=True)
def list_documents(call: ToolCall, wanted: DocumentsWanted) -> DocumentsListed:
    """List or search the project's documents, such as designs, plans and notes, the last changed
    first.
    """
    query = search.DocumentSearch(q=wanted.words, after=wanted.after or None)
    if wanted.ticket:
        query.ticket = call.ticket(call.store, wanted.ticket).key
    else:
        query.project = call.project(wanted.project)
    page = search.find_documents(call.store, query)
    for card in page.items:
        if card.from_outside and not _is_locked_down(call):
            card.title, card.excerpt = WITHHELD_TITLE, ""
    return DocumentsListed(documents=list(map(Listed.of, page.items)), next=page.next)


class DocumentWanted(OneDocument):
    text_from: int = Field(0, ge=0, description="The last answer's `text_goes_on_at`.")


class DocumentRead(FromOthers):
    key: str
    type: DocumentKind
    title: str
    links: tuple[str, ...]
    deleted: bool
    open_threads: int
    text: str
    text_goes_on_at: int | None


@tool(read_only=True, for_locked_down=True)
def read_document(call: ToolCall, wanted: DocumentWanted) -> DocumentRead:
    """Read a document as it is now. A doc is Markdown. If it has open threads, read those too, with
    `read_document_comments`.
    """
    document = reach_document(call, call.store, wanted.key)
    text = kind_called(document.type).text(read_content(call.store, document))
    end = wanted.text_from + _TEXT_CHARACTERS
    part = {"text": text[wanted.text_from : end], "text_goes_on_at": end if text[end:] else None}
    return DocumentRead.of(dict(document) | part | {"key": document.key})


class CommentsWanted(OneDocument):
    resolved: bool = Field(False, description="The resolved threads instead of the open ones.")
    after: int = Field(0, ge=0, description="The last answer's `next`.")


class Said(View):
    author: str
    text: str


class ThreadRead(View):
    thread: int
    about: str | None
    """The passage or cells, as they were. Null if it is on the whole document."""
    comments: list[Said]


class CommentsRead(FromOthers):
    threads: list[ThreadRead]
    next: int | None


@tool(read_only=True, for_locked_down=True)
def read_document_comments(call: ToolCall, wanted: CommentsWanted) -> CommentsRead:
    """Read a document's threads of comments, oldest first."""
    document = reach_document(call, call.store, wanted.key)
    every = comments.read_threads(call.store, document, for_trusted_agent=not _is_locked_down(call))
    threads, size = list[ThreadRead](), 0
    for one in every.threads:
        if one.resolved != wanted.resolved or one.thread <= wanted.after:
            continue
        if size >= _THREADS_CHARACTERS:
            return CommentsRead(threads=threads, next=threads[-1].thread)
        about = (one.anchor.cells or one.anchor.quote) if one.anchor else None
        said = list(map(Said.of, one.comments))
        threads.append(ThreadRead(thread=one.thread, about=about, comments=said))
        size += len(threads[-1].model_dump_json())
    return CommentsRead(threads=threads, next=None)


class NewDoc(Input):
    title: Title = Field(max_length=200)
    text: Prose = Field("", description="In Markdown.")
    ticket: Name | None = Field(None, description="To link it to. Default: your own ticket.")
    project: OwnProject = None


class Touched(View):
    key: str
    revision: int


@tool()
def create_document(call: ToolCall, new: NewDoc) -> Touched:
    """Write a new doc, for what people should read and discuss, such as a design or a report.
    Search first, so as not to make a duplicate. `open_document` shows it to the user.
    """

    def create(tx: Transaction) -> Touched:
        spend(tx, call, "documents")
        ticket = call.ticket(tx, new.ticket) if new.ticket or call.is_confined else None
        project = ticket.project if ticket and not new.project else call.project(new.project)
        whole = edits.NewDocument(project=project, title=new.title, text=new.text)
        whole.links = [ticket.key] if ticket else []
        return Touched.of(edits.create_document(tx, whole))

    return call.change(Touched, create)


class DocumentEdits(texts.DocEdits, OneDocument):
    pass


@tool()
def edit_document(call: ToolCall, wanted: DocumentEdits) -> Touched:
    """Edit a doc. Each edit replaces `old` with `new`, or adds `new` at the end of a `section`, or
    with neither at the end of the doc. All are made, or none. People may be typing in it, so
    replace no more than you must.
    """

    def edit(tx: Transaction) -> Touched:
        document = reach_document(call, tx, wanted.key)
        spend(tx, call, "edits")
        texts.edit_text(tx, document, wanted.edits)
        return Touched.of(document)

    return call.change(Touched, edit)


@tool(sessions_only=True, by_a_pm="quiet")
def open_document(call: ToolCall, wanted: OneDocument) -> Touched:
    """Open a document beside your conversation, where the user sees your edits light up. This links
    it to your ticket.
    """

    def show(tx: Transaction) -> Touched:
        document = reach_document(call, tx, wanted.key)
        links.open_beside(tx, document, call.attempt(tx).ticket)
        return Touched.of(document)

    return call.change(Touched, show)


class DocumentRemark(OneDocument):
    text: CommentText
    anchor: Anchor | None = Field(None, description="Without it, it is on the whole document.")
    thread: int | None = Field(None, description="The thread that it answers.")
    resolve: bool = Field(False, description="Ends that thread, since you have dealt with it.")


@tool(for_locked_down=True)
def comment_on_document(call: ToolCall, remark: DocumentRemark) -> comments.Commented:
    """Comment on a document or a passage of it, or answer a thread, in Markdown."""
    if remark.resolve and (remark.thread is None or _is_locked_down(call)):
        raise Invalid("To resolve takes a `thread`, and an agent that is not locked down.")

    def add(tx: Transaction) -> comments.Commented:
        document = reach_document(call, tx, remark.key)
        spend(tx, call, "comments")
        new = comments.NewDocumentComment(**remark.model_dump(exclude={"key", "resolve"}))
        made = comments.add_comment(tx, document, new, from_outside=_is_locked_down(call))
        if remark.resolve:
            comments.resolve_thread(tx, document, made.thread, resolved=True)
        return made

    return call.change(comments.Commented, add)
