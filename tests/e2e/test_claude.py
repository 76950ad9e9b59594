"""The real Claude Code CLI on the scripted model."""

import base64
import json
import shutil
import time

import pytest
from websockets.sync.client import connect

from tests.support.agents import DOT
from tests.support.waiting import until

TOUCH = {"shell": 'python3 -c \'open("ran.txt", "w")\''}


def start(towline, title, *options):
    key = towline.add_ticket(title)
    towline.cli("start", key, *options)
    return key


def said_to_model(claude):
    """The messages of the latest request."""
    bodies = [r["body"] for r in claude.model.requests if r["body"] and r["body"].get("tools")]
    return json.dumps(bodies[-1]["messages"])


@pytest.mark.always_hosted
def test_text_streams_before_the_reply_is_finished(towline, claude):
    key = towline.add_ticket("Think aloud")
    # A last letter that could begin the session's token would be held back.
    claude.on("Think aloud", {"text": "So far so good!", "hold_until": str(towline.root / "go")})
    with connect(towline.socket_url()) as page:
        page.send(json.dumps({"type": "watch", "ticket": key}))
        page.recv(30)
        towline.cli("start", key)
        while (frame := json.loads(page.recv(30)))["type"] != "delta":
            pass
    assert (frame["text"], frame["entry"], frame["offset"]) == ("So far so good!", 2, 0)
    assert len(towline.entries(key)) == 1

    towline.release("go")
    state = towline.json("wait", key)["session"]["state"]
    assert towline.entries(key)[1] == ("agent", "So far so good!")
    assert (state["usage"]["input_tokens"], state["usage"]["output_tokens"]) == (100, 20)
    assert state["usage"]["cost_usd"] > 0
    assert "git stash" in json.dumps(claude.model.requests[-1]["body"]["system"])


def test_a_denied_command_does_not_run(towline, claude):
    claude.on("Run it", TOUCH, {"text": "Told: {result}"})
    key = start(towline, "Run it")
    towline.cli("wait", key, "--for", "needs-you")
    assert "ran.txt" in towline.cli("inbox")
    towline.cli("answer", key, "deny")
    towline.cli("wait", key)
    assert not (towline.worktree(key) / "ran.txt").exists()
    assert towline.entries(key)[-1] == ("agent", "Told: The user did not allow this.")


def test_the_permission_mode_decides_what_is_asked(towline, claude):
    claude.on("Do both", {"write": {"path": "new.txt", "content": "x"}}, TOUCH)
    careful = start(towline, "Do both", "--permissions", "ask")
    free = start(towline, "Do both", "--permissions", "all")
    towline.cli("wait", free)
    assert (towline.worktree(free) / "ran.txt").exists()
    (item,) = towline.json("wait", careful, "--for", "needs-you")["inbox"]
    assert item["title"] == "Write new.txt"
    assert not (towline.worktree(careful) / "new.txt").exists()


def test_an_interrupt_withdraws_the_request_and_the_conversation_goes_on(towline, claude):
    claude.on("Run it", TOUCH)
    claude.on("Never mind", {"text": "All right."})
    key = start(towline, "Run it")
    towline.reach(key, "needs_you")
    towline.cli("interrupt", key)
    assert "Interrupted" in towline.fails("wait", key)
    assert towline.json("inbox") == []
    towline.cli("send", key, "Never mind")
    towline.cli("wait", key)
    assert towline.entries(key)[-1] == ("agent", "All right.")


def test_a_message_sent_in_mid_turn_gets_a_turn_of_its_own(towline, claude):
    claude.on("First", {"text": "One", "hold_until": str(towline.root / "go")})
    claude.on("Second", {"text": "Two"})
    key = start(towline, "First")
    assert towline.json("send", key, "Second")["session"]["state"]["queued_messages"] == ["Second"]
    towline.release("go")
    towline.cli("wait", key)
    assert towline.entries(key)[1:] == [("agent", "One"), ("user", "Second"), ("agent", "Two")]


def test_a_stopped_agent_resumes_its_conversation(towline, claude):
    claude.on("Remember", {"text": "The word is heron."})
    claude.on("Which word", {"text": "Heron."})
    key = start(towline, "Remember")
    towline.cli("wait", key)
    towline.cli("stop", key)
    assert towline.agent_processes() == []
    towline.cli("send", key, "Which word?")
    usage = towline.json("wait", key)["session"]["state"]["usage"]
    assert "The word is heron." in said_to_model(claude)
    assert usage["output_tokens"] == 40


def test_a_conversation_that_cannot_go_on_starts_afresh_with_the_ticket_and_a_recap(
    towline, claude
):
    claude.on("", {"text": "The word is heron."})
    key = start(towline, "The original task")
    towline.cli("wait", key)
    towline.cli("stop", key)
    worktree = towline.attempt(key)["worktree"]
    shutil.rmtree(towline.root / "home/.claude/projects")
    towline.cli("send", key, "Go on")
    towline.cli("wait", key)
    for part in ("The original task", "So far", "The word is heron.", "Go on"):
        assert part in said_to_model(claude)

    claude.on("One more", {"status": 400, "text": "prompt is too long: 300000 tokens > 200000"})
    claude.on("So far", {"text": "Afresh."})
    towline.cli("send", key, "One more")
    towline.cli("wait", key)
    notices = [text for kind, text in towline.entries(key) if kind == "notice"]
    assert sum("A new one starts" in text for text in notices) == 2
    assert towline.entries(key)[-1] == ("agent", "Afresh.")
    assert {process.cwd() for process in towline.agent_processes()} == {worktree}


def test_a_model_error_is_a_failure_and_not_a_review(towline, claude):
    claude.on("Doomed", {"status": 400, "text": "scripted trouble"})
    key = start(towline, "Doomed")
    assert "scripted trouble" in towline.fails("wait", key)
    assert [kind for kind, _ in towline.entries(key)] == ["user", "error"]
    assert [item["kind"] for item in towline.json("inbox")] == ["failure"]


@pytest.mark.laptop_only
def test_questions_plans_images_and_a_change_of_model(towline, claude):
    options = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}]
    questions = [
        {"question": text, "header": "Pick", "options": options, "multiSelect": False}
        for text in ("Which colour?", "And the border?")
    ]
    claude.on(
        "Ask me",
        {"tool": "AskUserQuestion", "input": {"questions": questions}},
        {"text": "{result}"},
    )
    key = start(towline, "Ask me", "--permissions", "plan")
    colour, border = until(
        lambda: len(items := towline.get(f"tickets/{key}")["inbox"]) == 2 and items
    )
    towline.post(f"inbox/{colour['id']}/answer", choice="blue")
    towline.post(f"inbox/{border['id']}/answer", text="Dotted")
    towline.reach(key, "review")
    assert '"Which colour?"="Blue", "And the border?"="Dotted"' in towline.entries(key)[-1][1]

    find = {"tool": "ToolSearch", "input": {"query": "select:ExitPlanMode", "max_results": 1}}
    leave = {"text": "1. Write it", "tool": "ExitPlanMode"}
    claude.on("Plan it", find, leave, {"write": {"path": "new.txt", "content": "x\n"}})
    towline.cli("send", key, "Plan it")
    (plan,) = towline.json("wait", key, "--for", "needs-you")["inbox"]
    assert (plan["kind"], plan["detail"]) == ("plan", "1. Write it")
    towline.cli("answer", key, "allow")
    state = towline.json("wait", key)["session"]["state"]
    assert (state["permissions"], state["context_used"], state["context_size"]) == (
        "edits",
        100,
        10**6,
    )
    assert ("tool", "+++ new.txt\n@@ -0,0 +1 @@\n+x\n") in towline.entries(key)

    offers = towline.get(f"sessions/{towline.attempt(key)['session']}/offers")
    assert "compact" in [command["name"] for command in offers["commands"]]
    assert "sonnet" in [model["name"] for model in offers["models"]]
    towline.cli("configure", key, "--model", "sonnet")
    (towline.root / "dot.gif").write_bytes(base64.b64decode(DOT))
    claude.on("Look", {"text": "A dot."})
    towline.cli("send", key, "Look", "--image", "dot.gif")
    assert "sonnet" in towline.json("wait", key)["session"]["state"]["model"]
    assert '"type": "image"' in said_to_model(claude)
    assert "sonnet" in claude.model.requests[-1]["body"]["model"]


@pytest.mark.laptop_only
def test_a_subscriptions_limit_pauses_and_the_conversation_can_be_taken_over(
    instance, claude, repo
):
    instance.env["CLAUDE_CODE_OAUTH_TOKEN"] = instance.env.pop("ANTHROPIC_AUTH_TOKEN")
    towline = instance.up()
    towline.add_project(repo)
    claude.on("Remember", {"text": "The word is heron."})
    towline.cli("wait", key := start(towline, "Remember"))

    reset = int(time.time()) + 7200
    unified = {"status": "rejected", "reset": str(reset), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in unified.items()}
    claude.on("More", {"status": 429, "headers": headers | {"x-should-retry": "false"}})
    towline.cli("send", key, "More")
    assert "5-hour limit" in towline.reach(key, "paused")["detail"]
    state = towline.get(f"tickets/{key}")["session"]["state"]
    assert (state["resumes_at"], state["billing"]) == (reset, "own_login")
    claude.on("More", {"text": "Gladly."})
    towline.cli("resume", key)
    towline.cli("wait", key)
    assert towline.entries(key)[-1] == ("agent", "Gladly.")

    towline.cli("stop", key)
    claude.on("Take it over", {"text": "Heron."})
    towline.cli("wait", start(towline, "Take it over", "--conversation", state["conversation"]))
    assert "The word is heron." in said_to_model(claude)
