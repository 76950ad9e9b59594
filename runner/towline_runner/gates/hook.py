"""What a gated hook runs. It reads the triggers and the trust as they are now."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from towline.protocol.recipe_files import Found
from towline.protocol.recipes import GATE_SECONDS, Trigger, TriggerStep
from towline.protocol.trust import visible
from towline_runner.definitions.claims import claims_of
from towline_runner.errors import Refusal
from towline_runner.gates.finding import gates_of
from towline_runner.git.layout import git_dir
from towline_runner.home import Home
from towline_runner.trust.store import TrustStore

# Git sets these for a hook. They would aim a test's own `git init` at this repository.
_OF_THE_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_CONFIG_PARAMETERS")


def pass_gates(home: Home, project: str, repository: Path, base: str, hook: str) -> None:
    found = gates_of(home, repository, base).get(hook, [])
    triggers = [_usable(home, project, repository, one) for one in found]
    with tempfile.TemporaryDirectory() as scratch:
        variables = _variables(Path(scratch))
        for trigger in triggers:
            for step in trigger.steps():
                if step.script and (failure := _failure_of(step, variables)):
                    command = "\n".join(map(visible, step.command.split("\n")))
                    raise Refusal(
                        "gate_failed", f"The gate {trigger.name} failed {failure}:\n{command}"
                    )
                if step.text:
                    print(step.text, file=sys.stderr, flush=True)


def _usable(home: Home, project: str, repository: Path, found: Found) -> Trigger:
    if not isinstance(trigger := found.recipe, Trigger):
        path = visible(found.file.path)
        raise Refusal("bad_definition", f"{path} is not a valid trigger.\n{found.problem}")
    if TrustStore(home).untrusted(claims_of(trigger, project, repository)):
        advice = "A person can trust it with `towline trust`, or in the Inbox."
        raise Refusal("untrusted", f"The gate {trigger.name} is not trusted yet. {advice}")
    return trigger


def _variables(scratch: Path) -> dict[str, str]:
    """`git commit -a` stages into an index of its own, of which the gates get a copy."""
    variables = {name: value for name, value in os.environ.items() if name not in _OF_THE_HOOK}
    index = os.environ.get("GIT_INDEX_FILE")
    if index and Path(index).resolve() != git_dir(Path.cwd()) / "index":
        variables["GIT_INDEX_FILE"] = str(shutil.copy2(index, scratch / "index"))
    return variables


def _failure_of(step: TriggerStep, variables: dict[str, str]) -> str | None:
    """That of its last try."""
    for _ in range(step.retries + 1):
        if (code := _exit_code(step, variables)) == step.expected:
            return None
    if code is None:
        return f"to end within {GATE_SECONDS} seconds"
    return f"with exit code {code}" + (f", and not {step.expected}" if step.expected else "")


def _exit_code(step: TriggerStep, variables: dict[str, str]) -> int | None:
    gate = subprocess.Popen(["/bin/sh", "-ec", "--", step.script], env=variables, process_group=0)
    try:
        code = gate.wait(GATE_SECONDS)
        return code if code >= 0 else 128 - code
    except subprocess.TimeoutExpired:
        return None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(gate.pid, signal.SIGKILL)


def main(root: str, server: str, project: str, repository: str, base: str, hook: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        pass_gates(Home(Path(root), server), project, Path(repository), base, hook)
    except Refusal as refusal:
        sys.exit(f"towline: Refused at {hook}. {refusal.message}")


if __name__ == "__main__":
    main(*sys.argv[1:])
