"""Commenting on an attempt's changes, and approving them."""

import re
from collections.abc import Iterator
from textwrap import indent

import click

from towline_cli.output import Json, json_option, key_argument, plural, show
from towline_cli.reviewed import Reviewed
from towline_runner.errors import Refusal

_VERDICTS = {"approve": "approved", "request_changes": "asked for changes", "comment": "commented"}

_message_option = click.option("--message", "-m", default="", help="A summary.")


@click.group("review")
def app() -> None:
    """Comment on an attempt's changes, and approve them."""


@app.command("show")
@key_argument
@json_option
def show_review(key: str, as_json: bool) -> None:
    """Show approvals, test results, overlap, reviews and your drafts."""
    work = Reviewed(key)
    if work.attempt["state"] == "active":
        work.catch_up()
    names = {user["id"]: user["name"] for user in work.client.get("users")}
    review = work.get("review") | work.get("tests") | {"overlap": work.attempt["overlap"]}
    show(review, as_json, lambda _: "\n".join(_describe(work, review, names)))


@app.command()
@key_argument
@click.argument("place", metavar="PATH[:LINE[-LINE]]")
@click.argument("text")
@click.option("--old", is_flag=True, help="Count the lines as they were before the change.")
@json_option
def comment(key: str, place: str, text: str, old: bool, as_json: bool) -> None:
    """Comment on a file or on its lines. It stays your draft until you send or approve."""
    work = Reviewed(key)
    path, start, end = _place(place)
    work.catch_up()  # The server quotes the lines from its last reading.
    draft = work.post(
        "drafts", path=path, start=start, end=end, side="old" if old else "new", text=text
    )
    show(draft, as_json, lambda _: f"Drafted. `towline review send {work.key}` sends your drafts.")


@app.command()
@key_argument
@click.argument("number", type=click.IntRange(min=1))
@json_option
def drop(key: str, number: int, as_json: bool) -> None:
    """Delete a draft, by its number in `review show`."""
    work = Reviewed(key)
    if number > len(drafts := work.get("review")["drafts"]):
        raise Refusal("not_found", f"You have {plural(len(drafts), 'draft')} on {work.key}.")
    dropped = work.client.call("DELETE", f"{work.path}/drafts/{drafts[number - 1]['id']}")
    show(dropped, as_json, lambda _: f"Deleted the draft on {_where(dropped)}.")


@app.command()
@key_argument
@_message_option
@click.option("--review", metavar="ID", help="Send someone else's review instead.")
@click.option("--not-to-agent", is_flag=True, help="Only show your drafts to the team.")
@json_option
def send(key: str, message: str, review: str | None, not_to_agent: bool, as_json: bool) -> None:
    """Send your drafts to the agent, as one message."""
    work = Reviewed(key)
    if review:
        if not review.isalnum():
            raise click.BadParameter("That is no review's id.", param_hint="--review")
        job = work.client.finish(work.post(f"reviews/{review}/pass-on"))
        show(job, as_json, lambda _: f"Sent that review to the agent on {work.key}.")
        return
    verdict = "comment" if not_to_agent else "request_changes"
    sent = work.post("reviews", version=_version_read(work), verdict=verdict, summary=message)
    if sent["job"]:
        sent["job"] = work.client.finish(sent["job"])
    to = "the team" if not_to_agent else f"the agent on {work.key}"
    show(
        sent,
        as_json,
        lambda _: f"Sent your review, with {plural(sent['comments'], 'comment')}, to {to}.",
    )


@app.command()
@key_argument
@_message_option
@click.option("--version", help="Default: the one that `towline diff` last showed here.")
@click.option("--withdraw", is_flag=True, help="Take your approval back.")
@json_option
def approve(key: str, message: str, version: str | None, withdraw: bool, as_json: bool) -> None:
    """Approve exactly the changes that you have read. A merge then lands nothing else."""
    work = Reviewed(key)
    if withdraw:
        review = work.client.call("DELETE", f"{work.path}/approval")
        show(review, as_json, lambda _: f"{work.key} no longer has your approval.")
        return
    changes = work.changes()
    try:
        version = version or _version_read(work)
        approved = work.post("reviews", version=version, verdict="approve", summary=message)
    except Refusal as refusal:
        if refusal.code == "changed_since_review":
            refusal.message += f" `towline diff {work.key}` shows it as it is now."
        raise
    show(approved, as_json, lambda _: f"Approved {work.key} at {changes['head'][:10]}.")


def _version_read(work: Reviewed) -> str:
    return work.last_shown.read_text() if work.last_shown.exists() else work.changes()["version"]


def _place(place: str) -> tuple[str, int | None, int | None]:
    if found := re.fullmatch(r"(.+):(\d+)(?:-(\d+))?", place, re.DOTALL):
        return found[1].removeprefix("./"), int(found[2]), int(found[3] or found[2])
    return place.removeprefix("./"), None, None


def _where(comment: Json) -> str:
    start, end = comment["start"], comment["end"]
    lines = "" if start is None else f":{start}" if start == end else f":{start}-{end}"
    return f"{comment['path']}{lines}{' (old)' if comment['side'] == 'old' else ''}"


def _describe(work: Reviewed, review: Json, names: dict[str, str]) -> Iterator[str]:
    for approval in review["approvals"]:
        outdated = "" if approval["version"] == review["read"] else ", and it has changed since"
        yield f"Approved by {names[approval['by']]} at {approval['head'][:10]}{outdated}."
    if not review["approvals"]:
        yield "Not approved."
    for test in review["tests"]:
        result = "has not run" if test["status"] == "idle" else test["status"]
        yield f"Test {test['name']}: {result}{', on other files than these' * test['stale']}."
    yield from _overlap(work.attempt)
    for one in review["submissions"]["items"][::-1]:
        unsent = "" if one["delivered"] else f" (not sent to the agent; its id is {one['id']})"
        if one["summary"] or one["comments"]:
            yield f"\n{one['via'] or names[one['by']]} {_VERDICTS[one['verdict']]}{unsent}:"
            notes = (f"{_where(each)}  {each['text']}" for each in one["comments"])
            yield indent("\n".join(filter(None, [one["summary"], *notes])), "  ")
    if review["drafts"]:
        yield "\nYour drafts:"
        for number, draft in enumerate(review["drafts"], 1):
            yield indent(f"{number}. {_where(draft)}  {draft['text']}", "  ")


def _overlap(attempt: Json) -> Iterator[str]:
    overlap = attempt["overlap"]
    if overlap["base_conflicts"]:
        yield f"Conflicts with {attempt['base']} in {', '.join(overlap['base_conflicts'])}."
    for other in overlap["neighbours"]:
        if other["conflicts"]:
            yield f"Conflicts with {other['ticket']} in {', '.join(other['conflicts'])}."
        if other["files"]:
            more = other["file_count"] - len(other["files"])
            files = ", ".join(other["files"]) + (f" and {more} more" if more else "")
            yield f"{other['ticket']} also changes {files}."
        for area in other["areas"]:
            kind = "exclusive area" if area["exclusive"] else "area"
            yield f"{other['ticket']} is also in the {kind} {area['name']}."
    if overlap["more"]:
        yield f"It overlaps with {overlap['more']} more."
