"""Whatever an agent prints, its session goes on, and can be saved and taken up again."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz.mutants import anything, mutants
from tests.support.properties import examples
from towline.protocol.reports import Offers, SessionState
from towline_runner.agents import events
from towline_runner.agents.drivers.acp import Acp
from towline_runner.agents.drivers.claude import StreamJson
from towline_runner.agents.drivers.codex import AppServer
from towline_runner.agents.drivers.driver import Answer
from towline_runner.agents.drivers.script import Script
from towline_runner.agents.drivers.terminal import Sight
from towline_runner.agents.drivers.tui import TuiDriver
from towline_runner.agents.known import KNOWN
from towline_runner.agents.record import Message, Tui
from towline_runner.keeper.files import Exit, Hook
from towline_runner.keeper.frames import parse_frame
from towline_runner.secrets.cutting import one_line
from towline_runner.sessions import feed
from towline_runner.sessions.requests import open_request
from towline_runner.sessions.transcript import next_entry

ODD = anything(st.sampled_from(["\ud83d", json.loads("[" * 300 + "]" * 300)]))
QUESTION = {"id": "q", "question": "Which?", "options": [{"label": "A", "description": "An a"}]}
EDIT = {"file_path": "/work/a", "old_string": "a", "new_string": "b"}


def claude():
    def message(kind, *blocks):
        usage = {"input_tokens": 3}
        return {"type": kind, "message": {"id": "m", "usage": usage, "content": list(blocks)}}

    def asks(request, tool, **given):
        asked = {"subtype": "can_use_tool", "tool_name": tool, "input": given}
        return {"type": "control_request", "request_id": request, "request": asked}

    offers = {"commands": [{"name": "c", "description": "C"}], "models": []}
    servers = [{"name": "notes", "status": "failed"}]
    todos = {"todos": [{"content": "One", "status": "completed"}]}
    return StreamJson(cwd="/work"), [
        {"type": "control_response", "response": {"subtype": "success", "response": offers}},
        {"type": "system", "subtype": "init", "model": "m", "session_id": "s"}
        | {"mcp_servers": servers},
        {"type": "stream_event", "event": {"delta": {"text": "He"}}},
        message("assistant", {"type": "text", "text": "Hello"}),
        message("assistant", {"type": "tool_use", "id": "1", "name": "Edit", "input": EDIT}),
        message("assistant", {"type": "tool_use", "id": "2", "name": "TodoWrite", "input": todos}),
        asks("a", "Bash", command="ls"),
        asks("b", "AskUserQuestion", questions=[QUESTION]),
        asks("c", "ExitPlanMode", plan="A plan"),
        message("user", {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "a"}]}),
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1}},
        {"type": "result", "subtype": "success", "result": "Done", "is_error": True}
        | {"total_cost_usd": 0.1, "usage": {"output_tokens": 2}, "queued_turn_count": 0}
        | {"modelUsage": {"m": {"contextWindow": 9}}},
    ]


def codex():
    def told(method, id=None, **params):
        return {"method": method, "params": {"threadId": "t", **params}} | (
            {"id": id} if id else {}
        )

    run = {"type": "commandExecution", "id": "1", "command": "/bin/sh -c ls", "cwd": "/"}
    change = {"path": "/work/a", "diff": "a", "kind": {"type": "add", "move_path": "b"}}
    last = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    failed = {"message": "Usage limit", "codexErrorInfo": "usageLimitExceeded"}
    return AppServer(cwd="/work", calls={1: "initialize"}, next_call=2, first=Message(text="Hi")), [
        {"id": 1, "result": {"userAgent": "codex/1"}},
        {"id": 2, "result": {"thread": {"id": "t"}, "model": "m"}},
        {"id": 3, "result": {"data": [{"model": "m", "displayName": "M"}]}},
        told("turn/started", turn={"id": "u"}),
        told("turn/started", threadId="helper"),
        told("item/agentMessage/delta", delta="He"),
        told("item/started", item=run),
        told("item/commandExecution/requestApproval", 7, command="ls"),
        told("item/completed", item=run | {"aggregatedOutput": "a", "exitCode": 0}),
        told("item/started", item={"type": "fileChange", "id": "2", "changes": [change]}),
        told("item/fileChange/requestApproval", 8, itemId="2"),
        told("item/permissions/requestApproval", 9, permissions={"network": True}),
        told("item/tool/requestUserInput", 10, questions=[QUESTION]),
        told("item/completed", item={"type": "plan", "text": "A plan"}),
        told("turn/plan/updated", plan=[{"step": "One", "status": "pending"}]),
        told("thread/tokenUsage/updated", tokenUsage={"last": last, "modelContextWindow": 9}),
        told(
            "account/rateLimits/updated",
            rateLimits={"primary": {"resetsAt": 1, "usedPercent": 100}},
        ),
        told("turn/completed", turn={"status": "failed", "error": failed}),
    ]


def acp():
    def update(kind, /, **fields):
        return {"method": "session/update", "params": {"update": {"sessionUpdate": kind, **fields}}}

    diff = {"type": "diff", "path": "/work/a", "oldText": "a", "newText": "b"}
    call = {"toolCallId": "1", "title": "Edit", "kind": "edit", "content": [diff]}
    asked = {"toolCall": call, "options": [{"kind": "allow_once", "optionId": "yes"}]}
    setting = {"id": "m", "category": "model", "currentValue": "m"}
    opened = {
        "sessionId": "s",
        "modes": {"availableModes": [{"id": "ask"}], "currentModeId": "ask"},
        "configOptions": [setting | {"options": [{"value": "m", "name": "M"}]}],
    }
    state = {"opening": {"mcpServers": []}, "unsent": Message(text="Hi"), "counted": (0, 0)}
    return Acp(cwd="/work", calls={1: "initialize"}, next_call=2, **state), [
        {"id": 1, "result": {"protocolVersion": 1, "agentInfo": {"version": "1"}}},
        {"id": 2, "result": opened},
        update("available_commands_update", availableCommands=[{"name": "c", "description": "C"}]),
        update("agent_message_chunk", content={"text": "Hello"}),
        update("plan", entries=[{"content": "One", "status": "pending"}]),
        update("tool_call", **call, rawInput={"a": 1}),
        {"id": 7, "method": "session/request_permission", "params": asked},
        update("tool_call_update", toolCallId="1", status="completed"),
        update("usage_update", used=1, size=9, cost={"currency": "USD", "amount": 0.1}),
        {"id": 3, "result": {"stopReason": "end_turn", "usage": {"inputTokens": 1}}},
    ]


def follow(driver, seen):
    """Does with the events what a session does."""
    record = SimpleNamespace(entries=0, requests_made=0, open_requests={}, state=SessionState())
    for event in seen:
        match event:
            case events.Said():
                saved(next_entry(record, event))
            case events.Asked():
                open_request(record, event)
            case events.Typing(text) | events.TurnEnded(error=text) | events.Write(text):
                one_line(text)
            case events.Learned():
                saved(SessionState(**{k: getattr(event, k) for k in ("model", "conversation")}))
            case events.Spent():
                record.state.usage.input_tokens += event.input_tokens
                record.state.usage.cost_usd += event.conversation_cost_usd or 0
            case Offers():
                saved(event)
    saved(record.state)
    return saved(driver)


def saved(model):
    return model.model_validate_json(model.model_dump_json(warnings="error"))


@pytest.mark.parametrize("protocol", [claude, codex, acp])
def test_no_frame_ends_a_conversation(protocol):
    driver, frames = protocol()
    seen = driver.read(*map(json.dumps, frames))
    assert [one for one in seen if getattr(one, "kind", "") == "raw"] == []
    assert isinstance(seen[-1], events.TurnEnded)

    @examples(60)
    @given(mutants(frames, ODD), st.integers(1, 20))
    def check(changed, at_once):
        driver, lines = protocol()[0], list(map(json.dumps, changed))
        for start in range(0, len(lines), at_once):
            driver = follow(driver, seen := driver.read(*lines[start : start + at_once]))
            for asked in seen if at_once == 1 else ():
                if isinstance(asked, events.Asked):
                    follow(driver, list(driver.answer(asked.request, Answer(True, "A"))))
        follow(driver, [*driver.send(Message(text="More")), *driver.interrupt()])

    check()


HOOKS = [
    ["prompt", {"session_id": "s", "model": "m", "prompt": "Hi"}],
    ["tool", {"tool_name": "Edit", "tool_input": EDIT}],
    ["tool", {"toolName": "apply_patch", "toolArgs": {"command": "*** Add File: a\n+a\n"}}],
    ["tool_done", {"tool_name": "Bash", "tool_input": {"command": "ls"}}],
    ["error", {"error": {"message": "Usage limit. Try again in 5m"}}],
    ["end", {"last_assistant_message": "Done", "background_tasks": [], "stopReason": "end"}],
]


@examples(60)
@given(mutants([payload for _, payload in HOOKS], ODD))
def test_no_hook_ends_a_terminals_session(payloads):
    signs = {sign: sign for sign, _ in HOOKS}
    driver = TuiDriver(cwd="/work", tui=Tui(hooks=signs), phase="rest")
    for (sign, _), payload in zip(HOOKS, payloads, strict=False):
        hook = Hook(sign, parse_frame(json.dumps(payload)) if isinstance(payload, dict) else {})
        driver = follow(driver, driver.hear_all([hook], 1000))


LINES = st.text() | st.sampled_from(
    [
        *("> ", "\u276f 1. Yes", "Do you want to proceed?", "[y/N]", "esc to interrupt", "╭─╮"),
        *("You've hit your limit, resets 99pm (Nowhere/Land)", "Usage limit reached|9999999999"),
    ]
)


@examples(40)
@given(st.sampled_from([None, *filter(None, (one.terminal for one in KNOWN.values()))]), st.data())
def test_no_screen_ends_a_terminals_session(tui, data):
    driver = TuiDriver(cwd="/work", tui=tui, phase="turn") if tui else Script(cwd="/work")
    for now in range(1000, 1012, 3):
        sight = Sight("", data.draw(st.lists(LINES.filter(str.strip), max_size=5)), now, False)
        driver = follow(driver, [*driver.look(sight), *driver.look(sight)])
    follow(driver, filter(None, [driver.exited(Exit(1, ""), sight)]))


def read_as_written(driver, output, ends):
    """A new runner takes over at each end, with nothing but the offset."""

    async def read():
        launch, seen = SimpleNamespace(offset=0), []
        for end in ends:
            files = SimpleNamespace(read=lambda at, size, end=end: output[at : min(at + size, end)])
            seen += [event async for some in feed.frames(driver, files, launch) for event in some]
        return seen

    return asyncio.run(read())


@examples(40)
@given(st.lists(st.text(min_size=1).filter(str.strip), max_size=5), st.lists(st.integers(0, 400)))
def test_output_gives_the_same_entries_wherever_it_is_cut(texts, cuts):
    said = ({"content": [{"type": "text", "text": text}]} for text in texts)
    frames = ({"type": "assistant", "message": message} for message in said)
    output = "".join(f"{json.dumps(one, ensure_ascii=False)}\r\n" for one in frames).encode()
    seen = read_as_written(StreamJson(cwd="/work"), output, [*sorted(cuts), len(output)])
    assert [one.text for one in seen] == texts


def test_a_line_without_end_is_left_out_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr(feed, "MAX_LINE_BYTES", 1024**2)
    output = b"x" * 3 * 1024**2 + b'\n{"type": "result", "subtype": "success"}\n'
    seen = read_as_written(StreamJson(cwd="/work"), output, [len(output)])
    assert (seen[0].text, seen[-1].outcome) == ("1 MB of one line were left out.", "completed")
