"""Finding tickets, their order of work, their files, and those that agents propose."""

from graphlib import TopologicalSorter
from itertools import islice

import click

from towline_cli.client import Client, segment, ticket_path, with_query
from towline_cli.commands.project import one_project, project_option
from towline_cli.commands.ticket import each_of
from towline_cli.commands.ticket_options import attachment_of, filter_options, keys_argument
from towline_cli.commands.ticket_text import listing
from towline_cli.output import Json, json_option, key_argument, note, show, table, words
from towline_cli.saving import force_option, save_download, to_option
from towline_runner.errors import Refusal

app = click.Group()

_PAGE_HITS = 200


@app.command()
@click.argument("words_", metavar="WORD...", nargs=-1, required=True)
@click.option("--project", metavar="APP", help="Default: all.")
@filter_options
@click.option(
    "--limit", type=click.IntRange(1), default=20, show_default=True, help="The most to list."
)
@json_option
def search(words_: tuple[str, ...], limit: int, as_json: bool, **wanted: object) -> None:
    """Find tickets by their key, title, description, labels and links, the best match first."""
    path = with_query("search", q=" ".join(words_), limit=min(limit + 1, _PAGE_HITS), **wanted)
    hits = list(islice(Client().each(path), limit + 1))
    show(hits[:limit], as_json, lambda shown: listing(shown) or "No ticket matches.")
    if len(hits) > limit:
        note("There are more. Add words, or raise --limit.")


@app.command()
@project_option
@json_option
def labels(project: str | None, as_json: bool) -> None:
    """List the labels in use, and how many tickets have each."""
    client = Client()
    show(
        client.get(f"{one_project(client, project)}/labels"),
        as_json,
        lambda found: (
            table(((str(one["count"]), one["name"]) for one in found), ("TICKETS", "LABEL"))
            or "No labels yet."
        ),
    )


@app.command()
@project_option
@filter_options
@click.option("--start", is_flag=True, help="Start each one that is unblocked.")
@click.option("--agent", metavar="NAME", help="For --start. Default: the project's.")
@json_option
def graph(
    project: str | None, start: bool, agent: str | None, as_json: bool, **wanted: object
) -> None:
    """Show the open tickets that wait or are waited for, each after those that it waits for."""
    client = Client()
    found = client.get(with_query(f"{one_project(client, project)}/graph", **wanted))
    if found["left_out"]:
        note(f"{found['left_out']} more are left out. Narrow it with --label or --parent.")
    if not start:
        show(found, as_json, lambda _: _describe_graph(found["nodes"]))
        return

    def begin(key: str) -> Json:
        client.post(ticket_path(key, "start"), agent=agent)
        return client.ticket(key)

    ready = [node["card"]["key"] for node in found["nodes"] if node["is_ready"]]
    each_of(ready, begin, as_json, lambda t: f"{t['key']} is starting.", always_list=True)
    if not ready:
        note("Nothing in the graph is unblocked and waiting to start.")


def _describe_graph(nodes: list[Json]) -> str:
    by_key = {node["card"]["key"]: node for node in nodes}
    order = TopologicalSorter({key: node["after"] for key, node in by_key.items()}).static_order()

    def row(key: str) -> tuple[str, ...]:
        card, after = by_key[key]["card"], ", ".join(by_key[key]["after"])
        state = "unblocked" if by_key[key]["is_ready"] else card["shelf"] or words(card["stage"])
        return key, state, card["title"] + (after and f"  ← {after}")

    return (
        table(map(row, order), ("KEY", "STATE", "TITLE"), whole=True)
        or "No open ticket waits for another."
    )


@app.command()
@key_argument
@click.argument("name")
@to_option
@force_option
@json_option
def download(key: str, name: str, to: str | None, force: bool, as_json: bool) -> None:
    """Save a file that is attached to a ticket."""
    client = Client()
    file = client.get(f"files/{segment(attachment_of(client.ticket(key), name)['id'])}")
    save_download(file["name"], file["data"], to, force, as_json)


@app.command()
@keys_argument
@json_option
def accept(keys: tuple[str, ...], as_json: bool) -> None:
    """Put tickets that an agent has proposed on the board."""
    _judge(keys, as_json, "is accepted", choice="accept")


@app.command()
@keys_argument
@json_option
def reject(keys: tuple[str, ...], as_json: bool) -> None:
    """Put tickets that an agent has proposed in Won't do."""
    _judge(keys, as_json, "is rejected", choice="reject")


@app.command()
@key_argument
@click.argument("original")
@json_option
def duplicate(key: str, original: str, as_json: bool) -> None:
    """Close a ticket that an agent has proposed, as a duplicate of ORIGINAL."""
    _judge((key,), as_json, f"is closed as a duplicate of {original.upper()}", text=original)


def _judge(keys: tuple[str, ...], as_json: bool, verdict: str, **answer: str) -> None:
    client = Client()

    def judge(key: str) -> Json:
        ticket = client.ticket(key)
        if ticket["shelf"] != "proposed" or not ticket["inbox"]:
            message = (
                f"{ticket['key']} is not proposed. See `towline ticket list --shelf proposed`."
            )
            raise Refusal("wrong_state", message)
        client.finish(client.post(f"inbox/{ticket['inbox'][0]['id']}/answer", **answer))
        return client.ticket(key)

    each_of(keys, judge, as_json, lambda ticket: f"{ticket['key']} {verdict}.")
