"""CPU time from a new Python to a handler's first answer, on the built layer alone."""

import json
import statistics
import subprocess
from pathlib import Path

from tests.bench.figures import figure, heading
from tests.support import ministack
from tests.support.stack import running_stack

RUN = """
import importlib, json, sys, time, types
handler = importlib.import_module(f"towline_functions.{sys.argv[1]}.handler")
answer = handler.handle(json.loads(sys.argv[2]), types.SimpleNamespace(aws_request_id="bench"))
print(json.dumps([time.process_time(), answer]))
"""
PYTHON = ministack.TOOLS / "bin/python3.14"


def report(folder):
    with running_stack(folder) as stack:
        env = ministack.environment(stack.endpoint, folder)
        for piece in ("shared", "function"):
            build = [PYTHON, "layers/build.py", piece, folder / piece]
            subprocess.run(build, env=env, cwd=Path(__file__).parents[3], check=True)
        api = stack.client("lambda").get_function(FunctionName=stack.resources["ApiFunction"])
        env |= api["Configuration"]["Environment"]["Variables"]
        env |= {
            "AWS_REGION": ministack.REGION,
            "PYTHONPATH": f"{folder}/function:{folder}/shared/python",
        }
        events = _events(stack, env["TOWLINE_HOSTS"].split(",")[0])
        heading()
        for name, (event, expected) in events.items():
            seconds = [_cold_start(name, event(), expected, env) for _ in range(7)]
            goal = {"api": 600, "mcp": 900}.get(name, 400)
            figure(
                f"Cold start of `{name}`, in CPU time",
                statistics.median(seconds) * 1000,
                "ms",
                goal,
            )


def _cold_start(name, event, expected, env):
    command = [PYTHON, "-S", "-P", "-c", RUN, name, json.dumps(event)]
    output = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    seconds, answer = json.loads(output.splitlines()[-1])
    assert "ERROR" not in output, output
    assert '"error"' not in (answer or {}).get("body", ""), answer
    assert expected.items() <= (answer or {}).items(), answer
    return seconds


def _events(stack, host):
    """For each function, what makes an event, and part of the right answer to it."""
    headers = {"host": host, "authorization": f"Bearer {stack.owner_token('bench')}"}

    def http(path, method="GET"):
        request = {"method": method, "path": path, "sourceIp": "127.0.0.1"}
        known = {"version": "2.0", "routeKey": "$default", "rawPath": path, "rawQueryString": ""}
        return lambda: known | {"headers": headers, "requestContext": {"http": request}}

    def list_tools():
        event = http("/api/mcp", "POST")()
        event["headers"] = headers | dict.fromkeys(("accept", "content-type"), "application/json")
        return event | {"body": json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})}

    def connect():
        sign_in = {"authorization": headers["authorization"]}
        ticket = (
            stack.call("POST", "/api/socket-tickets", headers=sign_in).json()["url"].split("=")[1]
        )
        context = {"connectionId": ticket[-16:], "eventType": "CONNECT"}
        return {
            "requestContext": context,
            "headers": headers,
            "queryStringParameters": {"ticket": ticket},
        }

    def change(kind, body, **more):
        strings = {"pk": f"bench#{kind}#x", "sk": ".", "kind": kind, "body": json.dumps(body)}
        image = {name: {"S": text} for name, text in strings.items()} | {
            "version": {"N": "1"},
            **more,
        }
        record = {"NewImage": image, "SequenceNumber": "1"}
        return lambda: {"Records": [{"eventSource": "aws:dynamodb", "dynamodb": record}]}

    def update():
        """With a socket to push it to."""
        function = stack.resources["SocketsFunction"]
        stack.client("lambda").invoke(FunctionName=function, Payload=json.dumps(connect()))
        return change("tally", {"project": "APP"})()

    task = {"id": "x", "event": "none", "payload": "{}", "actor": None, "due_at": 1}
    return {
        "api": (http("/api/projects"), {"statusCode": 200}),
        "mcp": (list_tools, {"statusCode": 200}),
        "webhooks": (http("/hooks/workflows/none", "POST"), {"statusCode": 404}),
        "sockets": (connect, {"statusCode": 200}),
        "notify": (update, {}),
        "tick": (change("task", task, due_at={"N": "1"}), {"batchItemFailures": []}),
        "poll": (dict, {}),
    }
