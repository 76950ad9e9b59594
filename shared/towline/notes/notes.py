"""Nobody else sees a note, nor the Inbox item that reminds of it, but in an export."""

from typing import Annotated

from pydantic import Field, StringConstraints

from towline.accounts.users import find_user
from towline.errors import TooLarge
from towline.inbox.answers import ItemAnswered
from towline.inbox.items import DISMISS, Choice, Request, close_item, open_item
from towline.notes.tasks import NoteDue
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref, sortable
from towline.store.transaction import Transaction
from towline.views import Input, Message, Page, View

MAX_NOTES = 5000

DONE = Choice(id="done", label="Done")
_SNOOZES = {"hour": ("In an hour", 3600), "tomorrow": ("Tomorrow", DAY)}
_PAGE_NOTES, _TITLE_CHARACTERS = 200, 200

NoteText = Annotated[Message, StringConstraints(max_length=10_000)]
Due = Annotated[float, Field(gt=0, lt=1e10, description="In seconds since 1970.")]


class Note(Record):
    kind = "note"

    user: str
    number: int
    text: str
    is_todo: bool
    due_at: float | None = None
    done_at: float | None = None
    created_at: float
    item: str | None = None

    @property
    def ref(self) -> Ref[Note]:
        return _notes_of(self.user)[sortable(self.number)]


class Notebook(Record):
    kind = "notebook"

    user: str
    last_number: int = 0
    count: int = 0

    @property
    def ref(self) -> Ref[Notebook]:
        return Notebook.at(self.user)


class NewNote(Input):
    text: NoteText
    is_todo: bool = Field(False, description="One that is due is a to-do in any case.")
    due_at: Due | None = None


class NoteEdit(Input):
    """What is left out stays as it is."""

    text: NoteText | None = None
    done: bool | None = None
    due_at: Due | None = None
    """Null takes the reminder off."""


class NoteView(View):
    number: int
    text: str
    is_todo: bool
    due_at: float | None
    done_at: float | None
    created_at: float


def list_notes(reader: Reader, after: str | None) -> Page[NoteView]:
    """Newest first."""
    page = reader.page(_notes_of(reader.actor), limit=_PAGE_NOTES, after=after, descending=True)
    return Page(items=list(map(NoteView.of, page.items)), next=page.next)


def add_note(tx: Transaction, new: NewNote) -> NoteView:
    book = _book_of(tx)
    if book.count >= MAX_NOTES:
        raise TooLarge(f"You may have {MAX_NOTES:,} notes and to-dos. Delete some.")
    book.last_number, book.count = book.last_number + 1, book.count + 1
    tx.put(book)
    note = Note(**dict(new), user=book.user, number=book.last_number, created_at=tx.now)
    return _reschedule(tx, note)


def edit_note(tx: Transaction, number: int, edit: NoteEdit) -> NoteView:
    note = _find(tx, number)
    note.text = edit.text or note.text
    tx.put(note)
    if edit.done is not None:
        note.is_todo, note.done_at = True, (note.done_at or tx.now) if edit.done else None
    if "due_at" in edit.model_fields_set:
        note.due_at = edit.due_at
    return _reschedule(tx, note) if edit.model_fields_set - {"text"} else NoteView.of(note)


def delete_note(tx: Transaction, number: int) -> NoteView:
    note, book = _find(tx, number), _book_of(tx)
    _call_off(tx, note)
    tx.delete(note)
    book.count -= 1
    tx.put(book)
    return NoteView.of(note)


def remind(tx: Transaction, event: NoteDue) -> None:
    note = tx.require(_notes_of(event.user)[sortable(event.number)])
    if find_user(tx, note.user).removed:
        return
    title, _, rest = note.text.strip().partition("\n")
    request = Request(
        topic="reminder",
        title=title[:_TITLE_CHARACTERS],
        detail=note.text if len(title) > _TITLE_CHARACTERS else rest.strip(),
        choices=[DONE, *(Choice(id=k, label=label) for k, (label, _) in _SNOOZES.items()), DISMISS],
        only_for=note.user,
        subject=str(note.number),
    )
    note.item = open_item(tx, request)
    tx.put(note)


def act_on_reminder(tx: Transaction, event: ItemAnswered) -> None:
    if event.request.topic != "reminder":
        return
    note = tx.get(_notes_of(event.request.only_for)[sortable(int(event.request.subject))])
    if note and note.item == event.item and event.choice != DISMISS.id:
        if event.choice == DONE.id:
            note.done_at = tx.now
        else:
            note.due_at = tx.now + _SNOOZES[event.choice][1]
        _reschedule(tx, note)


def _reschedule(tx: Transaction, note: Note) -> NoteView:
    _call_off(tx, note)
    note.is_todo |= note.due_at is not None
    if note.due_at and not note.done_at:
        tx.set_timer(_timer_of(note), NoteDue(user=note.user, number=note.number), note.due_at)
    tx.put(note)
    return NoteView.of(note)


def _call_off(tx: Transaction, note: Note) -> None:
    tx.clear_timer(_timer_of(note))
    if note.item:
        close_item(tx, note.item)
        note.item = None


def _timer_of(note: Note) -> str:
    return f"note-{note.user}-{note.number}"


def _notes_of(user: str | None) -> Partition[Note]:
    return Partition(Note, user or "nobody")


def _book_of(tx: Transaction) -> Notebook:
    new = Notebook(user=tx.actor or "nobody")
    return tx.get(new.ref) or new


def _find(tx: Transaction, number: int) -> Note:
    missing = f"You have no note {number}. `towline note list` shows them."
    return tx.require(_notes_of(tx.actor)[sortable(number)], missing)
