"""A whole team, out to a file and in from it."""

import codecs
import gzip
import json
import os
import shutil
import zlib
from base64 import b64decode
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.plane import Client, Person, Plane, Runner, Team
from tests.support.waiting import until
from tests.support.whole_team import (
    LONG,
    SECRET,
    fill,
    lines_in,
    newcomer,
    picture,
    rows_of,
    towline,
)
from tests.support.workflows import later, runs
from towline.archive import exporting, importing
from towline.archive.kinds import record_types
from towline.archive.lines import PART_BYTES
from towline.archive.parting import RULES, STAYING
from towline.documents.search import DocumentSearch, find_documents
from towline.store import sqlite
from towline.store.holds import HOLD
from towline.tickets.edits import NewTicket, create_ticket
from towline_functions.api import holding
from towline_runner.errors import Refusal

LARGE = os.urandom(2 * PART_BYTES + 5)


class CutOff(Exception):
    pass


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A full team, which no test changes, and its export."""
    folder = tmp_path_factory.mktemp("source")
    team = Team(Plane(folder), "red")
    team.member, team.file = fill(team), folder / "team.jsonl.gz"
    Team(team.plane, "red-2").add_ticket("Another team's")
    team.told = towline(team, "export", team.file)
    return team


@pytest.fixture
def owner(plane):
    return newcomer(plane, "blue")


@pytest.fixture
def small_steps(monkeypatch):
    for module, name in ((exporting, "_PIECE_SECONDS"), (importing, "_CALL_SECONDS")):
        monkeypatch.setattr(module, name, -1)
    monkeypatch.setattr(sqlite, "MAX_PAGE_BYTES", 4000)


def cut_at(number):
    calls = []

    def before(path):
        calls.append(path)
        if len(calls) == number:
            raise CutOff

    return before


def resealed(lines):
    end = json.loads(lines[-1]) | {"lines": len(lines) - 1}
    text = b"".join(lines[:-1])
    return text + json.dumps(end | {"crc32": zlib.crc32(text)}).encode()


def test_a_team_arrives_equal_and_its_importer_is_still_signed_in_as_its_owner(
    source, owner, tmp_path
):
    runner = Runner(owner, "new desk")
    owner.patch("notifications", json={"quiet": None}).raise_for_status()
    told = towline(owner, "import", source.file)
    assert picture(owner.read) == picture(source.read)
    assert owner.read("me")["user"] == source.read("me")["user"]
    assert [user["id"] for user in owner.read("users")] == [source.id, source.member.id]
    assert [row for row in rows_of(owner.store) if owner.id in f"{row.key}{row.body}"] == [
        owner.store.rows_at([importing.ARRIVAL.under("blue")])[0]
    ]
    assert runner.read("runner/commands")["owner"] == source.id
    assert told["projects_to_add"] == ["towline project add /code/app --key APP"]
    assert owner.add_ticket("One more") == "APP-6"

    towline(owner, "export", again := tmp_path / "again.gz")
    missing = set(lines_in(source.file)[1:-1]) - set(lines_in(again))
    assert {json.loads(line)["kind"] for line in missing} <= {"tally", "stamps_newest"}


def test_a_search_during_an_import_hides_nothing_afterwards(source, owner, tmp_path, monkeypatch):
    header, *records, end = lines_in(source.file)
    records.sort(key=lambda line: line.startswith(b'{"kind":"document"'))  # DynamoDB has no order.
    (file := tmp_path / "team.gz").write_bytes(gzip.compress(resealed([header, *records, end])))
    search, take = "documents?project=APP&q=app", importing._take

    def searching(records, *rest):
        if any(record.kind == "document" for record in records):
            find_documents(owner.store, DocumentSearch(project="APP", q="app"))
        take(records, *rest)

    monkeypatch.setattr(importing, "_batches", lambda lines: ([line] for line in lines))
    monkeypatch.setattr(importing, "_take", searching)
    towline(owner, "import", file)
    assert owner.read(search)["items"] == source.read(search)["items"] != []


def test_timers_and_waiting_runs_go_on_at_the_other_end(source, owner):
    towline(owner, "import", source.file)
    assert [run["state"] for run in runs(owner, "APP.nap")] == ["waiting"]
    later(owner, 3601)
    assert [run["state"] for run in runs(owner, "APP.nap")] == ["done"]
    assert "Call back" in [item["title"] for item in owner.inbox()]


def test_a_file_is_private_and_holds_no_credential_nor_another_team(source, owner):
    text = b"".join(lines_in(source.file)).decode()
    assert source.file.stat().st_mode & 0o777 == 0o600
    assert not any(word in text for word in (SECRET, "Another team's", '"tl_', "whsec_"))
    records = [json.loads(line).get("record", {}) for line in text.split("\n")[:-1]]
    assert not any(v for one in records for k, v in one.items() if k.startswith("sealed"))
    again = " ".join(towline(owner, "import", source.file)["left_out"])
    for thing in ("forge.example", "Linear", "GitHub", "APP.called", "webhook of APP", "push"):
        assert thing in again
    assert owner.inbox()[0]["title"] == "Connect these again, after the import"
    assert "did not come" in str(owner.read("forges"))


def test_every_kind_of_record_that_holds_a_credential_or_a_team_has_a_rule():
    delicate = {
        kind
        for kind, record in record_types().items()
        if not record.in_directory
        and any(name.startswith("sealed") or name == "holder" for name in record.model_fields)
    }
    assert delicate <= STAYING | RULES.keys() <= record_types().keys()


def test_only_an_owner_in_person_may_and_the_others_are_told(source):
    for caller in (source.member, source.runner):
        for path in ("export", "import", "import/lines"):
            assert caller.post(f"data/{path}", json={}).status_code == 403
    assert "Owner exported all of the team's data" in [i["title"] for i in source.member.inbox()]


def test_a_teammate_comes_back_as_who_they_were_and_only_once(source, plane, owner):
    assert towline(owner, "import", source.file)["people_to_invite"] == [
        "towline team invite --again 'A member'"
    ]
    first, second = (owner.do("invitations", user=source.member.id)["url"] for _ in range(2))
    preview = Client(plane, "").do("sign-in/invitation", code=first.partition("#")[2])
    assert preview["returning"] == "A member"
    joined = Client(plane, "").do("sign-in/join", code=first.partition("#")[2], name="Any")
    member = Person(plane, joined["token"])
    assert member.read("notes") == source.member.read("notes")
    late = Client(plane, "").post("sign-in/join", json={"code": second[-46:], "name": "Any"})
    assert late.json()["code"] == "not_awaited"
    assert owner.post("invitations", json={"user": member.id}).json()["code"] == "not_awaited"


def test_someone_else_than_the_exporter_can_import_as_themselves(source, owner):
    with pytest.raises(Refusal, match="Say which"):
        towline(owner, "import", source.file, "--as", "Nobody")
    towline(owner, "import", source.file, "--as", "a MEMBER")
    assert owner.read("me")["user"]["role"] == "owner"
    assert owner.read("notes") == source.member.read("notes")


@pytest.mark.parametrize("paired", ["before", "after"])
def test_a_machine_that_pairs_under_its_old_id_has_its_work_again(source, owner, paired):
    runner = paired == "before" and Runner(owner, again=source.runner.id)
    towline(owner, "import", source.file)
    runner = runner or Runner(owner, again=source.runner.id)
    assert runner.commands() == source.runner.commands() != []
    assert owner.read("tickets/APP-4")["actions"] == source.read("tickets/APP-4")["actions"]


def test_what_an_absent_runner_has_left_can_be_put_away(source, owner):
    left = towline(owner, "import", source.file)["attempts_left_behind"]
    assert left == ["APP-4, in /trees/a"]
    owner.do("tickets/APP-4/abandon")
    assert owner.status("APP-4") == "abandoned"


def test_an_import_that_is_cut_short_at_every_call_ends_the_same(source, owner, small_steps):
    owner.open_socket("page")
    for _ in range(100):
        try:
            towline(owner, "import", source.file, before=cut_at(4) if not done(owner) else str)
            break
        except CutOff:
            later(owner, 0.01)
            refusal = done(owner) or owner.post("notes", json={"text": "x"}).json()["code"]
            assert refusal in (True, "import_under_way")
    assert picture(owner.read) == picture(source.read)
    assert (owner.plane.gone, owner.plane.frames["page"]) == ({"page"}, [])
    before = rows_of(owner.store)
    assert towline(owner, "import", source.file)["was_imported_before"]
    assert rows_of(owner.store) == before


def done(owner):
    return (arrival := owner.store.get(importing.ARRIVAL)) and arrival.stage == "done"


def test_a_repeated_call_brings_nothing_back_and_a_large_blob_arrives_whole(team, owner, tmp_path):
    team.store.write_blob("files/large", LARGE)
    team.add_ticket("Old")
    towline(team, "export", tmp_path / "file")
    sent = []
    owner.event_hooks["request"].append(lambda request: sent.append(request))
    towline(owner, "import", tmp_path / "file")
    owner.patch("tickets/APP-1", json={"title": "New"})
    for request in [one for one in sent if one.url.path.endswith("/lines")]:
        assert len(request.content) < 5_000_000
        owner.send(request).raise_for_status()
    assert owner.read("tickets/APP-1")["title"] == "New"
    assert owner.store.read_blob("files/large") == LARGE


def test_an_unfinished_import_can_be_undone(source, owner, small_steps, tmp_path):
    lines = lines_in(source.file)
    lines.insert(-1, b'{"kind":"unheard_of","record":{}}\n')
    (odd := tmp_path / "odd").write_bytes(resealed(lines))
    before = {row.key for row in rows_of(owner.store)}
    with pytest.raises(Refusal, match=f"Line {len(lines) - 1} .* --cancel"):
        towline(owner, "import", odd)
    assert towline(owner, "import", "--cancel")["stage"] == "undone"
    assert {row.key for row in rows_of(owner.store) if row.kind != "team_import"} == before
    assert [name for name in owner.store.blob_names() if "arriving" not in name] == []
    towline(owner, "import", source.file)
    assert picture(owner.read) == picture(source.read)


@pytest.mark.parametrize(
    ("path", "body"), [("projects", {"name": "Mine"}), ("notes", {"text": "Mine"}), ("", {})]
)
def test_a_team_that_is_not_empty_is_refused_and_loses_nothing(source, owner, path, body):
    owner.do(path, **body) if path else owner.invite()
    before = rows_of(owner.store)
    with pytest.raises(Refusal, match="needs an empty team"):
        towline(owner, "import", source.file)
    assert [row for row in rows_of(owner.store) if row.kind != "team_import"] == before
    owner.do("notes", text="It goes on")


def test_a_file_that_an_editor_has_saved_is_taken_and_an_archive_is_named(source, owner, tmp_path):
    for kind in ("zip", "gztar"):
        packed = shutil.make_archive(tmp_path / "team", kind, source.file.parent, source.file.name)
        with pytest.raises(Refusal, match="Unpack it"):
            towline(owner, "import", packed)
    text = b"".join(lines_in(source.file)).replace(b"\n", b"\r\n")
    (tmp_path / "saved").write_bytes(codecs.BOM_UTF8 + text + b"\r\n")
    towline(owner, "import", tmp_path / "saved")
    assert picture(owner.read) == picture(source.read)


def test_an_export_says_which_files_the_server_has_lost(team, tmp_path):
    team.add_ticket(body=LONG)
    team.do("files", name="trace.bin", data="AAAA")
    team.do("documents", project="APP", title="Plan", text=LONG)
    shutil.rmtree(tmp_path / "blobs")
    with pytest.raises(Refusal, match="lacks 3 files"):
        towline(team, "export", tmp_path / "file")
    assert b'"title":"Plan"' in b"".join(lines_in(tmp_path / "file"))


def test_a_bad_file_is_refused_before_anything_is_changed(source, owner, tmp_path):
    packed, lines = source.file.read_bytes(), lines_in(source.file)
    text, middle = b"".join(lines), len(packed) // 2
    before = rows_of(owner.store)
    for content, cause in [
        (packed[:middle], "cut short"),
        (packed[:middle] + b"????" + packed[middle + 4 :], "damaged"),
        (gzip.compress(b"".join(lines[:-1])), "end is missing"),
        (b"".join(lines[:5] + lines[6:]), "checksum"),
        (text.replace(b"Design", b"Resign"), "checksum"),
        (b"Title\nA ticket\n", "not made by"),
        (gzip.compress(b'{"other": 1}'), "not made by"),
        (b"", "not made by"),
        (b'{"towline_export":99,"all":"new"}\nand unknown', "format 99.* Upgrade"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(Refusal, match=cause):
            towline(owner, "import", tmp_path / "bad")
    assert rows_of(owner.store) == before
    (tmp_path / "unpacked").write_bytes(text)
    assert towline(owner, "import", tmp_path / "unpacked")["tickets"] == source.told["tickets"]


def test_a_file_reaches_nothing_outside_its_team(source, team, owner, tmp_path):
    holder = {"team": "red", "user": team.id}
    token = {"digest": "0" * 64, "purpose": "token", "holder": holder}
    *lines, end = lines_in(source.file)
    lines += [b'{"kind":"credential","record":%s}\n' % json.dumps(token).encode()]
    lines += [b'{"blob":"../red/x","at":0,"size":0,"data":""}\n']
    (tmp_path / "forged").write_bytes(resealed([*lines, end]))
    with pytest.raises(Refusal, match=f"Line {len(lines)} "):
        towline(owner, "import", tmp_path / "forged")
    towline(owner, "import", "--cancel")
    (tmp_path / "forged").write_bytes(resealed([*lines[:-1], end]))
    towline(owner, "import", tmp_path / "forged")
    assert "0" * 64 not in str(owner.plane.services.table.scan("directory#"))
    assert team.store.read_blob("x") is None


def test_an_existing_file_stays_unless_a_whole_export_is_forced_over_it(
    team, tmp_path, small_steps
):
    (file := tmp_path / "out/mine").parent.mkdir()
    file.write_text("Mine")
    with pytest.raises(Refusal, match="--force"):
        towline(team, "export", file)

    def interrupt(path):
        if team.store.get(HOLD) and not calls:
            calls.append(path)
            raise Refusal("invalid", "The disk is full.")

    calls = []
    with pytest.raises(Refusal, match="disk is full"):
        towline(team, "export", file, "--force", before=interrupt)
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], "Mine")
    assert team.store.get(HOLD) is None
    assert towline(team, "export", file, "--force")["projects"] == 1


def test_a_commit_that_lands_during_an_export_is_in_it_whole(team, tmp_path, small_steps):
    for _ in range(10):
        team.add_ticket()
    calls = []

    def write_past_the_hold(path):
        calls.append(path)
        team.runner.beat(busy=len(calls) % 2)
        later(team, 2)
        if len(calls) in (3, 4):
            team.store.transact(lambda tx: create_ticket(tx, "APP", NewTicket(title="Late")))

    towline(team, "export", tmp_path / "file", before=write_past_the_hold)
    kinds = Counter(json.loads(line).get("kind") for line in lines_in(tmp_path / "file"))
    assert (kinds["ticket"], kinds["card"]) == (12, 12)


def test_a_change_waits_for_an_export_but_not_for_one_that_has_died(team, small_steps, monkeypatch):
    team.do("notes", text="Due", due_at=team.plane.clock() + 1)
    piece = team.do("data/export")
    assert gzip.decompress(b64decode(piece["data"])).startswith(b'{"towline_export":')
    later(team, 2)
    assert team.inbox() == []
    with monkeypatch.context() as impatient:
        impatient.setattr(holding, "_PATIENCE_SECONDS", -1)
        assert team.post("notes", json={"text": "x"}).json()["code"] == "export_under_way"

    looks = []
    monkeypatch.setattr(holding, "_PATIENCE_SECONDS", 600)
    monkeypatch.setattr(holding, "_LOOK_SECONDS", 0.01)
    monkeypatch.setattr(holding, "time", type("", (), {"monotonic": lambda: looks.append(0) or 0}))
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(team.add_ticket)
        until(lambda: len(looks) > 2)
        later(team, 21)
        assert waiting.result() == "APP-1"
    assert [item["title"] for item in team.inbox()] == ["Due"]


@pytest.mark.parametrize("pause", [11, 3600])
def test_a_document_that_is_erased_during_an_export_is_in_it_whole_or_not_at_all(
    team, owner, tmp_path, small_steps, pause
):
    team.do("documents", project="APP", title="Plan", text=LONG)
    team.plane.tick()
    (blob,) = team.store.blob_names()
    team.store.write_blob("a", b"Comes first, and fills a piece")
    piece, data = {}, b""
    while piece.get("stage") != "done":
        piece = team.do("data/export", after=piece.get("next"))
        data = b"" if piece["starts_over"] else data + b64decode(piece["data"])
        if piece["stage"] == "blobs" and team.get("documents/APP-D1").is_success:
            team.patch("documents/APP-D1", json={"deleted": True})
            team.delete("documents/APP-D1").raise_for_status()
            later(team, pause)
    later(team, 61)
    assert team.store.read_blob(blob) is None

    (file := tmp_path / "file").write_bytes(data)
    towline(owner, "import", file)
    listed = owner.read("documents?project=APP")["items"]
    texts = [owner.read(f"documents/{one['key']}/text")["text"] for one in listed]
    assert texts == [LONG] * (pause < 600)
