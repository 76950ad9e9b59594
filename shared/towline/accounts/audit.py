"""Who did what. Each entry commits with the change that it tells of."""

from towline.accounts.users import USERS, acting_user
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref, new_id
from towline.store.transaction import Transaction
from towline.views import Page, View

RETENTION_DAYS = 400

_PAGE_ENTRIES = 100
_MAX_CHARACTERS = 500


class AuditEntry(Record):
    kind = "audit"

    id: str
    by: str | None
    text: str
    happened_at: float

    @property
    def ref(self) -> Ref[AuditEntry]:
        return _LOG[self.id]


_LOG = Partition(AuditEntry, "all")


class AuditView(View):
    id: str
    by: str | None
    by_name: str
    text: str
    happened_at: float


def audit(tx: Transaction, text: str, by: str | None = None) -> None:
    tx.put(
        AuditEntry(
            id=new_id(),
            by=by or tx.actor,
            text=text[:_MAX_CHARACTERS] + (f" ({tx.via})" if tx.via else ""),
            happened_at=tx.now,
            expires_at=tx.now + RETENTION_DAYS * DAY,
        )
    )


def read_audit_log(reader: Reader, after: str | None) -> Page[AuditView]:
    """Newest first."""
    acting_user(reader, "owner")
    page = reader.page(_LOG, limit=_PAGE_ENTRIES, after=after, descending=True)
    names = {
        user.id: user.name for user in reader.get_many(USERS[e.by] for e in page.items if e.by)
    }
    views = [
        AuditView(**entry.model_dump(), by_name=names.get(entry.by or "", "Towline"))
        for entry in page.items
    ]
    return Page(items=views, next=page.next)
