"""What every back end of the table and blob ports must do."""

import boto3
import pytest

from towline.errors import TooLarge
from towline.store.blobs import FolderBlobs
from towline.store.s3 import S3Blobs
from towline.store.table import DUE_SHARDS, Append, Conflict, Delete, Due, Key, Put, Row


def row(sort, version=1, body="{}", partition="p", **times):
    return Row(Key(partition, sort), "thing", version, body, **times)


def insert(table, *rows):
    table.commit([Put(new, None) for new in rows])


def sorts(page):
    return [found.key.sort for found in page.rows]


def all_due(table, until):
    found = [d for shard in range(DUE_SHARDS) for d in table.due(shard, until=until, limit=100)]
    return sorted(found, key=lambda due: due.at)


def test_a_row_comes_back_as_it_was_put(table):
    whole = row("é\n", 7, '{"t": "🚢 \\u0000"}', due_at=1_800_000_000.123456, expires_at=2**33)
    insert(table, whole)
    assert table.get(whole.key) == whole
    assert table.get(Key("p", "other")) is None


def test_a_key_that_cannot_be_stored_is_not_found(table):
    for key in (Key("p", ""), Key("p", "x" * 1025), Key("x" * 2049, "a")):
        assert table.get(key) is None
        assert table.get_many([key]) == []
    assert table.query("x" * 2049, limit=1).rows == []


def test_a_scan_gives_each_row_under_a_prefix_once_and_no_other(table):
    large = '{"t": "%s"}' % ("x" * 300_000)
    ours = [row(f"{n}", body=large, partition=f"red#{n % 3}é") for n in range(8)]
    insert(table, *ours, *(row("a", partition=name) for name in ("red", "red-2#a", "redder#a")))
    pages = [table.scan("red#")]
    while pages[-1].next:
        pages.append(table.scan("red#", pages[-1].next))
    assert sorted(found for page in pages for found in page.rows) == sorted(ours)
    assert len(pages) > 1


def test_many_rows_are_read_at_once(table):
    rows = [row(f"{n:03}") for n in range(130)]
    insert(table, *rows[:100])
    insert(table, *rows[100:])
    keys = [found.key for found in rows]
    assert sorted(table.get_many([*keys, keys[0], Key("p", "absent")])) == rows
    assert table.get_many([]) == []


@pytest.mark.parametrize(
    "write",
    [
        Put(row("a", 2), None),
        Put(row("a", 3), 2),
        Put(row("absent", 2), 1),
        Delete(row("a", 2)),
        Delete(row("absent")),
    ],
)
def test_one_failed_condition_writes_nothing(table, write):
    insert(table, row("a"))
    with pytest.raises(Conflict):
        table.commit([Put(row("b"), None), write])
    assert table.query("p", limit=10).rows == [row("a")]


def test_a_commit_inserts_replaces_and_deletes_together(table):
    insert(table, row("a"), row("b"))
    table.commit([Put(row("a", 2, "new"), 1), Delete(row("b")), Put(row("c"), None)])
    assert table.query("p", limit=10).rows == [row("a", 2, "new"), row("c")]


def test_appended_rows_may_be_written_again_and_are_outside_a_commits_limit(table):
    appends = [Append(row(f"{n:03}")) for n in range(101)]
    table.commit(appends)
    table.commit([*appends, Put(row("z"), None)])
    assert table.query("p", limit=200).rows == [*(append.row for append in appends), row("z")]


def test_a_partition_is_paged_in_byte_order_both_ways(table):
    ordered = ["A", "a", "a#2", "a0", "é"]
    insert(table, *map(row, reversed(ordered)), row("a", partition="q"))
    first = table.query("p", limit=3)
    second = table.query("p", limit=3, after=first.next)
    assert (sorts(first), sorts(second), second.next) == (ordered[:3], ordered[3:], None)
    last = table.query("p", limit=2, descending=True)
    assert sorts(last) == ["é", "a0"]
    assert sorts(table.query("p", limit=9, after=last.next, descending=True)) == ["a#2", "a", "A"]


def test_a_page_is_cut_near_a_megabyte(table):
    insert(table, *(row(str(n), body="x" * 300_000) for n in range(6)))
    first = table.query("p", limit=100)
    assert 3 <= len(first.rows) <= 4
    assert sorts(first) + sorts(table.query("p", limit=100, after=first.next)) == list("012345")


def test_the_due_index_holds_only_what_waits_and_spans_partitions(table):
    soon, later = row("soon", due_at=10.5), row("later", partition="q", due_at=20)
    insert(table, later, soon, row("never"))
    assert all_due(table, 10.4) == []
    assert all_due(table, 20) == [Due(soon.key, 10.5), Due(later.key, 20)]
    table.commit([Put(row("soon", 2), 1), Put(later._replace(version=2, due_at=30), 1)])
    assert all_due(table, 99) == [Due(later.key, 30)]


def test_a_shard_gives_its_earliest_first(table):
    rows = [row(str(n), due_at=100 - n) for n in range(40)]
    insert(table, *rows)
    expected = sorted(found.due_at for found in rows if found.key.shard == 0)[:3]
    assert [due.at for due in table.due(0, until=100, limit=3)] == expected


@pytest.mark.parametrize(
    "rows",
    [
        [row("a", body="é" * 210_000)],
        [row(str(n)) for n in range(101)],
        [row(str(n), body="x" * 390_000) for n in range(11)],
        [row("x" * 1025)],
        [row("")],
    ],
    ids=["row", "count", "total", "long key", "empty key"],
)
def test_what_dynamodb_would_refuse_is_refused(table, rows):
    with pytest.raises(TooLarge):
        insert(table, *rows)
    assert table.query("p", limit=1).rows == []


def test_a_key_may_be_written_only_once_in_a_commit(table):
    with pytest.raises(ValueError, match="once"):
        table.commit([Put(row("a"), None), Put(row("a", 2), 1)])


@pytest.mark.parametrize("back_end", ["folder", "aws", "on_ministack"])
def test_blobs_are_stored_replaced_and_missed(request, tmp_path, back_end):
    blobs = FolderBlobs(tmp_path)
    if back_end != "folder":
        request.getfixturevalue(back_end)
        client = boto3.Session().client("s3")
        client.create_bucket(Bucket="blobs")
        blobs = S3Blobs("blobs", lambda: client)
    assert blobs.get("team/a") is None
    blobs.put("team/a", b"\0first")
    assert blobs.get("team/a") == b"\0first"
    blobs.put("team/a", b"")
    assert blobs.get("team/a") == b""
    for name in ("team/a-1", "team/a-2"):
        blobs.put(name, b"1")
    blobs.delete_all("team/a-")
    blobs.delete_all("none/a-")
    assert blobs.get_many(["team/a-1", "team/a", "team/a-2"]) == [None, b"", None]

    names = ["team/a", "team/b-1", "team/b/c/d", "team/b/e", "team/b0"]
    for name in (*names, "team2/a"):
        blobs.put(name, b"")
    for passed, after in enumerate(("", *names)):
        assert list(blobs.names("team/", after)) == names[passed:]
    assert list(blobs.names("nobody/")) == []
