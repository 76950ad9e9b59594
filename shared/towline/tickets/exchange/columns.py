"""What Towline, Jira, Linear, GitHub and people call a ticket's fields, stages and priorities."""

import re
from collections.abc import Collection, Mapping
from typing import Literal

from towline.protocol.letters import fold
from towline.tickets.records import Priority, Stage

Field = Literal[
    "id",
    "title",
    "body",
    "stage",
    "resolution",
    "completed",
    "canceled",
    "priority",
    "labels",
    "assignee",
    "parent",
    "blocked_by",
    "blocks",
    "related",
    "url",
    "links",
    "comments",
]
Source = Literal["towline", "jira", "linear", "github", "table", "list"]

_FORMULA = r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|'*[\t\r]"


def plain(name: str) -> str:
    """Without letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", fold(name.replace("#", "number")))


def _by_name[T](names: Mapping[T, str]) -> dict[str, T]:
    return {plain(name): meaning for meaning, some in names.items() for name in some.split(",")}


FIELDS: dict[str, Field] = _by_name(
    {
        "id": "issue key, key, identifier, number, issue number, issue id, ticket id, task id, id",
        "title": "title, summary, name, task name, subject, task, ticket, issue, item",
        "body": "description, body, details, notes",
        "stage": "stage, status, state, status category, column",
        "resolution": "resolution, state reason",
        "completed": "completed, completed at, done",
        "canceled": "canceled",
        "priority": "priority label, priority",
        "labels": "labels, label, tags, tag, issue type, type, components, component/s",
        "assignee": "assignee, assignees, assigned to, owner",
        "parent": "parent key, parent, parent id, parent issue, epic link, "
        "custom field (epic link)",
        "blocked_by": "blocked by, inward issue link (blocks), depends on",
        "blocks": "blocks, blocking, outward issue link (blocks)",
        "related": "related, related to, duplicate of, inward issue link (relates), "
        "outward issue link (relates), inward issue link (duplicate), "
        "outward issue link (duplicate)",
        "url": "html url, url",
        "links": "links, link",
        "comments": "comments, comment",
    }
)
"""Where a file has several names for a field of one value, the earliest here counts."""

STAGES: dict[str, Stage] = _by_name(
    {
        "draft": "draft, triage, idea, icebox",
        "ready": "ready, backlog",
        "todo": "to do, open, opened, new, reopened, not started, unstarted, planned, "
        "selected for development",
        "in_progress": "in progress, started, doing, in review, review, code review, "
        "in development, testing, qa",
        "done": "done, closed, resolved, completed, complete, fixed, finished, merged, shipped, "
        "released",
        "wont_do": "won't do, won't fix, canceled, cancelled, duplicate, not planned, rejected, "
        "declined, cannot reproduce",
    }
)

PRIORITIES: dict[str, Priority] = _by_name(
    {
        "urgent": "urgent, highest, blocker, critical, p0, 1",
        "high": "high, major, p1, 2",
        "medium": "medium, normal, p2, 3",
        "low": "low, lowest, minor, trivial, p3, p4, 4",
        "none": "none, no priority, 0",
    }
)
"""The bare numbers are Linear's."""


def fields_of(names: Collection[str]) -> dict[str, Field | None]:
    """What each of a file's columns is read as. Only one can hold the titles."""
    plains = {name: plain(name) for name in names}
    present = set(plains.values())
    title = next((name for name, f in FIELDS.items() if f == "title" and name in present), None)

    def field_of(name: str) -> Field | None:
        if FIELDS.get(name) == "title" and name != title:
            return "body" if name == "summary" else None
        return FIELDS.get(name)

    return {name: field_of(plains[name]) for name in names}


def source_of(names: Collection[str]) -> Source:
    """By its plain column names."""
    marks: dict[Source, tuple[set[str], ...]] = {
        "towline": ({"key", "stage", "createdat"},),
        "jira": ({"issuekey", "summary"}, {"key", "summary", "self"}),
        "linear": ({"id", "team", "title", "status"}, {"identifier", "title"}),
        "github": ({"number", "title", "state"}, {"title", "url", "assignees"}),
    }
    return next((s for s, sets in marks.items() if any(one <= set(names) for one in sets)), "table")


def inert(cell: str) -> str:
    """A spreadsheet shows it as text, and never runs it."""
    return f"'{cell}" if re.match(_FORMULA, cell) else cell


def as_typed(cell: str) -> str:
    """Undoes `inert`."""
    return cell[1:] if re.match(f"'(?:{_FORMULA})", cell) else cell
