"""Each model API's requests and replies, for the scripted model."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tests.support.model_script import Conversation, Json, Reply, Tool, new_id

Event = tuple[str | None, Json | str]  # SSE event name and data

TOKENS_IN, TOKENS_OUT = 100, 20


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content if isinstance(content, str) else json.dumps(content)


def _named(kind: str, **data: Any) -> Event:
    return kind, {"type": kind, **data}


# Anthropic Messages


def read_anthropic(body: Json) -> Conversation:
    found = Conversation(tools=[Tool(t["name"]) for t in body.get("tools", [])])
    for message in body["messages"]:
        if message["role"] != "user":
            continue
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_result":
                found.history.append(("result", _text_of(block.get("content", ""))))
            elif block["type"] == "text":
                found.history.append(("user", block["text"]))
    return found


def whole_anthropic(reply: Reply, model: str) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    if call := reply.call:
        content.append(
            {"type": "tool_use", "id": call.id, "name": call.tool.name, "input": call.arguments}
        )
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if reply.call else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT},
    }


def stream_anthropic(whole: Json) -> Iterator[Event]:
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 0}
    opening: Json = whole | {"content": [], "stop_reason": None, "usage": usage}
    yield _named("message_start", message=opening)
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield _named("content_block_start", index=index, content_block=empty)
        yield _named("content_block_delta", index=index, delta=delta)
        yield _named("content_block_stop", index=index)
    stop = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield _named("message_delta", delta=stop, usage=whole["usage"])
    yield _named("message_stop")


# OpenAI Responses


def _responses_tools(specs: Sequence[Json], namespace: str | None = None) -> Iterator[Tool]:
    for spec in specs:
        if spec["type"] == "namespace":
            yield from _responses_tools(spec["tools"], spec["name"])
        else:
            yield Tool(spec.get("name") or spec["type"], spec["type"], namespace)


def read_responses(body: Json) -> Conversation:
    found = Conversation(tools=list(_responses_tools(body.get("tools") or [])))
    given = body["input"]
    items: list[Json] = [{"role": "user", "content": given}] if isinstance(given, str) else given
    for item in items:
        found.tools += _responses_tools(item.get("tools", []))
        if item.get("type", "").endswith("_output"):
            found.history.append(("result", _text_of(item.get("output", ""))))
        elif item.get("role") == "user":
            found.history.append(("user", _text_of(item["content"])))
    return found


def whole_responses(reply: Reply, model: str) -> Json:
    output: list[Json] = []
    if reply.text:
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        output.append({"type": "message", "role": "assistant", "content": [part]})
    if call := reply.call:
        item: Json = {"call_id": call.id, "name": call.tool.name}
        if call.tool.namespace:
            item["namespace"] = call.tool.namespace
        if call.tool.kind == "custom":
            item |= {"type": "custom_tool_call", "input": call.arguments.get("input", "")}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
        output.append(item)
    return {
        "id": new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "completed",
        "output": [item | {"id": new_id("item"), "status": "completed"} for item in output],
        "usage": {
            "input_tokens": TOKENS_IN,
            "output_tokens": TOKENS_OUT,
            "total_tokens": TOKENS_IN + TOKENS_OUT,
        },
    }


def stream_responses(whole: Json) -> Iterator[Event]:
    opening: Json = whole | {"status": "in_progress", "output": [], "usage": None}
    yield _named("response.created", response=opening)
    for index, item in enumerate(whole["output"]):
        is_text = item["type"] == "message"
        empty = item | {"content": []} if is_text else item
        yield _named("response.output_item.added", output_index=index, item=empty)
        if is_text:
            where = {"item_id": item["id"], "output_index": index, "content_index": 0}
            part = item["content"][0]
            yield _named("response.content_part.added", part=part | {"text": ""}, **where)
            yield _named("response.output_text.delta", delta=part["text"], **where)
        yield _named("response.output_item.done", output_index=index, item=item)
    yield _named("response.completed", response=whole)


# OpenAI Chat Completions


def read_chat(body: Json) -> Conversation:
    found = Conversation(tools=[Tool(t[t["type"]]["name"]) for t in body.get("tools") or []])
    for message in body["messages"]:
        if message["role"] == "tool":
            found.history.append(("result", _text_of(message["content"])))
        elif message["role"] == "user":
            found.history.append(("user", _text_of(message["content"])))
    return found


def whole_chat(reply: Reply, model: str) -> Json:
    message: Json = {"role": "assistant", "content": reply.text}
    if call := reply.call:
        function = {"name": call.tool.name, "arguments": json.dumps(call.arguments)}
        message["tool_calls"] = [
            {"index": 0, "id": call.id, "type": "function", "function": function}
        ]
    finish = "tool_calls" if reply.call else "stop"
    return {
        "id": new_id("chatcmpl"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": TOKENS_IN,
            "completion_tokens": TOKENS_OUT,
            "total_tokens": TOKENS_IN + TOKENS_OUT,
        },
    }


def stream_chat(whole: Json) -> Iterator[Event]:
    choice = whole["choices"][0]

    def chunk(delta: Json, finish: str | None = None) -> Event:
        return None, whole | {
            "object": "chat.completion.chunk",
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
            "usage": whole["usage"] if finish else None,
        }

    yield chunk({"role": "assistant", "content": ""})
    yield chunk(choice["message"])
    yield chunk({}, choice["finish_reason"])
    yield None, "[DONE]"


# Gemini


def read_gemini(body: Json) -> Conversation:
    declared = (d for t in body.get("tools", []) for d in t.get("functionDeclarations", []))
    found = Conversation(tools=[Tool(d["name"]) for d in declared])
    for content in body["contents"]:
        for part in content["parts"]:
            if "functionResponse" in part:
                response = part["functionResponse"]["response"]
                found.history.append(("result", _text_of(response.get("output", response))))
            elif content.get("role", "user") == "user" and "text" in part:
                found.history.append(("user", part["text"]))
    return found


def whole_gemini(reply: Reply, model: str) -> Json:
    parts: list[Json] = [{"text": reply.text}] if reply.text else []
    if call := reply.call:
        function = {"id": call.id, "name": call.tool.name, "args": call.arguments}
        parts.append({"functionCall": function})
    content = {"role": "model", "parts": parts}
    return {
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "modelVersion": model,
        "usageMetadata": {
            "promptTokenCount": TOKENS_IN,
            "candidatesTokenCount": TOKENS_OUT,
            "totalTokenCount": TOKENS_IN + TOKENS_OUT,
        },
    }


def stream_gemini(whole: Json) -> Iterator[Event]:
    yield None, {"candidates": [{"index": 0, "content": {"role": "model", "parts": []}}]}
    yield None, whole


# By path


@dataclass(frozen=True)
class Api:
    read: Callable[[Json], Conversation]
    whole: Callable[[Reply, str], Json]
    stream: Callable[[Json], Iterator[Event]]


APIS = {
    "/messages": Api(read_anthropic, whole_anthropic, stream_anthropic),
    "/responses": Api(read_responses, whole_responses, stream_responses),
    "/chat/completions": Api(read_chat, whole_chat, stream_chat),
    ":generateContent": Api(read_gemini, whole_gemini, stream_gemini),
    ":streamGenerateContent": Api(read_gemini, whole_gemini, stream_gemini),
}
