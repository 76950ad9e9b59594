"""Reads GitLab's answers into the facts that all forges share."""

import re
from typing import Any, Literal

from towline.forges.facts import (
    Author,
    Check,
    CheckState,
    Issue,
    Pull,
    PullLine,
    Remark,
)
from towline.forges.forge import author_of

_DRAFT = re.compile(r"^((draft:|\[draft\]|\(draft\))\s*)+", re.IGNORECASE)
STATES: dict[str, CheckState] = {"success": "passed", "failed": "failed", "canceled": "failed"}
_NO_OBSTACLE = ("mergeable", "conflict", "need_rebase", "ci_must_pass", "ci_still_running")


def user_of(user: Any) -> Author:
    return author_of(user, "username")


def line_of(one: Any) -> PullLine:
    return PullLine(
        number=one["iid"],
        url=one["web_url"],
        title=_DRAFT.sub("", one["title"]),
        body=one["description"] or "",
        author=user_of(one["author"]),
        draft=one["draft"],
        head=one["sha"] or "",
        branch=one["source_branch"],
        base=one["target_branch"],
        is_from_fork=one["source_project_id"] != one["target_project_id"],
        updated_at=one["updated_at"],
    )


def pull_of(one: Any) -> Pull:
    status = one["detailed_merge_status"]
    is_known = status not in ("unchecked", "checking", "preparing")
    obstacle = f"GitLab will not merge it yet: {status.replace('_', ' ')}"
    return Pull(
        **dict(line_of(one)),
        state=one["state"] if one["state"] in ("merged", "closed") else "open",
        mergeable="conflict" if one["has_conflicts"] else "clean" if is_known else "unknown",
        obstacle="" if status in _NO_OBSTACLE else obstacle,
        merged_as=one["merge_commit_sha"] or one["squash_commit_sha"],
        merges_itself=one["merge_when_pipeline_succeeds"],
    )


def check_of(job: Any) -> Check:
    """A job that may fail holds nothing up by failing, nor by waiting to be started by hand."""
    is_excused = job["allow_failure"] and job["status"] in ("failed", "canceled", "manual")
    return Check(
        name=job["name"],
        state="passed" if is_excused else STATES.get(job["status"], "pending"),
        summary=f"Optional, and {job['status']}" if is_excused else job.get("failure_reason") or "",
        url=job["web_url"],
        job=str(job["id"]),
    )


def remark_of(note: Any) -> Remark:
    place = note.get("position") or {}
    return Remark(
        id=f"note-{note['id']}",
        author=user_of(note["author"]),
        text=note["body"],
        at=note["created_at"],
        path=place.get("new_path"),
        line=place.get("new_line") or place.get("old_line"),
    )


def verdict_of(one: Any, verdict: Literal["approved", "changes_requested"]) -> Remark:
    author = user_of(one["user"])
    return Remark(id=f"{verdict}-{author.id}", author=author, text="", at="", verdict=verdict)


def issue_of(one: Any) -> Issue:
    return Issue(
        number=one["iid"],
        url=one["web_url"],
        title=one["title"],
        body=one["description"] or "",
        author=user_of(one["author"]),
        labels=one["labels"],
        is_open=one["state"] == "opened",
        created_at=one["created_at"],
        updated_at=one["updated_at"],
    )
