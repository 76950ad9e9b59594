"""The tools that only a PM has."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from towline.attempts import steer
from towline.attempts.addresses import attempt_of
from towline.errors import Forbidden, Invalid, NotFound
from towline.inbox.answers import chosen
from towline.inbox.items import DISMISS, OPEN_ITEMS, Choice, Item, Row, Topic
from towline.notes.notes import NewNote, NoteText, add_note
from towline.pm import views
from towline.pm.briefing import is_for_the_pm, standing
from towline.protocol.playbooks import Phase
from towline.sessions.requests import ALLOW
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.tools.asking import NOT_DONE_YET, Underway, spelt_out
from towline.tools.calls import ToolCall
from towline.tools.deeds import keep_deed
from towline.tools.tool import FromOthers, tool
from towline.tools.waits import ask_person
from towline.tools.writing import Headline
from towline.views import Input, Name, Title, View, plural
from towline.watches import watches
from towline.workflows import start_ticket as starting

MAX_DECISIONS = 50

# Each of these asks for consent to a text, which a line in a table cannot show.
_READ_BY_ITSELF: tuple[Topic, ...] = ("trust", "consent", "workflow_proposal", "outsider")
_DETAIL_CHARACTERS, _ROW_DETAIL_CHARACTERS = 8000, 1000

Key = Annotated[Name, Field(description="Such as APP-12.")]
Sentence = Annotated[Title, StringConstraints(max_length=500)]


class Nothing(Input):
    pass


class Done(View):
    outcome: str


class Board(View):
    standing: str
    watching: list[str]


@tool(read_only=True, pm_only=True)
def read_board(call: ToolCall, _: Nothing) -> Board:
    """How every project stands now: its counts, the tickets in progress, and the Inbox."""
    watched = [one.target for one in watches.list_watches(call.store) if one.by_pm]
    return Board(standing=standing(call.store), watching=watched)


class ItemWanted(Input):
    item: Name = Field(description="Its id, from read_board.")


class ItemRead(FromOthers):
    title: str
    detail: str
    choices: list[Choice]


@tool(read_only=True, pm_only=True)
def read_inbox_item(call: ToolCall, wanted: ItemWanted) -> ItemRead:
    """Read what an Inbox item asks."""
    asked = _item(call.store, wanted.item).request
    detail = asked.detail[:_DETAIL_CHARACTERS]
    return ItemRead(title=asked.title, detail=detail, choices=asked.choices)


class Start(Input):
    key: Key
    agent: Name | None = None
    playbook: Name | None = None


@tool(pm_only=True)
def start_ticket(call: ToolCall, wanted: Start) -> Headline:
    """Give a ticket a worktree and an agent. One that is blocked is refused."""

    def start(tx: Transaction) -> Headline:
        options = starting.TicketStart(agent=wanted.agent, playbook=wanted.playbook)
        starting.start_ticket(tx, (ticket := call.ticket(tx, wanted.key)).key, options)
        return Headline.of(ticket)

    return call.change(Headline, start)


class Advance(Input):
    key: Key
    to: Phase | None = Field(None, description="By default, the next phase.")


@tool(pm_only=True)
def advance_ticket(call: ToolCall, wanted: Advance) -> Headline:
    """Move a ticket to another phase of its playbook, once its agent is at rest."""

    def advance(tx: Transaction) -> Headline:
        ticket = call.ticket(tx, wanted.key)
        starting.advance(tx, ticket.key, starting.Advance(to=wanted.to))
        return Headline.of(ticket)

    return call.change(Headline, advance)


class Steering(Input):
    key: Key
    action: Literal["interrupt", "stop", "resume"]


@tool(pm_only=True)
def steer_agent(call: ToolCall, wanted: Steering) -> Headline:
    """Interrupt or stop a ticket's agent, or resume one that has stopped, failed or been cut off.
    Read its session first. To nudge it or tell it something, use message_session.
    """
    ways = {"interrupt": steer.interrupt_agent, "stop": steer.stop_agent}

    def act(tx: Transaction) -> Headline:
        ticket = call.ticket(tx, wanted.key)
        if wanted.action == "resume" and attempt_of(tx, ticket.key).over_budget:
            raise Forbidden(f"{ticket.key} has spent its budget, and only a person lets it go on.")
        ways.get(wanted.action, steer.resume_agent)(tx, ticket.key)
        return Headline.of(ticket)

    return call.change(Headline, act)


class Watch(Input):
    target: Name = Field(description="A ticket's or a project's key, or a workflow run's id.")
    stop: bool = False


@tool(pm_only=True, by_a_pm="shown")
def watch(call: ToolCall, wanted: Watch) -> Done:
    """Be woken by a message when something happens to it. It ends when a ticket is closed or a run
    is over, and outlasts this conversation.
    """

    def change(tx: Transaction) -> Done:
        act = watches.unwatch if wanted.stop else watches.set_watch
        target = act(tx, watches.NewWatch(target=wanted.target, by_pm=True)).target
        return Done(outcome=f"You {'no longer ' * wanted.stop}watch {target}.")

    return call.change(Done, change)


class Decision(Input):
    item: Name = Field(description="Its id, from read_board.")
    answer: Sentence = Field(description="One of its choices, or words if it takes those.")
    why: Sentence


class Decisions(Input):
    decisions: list[Decision] = Field(min_length=1, max_length=MAX_DECISIONS)


@tool(pm_only=True, by_a_pm="quiet")
def propose_decisions(call: ToolCall, proposed: Decisions) -> Underway:
    """Propose answers to Inbox items, as one table in which the user ticks those to give."""

    def ask(tx: Transaction) -> Underway:
        rows = list({one.item: _row(tx, one) for one in proposed.decisions}.values())
        deed = keep_deed(tx, call, "propose_decisions", {"rows": [{}] * len(rows)}, "asked")
        deed.title = f"Decide on {plural(len(rows), 'Inbox item')}"
        lines = (_in_words(number, row) for number, row in enumerate(rows, 1))
        choices = [Choice(id=ALLOW.id, label="Apply"), DISMISS]
        deed.item = ask_person(
            tx, call.attempt(tx), "decisions", deed.title, "\n".join(lines), choices, deed.id, rows
        )
        return NOT_DONE_YET

    return call.change(Underway, ask)


@tool(pm_only=True, by_a_pm="quiet")
def write_journal(call: ToolCall, journal: views.Journal) -> Done:
    """Replace your journal, which is all that your next conversation will know of this one."""
    call.store.transact(lambda tx: views.write_journal(tx, journal))
    return Done(outcome="It is kept.")


class Todo(Input):
    text: NoteText
    due: AwareDatetime | None = Field(None, description="When to remind them, with a time zone.")


@tool(pm_only=True, by_a_pm="shown")
def add_todo(call: ToolCall, todo: Todo) -> Done:
    """Put something that only the user can do on their own list of to-dos."""

    def add(tx: Transaction) -> Done:
        due_at = max(min(todo.due.timestamp(), 1e10 - 1), tx.now) if todo.due else None
        note = add_note(tx, NewNote(text=todo.text, is_todo=True, due_at=due_at))
        return Done(outcome=f"It is their to-do {note.number}.")

    return call.change(Done, add)


def _in_words(number: int, row: Row) -> str:
    """For a terminal or a chat, which draws no table."""
    about = " ".join(f"{row.ticket or ''} {row.title}".split())
    detail = (f"   | {line}" for line in row.detail.splitlines())
    return "\n".join([f"{number}. {about} → {row.answer}. {row.why}", *detail])


def _row(reader: Reader, decision: Decision) -> Row:
    item = _item(reader, decision.item)
    request, labels = item.request, {one.id: one.label for one in item.request.choices}
    is_too_long = request.section == "approvals" and len(request.detail) > _ROW_DETAIL_CHARACTERS
    if request.topic in _READ_BY_ITSELF or is_too_long:
        raise Forbidden(f"The user must read {item.id} by itself. Leave it out.")
    try:
        choice = chosen(decision.answer, labels)
    except Invalid as error:
        if not request.takes_text:
            raise Invalid(f"{item.id}: {error}") from error
        choice = ""
    is_named = request.topic in ("review", "proposal") and item.ticket_title
    return Row(
        item=item.id,
        ticket=request.ticket,
        title=(item.ticket_title or "")[:200] if is_named else request.title,
        detail=request.detail if request.section == "approvals" else "",
        choice=choice,
        answer=labels.get(choice) or spelt_out(decision.answer),
        why=spelt_out(decision.why),
    )


def _item(reader: Reader, item_id: str) -> Item:
    if (item := reader.get(OPEN_ITEMS[item_id])) is None:
        raise NotFound(f"{item_id[:40]} is not in the Inbox. read_board lists what is.")
    if not is_for_the_pm(item):
        raise Forbidden(f"{item.id} is for a person alone to read and to answer.")
    return item
