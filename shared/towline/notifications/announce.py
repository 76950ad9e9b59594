"""Takes a message to each person's channels, by their own levels and quiet hours."""

from collections.abc import Iterable

from towline.accounts.credentials import is_current
from towline.inbox.items import OPEN_ITEMS, Item, Section, choices_for
from towline.notifications.channels import LEAST_LEVEL, LISTENERS, channels_of, drop_channel
from towline.notifications.notes import Note, note_of, summary_of
from towline.notifications.outbox import post
from towline.notifications.preferences import preferences_of
from towline.projects.keys import project_of
from towline.protocol.base import Model
from towline.runners.access import Access
from towline.store.records import DAY, Partition, Record, Ref, new_id
from towline.store.tasks import Event
from towline.store.transaction import Transaction

_LISTENERS_AT_ONCE = 40
_SUMMARISED = 200
_HELD_DAYS = 14


class Message(Model):
    note: Note
    section: Section | None
    """Whose level decides. Without one, it goes to every channel."""
    project: str
    item: str | None = None
    """Only those hear of it who can answer it, and only while it is open."""
    runner: str | None = None
    """Only those hear of it who may use it."""

    @classmethod
    def about(cls, item: Item) -> Message:
        project = project_of(item.request.ticket or "")
        return cls(note=note_of(item), section=item.request.section, project=project, item=item.id)


class Held(Record):
    """A message that came in someone's quiet hours."""

    kind = "held_message"

    stretch: str
    id: str
    message: Message

    @property
    def ref(self) -> Ref[Held]:
        return Partition(Held, self.stretch)[self.id]


class ForEveryone(Event):
    name = "notifications.for_everyone"

    message: Message
    after: str | None = None


class ForOne(Event):
    name = "notifications.for_one"

    message: Message
    user: str


class QuietEnded(Event):
    name = "notifications.quiet_ended"

    user: str
    stretch: str


def tell_everyone(tx: Transaction, event: ForEveryone) -> None:
    page = tx.page(LISTENERS, limit=_LISTENERS_AT_ONCE, after=event.after)
    for listener in page.items:
        tx.emit(ForOne(message=event.message, user=listener.user))
    if page.next:
        tx.emit(ForEveryone(message=event.message, after=page.next))


def tell_one(tx: Transaction, event: ForOne) -> None:
    user, message, quiet = event.user, event.message, preferences_of(tx, event.user).quiet
    if (hours := quiet.around(tx.now) if quiet else None) is None:
        _tell(tx, user, [message])
        return
    stretch, expires_at = f"{user}-{int(hours[1])}", tx.now + _HELD_DAYS * DAY
    held = Held(
        stretch=stretch, id=message.item or new_id(), message=message, expires_at=expires_at
    )
    if tx.get(held.ref) is None:
        tx.put(held)
        tx.set_timer(f"quiet-{stretch}", QuietEnded(user=user, stretch=stretch), hours[1])


def summarise(tx: Transaction, event: QuietEnded) -> None:
    newest = tx.page(Partition(Held, event.stretch), limit=_SUMMARISED, descending=True).items
    _tell(tx, event.user, (held.message for held in reversed(newest)))


def _tell(tx: Transaction, user: str, messages: Iterable[Message]) -> None:
    access, preferences = Access(tx, user), preferences_of(tx, user)
    theirs = [one for one in messages if _is_for(tx, access, one)]
    for channel in list(tx.each(channels_of(user))):
        least = LEAST_LEVEL[channel.medium]
        wanted = [
            m for m in theirs if not m.section or preferences.wants(m.section, m.project, least)
        ]
        if not is_current(tx, channel.holder):
            drop_channel(tx, channel)
        elif wanted:
            item = wanted[0].item if len(wanted) == 1 else None
            post(tx, channel, summary_of([one.note for one in wanted]), item=item)


def _is_for(tx: Transaction, access: Access, message: Message) -> bool:
    if message.item is None:
        return message.runner is None or access.may_use(message.runner)
    item = tx.get(OPEN_ITEMS[message.item])
    return bool(item and not item.held and choices_for(item.request, access))
