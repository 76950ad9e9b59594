"""A ticket's pull request."""

import click

from towline_cli.client import Client, ticket_path
from towline_cli.output import Json, json_option, key_argument, show, table, words

app = click.Group("pr", help="Open, update and follow a ticket's pull request.")

title_option = click.option("--title", help="Default: the ticket's.")
body_option = click.option("--body", help="Default: the ticket's, and the repository's template.")
draft_option = click.option(
    "--draft/--ready", default=None, help="As a draft, or as ready for review."
)

_CHECKS = {"unknown": "not reported yet", "none": "the repository has none"}


@app.command("open")
@key_argument
@title_option
@body_option
@draft_option
@json_option
def open_pull(key: str, as_json: bool, **text: object) -> None:
    """Commit what is left, push it, and open a pull request or update the one that is there."""
    _act("POST", key, "pull", text, as_json)


@app.command()
@key_argument
@click.option("--title", help="The new title.")
@click.option("--body", help="The new description.")
@draft_option
@json_option
def edit(key: str, as_json: bool, **text: object) -> None:
    """Change its title or description, or whether it is a draft."""
    _act("PATCH", key, "pull", text, as_json)


@app.command("show")
@key_argument
@click.option("--refresh", is_flag=True, help="Ask the forge first.")
@json_option
def show_pull(key: str, refresh: bool, as_json: bool) -> None:
    """Show its checks, reviews and mergeability."""
    if refresh:
        _act("POST", key, "pull/refresh", {}, as_json)
    else:
        show(Client().get(ticket_path(key, "pull")), as_json, _describe)


@app.command()
@key_argument
@json_option
def rerun(key: str, as_json: bool) -> None:
    """Run its failed jobs again."""
    _act("POST", key, "pull/rerun", {}, as_json)


@app.command()
@key_argument
@json_option
def hold(key: str, as_json: bool) -> None:
    """Call off a merge that is waiting."""
    _act("DELETE", key, "merge", {}, as_json)


@app.command()
@key_argument
@json_option
def close(key: str, as_json: bool) -> None:
    """Close it and delete its remote branch. The attempt goes on."""
    _act("POST", key, "pull/close", {}, as_json)


def in_brief(pull: Json) -> str:
    state = f"{pull['state']}, CI {_CHECKS.get(pull['checks'], pull['checks'])}"
    parts = (pull["url"], state if pull["state"] in ("open", "draft") else pull["state"])
    return ", ".join(filter(None, [*parts, pull["stale"] and f"stale: {pull['stale']}"]))


def _act(method: str, key: str, action: str, body: Json, as_json: bool) -> None:
    client = Client()
    given = {name: value for name, value in body.items() if value is not None}
    client.finish(client.call(method, ticket_path(key, action), given))
    show(client.get(ticket_path(key, "pull")), as_json, _describe)


def _describe(pull: Json) -> str:
    facts: list[tuple[str, str]] = [
        ("state", pull["state"]),
        ("branch", f"{pull['branch']} → {pull['base']}, at {(pull['head'] or '')[:10]}"),
        ("stale", pull["stale"]),
        ("merge", pull["merging"] or ("it conflicts" if pull["conflicts"] else "")),
        *(("review", f"{who}: {words(says)}") for who, says in pull["verdicts"].items()),
        ("CI", _CHECKS.get(pull["checks"]) or pull["checks"]),
        *(
            (f"  {one['state']}", f"{one['name']}  {one['url'] or ''}")
            for one in pull["check_list"]
        ),
    ]
    return f"{pull['title']}\n{pull['url'] or ''}\n\n{table(fact for fact in facts if fact[1])}"
