"""Which of an agent's requests need no person: by its permission mode, or by an earlier answer."""

from pathlib import Path

from towline.protocol.base import Permissions
from towline_runner.agents.actions import Action
from towline_runner.agents.known import KNOWN
from towline_runner.git.worktree import Worktree
from towline_runner.sessions.records import AgentRecord, Seat
from towline_runner.trust.approvals import Approvals
from towline_runner.workshop.shop import Workshop

# An edit to an agent's or git's own settings could grant it anything.
_SETTINGS = (
    *(".git/", ".husky/", ".vscode/", ".mcp.json"),
    *(path.lower() for agent in KNOWN.values() for path in agent.settings_paths),
)


def verdict(shop: Workshop, record: AgentRecord, worktree: Worktree, action: Action) -> bool | None:
    """None leaves it to a person."""
    mode = shop.limits().narrowed(permissions_of(record))
    if record.start.outfit.locked_down or (mode == "plan" and action.edits):
        return False
    if mode == "all":
        return True
    if mode == "edits" and action.edits and all(_is_work(worktree.path, p) for p in action.edits):
        return True
    if mode != "plan" and action.rule:
        standing = Approvals(shop.home).of(worktree.repository)
        return action.rule in (*record.approved, *standing) or None
    return None


def permissions_of(record: Seat) -> Permissions:
    return record.state.permissions or record.start.permissions


def set_permissions(record: AgentRecord, permissions: Permissions | None) -> None:
    before = permissions_of(record)
    if before != "plan":
        record.permissions_before_plan = before
    record.state.permissions = permissions or before


def _is_work(worktree: Path, edited: str) -> bool:
    root, path = worktree.resolve(), (worktree / edited).resolve()
    if not path.is_relative_to(root):
        return False
    inside = f"/{path.relative_to(root).as_posix().lower()}/"
    return not any(f"/{name}" in inside for name in _SETTINGS)
