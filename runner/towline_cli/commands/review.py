"""Bringing an attempt up to date, and ending it one way or the other."""

import click

from towline_cli.client import Client
from towline_cli.commands.agent import act, until_set_up
from towline_cli.output import Json, json_option, key_argument, note, show
from towline_runner.errors import Refusal

app = click.Group()

_WAYS_OUT = {
    "conflict": " `towline update {key} --resolve` hands it to the agent; --by-hand, to you.",
    "branch_conflict": " `towline update {key} --resolve` hands it to the agent.",
    "checks_failed": "\n\n`towline answer {key} mend` hands that to the agent.",
    "base_missing": " `towline update {key} --base BRANCH` does that.",
    "changed_since_review": " `towline diff {key} --new` shows it; --unapproved merges it anyway.",
}
_WAYS_ON = " `towline update {key}` takes --continue, --resolve or --abort for that."


@app.command()
@key_argument
@click.option("--rebase", is_flag=True, help="Rebase onto the base instead.")
@click.option("--continue", is_flag=True, help="Go on after resolving conflicts.")
@click.option("--abort", is_flag=True, help="Give up at a conflict.")
@click.option("--resolve", is_flag=True, help="Hand conflicts to the agent.")
@click.option("--by-hand", is_flag=True, help="Leave a merge's conflicts in the worktree.")
@click.option("--base", metavar="BRANCH", help="Make this its base first.")
@json_option
def update(
    key: str, resolve: bool, by_hand: bool, base: str | None, as_json: bool, **steps: bool
) -> None:
    """Merge the base into the attempt's branch, or rebase onto it."""
    step, *others = [name for name, is_given in steps.items() if is_given] or [""]
    if others:
        raise click.UsageError("Give one of --rebase, --continue and --abort.")
    client = Client()
    before = client.ticket(key)["session"]
    is_idle = step in ("continue", "abort") and not client.reading(key, "changes")["unfinished"]
    ticket = _naming_the_way_out(
        key,
        "update",
        _WAYS_OUT | {"conflict": _WAYS_ON} if step or by_hand else _WAYS_OUT,
        step=step or None,
        hand_conflicts_to_agent=resolve,
        keep_conflicts=by_hand,
        base=base,
    )
    said = "is as it was before the update" if step == "abort" else "is up to date"
    if is_idle:
        said = f"has no update to {step}"
    elif ticket["session"]["entries"] > before["entries"]:
        said = "has conflicts, which have gone to its agent"
    show(ticket, as_json, lambda _: f"{ticket['key']} {said}.")


@app.command()
@key_argument
@click.option("--message", "-m", help="Default: the title and the key.")
@click.option(
    "--strategy", type=click.Choice(["squash", "merge", "rebase"]), help="Default: the project's."
)
@click.option("--unapproved", is_flag=True, help="Even if it has changed since it was approved.")
@json_option
def merge(
    key: str, message: str | None, strategy: str | None, unapproved: bool, as_json: bool
) -> None:
    """Merge the attempt into its base. What is uncommitted goes too; the worktree is removed."""
    client = Client()
    version = client.reading(key, "changes")["version"] if unapproved else None
    before = client.ticket(key)["attempt"] or {"cautions": []}
    ticket = _naming_the_way_out(
        key, "merge", _WAYS_OUT, message=message, strategy=strategy, version=version
    )
    attempt = ticket["attempt"]
    if attempt["state"] == "active" and (pull := attempt["pull"]):
        handed = f"{ticket['key']} merges through {pull['url']}. {pull['merging']}".rstrip()
        show(ticket, as_json, lambda _: handed)
        return
    for caution in attempt["cautions"]:
        if caution not in before["cautions"]:
            note(caution)
    if attempt["problem"]:
        note(f"The worktree is still there: {attempt['problem']['message']}")
    merged = f"Merged {ticket['key']} into {attempt['base']} as {attempt['commit'][:10]}."
    show(ticket, as_json, lambda _: merged)


@app.command()
@key_argument
@click.option("--message", "-m", help="Default: the one that `git revert` would write.")
@json_option
def revert(key: str, message: str | None, as_json: bool) -> None:
    """Undo a merged ticket: on its base, or by a new ticket if a pull request merged it."""
    before = Client().ticket(key)["related"]
    ticket = act(key, "revert", message=message)
    attempt, made = ticket["attempt"], ", ".join(k for k in ticket["related"] if k not in before)
    if attempt["reverted_as"]:
        said = f"Reverted {ticket['key']} on {attempt['base']} as {attempt['reverted_as'][:10]}."
    else:
        said = f"{attempt['base']} takes pull requests, so {made} has the revert. Merge that."
    show(ticket, as_json, lambda _: said)


@app.command()
@key_argument
@click.option("--wont-do", is_flag=True, help="Close the ticket too, as Won't do.")
@json_option
def abandon(key: str, wont_do: bool, as_json: bool) -> None:
    """End the attempt and remove its worktree. Its work is saved first, or else it stays."""
    if joined := (Client().ticket(key)["attempt"] or {}).get("joined"):
        note(f"This also ends what has joined its worktree: {', '.join(joined)}.")
    ticket = act(key, "abandon", wont_do=wont_do)
    key, attempt = ticket["key"], ticket["attempt"]
    if attempt["problem"]:
        stays = f"The attempt has ended, but {attempt['worktree']} was not removed."
        raise Refusal("not_removed", f"{stays} {attempt['problem']['message']}")
    said = f"Removed the worktree of {key}." if attempt["commit"] else f"Abandoned {key}."
    way_back = f" `towline restore {key}` brings it back." * ("restore" in ticket["actions"])
    show(ticket, as_json, lambda _: said + way_back)


@app.command()
@key_argument
@click.option("--attempt", type=int, help="Its number. Default: the latest.")
@json_option
def restore(key: str, attempt: int | None, as_json: bool) -> None:
    """Bring back a worktree that was removed or has gone missing."""
    ticket = until_set_up(Client(), act(key, "restore", attempt=attempt))
    show(ticket, as_json, lambda t: f"Restored {t['key']}.\n{t['attempt']['worktree']}")


def _naming_the_way_out(key: str, action: str, ways: dict[str, str], **options: object) -> Json:
    try:
        return act(key, action, **options)
    except Refusal as refusal:
        refusal.message += ways.get(refusal.code, "").format(key=key.upper())
        raise
