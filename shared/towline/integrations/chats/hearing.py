"""What a message from a linked person does: it answers an item, or goes to their PM."""

from hmac import compare_digest
from itertools import islice
from typing import Any

from towline.accounts.users import acting_user
from towline.attempts.records import Attempt
from towline.attempts.steer import NewMessage, send_message
from towline.errors import Invalid, WrongState
from towline.inbox.answers import Answer, answer_item
from towline.inbox.items import OPEN_ITEMS, choices_for, list_items
from towline.integrations.chats import wording
from towline.integrations.chats.interface import Chat, Said
from towline.integrations.chats.records import Line, Outgoing, asked_in
from towline.notifications.channels import add_at_integration
from towline.pm.conversation import NewConversation, open_conversation
from towline.pm.records import conversation_of, manager_of
from towline.runners.access import Access
from towline.sessions.entries import entries_after
from towline.sessions.records import Session
from towline.store.records import new_id
from towline.store.transaction import Transaction

_ITEMS_SHOWN = 5
_ENTRIES_AT_ONCE = 50
_PIECES = 5
_PM_FOLLOWED_SECONDS = 12 * 3600
_TROUBLES = ("paused", "interrupted", "failed")


def tell(line: Line, text: str, item: str | None = None) -> None:
    line.outbox.append(Outgoing(key=new_id(), text=text, item=item))


def act_on(tx: Transaction, chat: Chat[Any], line: Line, said: Said) -> None:
    text = said.text.replace("\0", "").strip()
    if line.code:
        _prove(tx, chat, line, text)
        return
    acting_user(tx, "member")
    if not text:
        raise Invalid("I read only text.")
    if asked := tx.get(asked_in(line.room)[said.reply_to]) if said.reply_to else None:
        _answer(tx, line, asked.item, text)
    elif text.casefold() == "inbox":
        _show_inbox(tx, chat, line)
    elif text.casefold() == "help":
        tell(line, wording.HELP)
    elif text.isdecimal() and len(text) == 1:
        # It could land on a question that has only just come.
        raise Invalid("Send a choice's number as a reply to the message that offers it.")
    else:
        _pass_to_pm(tx, line, text)


def pass_on_replies(tx: Transaction, chat: Chat[Any], line: Line) -> None:
    """For a while after they have written here, all that their PM says comes here too."""
    attempt = tx.get(Attempt.at(line.pm_attempt)) if line.pm_attempt else None
    if attempt is None or tx.now > line.pm_until:
        line.pm_attempt = None
        return
    for entry in entries_after(tx, attempt.session, line.pm_told, _ENTRIES_AT_ONCE):
        line.pm_told, line.active_at = entry.number, tx.now
        if entry.entry_kind == "agent":
            pieces = wording.in_pieces(entry.text.head, chat.longest_message)
            rest = [f"The rest is at {chat.services.site.shared_url}/pm"]
            is_cut = len(pieces) > _PIECES or entry.text.blob is not None
            for piece in pieces[:_PIECES] + rest * is_cut:
                tell(line, piece)
            return
    trouble = attempt.status if attempt.status in _TROUBLES else ""
    if trouble and trouble != line.pm_trouble:
        tell(line, f"Your PM has stopped: {wording.plain(attempt.detail[:500] or trouble)}")
    line.pm_trouble = trouble


def _prove(tx: Transaction, chat: Chat[Any], line: Line, text: str) -> None:
    if not compare_digest(text.upper().encode(), (line.code or "").encode()):
        raise Invalid("That is not the code.")
    channel = add_at_integration(tx, chat.services, chat.name, chat.title, line.address)
    line.code, line.expires_at, line.channel = None, None, channel.id
    tell(line, f"Linked. {wording.HELP}")


def _answer(tx: Transaction, line: Line, item_id: str, text: str) -> None:
    if (item := tx.get(OPEN_ITEMS[item_id])) is None:
        raise WrongState("That no longer needs an answer.")
    choices = choices_for(item.request, Access(tx))
    names = {name.casefold(): one for one in choices for name in (one.id, one.label)}
    names |= {str(number): one for number, one in enumerate(choices, 1)}
    if chosen := names.get(text.casefold().rstrip(".!")):
        answer_item(tx, item_id, Answer(choice=chosen.id))
    elif item.request.takes_text:
        answer_item(tx, item_id, Answer(text=text))
    else:
        raise Invalid(f"Reply with one of: {', '.join(one.label for one in choices)}.")
    tell(line, f"Answered: {wording.plain(chosen.label) if chosen else 'in your words'}")


def _show_inbox(tx: Transaction, chat: Chat[Any], line: Line) -> None:
    theirs, site = (
        [one for one in list_items(tx, None).items if one.choices],
        chat.services.site.shared_url,
    )
    for one in islice(theirs, _ITEMS_SHOWN):
        item = tx.require(OPEN_ITEMS[one.id])
        text, is_whole = wording.question(item, Access(tx), site, chat.longest_message)
        tell(line, text, item.id if is_whole else None)
    if len(theirs) > _ITEMS_SHOWN:
        tell(line, f"There is more at {site}/inbox")
    elif not theirs:
        tell(line, "Nothing waits for you.")


def _pass_to_pm(tx: Transaction, line: Line, text: str) -> None:
    open_conversation(tx, NewConversation(mode="conversation"))
    attempt = conversation_of(tx, manager_of(tx, line.user))
    assert attempt, "It has just been opened."
    if line.pm_attempt != attempt.id:
        line.pm_attempt, line.pm_told = attempt.id, tx.require(Session.at(attempt.session)).entries
    line.pm_until, line.pm_trouble = tx.now + _PM_FOLLOWED_SECONDS, ""
    if waiting := send_message(tx, attempt.key, NewMessage(text=text)).waiting_for:
        tell(line, wording.plain(waiting))
