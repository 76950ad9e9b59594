"""One way to describe what a tool call does, for the transcript and for whoever approves it."""

import difflib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

from towline.protocol.reports import TextFormat

# difflib is quadratic at worst, and the runner has other sessions to see to.
_COMPARED_LINES = 2000
_SUBJECTS = ("command", "file_path", "path", "pattern", "url", "query", "description")

CHECKED = ConfigDict(defer_build=True, coerce_numbers_to_str=True)
"""For what is made of an agent's frames, so that a wrong type fails where its frame is read."""


@dataclass(frozen=True, config=CHECKED)
class Action:
    title: str
    detail: str = ""
    format: TextFormat = "text"
    rule: str | None = None
    """What a standing approval would cover. None if it cannot be told apart from others."""
    edits: tuple[str, ...] = ()
    """The files that it changes, if that is all that it does."""


def running(command: str, *, where: str = "") -> Action:
    title = f"Run {command}{f' in {where}' if where else ''}"
    return Action(title, command, rule=title)


def editing(patches: Mapping[str, str], cwd: str, verb: str = "Edit") -> Action:
    """From each file's hunks."""
    names = [path.removeprefix(f"{cwd}/") for path in patches]
    hunks = zip(names, patches.values(), strict=True)
    detail = "".join(f"+++ {' '.join(name.splitlines())}\n{patch}" for name, patch in hunks)
    listed = ", ".join(names)
    return Action(f"{verb} {listed}", detail, "diff", f"Edit {listed}", tuple(patches))


def using(tool: str, given: object, cwd: str) -> Action:
    fields = given if isinstance(given, dict) else {}
    subject = next((str(fields[name]) for name in _SUBJECTS if name in fields), "")
    title = f"{tool} {subject.removeprefix(f'{cwd}/')}".strip()
    detail = json.dumps(given, indent=2, ensure_ascii=False) if given else ""
    exactly = json.dumps(given, sort_keys=True, ensure_ascii=False)
    return Action(title, detail, rule=f"{tool} {exactly}" if given else None)


def hunks_between(old: str, new: str) -> str:
    before, after = old.splitlines(), new.splitlines()
    if len(before) + len(after) > _COMPARED_LINES:
        start, end = _shared(before, after), _shared(before[::-1], after[::-1])
        end = min(end, min(len(before), len(after)) - start)
        gone, come = before[start : len(before) - end], after[start : len(after) - end]
        header = f"@@ -{start + 1},{len(gone)} +{start + 1},{len(come)} @@"
        lines = [header, *(f"-{line}" for line in gone), *(f"+{line}" for line in come)]
    else:
        lines = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    return "".join(f"{line}\n" for line in lines)


def recognise(tool: str, given: dict[str, Any], cwd: str) -> Action:
    """For the tools that agents name in their hooks and, in Claude's case, in its frames."""
    path = given.get("file_path") or given.get("filePath") or given.get("path")
    match tool.lower(), given:
        case "bash", {"command": str(command)} if not given.get("dangerouslyDisableSandbox"):
            return running(command)
        case "write" | "create", {"content": str(text)} | {"file_text": str(text)} if path:
            return editing({path: hunks_between("", text)}, cwd, "Write")
        case "edit", (
            {"old_string": str(old), "new_string": str(new)}
            | {"old_str": str(old), "new_str": str(new)}
        ) if path:
            verb = "Replace everywhere in" if given.get("replace_all") else "Edit"
            return editing({path: hunks_between(old, new)}, cwd, verb)
    return using(tool, given, cwd)


def _shared(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
