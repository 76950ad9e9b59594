"""Answering an item. The first answer wins; whoever asked hears of it by an event."""

from typing import Annotated

from pydantic import Field, StringConstraints

from towline.accounts.audit import audit
from towline.errors import Forbidden, Invalid, NotFound, WrongState
from towline.inbox.items import (
    OPEN_ITEMS,
    HeldAnswer,
    Item,
    ItemNews,
    ItemView,
    Request,
    choices_for,
    describe_item,
)
from towline.projects.records import is_a_pms
from towline.protocol.base import Failure
from towline.runners.access import Access
from towline.runners.jobs import JobView, finish_job, open_job
from towline.store.records import DAY, Record, Ref
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.views import Input, Message, Name

UNDO_SECONDS = 4

_NOT_THERE = "That item is not in the Inbox. See `towline inbox`."


class Answer(Input):
    """A choice or a text."""

    choice: Name | None = None
    """A choice's id or label, in any letter case."""
    text: Annotated[Message, StringConstraints(max_length=20_000)] | None = None
    """For an item that takes text."""
    rows: Annotated[list[Name], Field(max_length=100)] | None = None
    """For a table of decisions: the `item` of each row that is ticked. By default, all are."""
    undoable: bool = False
    """Holds the answer back for a few seconds, in which it can be undone."""


class GivenAnswer(Record):
    kind = "answer"

    item: str
    label: str
    by: str | None

    @property
    def ref(self) -> Ref[GivenAnswer]:
        return GivenAnswer.at(self.item)


class ItemAnswered(ItemNews):
    """A person has answered an Inbox item. `choice` is empty if the answer is a text."""

    name = "inbox.answered"
    unlisted = ItemNews.unlisted | {"request", "job", "rows"}

    request: Request
    choice: str
    text: str | None = None
    rows: list[str] | None = None
    job: str

    def summary(self) -> str:
        labels = {choice.id: choice.label for choice in self.request.choices}
        return f'Answered "{labels.get(self.choice, self.text)}" to: {self.title}'

    def topics(self) -> list[str]:
        return [*super().topics(), self.item]


class HoldEnded(Event):
    name = "inbox.hold_ended"

    answered: ItemAnswered


def answer_item(tx: Transaction, item_id: str, answer: Answer) -> JobView:
    """The job is done once the answer has been acted on."""
    item = _unanswered(tx, item_id)
    access = Access(tx)
    if not item.request.is_shown_to(access):
        raise NotFound(_NOT_THERE)
    access.check_stand_in(item.request.in_name_of)
    labels = {choice.id: choice.label for choice in choices_for(item.request, access)}
    if not labels and item.request.runner:
        access.check_use(item.request.runner, for_pm=is_a_pms(item.request.ticket))
    choice = _chosen(answer, item.request, labels)
    label, job = labels.get(choice) or (answer.text or "")[:200], open_job(tx)
    answered = ItemAnswered.of(
        item, request=item.request, choice=choice, text=answer.text, rows=answer.rows, job=job.id
    )
    if answer.undoable:
        item.held = HeldAnswer(label=label, by=tx.actor, job=job.id)
        tx.put(item)
        tx.set_timer(job.id, HoldEnded(answered=answered), tx.now + UNDO_SECONDS)
    else:
        _give(tx, item, label, answered)
    return JobView.of(job)


def undo_answer(tx: Transaction, item_id: str) -> ItemView:
    if tx.get(GivenAnswer.at(item_id)):
        raise WrongState("It is too late to undo that.", code="too_late")
    item = tx.require(OPEN_ITEMS[item_id], "That item no longer needs an answer.")
    if not item.request.is_shown_to(Access(tx)):
        raise NotFound(_NOT_THERE)
    if item.held and item.held.by != tx.actor:
        raise Forbidden("Only the person who answered can undo it.")
    if item.held:
        finish_job(tx, item.held.job, failure=Failure(code="undone", message="It was undone."))
        item.held = None
        tx.put(item)
    return describe_item(item, Access(tx))


def end_hold(tx: Transaction, event: HoldEnded) -> None:
    item = tx.get(OPEN_ITEMS[event.answered.item])
    if item and item.held and item.held.job == event.answered.job:
        _give(tx, item, item.held.label, event.answered)
    else:
        message = "It no longer needed an answer, so yours was not used."
        finish_job(tx, event.answered.job, failure=Failure(code="withdrawn", message=message))


def _unanswered(tx: Transaction, item_id: str) -> Item:
    item = tx.get(OPEN_ITEMS[item_id])
    if given := item.held if item else tx.get(GivenAnswer.at(item_id)):
        raise WrongState(f'This was already answered: "{given.label}".', code="already_answered")
    return tx.require(OPEN_ITEMS[item_id], _NOT_THERE)


def _give(tx: Transaction, item: Item, label: str, answered: ItemAnswered) -> None:
    tx.delete(item)
    tx.put(GivenAnswer(item=item.id, label=label, by=tx.actor, expires_at=tx.now + DAY))
    if not (asked := item.request).only_for:
        audit(tx, f'Answered "{label}" to {asked.ticket or "Towline"}: {asked.title}')
    tx.emit(answered)


def _chosen(answer: Answer, request: Request, labels: dict[str, str]) -> str:
    if answer.text and answer.choice:
        raise Invalid("Give a choice or a text, not both.")
    if answer.text and request.takes_text and labels:
        return ""
    return chosen(answer.choice or "", labels)


def chosen(choice: str, labels: dict[str, str]) -> str:
    typed = choice.casefold()
    names = {label.casefold(): id for id, label in labels.items()} | {
        id.casefold(): id for id in labels
    }
    if typed not in names:
        raise Invalid(f"The choices are: {', '.join(labels)}.", code="unknown_choice")
    return names[typed]


def finish_answer(tx: Transaction, event: ItemAnswered) -> None:
    finish_job(tx, event.job)
