from pydantic import Field

from towline.accounts.audit import audit
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.views import Input, View, plural

TRANSCRIPT_DAYS = 365
TIMER = "retention"


class Retention(Record):
    kind = "retention"

    transcript_days: int = TRANSCRIPT_DAYS

    @property
    def ref(self) -> Ref[Retention]:
        return Retention.at("team")


class RetentionView(View):
    transcript_days: int
    """From an attempt's end, for its transcript, images and stored diffs. 0 is for ever."""


class RetentionEdit(Input):
    transcript_days: int = Field(ge=0, le=36_500)


class RetentionDue(Event):
    name = "retention.due"


def retention_of(reader: Reader) -> Retention:
    return reader.get(Retention.at("team")) or Retention()


def change_retention(tx: Transaction, edit: RetentionEdit) -> RetentionView:
    """It holds for attempts that have ended already, from an hour on: time to undo a slip."""
    retention = retention_of(tx)
    retention.transcript_days = days = edit.transcript_days
    tx.put(retention)
    tx.set_timer(TIMER, RetentionDue(), tx.now + 3600)
    audit(tx, f"Set transcripts to be kept for {plural(days, 'day') if days else 'ever'}")
    return RetentionView.of(retention)
