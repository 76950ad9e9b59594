"""A notification on its way. It is claimed before it is sent, so that none is sent twice."""

from typing import Literal

from towline.accounts.users import find_user
from towline.connections import ConnectionFailed
from towline.notifications.channels import Channel, channels_of, drop_channel, find_channel
from towline.notifications.notes import Note, Undelivered
from towline.protocol.base import Failure
from towline.runners.jobs import JobView, finish_job, open_job
from towline.store.records import Record, Ref, new_id
from towline.store.tasks import Event
from towline.store.transaction import Transaction

_TRIES = 3
_RETRY_SECONDS = 60


class Delivery(Record):
    kind = "delivery"

    id: str
    user: str
    channel: str
    note: Note
    job: str | None
    item: str | None = None
    state: Literal["waiting", "claimed", "refused"] = "waiting"
    tries: int = 1

    @property
    def ref(self) -> Ref[Delivery]:
        return Delivery.at(self.id)


class DeliveryDue(Event):
    name = "notifications.delivery_due"

    delivery: str


def post(
    tx: Transaction, channel: Channel, note: Note, job: str | None = None, item: str | None = None
) -> None:
    user = channel.holder.user
    _offer(tx, Delivery(id=new_id(), user=user, channel=channel.id, note=note, job=job, item=item))


def send_test(tx: Transaction, user: str, channel: str) -> JobView:
    job, note = open_job(tx), Note(title="Towline", body="Notifications work.", path="/inbox")
    post(tx, find_channel(tx, user, channel), note, job.id)
    return JobView.of(job)


def claim(tx: Transaction, delivery_id: str) -> Channel | None:
    delivery = tx.get(Delivery.at(delivery_id))
    if delivery is None or delivery.state != "waiting":
        return None
    delivery.state = "claimed"
    tx.put(delivery)
    return tx.get(channels_of(delivery.user)[delivery.channel])


def record_outcome(tx: Transaction, delivery_id: str, failure: Undelivered | None) -> None:
    if (delivery := tx.get(Delivery.at(delivery_id))) is None:
        return
    problem = str(failure) if failure else None
    if channel := tx.get(channels_of(delivery.user)[delivery.channel]):
        if failure and not channel.problem:
            name = f"{channel.name} of {find_user(tx, delivery.user).name}"
            tx.emit(ConnectionFailed(kind="channel", connection=name))
        if failure and failure.for_good:
            drop_channel(tx, channel)
        elif channel.problem != problem:
            channel.problem = problem
            tx.put(channel)
    if failure and not (failure.for_good or delivery.job):
        delivery.state = "refused"
        tx.put(delivery)
    else:
        _close(tx, delivery, problem)


def follow_up(tx: Transaction, event: DeliveryDue) -> None:
    """One that is still claimed may have arrived, and is left at that."""
    if (delivery := tx.get(Delivery.at(event.delivery))) is None:
        return
    if delivery.state == "claimed" or delivery.tries >= _TRIES:
        _close(tx, delivery, "Whether it arrived is not known.")
    else:
        delivery.state, delivery.tries = "waiting", delivery.tries + 1
        _offer(tx, delivery)


def _offer(tx: Transaction, delivery: Delivery) -> None:
    tx.put(delivery)
    due = tx.now + _RETRY_SECONDS * delivery.tries
    tx.set_timer(_timer_of(delivery), DeliveryDue(delivery=delivery.id), due)


def _close(tx: Transaction, delivery: Delivery, problem: str | None) -> None:
    tx.delete(delivery)
    tx.clear_timer(_timer_of(delivery))
    if delivery.job:
        failure = Failure(code="undelivered", message=problem) if problem else None
        finish_job(tx, delivery.job, failure=failure)


def _timer_of(delivery: Delivery) -> str:
    return f"{delivery.id}-{delivery.tries}"
