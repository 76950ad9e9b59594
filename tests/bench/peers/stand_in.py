"""The agent that every product starts. As a program, this file times that agent's hook."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

STAMP, HOOKS_WANTED, HOOKS_TIMED = "started", "hooks-wanted", "hooks.json"
HOOKS = 9


def install(root):
    """Its first act is to stamp the time. vibe-kanban starts Claude Code through npx."""
    folder, time_hooks = shlex.quote(str(root)), shlex.join([sys.executable, "-P", __file__])
    script = f"""#!/bin/sh
[ "$1" = --version ] && exec echo 2.1.0
date +%s.%N > {folder}/{STAMP}
[ -e {folder}/{HOOKS_WANTED} ] && {time_hooks} "$@" > {folder}/{HOOKS_TIMED}
exec sleep 3600
"""
    for name in ("claude", "npx"):
        (root / "bin" / name).write_text(script)
        (root / "bin" / name).chmod(0o755)


def _time_hooks(arguments):
    """As Claude Code runs one: by a shell, with JSON on its input, until that shell has ended."""
    settings = arguments[arguments.index("--settings") + 1]
    hooks = json.loads(settings if settings.startswith("{") else Path(settings).read_text())
    command = hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    payload = json.dumps(event | {"tool_input": {"command": "x" * 2000}}).encode()
    for _ in range(HOOKS):
        began = time.perf_counter()
        subprocess.run(command, shell=True, input=payload, stdout=sys.stderr, check=True)
        yield (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    print(json.dumps(list(_time_hooks(sys.argv))))
