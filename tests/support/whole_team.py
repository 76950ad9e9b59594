"""A team that has some of everything, and `towline export` and `import` on a plane."""

import gzip
import json
from base64 import b64encode
from contextlib import nullcontext
from unittest.mock import patch

from click.testing import CliRunner

from tests.support.plane import REMOVED, Client, Person, ended, said, session
from tests.support.workflows import install, node, run
from towline.accounts.teams import admit_owner
from towline.extensions import connections as integrations
from towline.forges import connections as forges
from towline.pulls.hooks import ForgeHook
from towline_cli.client import Connection
from towline_cli.commands import data
from towline_runner.errors import Refusal

SECRET = "not-for-any-file"
LONG = "A long text, with ünïcode and 🚢. " * 1000


def fill(team):
    """Returns a member, who has a note."""
    member = team.invite("member")
    member.do("notes", text="The member's own")
    team.do("notes", text="Call back", due_at=team.plane.clock() + 3600)
    team.patch("projects/APP", json={"merge": "rebase", "done_days": 3}).raise_for_status()
    team.patch("agent-settings", json={"instructions": "Be brief."}).raise_for_status()
    team.do("projects", name="Plans", key="PLAN")
    team.do("personas", name="Archivist")
    team.do("mcp-servers", name="manual", url="https://manual.example")
    team.do("watches", target=team.add_ticket("Long", body=LONG, labels=["big"]))
    file = team.do("files", name="trace.bin", data=b64encode(bytes(range(256))).decode())
    ties = {"blocked_by": ["APP-1"], "links": [{"url": "https://tracker.example/7"}]}
    team.add_ticket("Blocked", **ties, assignee=team.id, attachments=[file["id"]])
    member.do("tickets/APP-2/comments", text="A comment\nof two lines")
    team.do("projects/PLAN/imports", name="old.csv", data=b64encode(b"Title\nOne\nTwo").decode())
    _attempts(team)
    _documents(team)
    install(team, "ask", ask=node("inbox.ask", "nap", question="Go on?"), nap=_nap())
    install(team, "nap", nap=_nap())
    install(team, "called", hook=node("on.webhook", "nap"), nap=_nap())
    for name in ("ask", "nap"):
        run(team, f"APP.{name}")
    _credentials(team)
    team.plane.tick()
    return member


def _nap():
    return node("flow.sleep", time=600)


def _attempts(team):
    merged, attempt = team.started(status="idle")
    team.runner.report(attempt, said("Done"), said(LONG + "!"))
    team.do(f"attempts/{attempt}/drafts", path="a.txt", text="Why?", quote="one")
    team.do(f"attempts/{attempt}/reviews", version="0" * 8, verdict="comment", summary="Fine")
    while team.runner.commands():
        team.runner.complete(session("idle"))
    team.do(f"tickets/{merged}/merge")
    team.runner.complete(REMOVED, ended("merged"))
    asking, attempt = team.started(status="idle")
    team.do(f"tickets/{asking}/send", text="Look", images=[{"data": "R0lGODlh"}])
    request = {"id": "r", "title": "Run make", "detail": ""}
    team.runner.complete(session("needs_you", requests=[request]))
    team.do(f"tickets/{team.add_ticket('Waits for its runner')}/start")


def _documents(team):
    doc = team.do("documents", project="APP", title="Design", text=LONG)["key"]
    team.do(f"documents/{doc}/edits", edits=[{"new": "The end."}])
    team.do(f"documents/{doc}/comments", text="Shorter?")
    cells = {"project": "APP", "title": "Costs", "type": "sheet", "text": "a,1\nb,=B1*2"}
    team.do(f"sheets/{team.do('documents', **cells)['key']}/charts", cells="A:B")


def _credentials(team):
    team.do("workflows/APP.called/webhook")
    team.do("providers", kind="github", client_id="id", client_secret=SECRET)
    team.do("notifications/push-key")
    team.do("invitations")
    sealed = team.plane.services.vault.seal(team.store.team, SECRET)
    site = {"host": "forge.example", "url": "https://forge.example", "forge": "gitea"}
    account = {"name": "linear", "title": "Linear", "id": "1", "values": {}, "account": "Ada"}
    for record in (
        forges.Connection(**site, login="ada", sealed_token=sealed, added_by=team.id),
        integrations.Connection(**account, sealed_secrets={"api_key": sealed}),
        ForgeHook(project="APP", id="1", url="https://towline.example", is_registered=False),
    ):
        team.store.transact(lambda tx, record=record: tx.put(record))
    team.plane.tick()
    team.do("notifications/chats", url=f"json://127.0.0.1:9/{SECRET}")


def newcomer(plane, name):
    """The owner of a team that has just been founded."""
    code = plane.services.store(name).transact(admit_owner).partition("#")[2]
    owner = Person(plane, Client(plane, "").do("sign-in", code=code)["token"])
    owner.store = plane.services.store(name)
    return owner


def picture(read):
    """What people see, less what depends on a runner's being there."""
    seen = {path: read(path) for path in ("projects", "personas", "notes", "agent-settings")}
    for project in seen["projects"]:
        key = project["key"]
        for path in (f"projects/{key}/export?format=json", f"documents?project={key}"):
            seen[path] = read(path)
        for column in read(f"projects/{key}/board")["columns"]:
            seen[key, column["stage"]] = column["count"], [card["key"] for card in column["cards"]]
            for card in column["cards"]:
                seen |= _ticket(read, card["key"])
        for document in seen[f"documents?project={key}"]["items"]:
            path = f"documents/{document['key']}"
            content = (
                f"sheets/{document['key']}/csv" if document["type"] == "sheet" else f"{path}/text"
            )
            for part in (path, f"{path}/versions", f"{path}/comments", content):
                seen[part] = read(part)
    return seen


def _ticket(read, key):
    ticket = read(f"tickets/{key}")
    seen = {key: _settled(ticket), (key, "timeline"): read(f"tickets/{key}/timeline")}
    for file in ticket["attachments"]:
        seen[key, file["id"]] = read(f"files/{file['id']}")
    if ticket["session"]:
        path = f"sessions/{ticket['session']['id']}/entries"
        seen[path] = [read(f"{path}/{entry['number']}") for entry in read(path)["items"]]
    return seen


def _settled(value):
    if isinstance(value, dict):
        offers = ("actions", "choices", "waiting_for")
        return {k: _settled(v) for k, v in value.items() if k not in offers}
    return list(map(_settled, value)) if isinstance(value, list) else value


class _Api(Connection):
    def __init__(self, person, before):
        self._person, self._before = person, before

    def fetch(self, method, path, body=None):
        self._before(path)
        answer = self._person.request(method, path, json=body)
        if not answer.is_success:
            raise Refusal(**answer.json())
        return answer.content


def towline(person, *arguments, before=nullcontext):
    """Runs the command in this process. `before` is told of each call that it is about to make."""
    with patch.object(data, "Client", lambda **_: _Api(person, before)):
        words = [*map(str, arguments), "--json"]
        return json.loads(CliRunner().invoke(data.app, words, catch_exceptions=False).stdout)


def lines_in(path):
    return gzip.decompress(path.read_bytes()).splitlines(keepends=True)


def rows_of(store):
    rows, after = store.scan(None)
    while after:
        more, after = store.scan(after)
        rows += more
    return rows
