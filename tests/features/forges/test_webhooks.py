"""A forge's webhook, with GitHub's published payloads."""

import hmac
import json
import subprocess
import sys

import pytest

from tests.support.forges.octokit import published
from towline.pulls.hooking import read_what_is_named
from towline.pulls.hooks import ForgeCalled
from towline_functions.tick.subscriptions import SUBSCRIPTIONS, Subscription
from towline_functions.webhooks.answers import answer

EVENTS = {
    *("pull_request", "pull_request_review", "pull_request_review_comment", "issue_comment"),
    *("check_run", "check_suite", "status", "push", "issues", "release", "workflow_run"),
    *("workflow_job", "merge_group", "ping"),
}


@pytest.fixture
def call(site, team, forge):
    assert team.do("projects/APP/forge-hook")["secret"] is None
    ((url, registered),) = forge.hooks.values()

    def call(event, payload, delivery, secret=registered):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        signature = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        headers = {
            "github": {"x-hub-signature-256": signature, "x-github-delivery": delivery},
            "gitlab": {"x-gitlab-token": secret, "idempotency-key": delivery},
        }[forge.kind] | {f"x-{forge.kind}-event": event}
        path = url.removeprefix("http://testserver")
        answered = answer(team.plane.services, "POST", path, headers, body)
        return answered.status, json.loads(answered.content).get("repeat")

    return call


def test_each_published_payload_is_taken_once(site, call, monkeypatch):
    heard = []
    listener = Subscription(ForgeCalled, lambda tx, called: heard.append(called))
    monkeypatch.setattr(
        "towline_functions.tick.subscriptions.SUBSCRIPTIONS", [*SUBSCRIPTIONS, listener]
    )
    site.opened()
    examples = [
        (event["name"], payload)
        for event in published("webhooks-examples/api.github.com/index.json")
        if event["name"] in EVENTS
        for payload in event["examples"]
    ]
    odd = [b"", b"\xff", b"[" * 100_000, b"payload=%7B%7D", {"issue": {"number": 10**400}}]
    examples += [("issues", one) for one in [*odd, {"sha": "\ud800", "issue": []}]]
    for number, (event, payload) in enumerate(examples):
        assert [call(event, payload, str(number)) for _ in range(2)] == [(202, False), (202, True)]
    site.run()
    assert len(heard) == len(examples) > 120
    assert all(one.numbers for one in heard if one.event.startswith("pull_request"))
    assert all(one.commits for one in heard if one.event.startswith(("check", "status", "work")))


@pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)
def test_a_webhook_has_only_what_it_names_read_and_a_wrong_secret_nothing(site, forge, call):
    key, other = site.opened(), site.opened()
    for one in (other, key):
        forge.report(site.pull(one).head, "passed")
    event, payload = {
        "github": ("check_run", {"check_run": {"head_sha": site.pull(key).head}}),
        "gitlab": ("Pipeline Hook", {"merge_request": {"iid": 1}}),
    }[forge.kind]
    asked = len(forge.requests)
    assert call(event, payload, "1", "wröng") == (401, None)
    site.run()
    assert len(forge.requests) == asked
    assert call(event, payload, "1") == (202, False)
    site.run()
    assert [site.card(one)["checks"] for one in (key, other)] == ["passed", "unknown"]

    site.team.delete("projects/APP/forge-hook").raise_for_status()
    assert (call(event, payload, "2"), forge.hooks) == ((404, None), {})


def test_a_webhook_during_a_reading_neither_spoils_that_nor_is_lost(site, forge, call):
    key = site.opened()
    named = ForgeCalled(project="APP", event="issue_comment", numbers=[1], commits=[])

    def meanwhile(request):
        if request.url.path.endswith("pulls/1/comments") and len(site.pull(key).remarks) < 3:
            assert site.team.read(f"tickets/{key}/pull")["check_count"] == bool(
                site.pull(key).remarks
            )
            forge.say(1, "teammate", f"Point {len(site.pull(key).remarks)}")
            site.team.store.transact(lambda tx: read_what_is_named(tx, named))

    forge.report(site.pull(key).head, "pending")
    forge.meddle = meanwhile
    call("issue_comment", {"issue": {"number": 1}}, "1")
    site.run()
    assert sorted(text[-1] for text in site.told[key]) == ["0", "1", "2"]


def test_the_webhooks_function_loads_no_client_and_no_workflow_engine():
    script = "import sys, towline_functions.webhooks.answers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"httpx2", "fastapi", "towline.forges", "towline.workflows.engine"} & set(loaded)


def test_only_an_owner_says_where_the_forge_sends_its_news(site):
    member = site.team.invite()
    elsewhere = {"url": "https://elsewhere.example"}
    assert member.post("projects/APP/forge-hook", json=elsewhere).status_code == 403
    assert site.team.do("projects/APP/forge-hook", **elsewhere)["url"].startswith(elsewhere["url"])
