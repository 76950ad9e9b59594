"""Git settings that hold in one worktree, for the programs that Towline starts there.

Git's own way, `extensions.worktreeConfig`, would change the user's repository. So the settings
lie in a file that a variable has git include, and only where it works on that worktree.
"""

import os
import re
from pathlib import Path

from towline_runner.git.cli import Git
from towline_runner.git.layout import git_dir, lock_for
from towline_runner.git.worktree import Worktree
from towline_runner.paths import exists

# Not GIT_CONFIG_KEY_0: agents keep variables with KEY in their names from their shells.
VARIABLE = "GIT_CONFIG_PARAMETERS"


def set_for_worktree(worktree: Worktree, name: str, value: str | None) -> None:
    """It holds at once, also for programs that are running. None takes it back."""
    git, file = Git(worktree.path), settings_file(worktree)
    with lock_for(worktree.repository, str(file)):
        if value is None:
            git.run("config", "--file", file, "--unset", name)
        else:
            git("config", "--file", file, name, value)


def settings_variables(worktree: Worktree) -> dict[str, str]:
    if worktree.is_users or not exists(worktree.path / ".git"):
        return {}
    pattern = re.sub(r"[*?[\\]", r"\\\g<0>", str(git_dir(worktree.path)))
    setting = _parameter(f"includeIf.gitdir:{pattern}.path", settings_file(worktree))
    return {VARIABLE: f"{os.environ.get(VARIABLE, '')} {setting}".lstrip()}


def settings_file(worktree: Worktree) -> Path:
    return git_dir(worktree.path) / "towline-config"


def _parameter(name: str, value: str | Path) -> str:
    """One setting, as the variable holds it."""
    return "=".join("'" + text.replace("'", "'\\''") + "'" for text in (name, str(value)))
