"""What every agent is told, and the environment that it is given."""

import os
from pathlib import Path

from towline_runner.git.worktree import Worktree
from towline_runner.home import Home
from towline_runner.keeper.processes import SESSION_VARIABLE

# Set by whatever launched Towline; they would aim an agent at another repository or session.
_NOT_INHERITED = {
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    "OLDPWD",
}


def instructions(home: Home, ticket: str, worktree: Worktree) -> str:
    if worktree.repository == home.desk:
        return f"You are the session {ticket} of Towline, in an empty folder of your own."
    if worktree.is_users:
        return (
            f"You are in the user's own checkout, in the session {ticket}. They may be editing it "
            "too, and changes that you did not make are theirs. Unless they ask, do not commit, "
            "switch branches, stash, reset or push."
        )
    if worktree.lender:
        return (
            f"You are the session {ticket}, in the git worktree of {worktree.lender}, on the "
            f"branch {worktree.branch}. Other agents work here too, and changes that you did not "
            "make are theirs: leave those alone, and commit only your own files. Stay in this "
            "folder and on this branch. Never stash, reset, clean, merge or push."
        )
    return (
        f"You are working on ticket {ticket}, in a git worktree of your own, on the branch "
        f"{worktree.branch}. Stay in this folder and on this branch. A person will review your "
        f"changes, committed or not, and merge them into {worktree.base}, so do not merge or push. "
        "Never use `git stash`: the stash is shared with the user and with other agents."
    )


def environment(
    session: str, cwd: Path, changes: dict[str, str | None], *, terminal: bool
) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("TOWLINE_") and name not in _NOT_INHERITED
    }
    screen = {"TERM": "xterm-256color"} if terminal else {}
    wanted = {**inherited, **screen, **changes, "PWD": str(cwd), SESSION_VARIABLE: session}
    return {name: value for name, value in wanted.items() if value is not None}
