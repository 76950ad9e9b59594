"""What agents have spent."""

import click

from towline_cli.client import Client, segment
from towline_cli.commands.project import chosen_projects
from towline_cli.output import Json, json_option, show, table

app = click.Group()

_BAR_CELLS = 30
_TICKETS = 5
_PM = "PM"


@app.command()
@click.option("--project", metavar="KEY", help="Default: the one you are in, or all; and the PM.")
@click.option(
    "--days", type=click.IntRange(1, 400), default=14, show_default=True, help="How far back."
)
@json_option
def usage(project: str | None, days: int, as_json: bool) -> None:
    """Chart the tokens and money that agents have spent each day."""
    client = Client()
    keys = [*chosen_projects(client, project), *[_PM] * (project is None)]
    read = (client.get(f"projects/{segment(key)}/usage?days={days}") for key in keys)
    histories = [one for one in read if project or one["project"] != _PM or one["costliest"]]
    show(histories, as_json, lambda _: "\n\n".join(map(_chart, histories)) or "No projects yet.")


def _chart(history: Json) -> str:
    most = max(_tokens(day["total"]) for day in history["days"]) or 1
    rows = [
        (day["day"], *_figures(day["total"]), "█" * -(-_BAR_CELLS * _tokens(day["total"]) // most))
        for day in history["days"]
    ]
    budgets = [
        f"{history[f'{span}_budget']} a {span}"
        for span in ("ticket", "day")
        if history[f"{span}_budget"]
    ]
    heading = f"{history['project']}, with {' and '.join(budgets) or 'no budget'}"
    chart = f"{heading}\n{table([*rows, ('In all', *_figures(history['total']), '')])}"
    tickets = [
        (one["key"], *_shown(one["tokens"], one["cost_usd"]), one["title"])
        for one in history["costliest"][:_TICKETS]
    ]
    return f"{chart}\n\nCostliest tickets\n{table(tickets)}" if tickets else chart


def _figures(spent: Json) -> tuple[str, str]:
    return _shown(_tokens(spent), spent["cost_usd"])


def _shown(tokens: int, dollars: float) -> tuple[str, str]:
    return f"{tokens:>13,} tokens", f"${dollars:,.2f}".rjust(9)


def _tokens(spent: Json) -> int:
    return int(spent["input_tokens"] + spent["output_tokens"])
