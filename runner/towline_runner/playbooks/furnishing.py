"""Puts a playbook's skills into a worktree, and keeps them and its notes out of git."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from towline.protocol.playbooks import NOTE_FOLDERS, Playbook
from towline_runner.agents.known import KNOWN
from towline_runner.agents.record import Agent
from towline_runner.agents.skills import Skill
from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.layout import git_dir
from towline_runner.git.own_settings import set_for_worktree
from towline_runner.git.withheld import withheld, withhold
from towline_runner.git.worktree import Worktree
from towline_runner.machine.files import has_no_link

AGENTS_FOLDERS = (".agents", *(one for agent in KNOWN.values() for one in agent.command_folders))


def untracked_files(worktree: Path) -> list[str]:
    return Git(worktree).fields("ls-files", "-z", "--others", "--exclude-standard")


@refusing_file_errors()
def furnish(worktree: Worktree, playbook: Playbook, agents: list[Agent], made: list[str]) -> None:
    """`made` is what its script has put there. A skill that the project has itself stays."""
    root = worktree.path.resolve()
    files = {
        (path := agent.skills.project[0].replace("{name}", name)): Skill.read(name, text).as_file(
            path
        )
        for agent in agents
        if agent.skills
        for name, text in playbook.skills.items()
    }
    new = [path for path in files if is_free(root, path)]
    keep_out_of_git(worktree, [*NOTE_FOLDERS, *made, *new])
    for path in new:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(files[path], encoding="utf-8")


def is_free(root: Path, path: str) -> bool:
    return not os.path.lexists(root / path) and has_no_link(root, path)


def keep_out_of_git(worktree: Worktree, paths: Iterable[str]) -> None:
    """Out of Towline's diffs and commits, and out of the agent's `git add -A`."""
    admin = git_dir(worktree.path)
    withhold(admin, "playbook", paths)
    ours = (path for kind in ("copied", "playbook") for path in withheld(admin, kind))
    patterns = ("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in ours if "\n" not in path)
    file = admin / "towline-excludes"
    file.write_bytes(b"\n".join([_users_excludes(worktree), *map(os.fsencode, patterns), b""]))
    set_for_worktree(worktree, "core.excludesFile", str(file))


def _users_excludes(worktree: Worktree) -> bytes:
    """Git reads only one such file."""
    named = Git(worktree.path).run("config", "--type=path", "core.excludesFile").output
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    file = worktree.path / named if named else settings / "git/ignore"
    return file.read_bytes() if file.is_file() else b""
