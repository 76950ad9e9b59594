"""Plain shells, and who may have one."""

import os
import pwd
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.own_settings import settings_variables
from towline_runner.git.worktree import Worktree
from towline_runner.keeper.files import LaunchFiles
from towline_runner.sessions.session import CommandLine
from towline_runner.workshop.shop import Workshop


def shell_line(worktree: Worktree) -> CommandLine:
    shell = os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "sh"
    return CommandLine([shell], {**settings_variables(worktree)})


def shell_mark(shop: Workshop, session: str) -> Path:
    """So that joining a shell needs the same right as opening one. It has only one launch."""
    return LaunchFiles(shop.home.sessions / session / "1").shell_mark


def check_shells(shop: Workshop, user: str | None) -> None:
    allowed = shop.grants().shells
    if allowed == "shared" or (allowed == "owner" and user == shop.owner):
        return
    if user == shop.owner:
        advice = f'To allow them, set shells = "owner" in {shop.home.machine_settings}.'
    else:
        advice = 'Its owner can allow that with shells = "shared" in its runner.toml.'
    raise Refusal("shells_not_allowed", f"You may not use shells on this machine. {advice}")
