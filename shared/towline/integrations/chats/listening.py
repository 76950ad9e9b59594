"""Polls one person's line. A message takes effect in the commit that moves the mark past it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from towline.accounts.users import find_user
from towline.errors import Busy, TowlineError
from towline.extensions.calling import calling
from towline.extensions.connections import CONNECTIONS
from towline.extensions.tasks import ChatDue
from towline.forges.client import Away, LoginRefused, Refused
from towline.inbox.items import DISMISS, Request, close_item, open_item
from towline.integrations.chats import hearing, wording
from towline.integrations.chats.interface import LIVELY_PAUSE_SECONDS, Chat, Said
from towline.integrations.chats.linking import unlink
from towline.integrations.chats.records import Line, Outgoing, lines_of, listen_at
from towline.notifications.channels import channels_of
from towline.services import Services
from towline.store.store import Store
from towline.store.transaction import Conclusion, Transaction

_LIVELY_SECONDS = 300
_ROUNDS = 8


class _Overtaken(TowlineError):
    pass


def listen(services: Services, team: Store, due: ChatDue) -> Conclusion:
    if (line := team.get(lines_of(due.integration)[due.user])) is None:
        return lambda _: None
    connection = team.get(CONNECTIONS[due.integration])
    is_removed = line.channel and team.get(channels_of(due.user)[line.channel]) is None
    if connection is None or is_removed or find_user(team, due.user).removed:
        return lambda tx: unlink(tx, due.integration, due.user)
    problem = line.problem
    try:
        if connection.is_ready(team.now):
            with calling(services, services.store(team.team, due.user), due.integration) as chat:
                assert isinstance(chat, Chat)
                _converse(chat, line)
            problem = ""
    except Busy:
        raise
    except Away, LoginRefused, _Overtaken:  # The connection's health tells of the first two.
        pass
    except TowlineError as error:
        problem = str(error)
    return partial(_conclude, line, problem)


def _converse(chat: Chat[Any], line: Line) -> None:
    """Nothing more is taken in while something is unsent, so the outbox stays short."""
    _flush(chat, line)
    heard = chat.heard(line.room, line.heard_to)
    theirs = [said for said in heard if said.author == line.address]
    for said in theirs[:_ROUNDS]:
        try:
            _change(chat, line, partial(_take, chat, said, None))
        except Busy, _Overtaken:
            raise
        except TowlineError as error:
            _change(chat, line, partial(_take, chat, said, str(error)))
        line.heard_to = said.id
        _flush(chat, line)
    if heard and len(theirs) <= _ROUNDS:
        _change(chat, line, lambda _, current: setattr(current, "heard_to", heard[-1].id))
        line.heard_to = heard[-1].id
    for _ in range(_ROUNDS if line.pm_attempt else 0):
        _change(chat, line, lambda tx, current: hearing.pass_on_replies(tx, chat, current))
        if not _flush(chat, line):
            return


def _take(chat: Chat[Any], said: Said, refusal: str | None, tx: Transaction, line: Line) -> None:
    line.heard_to, line.active_at = said.id, tx.now
    if refusal:
        hearing.tell(line, wording.plain(refusal[:500]))
    else:
        hearing.act_on(tx, chat, line, said)


def _change(chat: Chat[Any], seen: Line, change: Callable[[Transaction, Line], None]) -> None:
    """Of two polls that overlap, the one that finds the mark moved does nothing more."""

    def guarded(tx: Transaction) -> None:
        line = tx.get(seen.ref)
        if line is None or (line.room, line.heard_to) != (seen.room, seen.heard_to):
            raise _Overtaken("Another poll has got further.")
        before = line.model_copy(deep=True)
        change(tx, line)
        if line != before:
            tx.put(line)

    chat.store.transact(guarded)


def _flush(chat: Chat[Any], seen: Line) -> bool:
    line = chat.store.get(seen.ref)
    for out in line.outbox if line else ():
        try:
            chat.send(seen, out)
        except Refused as refused:
            if refused.status != 400:
                raise
            # It would be refused for ever, with all that waits behind it.
            url = chat.services.site.shared_url
            note = f"I have a message that {chat.title} does not take. See {url}"
            chat.send(seen, Outgoing(key=out.key, text=note))
    return bool(line and line.outbox)


def _conclude(seen: Line, problem: str, tx: Transaction) -> None:
    line, connection = tx.get(seen.ref), tx.get(CONNECTIONS[seen.integration])
    if line is None:
        return
    if problem != line.problem and connection:
        close_item(tx, line.item or "none")
        request = Request(
            topic="connection",
            title=f"{connection.title} no longer reaches you",
            detail=f"{problem}\nIf its bot is another now, link your account again in Settings.",
            choices=[DISMISS],
            only_for=line.user,
            subject=line.integration,
        )
        line.problem, line.item = problem, open_item(tx, request) if problem else None
        tx.put(line)
    slow = connection.poll_seconds / 2 if connection else 0
    is_lively = not problem and (line.code or tx.now < line.active_at + _LIVELY_SECONDS)
    listen_at(tx, line, tx.now + (min(LIVELY_PAUSE_SECONDS, slow) if is_lively else slow))
