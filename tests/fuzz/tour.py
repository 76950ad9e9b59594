"""Uses each operation and tool once, as it is meant, for bad input to start from."""

import gzip
import hmac
import json
import zlib
from base64 import b64decode, b64encode
from urllib.parse import parse_qsl, urlsplit

import httpx2
import ironcalc

from tests.support.crew import Crew
from tests.support.forges.github import GitHub
from tests.support.forges.site import Site
from tests.support.plane import REMOVED, WORKTREE, Client, Team, ended, said, session
from tests.support.postbox import subscription_to
from tests.support.reviewed import png
from tests.support.services.buildkite import Buildkite
from tests.support.services.discord import PERSON, Discord
from tests.support.services.jira import Jira
from tests.support.whole_team import newcomer
from tests.support.workflows import install, node

PICTURE = b64encode(png(1, 1, (0, 0, 0))).decode()
VERSION, FILE = "1" * 20, "f" * 12
NAP = """name = "nap"
nodes.start = { kind = "on.manual", next = "nap" }
nodes.nap = { kind = "flow.sleep", with = { time = "1m" } }
"""


def take_tour(world, home="red", on_a_forge="blue"):
    """Those two teams may have a past, and be the same."""
    do = Tourist(team := Team(world, home))
    for part in (people, settings, tickets, documents, sheets, workflows, work, pm):
        part(do)
        world.tick()
    team.runner.post("runner/goodbye").raise_for_status()
    team.delete(f"runners/{team.runner.id}").raise_for_status()
    forge(Tourist(Team(world, on_a_forge)))
    move(Team(world, "green"), newcomer(world, "grey"))


class Tourist:
    def __init__(self, team):
        self.team, self.runner, self.world = team, team.runner, team.plane

    def __call__(self, request, /, by=None, **body):
        method, path = request.split(" ")
        answer = (by or self.team).request(method, path, json=body or None)
        assert answer.is_success, f"{request}: {answer.text}"
        return answer.json() if answer.content else None

    def read(self, *paths, under=""):
        for path in paths:
            self(f"GET {under}{path}")

    def order(self, request, /, *facts, **body):
        """Also plays the runner, which reports these facts of each command."""
        job = self(request, **body)
        self.world.tick()
        while waiting := self.runner.commands():
            command = waiting[0]
            named = {"command": command["id"], "id": command["order"].get("id")}
            filled = [{k: named[k] if v is ... else v for k, v in one.items()} for one in facts]
            self.runner.complete(*filled)
        return job

    def tools(self, attempt, **calls):
        crew = Crew(self.team)
        crew.attempt = attempt
        for tool, arguments in calls.items():
            crew.call(tool, **arguments)


def people(do):
    stranger = Client(do.world, "")
    mate = do.team.invite()
    invitation = do("POST invitations", role="viewer", note="For a guest")
    do("POST sign-in/invitation", by=stranger, code=invitation["url"].partition("#")[2])
    do(f"DELETE invitations/{do('GET invitations')['items'][0]['id']}")
    do("POST sign-in-links")
    do("POST tokens", by=mate, name="script")
    do("POST socket-tickets")
    do(f"PATCH users/{mate.id}", name="Mate", role="viewer")
    device = do(f"GET users/{mate.id}/devices")["items"][0]["id"]
    do(f"DELETE users/{mate.id}/devices/{device}")
    do(f"DELETE users/{mate.id}")
    do(f"GET pairings/{do('POST sign-in/pairings', by=stranger, machine='Desk')['code']}")

    account = {"access_token": "made-up", "token_type": "bearer", "id": 7, "login": "seven"}
    do.world.doubles["sso.example"] = lambda _: httpx2.Response(200, json=account)
    client = {"client_id": "towline", "client_secret": "made-up"}
    provider = do("POST providers", kind="github", url="https://sso.example", **client)["id"]
    do("POST sign-in/start", by=stranger, team=do.team.store.team, provider=provider)
    away = do("POST identities", provider=provider)
    state = dict(parse_qsl(urlsplit(away["url"]).query))["state"]
    do("POST sign-in/finish", by=stranger, secret=away["secret"], state=state, code="made-up")
    do.read("health", f"sign-in/providers?team={do.team.store.team}", "users", "audit", "runners")
    do(f"DELETE providers/{provider}")
    do("PUT retention", transcript_days=do("GET retention")["transcript_days"] + 1)
    do(f"POST runners/{do.runner.id}/resume")


def settings(do):
    do("PATCH projects/APP", name="App", ticket_budget="$5", done_days=7)
    do("PATCH agent-settings", instructions="Be brief.")
    do("POST personas", name="Scribe", tools=["read_ticket"], instructions="Write.")
    do("PATCH personas/scribe", description="Writes", revision=1)
    do("POST personas/scribe/restore", revision=1)
    do("PATCH personas/qa", description="Tests")
    do("POST personas/qa/reset")
    do.read("", "/scribe", "/scribe/history", under="personas")
    do("DELETE personas/scribe")

    server = {"url": "https://notes.example/mcp", "headers": {"X-A": "b"}, "rules": {"a": "ask"}}
    do("POST mcp-servers", name="notes", personas=["coder"], **server)
    do("POST mcp-servers", name="local", command=["serve"], env={"A": "b"})
    do("PATCH mcp-servers/local", command=["serve", "--all"])
    listed = [{"name": "a", "description": "Does a"}]
    checked = {"type": "server_checked", "server": "notes", "command": ..., "tools": listed}
    for action in ("test", "sign-in", "sign-out"):
        do.order(f"POST mcp-servers/notes/{action}", checked, runner=do.runner.id)
    do("DELETE mcp-servers/local")

    do.world.doubles["push.example"] = lambda _: httpx2.Response(201)
    do("POST notifications/push-key")
    do(
        "POST notifications/pushes",
        name="Phone",
        subscription=subscription_to("https://push.example"),
    )
    do("POST notifications/chats", url="json://chat.example/room")
    do("PATCH notifications", quiet={"start": "22:00", "end": "07:00", "zone": "Europe/Paris"})
    push, chat = do("GET notifications")["channels"]
    do(f"POST notifications/channels/{push['id']}/test")
    for channel in (push, chat):
        do(f"DELETE notifications/channels/{channel['id']}")

    for double in (kind(do.world.clock) for kind in (Buildkite, Discord, Jira)):
        do.world.doubles[urlsplit(double.api).hostname] = double._handle
        double.connect(do.team).raise_for_status()
    do("PATCH integrations/buildkite", poll_seconds=120)
    do("POST integrations/buildkite/test")
    do("PUT integrations/jira/projects/APP", inputs={"query": "ENG"})
    do("PUT integrations/discord/me", address=PERSON)
    do("DELETE integrations/discord/me")
    do.read("integrations", "integrations/discord", "mcp-servers", "mcp-servers/notes", "tools")
    do.read("agent-settings", "projects", "projects/APP", "projects/APP/usage?days=7", "playbooks")
    do(f"GET playbooks/{do('GET playbooks?project=APP')[0]['name']}")
    for name in ("buildkite", "discord", "jira"):
        do(f"DELETE integrations/{name}")
    do.order("POST projects/APP/proposal")


def tickets(do):
    file = do("POST files", name="notes.txt", data="YWJj")["id"]
    first, link = do.team.add_ticket("First"), {"url": "https://a.example", "title": "A"}
    fields = {"body": "Text", "labels": ["bug"], "links": [link], "attachments": [file]}
    key = do("POST projects/APP/tickets", title="Second", blocked_by=[first], **fields)["key"]
    do.first, do.second = first, key
    do(f"PATCH tickets/{key}", body="More", add={"labels": ["ui"]}, remove={"labels": ["bug"]})
    do(f"POST tickets/{key}/move", stage="todo", below=first)
    do(f"POST tickets/{key}/comments", text="Hello")
    change = {"key": first, "edit": {"priority": "high"}, "move": {"stage": "ready"}}
    do("POST bulk", changes=[change])
    do(f"DELETE tickets/{first}")
    do(f"POST tickets/{first}/undelete")
    do.read("", "/relatives", "/comments", under=f"tickets/{key}")
    moments = do(f"GET tickets/{key}/timeline")["items"]
    edit = next(one for one in moments if one["has_replaced"])
    do(f"GET tickets/{key}/timeline/{edit['id']}/replaced")
    lists = "tickets?q=second&label=ui", "ticket-lines", "board", "board/todo", "labels", "graph"
    do.read(*lists, "export?format=csv", under="projects/APP/")
    do.read("search?q=second&project=APP", "overview", f"files/{file}")

    table = {"name": "a.csv", "data": b64encode(b"title,body\nOne,Text\n").decode()}
    do("POST projects/APP/imports/preview", **table)
    do(f"GET imports/{do('POST projects/APP/imports', **table)['id']}")
    do("POST notes", text="Call back", is_todo=True, due_at=do.world.clock() + 60)
    do("PATCH notes/1", done=True)
    do("POST watches", target=key)
    do.read("notes", "watches")
    do("POST watches/end", target=key)
    do("DELETE notes/1")


def documents(do):
    text = "# Plan\n\nWe ship on Monday.\n"
    do.doc = do("POST documents", project="APP", title="Plan", text=text)["key"]
    path = f"documents/{do.doc}"
    do(f"PATCH {path}", title="The plan", link=[do.first])
    do(f"POST {path}/comments", text="Too soon", anchor={"quote": "Monday", "near": 3})
    do(f"POST {path}/text", base=1, text=f"{text}\nOr later.\n")
    do(f"POST {path}/edits", edits=[{"old": "later", "new": "never"}])
    do(f"POST {path}/versions/1/restore")
    image = do(f"POST {path}/images", name="a.png", data=PICTURE)["address"]
    do(f"PATCH {path}/comments/1", resolved=True)
    do.read("", "/file?revision=1", "/versions", "/comments", "/text", under=path)
    do.read(f"{path}/image?address={image}", "documents?project=APP&q=plan")
    do(f"DELETE {path}/comments/1")
    spare = "documents/" + do("POST documents", project="APP", title="Spare")["key"]
    do(f"PATCH {spare}", deleted=True)
    do(f"DELETE {spare}")

    where = {"project": "APP", "folder": "/notes"}
    job = do("POST document-folders/APP", path="/notes")
    do.runner.complete({"type": "folder_seen", "chosen_by": job["id"], **where})
    seen = {"name": "New.md", "digest": "a" * 64, "data": "YWJj"}
    do.runner.report(None, {"type": "folder_file_seen", **seen, **where})
    do("GET document-folders/APP")
    do.order("DELETE document-folders/APP")


def sheets(do):
    table = b64encode(b"Item,Cost\nDisk,3\n").decode()
    key = do("POST documents", project="APP", title="Costs.csv", type="sheet", data=table)["key"]
    path, cells = f"sheets/{key}", {"action": "set", "cells": "A3", "rows": [["=B2*2", 4]]}
    do(f"POST {path}/edits", edits=[cells], base=1)
    do(f"POST {path}/charts", cells="A1:B3", title="Costs")
    do.read(
        "cells?cells=A1:B2", "csv", "differences?revision=2&since=1", "charts", under=f"{path}/"
    )
    do(f"DELETE {path}/charts/1")
    opened = do(f"GET {path}/workbook")
    model = ironcalc.UserModel.from_bytes(zlib.decompress(b64decode(opened["snapshot"])))
    model.insert_rows(0, 1, 1)
    change = {
        "diffs": b64encode(model.flush_send_queue()).decode(),
        "shift": {"tab": 1, "axis": "rows", "at": 1, "count": 1},
    }
    do(f"POST {path}/workbook", base=opened["revision"], editor="page", changes=[change])
    do.tools(
        do.team.started()[1],
        create_sheet={"title": "More", "rows": [["a", 1]]},
        read_sheet={"key": key},
        edit_sheet={
            "key": key,
            "base": 3,
            "edits": [{"action": "format", "cells": "A1", "look": {"bold": True}}],
        },
        chart_sheet={"key": key, "add": {"cells": "A2:B3"}},
    )


def workflows(do):
    path = "workflows/APP.test"
    install(
        do.team,
        inputs={"size": {"type": "number", "default": 1}},
        by_hand=node("on.manual", "keep"),
        called=node("on.webhook", "keep"),
        keep=node("flow.set", "ask", values={"got": "{{trigger}}", "size": "{{inputs.size}}"}),
        ask=node("inbox.ask", question="Go on?"),
    )
    do(f"PATCH {path}", inputs={"size": 2})
    do("POST workflow-reference/check", document=NAP)
    do(f"POST {path}/dry-run", ticket=do.first, assume={})
    run = "workflow-runs/" + do(f"POST {path}/runs", ticket=do.first)["id"]
    do.world.tick()
    item = next(one for one in do.team.inbox() if "Go on?" in one["title"])
    do(f"POST inbox/{item['id']}/answer", choice=item["choices"][0]["id"], undoable=True)
    do(f"POST inbox/{item['id']}/undo")
    do.read(f"inbox/{item['id']}")
    do(f"POST {run}/cancel")
    install(do.team, "fails", fail=node("flow.fail", message="No"))
    failed = do("POST workflows/APP.fails/runs")["id"]
    do.world.tick()
    do(f"POST workflow-runs/{failed}/retry")
    call_hook(do, do(f"POST {path}/webhook"), {"type": "push", "items": [1.5]})
    do.read("", "/history", "/history/1", "/runs", "/webhook", under=path)
    do.read(
        run, f"{run}/steps", f"workflow-runs?ticket={do.first}", "workflow-runs/last?project=APP"
    )
    do.read("workflows?project=APP", "workflow-reference", "events?project=APP")
    do(f"PUT {path}", document=NAP.replace('"nap"\n', '"test"\n', 1), note="Shorter")
    do(f"POST {path}/restore", revision=1)
    do(f"DELETE {path}")
    built_in = do("GET workflows/storage")["document"]
    do("PUT workflows/storage", document=built_in | {"title": "Tidy"})
    do("POST workflows/storage/reset")

    nightly = "name: nightly\nrecurrence: daily\nstart_at: 2040-03-23T02:30:00\ntimezone: UTC\n"
    nightly += "trigger: {type: inline_prompt, prompt: Tidy}\n"
    files = [
        {"kind": kind, "folder": f".towline/{kind}s", "name": name, "text": text}
        for kind, name, text in (
            ("template", "audit.md", "Audit {{WHAT}}"),
            ("schedule", "nightly.yaml", nightly),
            ("workflow", "nap.toml", NAP),
        )
    ]
    read = {"type": "definitions_read", "repository": "/code/app", "files": files}
    do.order("POST definitions/sync", read, project="APP")
    do.world.tick()
    do("POST workflows/APP.nap/proposal/reject", revision=1)
    do("POST workflows/APP.schedule-nightly/proposal/accept", revision=1)
    audit = {"project": "APP", "kind": "template", "name": "audit"}
    do.read("definitions?project=APP", "workflow-files?project=APP")
    do("GET definitions/one?project=APP&kind=template&name=audit")
    do("POST definitions/switch", project="APP", kind="schedule", name="nightly", enabled=False)
    do.order("POST definitions/run", WORKTREE, **audit, vars={"WHAT": "all"})
    do.order("POST definitions/save", **audit, text="Audit all", replace=True)
    do.order("POST definitions/delete", **audit)


def call_hook(do, hook, payload):
    body = json.dumps(payload).encode()
    do.world.secrets[hook["url"].rpartition("/")[2]] = hook["secret"]
    headers = {"X-Hub-Signature-256": signature(hook["secret"], body), "X-GitHub-Event": "push"}
    Client(do.world, "").post(hook["url"], content=body, headers=headers).raise_for_status()


def signature(secret, body):
    return f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"


def work(do):
    key = do.team.add_ticket()
    ticket, idle = f"tickets/{key}", session("idle", has_run=True)
    do(f"POST {ticket}/start", persona="coder", mode="conversation")
    attempt = do.runner.complete(WORKTREE, session("working"))["attempt"]
    own, review = f"sessions/{do(f'GET {ticket}')['session']['id']}", f"attempts/{attempt}"
    do.team.open_socket("page", watching=key)
    do.runner.open_socket("runner")

    file = {"id": FILE, "path": "a.txt", "status": "modified", "added": 1, "removed": 1}
    file |= {"patch": "@@ -1,2 +1,2 @@\n one\n-two\n+zwei\n", "marks": [FILE]}
    diff = {"version": VERSION, "stat": {"files": 1}, "files": [file]}
    changes = diff | dict.fromkeys(("head", "tree", "merge_base"), VERSION)
    changed = {"type": "changes_read", "changes": changes | {"ahead": 1, "behind": 0}}
    checkpoint = {"number": 1, "cause": "turn", "version": VERSION, "since": None, "stat": {}}
    tests = [{"kind": "test", "name": "unit", "command": "make", "status": "passed", "port": 1}]
    request = {"id": "r", "title": "Run make", "detail": "", "options": ["Yes"]}
    usage = {"input_tokens": 5, "output_tokens": 5, "cost_usd": 0.1}
    for fact in (
        said("Hello"),
        session("needs_you", requests=[request], usage=usage, queued_messages=["Next"]),
        session("paused", resumes_at=do.world.clock() + 60),
        changed,
        {"type": "changes_stand", "name": "1" * 8},
        {"type": "offers_changed", "offers": {"models": [{"name": "m", "description": "M"}]}},
        {"type": "checkpoint_taken", "checkpoint": checkpoint},
        {"type": "footprint_changed", "footprint": {"files": ["a.txt"], "conflicts": {"a": ["b"]}}},
        {"type": "runs_changed", "runs": tests},
        {"type": "run_ended", "kind": "test", "name": "unit", "output": "Passed"},
        {"type": "cautioned", "text": "Mind the submodule"},
        {
            "type": "trust_asked",
            "id": "f" * 32,
            "title": "Trust?",
            "detail": "make",
            "from_web": True,
        },
        {"type": "trust_settled", "id": "f" * 32},
        {"type": "side_opened", "session": "side", "purpose": "shell", "title": "Shell"},
        {"type": "artifact_written", "number": 1, "path": "plan.md", "text": "A plan"},
        {"type": "proved", "result": "passed", "version": VERSION, "head": "a", "summary": "Good"},
        {"type": "action_noted", "id": "a", "result": {"type": "storage_tended", "count": 1}},
        session("working"),
    ):
        do.runner.report(attempt, fact)

    do.tools(
        attempt,
        read_ticket={"key": key},
        search_tickets={"query": "first", "labels": ["ui"]},
        read_attachment={"key": do.second, "name": "notes.txt"},
        create_ticket={"title": "Found", "labels": ["bug"]},
        create_tickets={"tickets": [{"title": "One"}, {"title": "Two", "blocked_by": ["#1"]}]},
        update_ticket={"priority": "low"},
        comment={"text": "Noted"},
        list_sessions={},
        read_session={"key": key},
        read_reviews={},
        list_secrets={},
        read_workflows={"kinds": ["flow.if"]},
        propose_workflow={"document": NAP.replace('"nap"\n', '"doze"\n', 1)},
        list_documents={"words": "plan"},
        read_document={"key": do.doc},
        comment_on_document={"key": do.doc, "text": "Why?", "anchor": {"quote": "ship"}},
        read_document_comments={"key": do.doc},
        create_document={"title": "Notes", "text": "Some"},
        edit_document={"key": do.doc, "edits": [{"section": "Plan", "new": "Soon."}]},
        open_document={"key": do.doc},
    )
    do(f"POST tickets/{do.team.add_ticket()}/start", persona="reviewer")
    do.tools(
        do.runner.complete(WORKTREE, session("working"))["attempt"],
        read_changes={"key": key},
        review_changes={"key": key, "version": VERSION, "summary": "Fine"},
    )
    other, theirs = do.team.started()
    do.runner.beat(secrets=["KEY"], disk={"level": "ok", "free_gb": 50})
    do.tools(
        theirs,
        message_session={"key": key, "text": "Hello"},
        run_tests={},
        run_with_secrets={"command": "make", "secrets": ["KEY"]},
        write_secret_file={"path": ".env", "content": "A={{secret.KEY}}"},
    )
    do(f"GET runner/attempts/{attempt}/mcp-servers/notes", by=do.runner)
    held = {"server": "notes", "tool": "a", "arguments": {"size": 1}}
    do(f"POST runner/attempts/{attempt}/held-calls", by=do.runner, **held)
    asked = next(one for one in do.team.inbox() if one["ticket"] == key)
    do.order(f"POST inbox/{asked['id']}/answer", choice=asked["choices"][-1]["id"])

    do.order(f"POST {ticket}/suspend", session("suspended", has_run=True))
    do.order(f"POST {ticket}/resume", session("working", queued_messages=["Next"]))
    do.order(f"POST {ticket}/interrupt")
    do.order(f"POST {ticket}/unsend", line="Next")
    do(f"POST {ticket}/send", text="Look", images=[{"data": PICTURE}])
    image = do.runner.complete(idle)["order"]["images"][0]["id"]
    do.read("/entries", "/entries/1", "/offers", f"/images/{image}", under=own)
    do.order(f"POST {ticket}/configure", permissions="edits")
    do.order(f"POST {ticket}/shells")
    do.order("POST sessions/side/stop")
    do.order("DELETE sessions/side", {"type": "side_closed", "session": "side"})
    do.order(f"POST {ticket}/runs")
    do.order(f"POST {ticket}/runs/test/unit/start")
    do.order(f"POST {review}/tests", name="unit")
    do.order(
        f"POST {ticket}/files", {"type": "files_listed", "files": {"paths": ["a"], "total": 1}}
    )
    content = {"size": 1, "kind": "text", "content": "a"}
    do.order(f"POST {ticket}/file", {"type": "file_read", "id": ..., "file": content}, path="a")
    past = [{"id": "c", "agent": "claude", "title": "Old", "branch": "main", "updated_at": 1}]
    listed = {"type": "conversations_listed", "id": "APP", "conversations": past}
    do.order("POST projects/APP/conversations", listed)
    answered = {"type": "diff_answered", "command": ..., "answer": {"diff": diff}}
    job = do.order(f"POST {review}/diff", answered, type="read_diff", version=VERSION)
    measured = {"type": "worktree_measured", "use": {"bytes": 2, "build_bytes": 1}}
    for action in ("measure", "clean"):
        do.order(f"POST worktrees/{attempt}/{action}", measured)
    for path in (ticket, review):
        do.order(f"POST {path}/changes", changed)
        do.order(f"POST {path}/update", hand_conflicts_to_agent=False)

    drafts = [do(f"POST {review}/drafts", path="a.txt", start=1, end=2, text="Hm") for _ in "ab"]
    do(f"PATCH {review}/drafts/{drafts[0]['id']}", text="In English")
    do(f"DELETE {review}/drafts/{drafts[1]['id']}")
    do(f"POST {review}/viewed", path="a.txt", marks=[FILE], viewed=True)
    remark = do.order(f"POST {review}/reviews", version=VERSION, verdict="comment", summary="Close")
    do.order(f"POST {review}/reviews/{remark['id']}/pass-on", idle)
    do.order(f"POST {review}/reviews", version=VERSION, verdict="approve")
    do(f"DELETE {review}/approval")
    do.order(f"POST {review}/rewind", checkpoint=1)
    pane = {"id": "a", "share": 1, "tabs": ["agent"], "shown": "agent"}
    do(f"PUT {review}/layout", columns=[{"share": 1, "panes": [pane]}], current="agent")
    do("POST grid", only=[other], add=[key], at=1, columns=2)
    parts = "changes", "review", "reviews", "viewed", "checkpoints", "tests", "tests/unit/output"
    do.read(*parts, "layout", f"diff/{job['id']}", under=f"{review}/")
    parts = "changes", "merge", "runs", "runs/test/unit/output", "files", "file?path=a"
    do.read(*parts, under=f"{ticket}/")
    do.read(review, "attempts", "grid", "worktrees", "projects/APP/conversations")

    do.order(f"POST {ticket}/merge", REMOVED, ended("merged") | {"commit": "abc"}, message="Done")
    do(f"POST {ticket}/revert", message="Undo")
    do.runner.complete(failure={"code": "conflict", "message": "It conflicts", "files": ["a.txt"]})
    do.order(f"POST {review}/revert", {"type": "reverted", "commit": "def"})

    ticket, screen = f"tickets/{other}", session("working", mode="terminal", has_run=True)
    do.runner.report(theirs, screen)
    do.world.on_a_terminal = do(f"GET {ticket}")["session"]["id"]
    do.team.open_socket("viewer")
    do.team.say("viewer", type="open", session=do.world.on_a_terminal)
    do.order(f"POST {ticket}/keys", keys="y")
    do.order(f"POST {ticket}/terminal", {"type": "terminal_read", "text": "$"})
    do(f"GET {ticket}/terminal")
    do.order(f"POST {ticket}/stop", session("stopped", has_run=True))
    do.order(f"POST {ticket}/abandon", ended("abandoned"), wont_do=False)
    do.order(f"DELETE worktrees/{theirs}", REMOVED)
    do(f"POST {ticket}/pick-up-again")
    do.order(f"POST {ticket}/restore", WORKTREE, attempt=1)

    raced = do.team.add_ticket()
    do.order(f"POST tickets/{raced}/race", WORKTREE, idle, entrants=[{"agent": "claude"}, {}])
    do.order(f"POST tickets/{raced}@1/keep", REMOVED, ended("abandoned"))
    spawned = do.order("POST projects/APP/sessions", WORKTREE, idle, prompt="Look around")
    do("GET projects/APP/sessions")
    do(f"POST tickets/{spawned['key']}/to-board")
    phased = do.team.add_ticket(playbook=do("GET playbooks")[0]["name"])
    do.order(f"POST tickets/{phased}/advance", WORKTREE, idle, to="plan")


def pm(do):
    do.tools(do.team.started()[1], ask_user={"question": "Which?", "choices": ["This"]})
    do("POST pm", agent="claude")
    attempt = do.runner.complete(WORKTREE, session("idle", has_run=True))["attempt"]
    do("PUT pm/journal", text="Ship on Monday")
    do.order("POST pm/boards/APP")
    item = next(one for one in do.team.inbox() if one["kind"] == "question")
    decision = {"item": item["id"], "answer": item["choices"][0]["id"], "why": "It is next"}
    do.tools(
        attempt,
        read_board={},
        read_inbox_item={"item": item["id"]},
        start_ticket={"key": do.first},
        advance_ticket={"key": do.first, "to": "plan"},
        steer_agent={"key": do.first, "action": "stop"},
        watch={"target": do.first},
        propose_decisions={"decisions": [decision]},
        write_journal={"text": "Ship on Friday"},
        add_todo={"text": "Ask", "due": "2040-01-01T00:00:00Z"},
    )
    do.read("pm", "pm/actions")
    do.order("POST pm/reset", now=True)
    do.order("POST pm/close", now=True)


def forge(do):
    double = GitHub(do.world.clock)
    host = urlsplit(double.url).hostname
    do.world.doubles |= dict.fromkeys((host, f"api.{host}"), double._handle)
    site = Site(do.team, double)
    do(f"PATCH forges/{host}", poll_seconds=600)
    key = site.ready()
    site.do(key, "pull", title="A change", body="Why")
    site.do(key, "pull", "PATCH", title="The change")
    do("POST projects/APP/forge-hook", url="http://testserver")
    site.run()
    ((url, secret),) = double.hooks.values()
    call_hook(do, {"url": url, "secret": secret}, {"pull_request": {"number": 1}, "after": "abc"})
    double.report(site.pull(key).head, "failed", "E  Wrong")
    for action in ("pull/refresh", "pull/rerun"):
        site.wait(330)
        site.do(key, action)
    site.finish(key)
    site.do(key, "merge")
    do(f"DELETE tickets/{key}/merge")
    do.read(f"tickets/{key}/pull", "forges", "projects/APP/forge-hook")
    site.do(key, "pull/close")
    do("DELETE projects/APP/forge-hook")
    do(f"POST tickets/{do.team.add_ticket()}/pull/{double.add_pull('theirs')}/start")
    code = do("POST forges/device-codes", url=double.url, client_id="app")
    do(f"POST forges/device-codes/{code['id']}")
    do(f"DELETE forges/{host}")


def move(team, owner):
    pieces = [team.do("data/export")]
    while pieces[-1]["next"]:
        pieces.append(team.do("data/export", after=pieces[-1]["next"]))
    team.delete("data/export").raise_for_status()
    team.read("data/backups")
    text = gzip.decompress(b"".join(b64decode(piece["data"]) for piece in pieces))
    header, *_, end = map(json.loads, text.splitlines())
    owner.do("data/import/preview", header=header)
    begun = owner.do("data/import", header=header, end=end)
    owner.do(
        "data/import/lines", id=begun["id"], first=0, data=b64encode(gzip.compress(text)).decode()
    )
    owner.delete("data/import").raise_for_status()
