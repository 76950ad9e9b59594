"""Records each of a runner's reports exactly once, in order."""

import logging
from collections.abc import Callable, Sequence
from itertools import islice

from towline.errors import Busy, DiskFull, TowlineError
from towline.protocol.correlation import correlated
from towline.protocol.reports import Report, ReportBatch, ReportReceipt
from towline.store.records import DAY, Partition, Record, Ref, Text, new_id
from towline.store.store import Store
from towline.store.transaction import Transaction

log = logging.getLogger(__name__)

Recorder = Callable[[Transaction, str, Report], None]
"""Applies one report from the named runner, ignoring the kinds that are not its own."""

SET_ASIDE_DAYS = 30

# Leaves room in a commit for the writes of one more report.
_WRITES_PER_COMMIT = 30
_REPORTS_PER_COMMIT = 100

# The table's and the network's errors pass, and the batch comes again. These would come for ever.
_BUGS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


class Cursor(Record):
    kind = "cursor"

    id: str
    recorded: int = 0

    @property
    def ref(self) -> Ref[Cursor]:
        return Cursor.at(self.id)


class SetAside(Record):
    """A report that could not be applied, kept for a while so that it blocks no other."""

    kind = "set_aside"

    id: str
    runner: str
    reason: str
    report: Text

    @property
    def ref(self) -> Ref[SetAside]:
        return SET_ASIDE[self.id]


SET_ASIDE = Partition(SetAside, "all")


class _Refused(TowlineError):
    def __init__(self, number: int, reason: str) -> None:
        super().__init__(reason)
        self.number = number


def record_reports(
    store: Store,
    runner: str,
    batch: ReportBatch,
    recorders: Sequence[Recorder],
    read_ahead: Callable[[Transaction, Sequence[Report]], None],
) -> ReportReceipt:
    refused: dict[int, str] = {}

    def record_some(tx: Transaction) -> int:
        cursor_id = f"{runner}#{batch.spool}"
        cursor = tx.get(Cursor.at(cursor_id)) or Cursor(id=cursor_id)
        fresh = (report for report in batch.reports if report.number > cursor.recorded)
        read_ahead(tx, some := list(islice(fresh, _REPORTS_PER_COMMIT)))
        for report in some:
            if tx.write_count >= _WRITES_PER_COMMIT:
                break
            if report.number in refused:
                _set_aside(tx, runner, report, refused[report.number])
            else:
                _record(tx, runner, report, recorders)
            cursor.recorded = report.number
            tx.put(cursor)
        return cursor.recorded

    recorded = 0
    while any(report.number > recorded for report in batch.reports):
        try:
            recorded = store.transact(record_some)
        except _Refused as refusal:
            log.warning("Setting a report aside: %s", refusal, extra={"metric": "ReportSetAside"})
            refused[refusal.number] = str(refusal)
    return ReportReceipt(recorded=recorded)


def _record(tx: Transaction, runner: str, report: Report, recorders: Sequence[Recorder]) -> None:
    try:
        with correlated(report.correlation):
            for recorder in recorders:
                recorder(tx, runner, report)
    except Busy, DiskFull:
        raise
    except TowlineError as error:
        raise _Refused(report.number, error.failure.message) from error
    except _BUGS as error:
        log.exception("A report could not be applied")
        raise _Refused(report.number, f"{type(error).__name__}: {error}") from error


def _set_aside(tx: Transaction, runner: str, report: Report, reason: str) -> None:
    kept = tx.keep_text(report.model_dump_json(), passing=True)
    expires_at = tx.now + SET_ASIDE_DAYS * DAY
    tx.put(SetAside(id=new_id(), runner=runner, reason=reason, report=kept, expires_at=expires_at))
