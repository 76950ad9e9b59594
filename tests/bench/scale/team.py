"""A team with a past. Fifty tickets are lived through by the API, and their rows are then copied.

`build(towline, LARGE)` leaves it running. APP has half of the tickets; the others are P1, P2, ...
"""

import itertools
import json
import math
import random
import re
import string
import time
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from typing import NamedTuple

from tests.bench.scale.repository import make_old_repository
from tests.support.crew import Crew
from tests.support.plane import REMOVED, Plane, Team, ended, said, session
from tests.support.waiting import until
from tests.support.whole_team import rows_of
from tests.support.workflows import install, node
from towline.accounts.teams import HOME_TEAM
from towline.documents.index import make_gists
from towline.documents.library import Library
from towline.documents.news import GistsDue
from towline.store import stamps
from towline.store.records import DAY, new_id, sortable
from towline.store.sqlite import SqliteTable
from towline.store.table import MAX_COMMIT_WRITES, Append, Key
from towline.tickets import index
from towline.tickets.ranks import rank_after, rank_of_closing
from towline.tickets.records import CLOSED_STAGES, Tally, find_tally, find_ticket
from towline.usage.spending import DaySpending

BLOCK = 50
EVENTS_A_TICKET = 10
USAGE = {"input_tokens": 90_000, "output_tokens": 4_000, "cost_usd": 0.4}
LABELS = ("bug", "ui", "api", "docs", "chore", "infra", "speed", "mobile", "billing", "search")

_chance = random.Random(1)
WORDS = [
    "".join(_chance.choices(string.ascii_lowercase, k=_chance.randint(3, 9))) for _ in range(5000)
]
"""The most common first. Their use falls off as in real text."""
_PROSE = _chance.choices(WORDS, [1 / rank for rank in range(1, 5001)], k=200_000)
_ID = r"(?<![0-9a-z])0[0-9a-v]{15}(?![0-9a-z])"


class Size(NamedTuple):
    projects: int
    tickets: int
    live_attempts: int
    questions: int
    commits: int
    branches: int
    changed_files: int


USUAL = Size(10, 10_000, 20, 50, 10_000, 200, 1000)
LARGE = Size(*(10 * count for count in USUAL))


def build(towline, size):
    """Returns the key of a ticket in review, whose attempt has the large diff."""
    fill(towline, size)
    return add_repository(towline.up(), size)


def fill(towline, size):
    towline.up().down()
    with closing(Unsynced(towline.home / "server/towline.db")) as table:
        make_a_past(Plane(towline.home / "server", table), size)


def add_repository(towline, size):
    towline.add_project(make_old_repository(towline.root / "app", size))
    script = "find src -type f | xargs sed -i s/price/price_with_tax/"
    key = towline.add_ticket("Add tax")
    towline.post(f"tickets/{key}/start", agent=towline.add_agent("taxing", script))
    until(lambda: towline.attempt(key)["stat"]["files"] == size.changed_files, timeout=180)
    towline.reach(key, "review")
    return key


class Unsynced(SqliteTable):
    def __init__(self, path):
        super().__init__(path)
        self._writer.execute("PRAGMA synchronous=OFF")


def make_a_past(plane, size, name=HOME_TEAM):
    """It all happened up to an hour ago, on a runner that has been away since."""
    plane.clock.now = float(int(time.time()) - 3600)
    team = Team(plane, name)
    projects = ["APP", *(f"P{number}" for number in range(1, size.projects))]
    for key in projects[1:]:
        team.add_project(f"/code/{key.lower()}", key=key)
    install(team, "thank", None, say=node("ticket.comment", text="Thank you"))
    install(team, "ask", None, ask=node("inbox.ask", question="Ship it?", _timeout="30d"))
    copies = Copies(team)
    others = itertools.cycle(projects[1:])
    blocks = size.tickets // BLOCK
    for number in range(1, blocks):
        copies.add(next(others) if number % 2 else "APP", 25 * DAY * (1 - number / blocks))
    copies.finish()
    for number in range(max(size.live_attempts, size.questions)):
        project = projects[number // 2 % len(projects)] if number % 2 else "APP"
        key = team.do(f"projects/{project}/tickets", title=prose(5))["key"]
        if number < size.live_attempts:
            attempt = team.started(key)[1]
            status = ("working", "idle", "idle")[number % 3]
            team.runner.report(attempt, said(prose(60)), session(status, has_run=True, usage=USAGE))
        if number < size.questions:
            team.do("workflows/ask/runs", ticket=key)
    (crew := Crew(team)).attempt = team.started()[1]
    crew.call("create_tickets", tickets=[{"title": prose(5)} for _ in range(3)])
    plane.tick()
    return team


def prose(words):
    start = _chance.randrange(len(_PROSE) - words)
    return " ".join(_PROSE[start : start + words])


def _live_through_a_block(team):
    for number in range(1, BLOCK + 1):
        stage = ("draft", "ready", "todo", "todo")[number % 4]
        fields = {"body": f"<body{number}>", "labels": [f"<label{number}>"], "stage": stage}
        fields["priority"] = ("none", "low", "medium", "high", "none")[number % 5]
        fields["assignee"] = None if number % 3 else "me"
        fields["blocked_by"] = [f"APP-{number - 2}"] if number in (12, 36, 40, 44) else []
        fields["parent"] = "APP-46" if number > 46 else None
        key = team.add_ticket(f"<title{number}>", **fields)
        if number % 4 == 0:
            team.do(f"tickets/{key}/comments", text=prose(25))
        if number <= 11:
            _work_on(team, key, "abandon" if number == 11 else "merge")
        elif number <= 32:
            team.do(f"tickets/{key}/move", stage="done" if number <= 29 else "wont_do")
    team.do("workflows/thank/runs", ticket="APP-1")
    team.do("documents", project="APP", title="<title1>", text=prose(400))
    team.plane.tick()


def _work_on(team, key, ending):
    attempt = team.started(key)[1]
    replies = said(prose(40)), said(prose(80))
    team.runner.report(attempt, *replies, session("idle", has_run=True, usage=USAGE))
    team.plane.tick()
    team.do(f"tickets/{key}/{ending}")
    outcome = ended("merged") | {"commit": "c0ffee"} if ending == "merge" else ended("abandoned")
    team.runner.complete(REMOVED, outcome)
    team.plane.tick()


def _stamps(subject, project, last_part):
    """Every part has changed at some time."""
    whose, parts = {"subject": subject, "project": project}, range(last_part + 1)
    if len(parts) <= stamps._NEWEST:
        yield stamps.Newest(**whose, stamps={part: new_id() for part in parts})
        return
    yield stamps.Newest(**whose, stamps={last_part: new_id()}, filing=new_id())
    for number, some in itertools.groupby(parts, lambda part: part // stamps._PARTS_A_FILE):
        yield stamps.Filed(**whose, number=number, stamps={part: new_id() for part in some})


class Copies:
    """Each row of the first block, as a format with a field for all that differs in a copy."""

    def __init__(self, team):
        self._store, self._table = team.store, team.plane.services.table._table
        self._now = team.plane.clock()
        before = rows_of(team.store)
        _live_through_a_block(team)
        known = set(re.findall(_ID, str(before)))
        rows = [row for row in rows_of(team.store) if row.kind not in ("job", "task")]
        self._ids = sorted(set(re.findall(_ID, str(rows))) - known)
        self._tickets = [find_ticket(team.store, f"APP-{n}") for n in range(1, BLOCK + 1)]
        self._counts = find_tally(team.store, "APP").counts
        self._document_blob = next(
            json.loads(row.body)["content"]["blob"] for row in rows if row.kind == "document"
        )
        formats = [(row, self._format_of(row)) for row in rows]
        self._formats = [one for one in formats if re.search(r"^[^\0]*\{[ind]", one[1])]
        self._log = [one for one in self._formats if one[0].kind.endswith("event")]
        self._events = sum(row.kind == "event" for row, _ in self._log)
        self._blocks, self._rank, self._waiting = Counter(), "b00", []
        # The first block is copied too, over itself, for its words.
        self.add("APP", 0, self._ids)

    def _format_of(self, row):
        text = f"{row.key.partition}\1{row.key.sort}\0{row.body}"
        text = text.replace("{", "{{").replace("}", "}}").replace(str(self._now), "{at}")
        if row.kind in ("ticket", "card"):
            number = re.search(r'"number":(\d+)', text)[1]
            text = text.replace(f'"number":{number}', f'"number":{{n[{number}]}}', 1)
            text = text.replace(f"{sortable(int(number))}\0", f"{{n[{number}]:012}}\0")
            rank = re.escape(self._tickets[int(number) - 1].rank)
            text = re.sub(f'(?<=[\1"]){rank}(?=[#"])', f"{{rank[{number}]}}", text)
            text = re.sub(r'(<body\d+>","size":)\d+', rf"\1{{size[{number}]}}", text)
        elif row.kind in ("document", "document_words", "document_recent"):
            text = text.replace('"number":1', '"number":{d}').replace(sortable(1), "{d:012}")
            text = text.replace("0{at}00000#", "{at:018.6f}#")
        ids = {one: f"{{i[{place}]}}" for place, one in enumerate(self._ids)}
        text = re.sub(_ID, lambda found: ids.get(found[0], found[0]), text)
        text = re.sub(r"<(title|body|label)(\d+)>", r"{\1[\2]}", text)
        text = re.sub(r"\bAPP-(\d+)", r"APP-{n[\1]}", text).replace("APP-D1", "APP-D{d}")
        return re.sub(r"\bAPP\b", "{project}", text)

    def add(self, project, age, ids=None):
        first, at = self._blocks[project] * BLOCK, self._now - age
        self._blocks[project] += 1
        numbers, ranks = range(first, first + BLOCK + 1), [""]
        for ticket in self._tickets:
            self._rank = rank_after(self._rank)
            closing = ticket.stage in CLOSED_STAGES and rank_of_closing(at, first + ticket.number)
            ranks.append(ticket.rank if ids else closing or self._rank)
        bodies = [prose(_chance.randint(10, 110)) for _ in numbers]
        fields = {
            "project": project,
            "at": at,
            "n": numbers,
            "d": self._blocks[project],
            "rank": ranks,
            "title": [f"{prose(5)} x{number}x" for number in numbers],
            "body": bodies,
            "size": list(map(len, bodies)),
            "label": _chance.choices(LABELS, k=len(numbers)),
        }
        self._write(self._formats, fields | {"i": ids or self._new_ids(at)})
        blob = self._document_blob.replace("APP-D1", f"{project}-D{fields['d']}")
        self._store.write_blob(blob, self._store.read_blob(self._document_blob))
        for _ in range(1, math.ceil(BLOCK * EVENTS_A_TICKET / self._events)):
            self._write(self._log, fields | {"i": self._new_ids(at)})

    def _new_ids(self, at):
        start = new_id(at - time.time())[:12]
        return [f"{start}{place:04x}" for place in range(len(self._ids))]

    def _write(self, formats, fields):
        for row, text in formats:
            key, _, body = text.format_map(fields).partition("\0")
            self._append(row._replace(key=Key(*key.split("\1")), body=body))

    def _append(self, row):
        self._waiting.append(Append(row))
        if len(self._waiting) == MAX_COMMIT_WRITES:
            self._flush()

    def _flush(self):
        self._table.commit(self._waiting)
        self._waiting = []

    def finish(self):
        """Adds what sums a project up, and the digests and gists that a team in use would have."""
        for project, blocks in self._blocks.items():
            self._flush()
            for record in self._summaries(project, blocks):
                record.version = 1_000
                self._append(record.to_row(record.ref.under(self._store.team)))
        self._flush()
        for project, blocks in self._blocks.items():
            whole = index.index_of(self._store, project)
            list(whole.digests())
            for _ in range(0, whole.runs.count, 20):  # Each makes at least so many gists.
                whole.that_may_have([])
            for _ in range(0, blocks, 200):
                make_gists(self._store.draft(), GistsDue(project=project))

    def _summaries(self, project, blocks):
        counts = {stage: count * blocks for stage, count in self._counts.items()}
        yield Tally(project=project, last_number=blocks * BLOCK, counts=counts)
        yield Library(project=project, last_number=blocks)
        for subject, parts in (("tickets", index.run_of(blocks * BLOCK)), ("documents", blocks)):
            yield from _stamps(subject, project, parts)
        for back in range(min(blocks * 3, 365)):
            day = date.fromtimestamp(self._now) - timedelta(days=back)
            keys = (f"{project}-{back % blocks * BLOCK + number}" for number in range(1, 11))
            costliest = dict.fromkeys(keys, (94_000, 0.4))
            yield DaySpending(
                project=project, day=day, by_agent={"claude": USAGE}, costliest=costliest
            )
