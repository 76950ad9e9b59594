import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import permutations

import pytest
from pydantic import TypeAdapter
from starlette.testclient import TestClient

from tests.features.test_pm import Pm
from tests.features.workflows.test_recipes import report
from tests.support.mcp_client import Agent, Refused
from tests.support.plane import Client, Runner, Team, said, session
from tests.support.workflows import answer as give_answer
from tests.support.workflows import install, node, run
from towline.errors import Unauthorized
from towline.live.connections import connect
from towline.protocol.reports import Fact
from towline_functions.api import app
from towline_functions.api.app import Api
from towline_functions.api.guard import is_public

OPERATIONS = [
    (method.upper(), path)
    for path, methods in Api().openapi()["paths"].items()
    for method in methods
]
ROUTES = [(method, re.sub(r"{\w+}", "1", path)) for method, path in OPERATIONS]
OWN_SCHEDULE = """
recurrence: daily
start_at: 2040-03-23T02:30:00
trigger: {type: inline_prompt, prompt: Secret}
project_root: /code/app
"""
PRIVATE = [(method, path) for method, path in ROUTES if not is_public(path)]


def statuses(client, routes, **headers):
    return {
        client.request(method, f"http://testserver{path}", headers=headers).status_code
        for method, path in routes
    }


def test_each_route_is_found_by_an_app_that_has_loaded_nothing_yet():
    for path, methods in Api().openapi()["paths"].items():
        for operation in methods.values():
            assert path.split("/")[2] in app.ROUTES[operation["tags"][0]]


def test_no_route_depends_on_which_others_are_loaded():
    (api := Api()).openapi()
    routes = [route for route in api.routes if getattr(route, "tags", None)]
    for one, other in permutations(routes, 2):
        if one.tags != other.tags and one.methods & other.methods:
            assert not one.path_regex.match(other.path), (one.path, other.path)


def test_only_health_and_sign_in_need_no_token(plane):
    assert {path.split("/")[2] for _, path in ROUTES if is_public(path)} == {"health", "sign-in"}
    assert statuses(TestClient(plane.app), PRIVATE) == {401}
    assert statuses(Client(plane, "tl_made-up"), PRIVATE) == {401}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://testserver:3000"},
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "testserver.other.example"},
    ],
)
def test_a_foreign_origin_or_host_is_refused_even_with_a_token(team, headers):
    assert statuses(team, [*ROUTES, ("POST", "/api/mcp")], **headers) == {403}


def test_users_and_runners_keep_to_their_own_routes(team):
    for_runners = [route for route in PRIVATE if route[1].startswith("/api/runner/")]
    for_users = [r for r in PRIVATE if r not in for_runners and r[1] != "/api/socket-tickets"]
    assert statuses(team, for_runners) == {403}
    assert statuses(team.runner, for_users) == {403}


@pytest.fixture
def real_routes(team):
    """Every route that needs a token, aimed at the team's own things, with a body that it takes."""
    team.add_project("/code/secret", key="SECRET")
    key = team.do("projects/SECRET/tickets", title="Secret")["key"]
    _, attempt = team.started(key, "idle")
    team.do(f"tickets/{key}/send", text="Look", images=[{"data": "R0lGODlh"}])
    (image,) = team.runner.complete()["order"]["images"]
    team.runner.report(attempt, said("Secret"))
    provider = {"kind": "github", "client_id": "x", "client_secret": "x"}
    review, draft = {"version": "0" * 8, "verdict": "comment"}, {"path": "a", "text": "x"}
    pane = {"id": "0", "share": 1, "tabs": ["agent"], "shown": "agent"}
    sheet = {"name": "Secret.csv", "data": "dGl0bGU="}
    workflow = install(team, "secret", "SECRET", ask=node("inbox.ask", question="Secret"))
    values = {
        "workflow": workflow,
        "revision": "1",
        "host": "secret.test",
        "run": team.do(f"workflows/{workflow}/runs")["id"],
        "stage": "todo",
        "attempt": attempt,
        "review": team.do(f"attempts/{attempt}/reviews", **review, summary="Secret")["id"],
        "draft": team.do(f"attempts/{attempt}/drafts", **draft, quote="Secret")["id"],
        "file": team.do("files", name="Secret.txt", data="")["id"],
        "session": team.read(f"tickets/{key}")["session"]["id"],
        "import_id": team.do("projects/SECRET/imports", **sheet)["id"],
        "number": "1",
        "project": "SECRET",
        "image": image["id"],
        "job": team.do(f"tickets/{key}/changes")["id"],
        "item": team.inbox()[0]["id"],
        "runner": team.runner.id,
        "user": team.id,
        "device": team.read("me")["device"],
        "invitation": team.do("invitations", note="Secret")["id"],
        "provider": team.do("providers", **provider)["id"],
        "persona": team.do("personas", name="Secret")["id"],
        "moment": team.read(f"tickets/{key}/timeline")["items"][0]["id"],
        "server": team.do("mcp-servers", name="secret", url="https://secret.test")["name"],
        "channel": team.do("notifications/chats", url="json://127.0.0.1/Secret")["id"],
        "kind": "test",
        "name": "unit",
        "action": "start",
        "upload": "none",
        "code": "NONE",
    }
    document = team.do("documents", project="SECRET", title="Secret", text="Secret")["key"]
    team.do(f"documents/{document}/comments", text="Secret")
    cells = {"project": "SECRET", "title": "Secret", "type": "sheet", "text": "Secret,1"}
    keys = {"tickets": key, "documents": document, "sheets": team.do("documents", **cells)["key"]}
    team.do(f"sheets/{keys['sheets']}/charts", cells="A:B")
    bodies = {
        "tickets": {"title": "x"},
        "imports": sheet,
        "/api/projects/{key}/imports/preview": sheet,
        "sessions": {"prompt": "x"},
        "file": {"path": "a"},
        "race": {"entrants": [{}, {}]},
        "move": {"stage": "todo"},
        "send": {"text": "x"},
        "unsend": {"line": "x"},
        "keys": {"keys": "x"},
        "configure": {"model": "x"},
        "comments": {"text": "x"},
        "answer": {"choice": "dismiss"},
        "projects": {"path": "/x"},
        "providers": provider,
        "diff": {"type": "read_diff", "version": "0" * 8},
        "layout": {"columns": [{"share": 1, "panes": [pane]}], "current": "agent"},
        "drafts": draft,
        "{draft}": {"text": "x"},
        "reviews": review,
        "accept": {"revision": 1},
        "reject": {"revision": 1},
        "viewed": {"path": "a", "marks": [], "viewed": True},
        "rewind": {"checkpoint": 0},
        "/api/personas/{persona}/restore": {"revision": 1},
        "/api/workflows/{workflow}/restore": {"revision": 1},
        "/api/workflows/{workflow}": {"document": {}},
        "{host}": {"poll_seconds": 1},
        "check": {"document": {}},
        "/api/integrations/{name}/me": {"address": "1"},
        "text": {"base": 1, "text": "x"},
        "edits": {"edits": [{"new": "x"}]},
        "/api/sheets/{key}/edits": {"edits": [{"action": "append"}]},
        "workbook": {"base": 1, "editor": "x", "changes": []},
        "charts": {"cells": "A:B"},
        "/api/documents/{key}/images": {"name": "a", "data": ""},
        "/api/documents/{key}/comments/{number}": {"resolved": True},
        "/api/document-folders/{project}": {"path": "/x"},
        "identities": {"provider": "none"},
    }
    return {
        (method, path): (
            "http://testserver"
            + path.format(key=keys.get(path.split("/")[2], "SECRET"), **values)
            + ("?path=a" if path.endswith("/file") else "")
            + ("?address=a" if path.endswith("/image") else "")
            + ("?project=SECRET" if path == "/api/documents" else "")
            + (f"?ticket={key}" if path.endswith("/workflow-runs") else ""),
            None
            if method == "GET"
            else {}
            if method == "PATCH" and "workflows" in path
            else {"values": {}}
            if (method, path) == ("PUT", "/api/integrations/{name}")
            else bodies.get(path, bodies.get(path.rpartition("/")[2], {})),
        )
        for method, path in OPERATIONS
        if not is_public(path) and not path.startswith("/api/runner/")
    }


def walk(client, routes):
    return {
        (method, path): client.request(method, url, json=body)
        for (method, path), (url, body) in routes.items()
    }


def everything_of(team, tmp_path):
    with closing(sqlite3.connect(tmp_path / "towline.db")) as db:
        return db.execute(
            "SELECT * FROM rows WHERE pk LIKE ?", (f"{team.store.team}#%",)
        ).fetchall()


def test_another_teams_owner_sees_and_changes_nothing_by_any_route(
    plane, team, real_routes, tmp_path
):
    stranger, before = Team(plane, "blue"), everything_of(team, tmp_path)
    for (method, path), answer in walk(stranger, real_routes).items():
        assert answer.status_code == 404 if "{" in path else answer.status_code < 500, (
            method,
            path,
        )
        assert "Secret" not in answer.text
    assert everything_of(team, tmp_path) == before


def test_a_viewer_reads_the_work_and_changes_nothing_by_any_route(team, real_routes):
    answers = walk(team.invite("viewer"), real_routes)
    not_refused = {route for route, answer in answers.items() if answer.status_code != 403}
    for_owners = {
        "/api/audit",
        "/api/invitations",
        "/api/users/{user}/devices",
        "/api/data/backups",
    }
    assert {path for method, path in answers.keys() - not_refused if method == "GET"} == {
        *for_owners,
        *(
            "/api/projects/{key}/conversations",
            "/api/tickets/{key}/file",
            "/api/tickets/{key}/files",
        ),
        "/api/tickets/{key}/runs/{kind}/{name}/output",
        "/api/attempts/{attempt}/tests/{name}/output",
        "/api/tickets/{key}/terminal",
    }
    assert {path for method, path in not_refused if method != "GET"} == {
        "/api/tickets/{key}/changes",
        *("/api/attempts/{attempt}/changes", "/api/attempts/{attempt}/diff"),
        *("/api/attempts/{attempt}/layout", "/api/grid"),
        "/api/workflow-reference/check",
        # Their own ways in.
        *("/api/identities", "/api/sign-in-links", "/api/socket-tickets", "/api/tokens"),
        "/api/pairings/{code}/approve",
        *("/api/notifications/channels/{channel}", "/api/integrations/{name}/me"),
    }
    assert answers["GET", "/api/tickets/{key}"].json()["actions"] == []
    assert answers["GET", "/api/inbox"].json()["items"][0]["choices"] == []


def test_a_member_cannot_manage_the_team_by_any_route(team, real_routes):
    answers = walk(team.invite("member"), real_routes)
    managing = (
        "/api/audit",
        "/api/invitations",
        "/api/providers",
        "/api/users/",
        "/api/runners/",
        "/api/data/",
    )
    assert {a.status_code for (_, path), a in answers.items() if path.startswith(managing)} == {403}


def test_no_route_has_a_private_runner_do_more_for_an_owner_than_read_a_diff(team, real_routes):
    known = {command["id"] for command in team.runner.commands()}
    # As an owner they could remove the runner, or its person.
    managing = ("/api/users/", "/api/runners/{runner}")
    routes = {key: how for key, how in real_routes.items() if not key[1].startswith(managing)}
    walk(team.invite("owner"), routes)
    team.plane.tick()
    given = {one["order"]["type"] for one in team.runner.commands() if one["id"] not in known}
    assert given == {"read_changes", "read_diff", "keep_version"}


def test_a_pm_and_a_schedule_of_ones_own_reach_no_teammate_by_any_route_tool_or_socket(team):
    other = team.invite("owner")
    other.open_socket("theirs", watching="*")
    team.runner.beat(shared_with=["team"])
    pm = Pm(team)
    attempt, its_session = pm.start["attempt"], pm.start["order"]["session"]
    team.runner.open_socket("runner")
    team.runner.say("runner", type="delta", session=its_session, entry=1, offset=0, text="Secret")
    team.runner.report(attempt, said("Secret"), session("working", detail="Secret"))
    pm.agent.call("create_ticket", title="Secret")
    pm.agent.call("ask_user", question="Secret?")
    (asked,) = (item for item in team.inbox() if item["kind"] == "question")
    team.do(f"inbox/{asked['id']}/answer", text="Secret")
    files = {"user/schedule/mine.yaml": OWN_SCHEDULE, "user/schedule/bad.yaml": "nme: Secret"}
    team.runner.beat(shared_with=[])
    report(team, files)
    (proposal,) = (item for item in team.inbox() if item["kind"] == "workflow_proposal")
    assert other.post(f"inbox/{proposal['id']}/answer", json={"choice": "accept"}).is_error
    assert "Secret" not in str(other.inbox())
    team.do(f"inbox/{proposal['id']}/answer", choice="accept")
    team.plane.tick()
    workflow = "APP.schedule-mine"
    values = defaultdict(lambda: "1", attempt=attempt, session=its_session, workflow=workflow)
    values |= {"run": team.do(f"workflows/{workflow}/runs")["id"], "stage": "in_progress"}

    def leaks(person):
        for path in (path for method, path in OPERATIONS if method == "GET"):
            values["key"] = "PM-1" if path.startswith("/api/tickets") else "PM"
            for query in ("", "?project=APP"):
                if "Secret" in person.get(path.format_map(values)[5:] + query).text:
                    yield path

    assert len(set(leaks(team))) > 8
    assert not set(leaks(other))
    assert "Secret" not in str(team.plane.frames["theirs"])
    for tool, about in {
        "read_session": {"key": "PM-1"},
        "read_workflows": {"workflow": workflow, "project": "APP"},
    }.items():
        with pytest.raises(Refused, match="There is no"):
            Agent.outside(other).call(tool, **about)
    taking_over = {"document": {"nodes": {"start": node("on.manual")}}}
    assert "teammate's own" in other.put(f"workflows/{workflow}", json=taking_over).text
    assert "Secret" in team.get(f"workflows/{workflow}").text


def example_of(schema, definitions, texts):
    """With only what it must have. A text is the first of these that fits."""
    match schema:
        case {"$ref": name}:
            return example_of(definitions[name.rpartition("/")[2]], definitions, texts)
        case {"const": value} | {"enum": [value, *_]}:
            return value
        case {"anyOf": [first, *_]} | {"oneOf": [first, *_]}:
            return example_of(first, definitions, texts)
        case {"properties": fields}:
            wanted = {"type", "command", "chosen_by", *schema.get("required", ())} & fields.keys()
            return {name: example_of(fields[name], definitions, texts) for name in wanted}
        case {"type": "string"}:
            return next(text for text in texts if re.search(schema.get("pattern", ""), text))
    return {"array": [], "object": {}, "boolean": True}.get(schema["type"], 1)


def test_a_runners_token_changes_no_other_runners_work_by_any_report(team):
    key, attempt = team.started(status="idle")
    job = team.do("projects", path="/code/new", runner=team.runner.id)["id"]
    stolen = Runner(team.invite())

    def standing():
        team.plane.tick()
        about = [f"tickets/{key}/{part}" for part in ("timeline", "runs", "changes", "files")]
        paths = [f"tickets/{key}", *about, f"jobs/{job}", "projects", "document-folders/APP"]
        return [team.get(path).text for path in paths], team.runner.commands()

    before, facts = standing(), TypeAdapter(Fact).json_schema()
    for kind in facts["oneOf"]:
        fact = example_of(kind, facts["$defs"], [job, "0" * 32, "0" * 64])
        for about in (attempt, None):
            stolen.report(about, fact)
    assert standing() == before
    assert stolen.commands() == []
    assert stolen.get(f"runner/attempts/{attempt}/mcp-servers/a").status_code == 403


def test_a_run_lends_its_persons_machine_to_nobody_by_an_answer_or_a_retry(team):
    member, ask = team.invite(), node("inbox.ask", {"yes": "then"}, question="Go?")
    install(team, "plain", ask=ask, then=node("ticket.create", title="Gone"))
    run(team, "APP.plain")
    give_answer(member, "yes")

    install(team, ask=ask, then=node("agent.send", text="Go"))
    failing = run(team)
    for choice in ("yes", "retry_run"):
        (item,) = member.inbox()
        assert item["choices"] == []
        assert member.post(f"inbox/{item['id']}/answer", json={"choice": choice}).status_code == 403
        give_answer(team, choice)
    assert member.post(f"{failing.path}/retry").json()["code"] == "runner_private"
    team.runner.beat(shared_with=[member.id])
    assert member.post(f"{failing.path}/retry").is_success


def test_a_removed_runners_token_opens_no_route_and_no_socket(plane, team):
    team.runner.open_socket("stolen")
    ticket = team.runner.do("socket-tickets")["url"]
    team.delete(f"runners/{team.runner.id}").raise_for_status()
    assert statuses(team.runner, [*PRIVATE, ("POST", "/api/mcp")]) == {401}
    assert (plane.gone, plane.lets_in(ticket)) == ({"stolen"}, False)


def test_a_sign_in_link_works_once_and_not_for_long(plane, team):
    def sign_in(link):
        return TestClient(plane.app).post("/api/sign-in", json={"code": link.partition("#")[2]})

    first, second = (team.do("sign-in-links")["path"] for _ in range(2))
    assert Client(plane, first.partition("#")[2]).get("projects").status_code == 401
    assert Client(plane, sign_in(first).json()["token"]).read("projects")[0]["key"] == "APP"
    assert sign_in(first).status_code == 401
    plane.clock.advance(15 * 60)
    assert sign_in(second).status_code == 401


def test_a_socket_takes_only_a_fresh_ticket_and_only_once(plane, team):
    ticket = team.do("socket-tickets")["url"].partition("=")[2]
    connect(plane.services, "first", ticket)
    for secret in (ticket, team.do("tokens")["token"], ""):
        with pytest.raises(Unauthorized):
            connect(plane.services, "second", secret)


def test_no_secret_is_stored(team, tmp_path):
    headers = {"Idempotency-Key": "k"}
    provider = {"kind": "github", "client_id": "x", "client_secret": "the client secret"}
    team.post("providers", json=provider, headers=headers).raise_for_status()
    secrets = [
        team.post("tokens", headers=headers).json()["token"],
        team.post("sign-in-links", headers=headers).json()["path"].partition("#")[2],
        team.post("invitations", json={}, headers=headers).json()["url"].partition("#")[2],
        team.do("sign-in/pairings", machine="m")["secret"],
        "the client secret",
    ]
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("towline.db*"))
    assert b"credential" in stored
    assert not any(secret.encode() in stored for secret in secrets)
