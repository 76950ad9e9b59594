"""Documents: writing, finding and linking them, their versions, and their folder."""

import sys
from base64 import b64encode
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import click

from towline_cli.client import Client, with_query
from towline_cli.commands.doc_options import (
    document_path,
    project_key,
    ticket_option,
    version_option,
    warn,
    when,
)
from towline_cli.commands.project import project_option
from towline_cli.editor import edited
from towline_cli.output import Json, json_option, key_argument, note, one_line, show, table
from towline_cli.saving import force_option, refuse_other_format, save_download, to_option
from towline_cli.screen import is_interactive
from towline_cli.typed import read_bytes, read_text
from towline_runner.errors import Refusal

app = click.Group(help="Write, find and discuss documents. KEY is a document's, such as APP-D3.")

_TYPES = {".md": "doc", ".markdown": "doc", ".txt": "doc"} | dict.fromkeys(
    (".xlsx", ".csv", ".tsv"), "sheet"
)


@app.command("list")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@project_option
@click.option("--ticket", metavar="KEY", help="Only those that are linked to it.")
@click.option("--deleted", is_flag=True, help="The deleted ones instead.")
@click.option(
    "--limit", type=click.IntRange(1), default=100, show_default=True, help="The most to list."
)
@json_option
def list_(
    words: tuple[str, ...],
    project: str | None,
    ticket: str | None,
    deleted: bool,
    limit: int,
    as_json: bool,
) -> None:
    """List documents, the last changed first. With words, those that hold them all."""
    client = Client()
    scope = {"ticket": ticket} if ticket else {"project": project_key(client, project)}
    path = with_query("documents", q=" ".join(words), deleted=deleted, **scope)
    found = list(islice(client.each(path), limit + 1))

    def row(one: Json) -> tuple[str, ...]:
        about = filter(None, (one["title"], " ".join(one["links"]), one["excerpt"]))
        return one["key"], one["type"], when(one["updated_at"]), one_line(" · ".join(about))

    nothing = "No document matches." if words or deleted else "No documents. See `towline doc add`."
    headings = ("KEY", "TYPE", "CHANGED", "TITLE")
    show(found[:limit], as_json, lambda shown: table(map(row, shown), headings) or nothing)
    if len(found) > limit:
        note("There are more. Add words, or raise --limit.")


@app.command()
@click.argument("title")
@project_option
@click.option("--text", help="Its Markdown. On a terminal, the default is to open $EDITOR.")
@click.option("--file", type=click.File("rb"), help="Take its Markdown from here. - for stdin.")
@ticket_option
@json_option
def add(
    title: str,
    project: str | None,
    text: str | None,
    file: BinaryIO | None,
    tickets: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a new doc."""
    client = Client()
    new = {"project": project_key(client, project, tickets), "title": title, "links": tickets}
    if text is None and file is None and is_interactive():
        with edited(f"# {title}\n\n") as written:
            made = client.post("documents", text=f"{written}\n", **new)
    else:
        made = client.post("documents", text=text, data=file and _base64_of(file), **new)
    show(made, as_json, lambda _: f"Created {made['key']}: {made['title']}")


@app.command("import")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.File("rb", lazy=True)
)
@project_option
@ticket_option
@json_option
def import_(
    files: tuple[BinaryIO, ...], project: str | None, tickets: tuple[str, ...], as_json: bool
) -> None:
    """Make a document of each file, named as the file is."""
    client, made = Client(), list[Json]()
    given = {"project": project_key(client, project, tickets), "links": tickets}
    for file in files:
        path = Path(file.name)
        try:
            if (kind := _TYPES.get(path.suffix.lower())) is None:
                raise Refusal("invalid", f"Towline takes {', '.join(_TYPES)}.")
            new = {"title": path.stem[:200], "type": kind, "data": _base64_of(file)}
            made.append(client.post("documents", **new, **given))
        except Refusal as refusal:
            so_far = f" Made so far: {', '.join(one['key'] for one in made)}." if made else ""
            raise Refusal(refusal.code, f"{path}: {refusal.message}{so_far}") from refusal
    show(made, as_json, lambda _: "\n".join(f"Created {o['key']}: {o['title']}" for o in made))


@app.command("show")
@key_argument
@version_option
@json_option
def show_(key: str, version: int | None, as_json: bool) -> None:
    """Print a doc's Markdown."""
    client = Client()
    document = client.get(document_path(key))
    revision = version or document["revision"]
    document |= client.get(with_query(document_path(key, "text"), revision=revision))
    show(document, as_json, lambda _: document["text"].removesuffix("\n"), paged=True)
    warn(document)


@app.command()
@key_argument
@click.option(
    "--file", type=click.File("rb"), help="Instead of $EDITOR: the new text. - for stdin."
)
@click.option("--base", type=click.IntRange(1), help="The version that the file was made from.")
@click.option(
    "--keep",
    type=click.Choice(["mine", "theirs", "both"]),
    help="For lines that someone else has changed too.",
)
@json_option
def edit(
    key: str, file: BinaryIO | None, base: int | None, keep: str | None, as_json: bool
) -> None:
    """Edit a doc in $EDITOR. What others save meanwhile is merged in."""
    client, path = Client(), document_path(key, "text")
    if file:
        text = read_text(file)
        base = base or client.get(document_path(key))["revision"]
        saved = client.post(path, base=base, text=text, keep=keep)
    else:
        if not is_interactive():
            raise Refusal("no_terminal", "An editor needs a terminal. Give the text with --file.")
        old = client.get(with_query(path, revision=base))
        with edited(text := old["text"]) as written:
            # The editor's text comes without the space around it.
            whole = text.replace(text.strip(), written, 1) if text.strip() else f"{written}\n"
            try:
                saved = client.post(path, base=old["revision"], text=whole, keep=keep)
            except Refusal as refusal:
                if refusal.code == "conflict":
                    refusal.message += (
                        f" Settle it with `towline doc edit {key} --base {old['revision']} "
                        "--keep mine|theirs|both --file FILE`."
                    )
                raise
    merged = ", with what others have changed meanwhile" if saved["merged"] else ""
    show(saved, as_json, lambda _: f"{key.upper()} is at version {saved['revision']}{merged}.")


@app.command()
@key_argument
@click.argument("text", required=False)
@click.option("--section", metavar="HEADING", help="At the end of this section.")
@click.option(
    "--image", type=click.File("rb"), help="Add this image, with TEXT as its description."
)
@json_option
def append(
    key: str, text: str | None, section: str | None, image: BinaryIO | None, as_json: bool
) -> None:
    """Add text to the end of a doc. - reads it from standard input."""
    client = Client()
    if image:
        name = Path(image.name).name[-200:]
        kept = client.post(document_path(key, "images"), name=name, data=_base64_of(image))
        text = f"![{text or ''}]({kept['address']})"
    elif text is None:
        raise click.UsageError("Give TEXT, or --image.")
    new = read_text(sys.stdin.buffer) if text == "-" else text
    saved = client.post(document_path(key, "edits"), edits=[{"new": new, "section": section}])
    show(saved, as_json, lambda _: f"{key.upper()} is at version {saved['revision']}.")


@app.command()
@key_argument
@version_option
@to_option
@force_option
@json_option
def export(key: str, version: int | None, to: str | None, force: bool, as_json: bool) -> None:
    """Save a document as a file."""
    file = Client().get(with_query(document_path(key, "file"), revision=version))
    refuse_other_format(to, Path(file["name"]).suffix.lower())
    save_download(file["name"], file["data"], to, force, as_json)


@app.command()
@key_argument
@click.argument("title")
@json_option
def rename(key: str, title: str, as_json: bool) -> None:
    """Give a document another title."""
    _change(key, as_json, "is renamed", title=title)


@app.command()
@key_argument
@click.argument("targets", metavar="TICKET_OR_PROJECT...", nargs=-1, required=True)
@json_option
def link(key: str, targets: tuple[str, ...], as_json: bool) -> None:
    """Link a document to tickets, or share it with other projects."""
    _change(key, as_json, "is linked", link=targets)


@app.command()
@key_argument
@click.argument("targets", metavar="TICKET_OR_PROJECT...", nargs=-1, required=True)
@json_option
def unlink(key: str, targets: tuple[str, ...], as_json: bool) -> None:
    """Take such links away."""
    _change(key, as_json, "is unlinked", unlink=targets)


@app.command()
@key_argument
@json_option
def delete(key: str, as_json: bool) -> None:
    """Delete a document, and its file if it has one."""
    _change(key, as_json, f"is deleted. `towline doc restore {key}` brings it back", deleted=True)


@app.command()
@key_argument
@json_option
def erase(key: str, as_json: bool) -> None:
    """Erase a deleted document for good, with its versions and comments."""
    gone = Client().call("DELETE", document_path(key))
    show(gone, as_json, lambda _: f"{gone['key']} is erased.")


@app.command()
@key_argument
@click.argument("version", type=click.IntRange(1))
@json_option
def admit(key: str, version: int, as_json: bool) -> None:
    """Let all agents read a document with text from outside, of which you have read VERSION."""
    _change(key, as_json, "is admitted", admit=version)


@app.command()
@key_argument
@click.option(
    "--limit", type=click.IntRange(1), default=50, show_default=True, help="The most to list."
)
@json_option
def history(key: str, limit: int, as_json: bool) -> None:
    """List a document's versions, newest first."""

    def row(one: Json) -> tuple[str, ...]:
        about = " · ".join(filter(None, (one["author"], one["note"])))
        return str(one["number"]), when(one["written_at"]), one_line(about)

    versions = list(islice(Client().each(document_path(key, "versions")), limit))
    show(versions, as_json, lambda _: table(map(row, versions), ("VERSION", "WHEN", "BY")))


@app.command()
@key_argument
@click.argument("version", type=click.IntRange(1), required=False)
@json_option
def restore(key: str, version: int | None, as_json: bool) -> None:
    """Make an earlier version the newest, or bring back a deleted document."""
    if version is None:
        _change(key, as_json, "is back", deleted=False)
        return
    now = Client().post(document_path(key, f"versions/{version}/restore"))
    show(now, as_json, lambda _: f"{now['key']} is as it was in version {version}.")


@app.command()
@click.argument("path", required=False, type=click.Path(file_okay=False, path_type=Path))
@project_option
@click.option("--off", is_flag=True, help="Stop using it. The files and the documents both stay.")
@click.option("--create", is_flag=True, help="Make the folder if it does not exist.")
@json_option
def folder(path: Path | None, project: str | None, off: bool, create: bool, as_json: bool) -> None:
    """Keep a project's documents as files in a folder on this machine, or show where they are."""
    client = Client()
    route = f"document-folders/{project_key(client, project)}"
    if off:
        client.call("DELETE", route)
    elif path:
        from towline_runner.machine.settings import allow_document_folder

        if not (path := path.resolve()).exists() and not create:
            raise Refusal("no_folder", f"There is no folder {path}. To make it, add --create.")
        allow_document_folder(client.home, path)
        client.finish(client.post(route, path=str(path), runner=client.runner, create=create))

    def describe(keeping: Json) -> str:
        if (kept := keeping["folder"]) is None:
            return "New documents are kept in Towline."
        left_out = (f"{name} is left out. {cause}" for name, cause in kept["left_out"].items())
        first = f"New documents are files in {kept['path']} on {kept['machine']}."
        return "\n".join(filter(None, (first, kept["problem"], *left_out)))

    show(client.get(route), as_json, describe)


def _change(key: str, as_json: bool, outcome: str, **change: object) -> None:
    document = Client().call("PATCH", document_path(key), change)
    show(document, as_json, lambda _: f"{document['key']} {outcome}.")


def _base64_of(file: BinaryIO) -> str:
    return b64encode(read_bytes(file)).decode()
