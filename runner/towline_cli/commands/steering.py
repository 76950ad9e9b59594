"""Holding up an agent, letting it go on, and changing how it works."""

from pathlib import Path

import click

from towline_cli.client import Client
from towline_cli.commands.agent import act, act_on_each, mode_option, permissions_option
from towline_cli.commands.trust import owners_home
from towline_cli.output import Json, json_option, key_argument, plural, show, table
from towline_runner.errors import Refusal

app = click.Group()


@app.command()
@click.argument("key", required=False)
@click.option("--all", "every", is_flag=True, help="Every agent at work on this machine.")
@json_option
def suspend(key: str | None, every: bool, as_json: bool) -> None:
    """Freeze an agent and every process that it started."""
    _one_or_all("suspend", "Suspended", key, every, ("working", "needs_you"), as_json)


@app.command()
@click.argument("key", required=False)
@click.option("--all", "every", is_flag=True, help="Every suspended agent on this machine.")
@json_option
def resume(key: str | None, every: bool, as_json: bool) -> None:
    """Let an agent go on: after a suspension, a pause, a failure, a stop or a reboot."""
    _one_or_all("resume", "Resumed", key, every, ("suspended",), as_json)


def _one_or_all(
    action: str, done: str, key: str | None, every: bool, statuses: tuple[str, ...], as_json: bool
) -> None:
    if bool(key) == every:
        raise click.UsageError("Name one ticket, or use --all.")
    if key:
        show(act(key, action), as_json, lambda ticket: f"{done} {ticket['key']}.")
        return
    here = Client().runner
    keys = act_on_each(action, lambda one: one["runner"] == here and one["status"] in statuses)
    show(keys, as_json, lambda _: f"{done} {', '.join(keys) or 'no agent'}.")


@app.command()
@key_argument
@click.option("--model", metavar="NAME", help="As the agent names it.")
@permissions_option
@mode_option
@click.option("--agent", metavar="NAME", help="Another one, which gets the ticket and a recap.")
@json_option
def configure(key: str, as_json: bool, **settings: str | None) -> None:
    """Change a session's model, permissions, mode or agent."""

    def describe(ticket: Json) -> str:
        state = ticket["session"]["state"]
        return table(
            (name, state[name] or "-") for name in ("agent", "mode", "model", "permissions")
        )

    show(act(key, "configure", **settings), as_json, describe)


@app.command()
@click.option("--revoke", metavar="TEXT", help="Take back those that hold this text.")
@json_option
def approvals(revoke: str | None, as_json: bool) -> None:
    """List what agents may always do on this machine, in each project."""
    from towline_runner.trust.approvals import Approvals

    store = Approvals(owners_home())
    kept = store.all()
    found = [
        {"repository": repository, "rule": rule}
        for repository, rules in kept.items()
        for rule in rules
        if revoke is None or revoke in rule
    ]
    if revoke is None:
        rows = [(one["repository"], one["rule"]) for one in found]
        show(
            found,
            as_json,
            lambda _: (
                table(rows, ("REPOSITORY", "RULE"), whole=True) or "Nothing is approved for good."
            ),
        )
        return
    if not found:
        raise Refusal("not_found", f'No approval holds "{revoke}". See `towline approvals`.')
    for repository, rules in kept.items():
        store.keep(Path(repository), [rule for rule in rules if revoke not in rule])
    show(found, as_json, lambda _: f"Revoked {plural(len(found), 'approval')}.")
