"""The format version of stored data, and the steps from each version to the next."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from towline.errors import WrongState
from towline.store.records import DIRECTORY, Record, Ref
from towline.store.table import Put, Row, Table

Migration = Callable[[str, dict[str, Any]], dict[str, Any]]
"""Takes a record's kind and fields, and gives its fields in the next format, under the same key."""

MIGRATIONS: Sequence[Migration] = ()
"""Step n takes format n + 1 to n + 2, in a table and in an export alike.

An upgrade may be cut short, so a step must leave alone a record that it has already changed.
"""


class Format(Record):
    """Its place and shape never change, so that every version can tell data that is too new."""

    kind = "format"
    in_directory = True

    number: int

    @property
    def ref(self) -> Ref[Format]:
        return Format.at("data")


FORMAT_KEY = Format.at("data").under(DIRECTORY)


def newest_format() -> int:
    return len(MIGRATIONS) + 1


def format_in(row: Row) -> int:
    return Format.model_validate_json(row.body).number


def check_format(number: int, what: str = "The data") -> None:
    if number > newest_format():
        raise WrongState(
            f"{what} is in format {number}, and this Towline reads up to {newest_format()}. "
            "Nothing was changed. Upgrade Towline.",
            code="format_too_new",
        )


def migrated(kind: str, body: str, number: int) -> str:
    """A record of that format, in the newest."""
    for step in MIGRATIONS[number - 1 :]:
        body = _stepped(step, kind, body)
    return body


def upgrade(table: Table, copy_aside: Callable[[int], object]) -> None:
    """Bring the data to the newest format. `copy_aside` runs before anything is changed."""
    if (stored := table.get(FORMAT_KEY)) is None:
        _stamp(table, newest_format())
        return
    check_format(found := format_in(stored))
    if found < newest_format():
        copy_aside(found)
    for number in range(found, newest_format()):
        _take_step(table, MIGRATIONS[number - 1])
        _stamp(table, number + 1)


def _take_step(table: Table, step: Migration) -> None:
    after = None
    while True:
        rows, after = table.scan("", after)
        for row in rows:
            if (body := _stepped(step, row.kind, row.body)) != row.body:
                table.commit([Put(row._replace(body=body), row.version)])
        if after is None:
            return


def _stepped(step: Migration, kind: str, body: str) -> str:
    fields = step(kind, json.loads(body))
    is_same = fields == json.loads(body)
    return body if is_same else json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _stamp(table: Table, number: int) -> None:
    stored = table.get(FORMAT_KEY)
    stamp = Format(number=number, version=stored.version + 1 if stored else 1)
    table.commit([Put(stamp.to_row(FORMAT_KEY), stored.version if stored else None)])
