"""Finds the conversations that Claude Code and Codex have had in a repository.

Neither promises to keep its files' format, so whatever is not understood is passed over.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from towline.protocol.conversations import MAX_CONVERSATIONS, PastConversation
from towline_runner.agents.catalog import find_agent, list_agents
from towline_runner.git.layout import checkout_of, git_dir
from towline_runner.home import Home
from towline_runner.secrets.cutting import one_line

_HEAD_BYTES = 1024 * 1024
_TAIL_BYTES = 128 * 1024
_FILES_OPENED = 2000
# Of a longer name for a folder, Claude Code keeps this much and adds a hash.
_CLAUDE_NAME_CHARACTERS = 200

IsOurs = Callable[[str], bool]


def list_conversations(home: Home, repository: Path) -> list[PastConversation]:
    """Newest first, from any checkout of the repository but Towline's own worktrees."""
    linked = map(checkout_of, git_dir(repository).glob("worktrees/*"))
    own = home.worktrees.resolve()
    checkouts = [repository.resolve(), *(path for path in linked if not path.is_relative_to(own))]

    def is_ours(folder: str) -> bool:
        path = Path(folder)
        return any(map(path.is_relative_to, checkouts)) and not path.is_relative_to(own)

    found: dict[str, PastConversation] = {}
    for name in (info.name for info in list_agents(home) if info.problem is None):
        agent = find_agent(home, name)
        variables = {**os.environ, **agent.env}
        if agent.protocol == "claude":
            folder = Path(variables.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
            files, read = _claude_files(folder, checkouts), _read_claude
        elif agent.protocol == "codex":
            folder = Path(variables.get("CODEX_HOME") or Path.home() / ".codex")
            files, read = folder.glob("sessions/*/*/*/rollout-*.jsonl"), _read_codex
        else:
            continue
        for one in islice(_newest(name, files, read, is_ours), MAX_CONVERSATIONS):
            found.setdefault(one.id, one)
    return sorted(found.values(), key=lambda one: -one.updated_at)[:MAX_CONVERSATIONS]


def _newest(
    agent: str,
    files: Iterable[Path],
    read: Callable[[Path, IsOurs], tuple[str, str, str | None] | None],
    is_ours: IsOurs,
) -> Iterator[PastConversation]:
    dated = []
    for file in files:
        with suppress(OSError):
            dated.append((file.stat().st_mtime, file))
    for at, file in sorted(dated, reverse=True)[:_FILES_OPENED]:
        with suppress(OSError, ValueError):
            if seen := read(file, is_ours):
                id, title, branch = seen
                yield PastConversation(
                    id=id, agent=agent, title=one_line(title), branch=branch, updated_at=at
                )


def _claude_files(folder: Path, checkouts: list[Path]) -> Iterator[Path]:
    names = tuple(
        re.sub(r"[^A-Za-z0-9]", "-", str(path))[:_CLAUDE_NAME_CHARACTERS] for path in checkouts
    )
    for project in folder.glob("projects/*"):
        if project.name.startswith(names):
            yield from project.glob("*.jsonl")


def _read_claude(file: Path, is_ours: IsOurs) -> tuple[str, str, str | None] | None:
    for line in _lines(file):
        match line:
            case {"type": "user", "cwd": str(cwd), "message": {"content": content}}:
                if not is_ours(cwd) or line.get("isSidechain"):
                    return None
                if not line.get("isMeta") and (typed := _typed(content)):
                    return file.stem, _claude_title(file) or typed, line.get("gitBranch")
    return None


def _claude_title(file: Path) -> str | None:
    given = made = None
    for line in _lines(file, start=max(file.stat().st_size - _TAIL_BYTES, 0)):
        match line:
            case {"customTitle": str(title)}:
                given = title
            case {"aiTitle": str(title)}:
                made = title
    return given or made


def _read_codex(file: Path, is_ours: IsOurs) -> tuple[str, str, str | None] | None:
    lines = _lines(file)
    match next(lines, None):
        # A helper's source is an object that names its parent.
        case {"payload": {"id": str(id), "cwd": str(cwd), "source": str()} as meta} if is_ours(cwd):
            branch = (meta.get("git") or {}).get("branch")
        case _:
            return None
    for line in lines:
        match line:
            case {"payload": {"type": "user_message", "message": content}} | {
                "payload": {"item": {"type": "UserMessage", "content": content}}
            } if typed := _typed(content):
                return id, typed, branch
    return None


def _typed(content: object) -> str | None:
    """A person's words. What an agent adds in their name begins with a tag."""
    blocks = content if isinstance(content, list) else [{"text": content}]
    texts = (block.get("text") for block in blocks if isinstance(block, dict))
    return next((t for t in texts if isinstance(t, str) and re.match(r"\s*[^<\s]", t)), None)


def _lines(file: Path, start: int = 0) -> Iterator[Any]:
    with file.open("rb") as opened:
        opened.seek(start)
        left = _HEAD_BYTES
        while line := opened.readline(left):
            left -= len(line)
            with suppress(ValueError):
                yield json.loads(line)
