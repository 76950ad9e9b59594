"""Speaks as Claude Code does, at once and with no model. A message says what it is to do."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def say(**frame):
    print(json.dumps(frame), flush=True)


def reply(text):
    say(type="assistant", message={"content": [{"type": "text", "text": text}]})


def end(text):
    reply(text)
    say(type="result", subtype="success", result=text, usage={"output_tokens": 20})


def wait_for(gate):
    while not Path(os.environ["HOME"], "..", gate).exists():
        time.sleep(0.02)


def request(tool, **given):
    asked = {"subtype": "can_use_tool", "tool_name": tool, "input": given}
    say(type="control_request", request_id="the same each time", request=asked)


def answer():
    return json.loads(input())["response"]["response"]["behavior"]


def turn(text):  # noqa: C901
    limit = Path(os.environ["HOME"], "limited-until")
    if limit.exists() and (until := int(limit.read_text())) > time.time():
        return end(f"Claude AI usage limit reached|{until}")
    verb, _, rest = text.strip().rpartition("\n")[2].rpartition(": ")[2].partition(" ")
    if verb == "Run":
        request("Bash", command=rest)
        return end(answer())
    if verb == "Plan":
        say(type="system", subtype="status", permissionMode="plan")
        request("ExitPlanMode", plan=rest)
        return end(answer())
    if verb == "Delegate":
        say(type="system", subtype="background_tasks_changed", tasks=[{"task_id": "helper"}])
        request("Bash", command=rest)
        end("A helper has it.")
        verdict = answer()
        say(type="system", subtype="background_tasks_changed", tasks=[])
        return end(verdict)
    if verb == "Garble":
        reply("Half an emoji: \ud83d")
        return say(
            type="result", subtype="success", modelUsage={"stand-in": {"contextWindow": 9.5}}
        )
    if "Overflow" in text:
        reply("Reading everything.")
        return say(type="result", subtype="success", is_error=True, result="Prompt is too long")
    if verb == "Play":
        for frame in Path(os.environ["HOME"], "..", rest).read_text().splitlines():
            print(frame, flush=True)
        return end("The last word")
    if verb == "Write":
        for name in rest.split():
            wait_for(name)
            Path(name).write_text(f"Inside {name}\n")
            result = {"type": "tool_result", "tool_use_id": name, "content": "Written"}
            say(type="user", message={"content": [result]})
    if verb == "Hang":
        subprocess.run(["sh", "-c", "trap '' TERM; while :; do date +%N > pulse; sleep 0.02; done"])
    if verb == "Background":
        say(type="system", subtype="background_tasks_changed", tasks=[{"task_id": "one"}])
        end("It runs in the background.")
        wait_for("job")
        say(type="system", subtype="background_tasks_changed", tasks=[])
        reply("It has finished.")
        wait_for("edit")
        Path("late.txt").write_text("late")
    return end(os.environ.get(rest, "unset") if verb == "Print" else f"{verb} {rest}")


for line in sys.stdin:
    if (frame := json.loads(line))["type"] == "user":
        say(type="system", subtype="init", model="stand-in", claude_code_version="0.0.1")
        turn(frame["message"]["content"])
