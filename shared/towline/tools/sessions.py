"""Tools that look in on other agents, and talk to them. A session goes by its ticket's key."""

from typing import Annotated

from pydantic import Field, StringConstraints

from towline.attempts.addresses import attempt_of
from towline.attempts.steer import NewMessage, send_message
from towline.errors import Invalid, WrongState
from towline.protocol.reports import EntryKind
from towline.protocol.tools import quoted
from towline.sessions.transcript import read_transcript
from towline.store.records import sortable
from towline.store.transaction import Transaction
from towline.tickets.board import read_column
from towline.tickets.timeline import note
from towline.tickets.work import Status
from towline.tools.allowance import spend
from towline.tools.calls import ToolCall
from towline.tools.reading import Next, OwnProject
from towline.tools.tool import FromOthers, tool
from towline.views import Input, Message, Name, View

_SAID_CHARACTERS, _OTHER_CHARACTERS = 4000, 300
_PAGE_CHARACTERS = 30_000

TheirKey = Annotated[Name, Field(description="The key of the session's ticket, such as APP-12.")]


class SessionsWanted(Input):
    project: OwnProject = None
    after: Next = None


class SessionLine(View):
    key: str
    title: str
    agent: str | None
    status: Status
    detail: str


class Sessions(FromOthers):
    sessions: list[SessionLine]
    next: str | None


@tool(read_only=True)
def list_sessions(call: ToolCall, wanted: SessionsWanted) -> Sessions:
    """List the project's tickets that have an agent on them, and how each stands."""
    page = read_column(call.store, call.project(wanted.project), "in_progress", wanted.after)
    lines = [
        SessionLine(
            key=card.key, title=card.title, agent=work.agent, status=work.status, detail=work.detail
        )
        for card in page.items
        if (work := card.work) and work.holds_ticket
    ]
    return Sessions(sessions=lines, next=page.next)


class SessionWanted(Input):
    key: TheirKey
    limit: int = Field(30, ge=1, le=200)
    after: Next = None


class Step(View):
    kind: EntryKind
    title: str
    text: str
    truncated: bool


class SessionRead(FromOthers):
    key: str
    status: Status
    detail: str
    steps: list[Step]
    next: str | None


@tool(read_only=True)
def read_session(call: ToolCall, wanted: SessionWanted) -> SessionRead:
    """Read the end of another agent's conversation, newest first, with long steps cut short.
    `next` leads further back. An agent in a terminal has a status, but few steps.
    """
    ticket = call.ticket(call.store, wanted.key)
    attempt = attempt_of(call.store, wanted.key)
    page = read_transcript(call.store, attempt.session, wanted.after)
    steps, room, after = list[Step](), _PAGE_CHARACTERS, page.next
    for entry in page.items:
        limit = _SAID_CHARACTERS if entry.kind in ("user", "agent") else _OTHER_CHARACTERS
        text, cut = entry.text[:limit], entry.truncated or len(entry.text) > limit
        steps.append(Step(kind=entry.kind, title=entry.title, text=text, truncated=cut))
        room -= len(text) + len(entry.title)
        if room <= 0 or len(steps) == wanted.limit:
            after = sortable(entry.number) if entry.number > 1 else None
            break
    return SessionRead(
        key=ticket.key, status=attempt.status, detail=attempt.detail, steps=steps, next=after
    )


class Letter(Input):
    key: TheirKey
    text: Annotated[Message, StringConstraints(max_length=20_000)]


class Sent(View):
    key: str
    outcome: str = "It gets the message as soon as it can take one."


@tool()
def message_session(call: ToolCall, letter: Letter) -> Sent:
    """Send a message to the agent on another ticket. This returns at once; if it replies, that
    comes as a message. Do not send thanks or acknowledgements.
    """

    def send(tx: Transaction) -> Sent:
        ticket, text = call.ticket(tx, letter.key), letter.text
        if call.own_attempt:
            if ticket.key == call.own_attempt.ticket:
                raise Invalid(f"{ticket.key} is your own session.")
            if attempt_of(tx, letter.key).status in (
                "stopped",
                "failed",
                "interrupted",
                "suspended",
            ):
                raise WrongState(f"The agent on {ticket.key} has stopped. A person can resume it.")
            text = quoted(f"Another agent, {tx.via}, has sent you a message.", text)
        spend(tx, call, "messages")
        send_message(tx, letter.key, NewMessage(text=text))
        note(tx, ticket.key, "Sent its agent a message")
        return Sent(key=ticket.key)

    return call.change(Sent, send)
