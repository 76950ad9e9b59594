"""The comments on a document."""

from textwrap import indent

import click

from towline_cli.client import Client
from towline_cli.commands.doc_options import document_path, when
from towline_cli.editor import edited
from towline_cli.output import Json, json_option, key_argument, one_line, show

app = click.Group()


@app.command()
@key_argument
@click.option("--all", "with_resolved", is_flag=True, help="The resolved ones too.")
@json_option
def comments(key: str, with_resolved: bool, as_json: bool) -> None:
    """Print a document's open threads."""
    every = Client().get(document_path(key, "comments"))["threads"]
    threads = [one for one in every if with_resolved or not one["resolved"]]
    text = "\n\n".join(map(_describe, threads)) or "No open threads."
    show(threads, as_json, lambda _: text, paged=True)


@app.command()
@key_argument
@click.argument("text", required=False)
@click.option("--on", "quote", metavar="PASSAGE", help="What it is about, exactly as written.")
@click.option("--reply", "thread", type=int, metavar="THREAD", help="Answer this thread.")
@json_option
def comment(
    key: str, text: str | None, quote: str | None, thread: int | None, as_json: bool
) -> None:
    """Comment on a document. Without TEXT, it opens $EDITOR."""
    client, path = Client(), document_path(key, "comments")
    about = {"anchor": {"quote": quote} if quote else None, "thread": thread}
    if text is None:
        with edited("") as written:
            made = client.post(path, text=written, **about)
    else:
        made = client.post(path, text=text, **about)
    show(made, as_json, lambda _: f"Commented in thread {made['thread']} of {key.upper()}.")


@app.command()
@key_argument
@click.argument("thread", type=click.IntRange(1))
@click.option("--undo", is_flag=True, help="Open it again.")
@json_option
def resolve(key: str, thread: int, undo: bool, as_json: bool) -> None:
    """End a thread."""
    done = Client().call("PATCH", document_path(key, f"comments/{thread}"), {"resolved": not undo})
    show(done, as_json, lambda _: f"Thread {done['thread']} is {'open' if undo else 'resolved'}.")


def _describe(thread: Json) -> str:
    heading, anchor = f"Thread {thread['thread']}", thread["anchor"]
    if anchor:
        heading += f' on "{one_line(anchor["cells"] or anchor["quote"])}"'
    if thread["resolved"]:
        heading += " (resolved)"
    elif anchor and not thread["place"]:
        heading += " (no longer there)"
    said = (
        f"  {one_line(one['author'])}, {when(one['written_at'])}:\n{indent(one['text'], '    ')}"
        for one in thread["comments"]
    )
    return "\n".join([heading, *said])
