"""The table on DynamoDB."""

import functools
import random
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from botocore.exceptions import ConnectionError as NoConnection
from botocore.exceptions import HTTPClientError
from botocore.session import Session
from pynamodb.attributes import NumberAttribute, UnicodeAttribute
from pynamodb.connection import Connection
from pynamodb.exceptions import PynamoDBException, TransactWriteError
from pynamodb.indexes import GlobalSecondaryIndex, KeysOnlyProjection
from pynamodb.models import Model
from pynamodb.transactions import TransactWrite

from towline.errors import Busy
from towline.store.table import (
    Append,
    Conflict,
    Delete,
    Due,
    Key,
    Put,
    Row,
    Rows,
    Scanned,
    Write,
    check_limits,
)

# The defaults, 15 s and 30 s, would outlast the gateway's own 30 s.
_CONNECT_SECONDS, _READ_SECONDS = 2, 5
_WORTH_RETRYING = {
    "ConditionalCheckFailed",
    "TransactionConflict",
    "ThrottlingError",
    "ProvisionedThroughputExceeded",
}
_PASSING_FAULTS = {
    "ThrottlingException",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "TransactionInProgressException",
    "InternalServerError",
    "ServiceUnavailable",
}
_PAUSES_SECONDS = (0.02, 0.1, 0.3, 0.6, 1.0)
_PATIENCE_SECONDS = 6
_KEYS_PER_READ, _ROWS_PER_WRITE = 100, 25

TableError = PynamoDBException


def _tries() -> Iterator[None]:
    """Backs off between them, and gives up well inside the gateway's time."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    yield
    for pause in _PAUSES_SECONDS:
        if time.monotonic() < deadline:
            time.sleep(random.uniform(pause / 2, pause))
            yield
    raise Busy("The table is being throttled, or is not answering. Try again.")


def _outlasting_faults[**P, T](call: Callable[P, T]) -> Callable[P, T]:
    """For when the SDK's own quick retries have run out. The call must be safe to repeat."""

    @functools.wraps(call)
    def patient(*args: P.args, **kwargs: P.kwargs) -> T:
        tries = _tries()
        while True:
            next(tries)
            try:
                return call(*args, **kwargs)
            except PynamoDBException as error:
                is_unanswered = isinstance(error.cause, HTTPClientError | NoConnection)
                if not is_unanswered and error.cause_response_code not in _PASSING_FAULTS:
                    raise

    return patient


def _in_batches[T](
    things: Sequence[T], size: int, send: Callable[[Sequence[T]], Sequence[T]]
) -> None:
    """`send` gives what DynamoDB has left unprocessed, which must be sent again after a pause."""
    for start in range(0, len(things), size):
        left = things[start : start + size]
        for _ in _tries():
            if not (left := send(left)):
                break


class _DueIndex(GlobalSecondaryIndex["_Item"]):
    class Meta:
        index_name = "due"
        projection = KeysOnlyProjection()

    shard = NumberAttribute(hash_key=True)
    due_at = NumberAttribute(range_key=True)


class _Item(Model):
    pk = UnicodeAttribute(hash_key=True)
    sk = UnicodeAttribute(range_key=True)
    kind = UnicodeAttribute()
    version = NumberAttribute()
    body = UnicodeAttribute()
    shard = NumberAttribute(null=True)
    due_at = NumberAttribute(null=True)
    expires_at = NumberAttribute(null=True)

    def to_row(self) -> Row:
        expires_at = None if self.expires_at is None else int(self.expires_at)
        key = Key(self.pk, self.sk)
        return Row(key, self.kind, int(self.version), self.body, self.due_at, expires_at)


def row_from_image(image: Mapping[str, Any]) -> Row:
    """The row in one of a stream record's images."""
    return _Item.from_raw_data(dict(image)).to_row()


def _image_of(key: Key) -> dict[str, Any]:
    return {"pk": {"S": key.partition}, "sk": {"S": key.sort}}


class DynamoTable:
    def __init__(self, name: str, region_name: str) -> None:
        class Item(_Item):
            class Meta:
                table_name = name
                region = region_name
                billing_mode = "PAY_PER_REQUEST"
                connect_timeout_seconds = _CONNECT_SECONDS
                read_timeout_seconds = _READ_SECONDS

            due = _DueIndex()

        self._name, self._item = name, Item
        # Sharing the model's connection saves making a second client at each cold start.
        self._connection: Connection = Item._get_connection().connection

    @property
    def session(self) -> Session:
        return self._connection.session

    def create(self) -> None:
        self._item.create_table(wait=True)

    @_outlasting_faults
    def get(self, key: Key) -> Row | None:
        if not key.is_storable:
            return None
        try:
            return self._item.get(*key, consistent_read=True).to_row()
        except self._item.DoesNotExist:
            return None

    @_outlasting_faults
    def get_many(self, keys: Sequence[Key]) -> list[Row]:
        rows: list[Row] = []

        def read(some: Sequence[Any]) -> Sequence[Any]:
            answer = self._item._get_connection().batch_get_item(some, consistent_read=True)
            rows.extend(map(row_from_image, answer["Responses"].get(self._name, ())))
            return list(answer.get("UnprocessedKeys", {}).get(self._name, {}).get("Keys", ()))

        _in_batches([_image_of(key) for key in set(keys) if key.is_storable], _KEYS_PER_READ, read)
        return rows

    @_outlasting_faults
    def query(
        self, partition: str, *, limit: int, after: str | None = None, descending: bool = False
    ) -> Rows:
        if not Key(partition, after or ".").is_storable:
            return Rows([], None)
        beyond = None
        if after:
            beyond = _Item.sk < after if descending else _Item.sk > after
        # The model's own query would fetch page after page to reach the limit.
        page = self._item._get_connection().query(
            partition,
            range_key_condition=beyond,
            consistent_read=True,
            scan_index_forward=not descending,
            limit=limit,
        )
        last = page.get("LastEvaluatedKey")
        return Rows([row_from_image(item) for item in page["Items"]], last and last["sk"]["S"])

    @_outlasting_faults
    def scan(self, prefix: str, after: Key | None = None) -> Scanned:
        page = self._item._get_connection().scan(
            _Item.pk.startswith(prefix) if prefix else None,
            exclusive_start_key=after and _image_of(after),  # type: ignore[arg-type]
            consistent_read=True,
        )
        last = page.get("LastEvaluatedKey")
        rows = [row_from_image(item) for item in page["Items"]]
        return Scanned(rows, Key(last["pk"]["S"], last["sk"]["S"]) if last else None)

    @_outlasting_faults
    def due(self, shard: int, *, until: float, limit: int) -> list[Due]:
        found = self._item.due.query(shard, _Item.due_at <= until, limit=limit)
        return [Due(Key(item.pk, item.sk), item.due_at) for item in found]

    def commit(self, writes: Sequence[Write], *, redone_if_lost: bool = False) -> None:
        check_limits(writes)
        appends = [self._item_of(one.row).serialize() for one in writes if isinstance(one, Append)]
        _in_batches(appends, _ROWS_PER_WRITE, self._append)
        if conditional := [write for write in writes if not isinstance(write, Append)]:
            # Even one write goes as a transaction: only that has a token. Without the same one,
            # a retry after a lost answer would fail its own condition and look like a conflict.
            self._transact(conditional, str(uuid.uuid4()))

    @_outlasting_faults
    def _append(self, items: Sequence[Any]) -> Sequence[Any]:
        answer = self._item._get_connection().batch_write_item(put_items=items)
        left = answer.get("UnprocessedItems", {}).get(self._name, ())
        return [request["PutRequest"]["Item"] for request in left]

    @_outlasting_faults
    def _transact(self, writes: Sequence[Put | Delete], token: str) -> None:
        try:
            with TransactWrite(connection=self._connection, client_request_token=token) as batch:
                for write in writes:
                    self._add(batch, write)
        except TransactWriteError as error:
            reasons = {reason.code for reason in error.cancellation_reasons if reason}
            if reasons and reasons <= _WORTH_RETRYING:
                raise Conflict(reasons) from error
            raise

    def _add(self, batch: TransactWrite, write: Put | Delete) -> None:
        if isinstance(write, Delete):
            batch.delete(self._item(*write.row.key), condition=_Item.version == write.row.version)
        elif write.replaces is None:
            batch.save(self._item_of(write.row), _Item.pk.does_not_exist())
        else:
            batch.save(self._item_of(write.row), _Item.version == write.replaces)

    def _item_of(self, row: Row) -> _Item:
        return self._item(
            *row.key,
            kind=row.kind,
            version=row.version,
            body=row.body,
            shard=None if row.due_at is None else row.key.shard,
            due_at=row.due_at,
            expires_at=row.expires_at,
        )
