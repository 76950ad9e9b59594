"""Where a person is reached. An address is a secret: whoever has it can write there."""

from typing import Literal

from towline.accounts.audit import audit
from towline.accounts.credentials import Holder, digest
from towline.errors import TooLarge
from towline.notifications import chat, push
from towline.notifications.preferences import Level
from towline.services import Services
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.views import Input, Label, Name, View

Medium = Literal["push", "chat"]

MAX_CHANNELS = 20
LEAST_LEVEL: dict[Medium, Level] = {"push": "push", "chat": "all"}


class Channel(Record):
    kind = "channel"

    id: str
    holder: Holder
    """Signing a device out ends what is pushed to it."""
    medium: Medium
    name: str
    sealed_address: str
    integration: str | None = None
    """That sends to it, if not Apprise."""
    problem: str | None = None

    @property
    def ref(self) -> Ref[Channel]:
        return channels_of(self.holder.user)[self.id]


class Listener(Record):
    """Someone who has a channel, so that an item costs one read in a team that has none."""

    kind = "listener"

    user: str

    @property
    def ref(self) -> Ref[Listener]:
        return LISTENERS[self.user]


LISTENERS = Partition(Listener, "all")


class ChannelView(View):
    id: str
    medium: Medium
    name: str
    problem: str | None
    """Why the last notification did not arrive."""


class NewChat(Input):
    url: Name
    """An Apprise URL, or a Slack or Discord webhook's own."""


class NewPush(Input):
    name: Label
    subscription: push.Subscription


def channels_of(user: str) -> Partition[Channel]:
    return Partition(Channel, user)


def find_channel(reader: Reader, user: str, channel: str) -> Channel:
    return reader.require(channels_of(user)[channel], "There is no such channel.")


def add_chat(tx: Transaction, services: Services, holder: Holder, new: NewChat) -> ChannelView:
    name = chat.describe(new.url, services.site)
    person = Holder(team=holder.team, user=holder.user)
    return _add(tx, services, person, "chat", name, new.url)


def add_push(tx: Transaction, services: Services, holder: Holder, new: NewPush) -> ChannelView:
    new.subscription.check(services.site)
    return _add(tx, services, holder, "push", new.name, new.subscription.model_dump_json())


def add_at_integration(
    tx: Transaction, services: Services, integration: str, title: str, address: str
) -> ChannelView:
    """For the actor, in place of any that they had there."""
    person = Holder(team=tx.team, user=tx.actor or "nobody")
    return _add(tx, services, person, "chat", title, address, integration)


def remove_channel(tx: Transaction, user: str, channel_id: str) -> ChannelView:
    drop_channel(tx, channel := find_channel(tx, user, channel_id))
    audit(tx, f"Stopped notifications to {channel.name}")
    return ChannelView.of(channel)


def drop_channel(tx: Transaction, channel: Channel) -> None:
    user = channel.holder.user
    listener = tx.get(LISTENERS[user])  # First, so that a channel added meanwhile is a conflict.
    tx.delete(channel)
    if listener and not any(tx.each(channels_of(user))):
        tx.delete(listener)


def has_channels(reader: Reader) -> bool:
    return bool(reader.page(LISTENERS, limit=1).items)


def _add(
    tx: Transaction,
    services: Services,
    holder: Holder,
    medium: Medium,
    name: str,
    address: str,
    integration: str | None = None,
) -> ChannelView:
    """The same address again takes its own place."""
    channel_id = integration or digest(address)[:12]
    others = [one for one in tx.each(channels_of(holder.user)) if one.id != channel_id]
    if len(others) >= MAX_CHANNELS:
        raise TooLarge(f"You may have {MAX_CHANNELS} channels. Remove one first.")
    sealed = services.vault.seal(tx.team, address)
    channel = Channel(id=channel_id, holder=holder, medium=medium, name=name, sealed_address=sealed)
    channel.integration = integration
    tx.put(channel)
    tx.put(tx.get(LISTENERS[holder.user]) or Listener(user=holder.user))
    audit(tx, f"Turned on notifications to {name}")
    return ChannelView.of(channel)
