"""Tickets in words, as several commands print them."""

import time
from textwrap import indent
from typing import Any

from towline_cli.client import Client
from towline_cli.commands.pull import in_brief
from towline_cli.output import Json, plural, table, words


def where_it_is(ticket: Json) -> str:
    stage = words(ticket["stage"])
    return f"{ticket['key']} is {stage if stage == 'in progress' else f'in {stage.capitalize()}'}"


def describe_comments(newest_first: list[Json]) -> str:
    return "\n\n".join(
        f"{one['author']}, {time.ctime(one['written_at'])}:\n{indent(one['text'].rstrip(), '    ')}"
        for one in reversed(newest_first)
    )


def describe_stat(stat: Json) -> str:
    return f"{plural(stat['files'], 'file')}, +{stat['added']} -{stat['removed']}"


def headline(ticket: Json) -> str:
    return f"{ticket['key']}  {ticket['title']}"


def listing(tickets: list[Json]) -> str:
    """Of tickets, cards or lines."""

    def row(ticket: Json) -> tuple[str, ...]:
        marks = [f"!{ticket['priority']}"] if ticket["priority"] != "none" else []
        marks += (f"[{label}]" for label in ticket["labels"])
        title = "  ".join([ticket["title"], *marks])
        return ticket["key"], words(ticket["stage"]), _status(ticket), title

    return table(map(row, tickets), ("KEY", "STAGE", "STATUS", "TITLE"))


def _status(ticket: Json) -> str:
    if work := ticket.get("attempt") or ticket.get("work"):
        if work["status"] == "review" and (pull := work.get("pull")) and pull["merging"]:
            return f"merging: {pull['merging']}"
        if (flow := work.get("flow")) is None:
            return words(work["status"])
        doing = "needs you" if flow["needs_you"] else words(work["status"])
        is_between = doing in ("review", "stopped")
        return f"{flow['stage'] or flow['workflow']}: {flow['detail'] if is_between else doing}"
    is_blocked = ticket.get("is_blocked") or ticket.get("waits_for")
    return "blocked" if is_blocked and ticket["stage"] not in ("done", "wont_do") else ""


def _properties(client: Client, ticket: Json) -> list[tuple[str, Any]]:
    people = client.get("users") if ticket["assignee"] else []
    progress = ticket["progress"] and " ({done} of {total} done)".format(**ticket["progress"])
    return [
        ("stage", words(ticket["stage"]) + (f" ({ticket['shelf']})" if ticket["shelf"] else "")),
        ("priority", ticket["priority"] != "none" and ticket["priority"]),
        *(("assignee", user["name"]) for user in people if user["id"] == ticket["assignee"]),
        ("part of", ticket["parent"]),
        ("parts", ", ".join(ticket["parts"]) + (progress or "")),
        *(
            (words(name), ", ".join(ticket[name]))
            for name in ("labels", "blocked_by", "waits_for", "blocks", "related")
        ),
        *(("link", link["url"]) for link in ticket["links"]),
        *(("file", file["name"]) for file in ticket["attachments"]),
    ]


def _phase(flow: Json | None) -> str:
    if not (play := flow and flow["play"]):
        return ""
    ready = f", ready: {play['artifact']}" if play["artifact"] else ""
    return f"{play['phase']} of {play['playbook']}{ready}"


def describe_ticket(client: Client, ticket: Json) -> str:
    facts = _properties(client, ticket)
    facts.append(("playbook", ticket["playbook"]))
    facts.append(("race", ", ".join(ticket["racing"])))
    if hold := ticket["hold"]:
        again = f". `towline ticket retry {ticket['key']}` tries again" * hold["can_retry"]
        facts.append(("auto-start", hold["reason"].rstrip(".") + again))
    if attempt := ticket["attempt"]:
        activity = attempt["status"] == "working" and ticket["session"]["state"]["detail"]
        detail = ticket["waiting_for"] or attempt["detail"] or activity
        worktree = attempt["worktree"] if attempt["worktree_state"] == "present" else ""
        into = "" if attempt["in_checkout"] else f" → {attempt['base']}"
        facts += [
            ("status", f"{_status(ticket)}: {detail}" if detail else _status(ticket)),
            ("attempt", f"{attempt['number']}, by {attempt['agent'] or 'the default agent'}"),
            ("phase", _phase(attempt["flow"])),
            ("persona", attempt["persona"]),
            ("branch", attempt["branch"] and attempt["branch"] + into),
            ("checkout" if attempt["in_checkout"] else "worktree", worktree),
            ("joins", attempt["joins"]),
            ("joined by", ", ".join(attempt["joined"])),
            ("pull request", attempt["pull"] and in_brief(attempt["pull"])),
            ("merge", attempt["pull"] and attempt["pull"]["merging"]),
            ("changes", attempt["stat"]["files"] and describe_stat(attempt["stat"])),
        ]
    facts += [("inbox", f"{item['id']}  {item['title']}") for item in ticket["inbox"]]
    known = table(fact for fact in facts if fact[1])
    return f"{headline(ticket)}\n\n{known}\n\n{ticket['body']}".rstrip()
