"""Prints docs/cli-reference.md, from the commands themselves. Fails if one lacks its help."""

import inspect
import sys
import textwrap

import click
from pages import print_table, prose

from towline_cli.index import ALIASES, HEADINGS
from towline_cli.main import load

_PREFACE = """\
# Commands

`make types` writes this page, and `towline COMMAND --help` says the same.
[The command line](cli.md) has what holds for all of them, such as `--json`."""


def _print_help(text: str) -> None:
    for paragraph in filter(None, inspect.cleandoc(text).split("\n\n")):
        if paragraph.startswith("\b"):  # Click's mark for lines that are not to be wrapped.
            print(f"\n```\n{textwrap.dedent(paragraph[2:])}\n```")
        else:
            print(f"\n{prose(paragraph)}")


def _print_command(name: str, command: click.Command, parent: click.Context) -> None:
    context = click.Context(command, parent, name)
    is_group = isinstance(command, click.Group)
    arguments = [piece for one in command.params for piece in one.get_usage_pieces(context)]
    options = [one for one in command.params if isinstance(one, click.Option) and not one.hidden]
    bare = [one.opts[-1] for one in options if not one.help]
    if bare or not command.help:
        sys.exit(f"`{context.command_path}` has no help for {', '.join(bare) or 'itself'}.")
    level = "###" if parent.parent is None else "####"
    print(f"\n{level} `{context.command_path}`")
    if arguments:
        print(f"\n`{context.command_path} {' '.join(arguments)}`")
    _print_help(command.help)
    records = (one.get_help_record(context) for one in options if one.name != "as_json")
    print_table(("Option", ""), ((f"`{flags}`", about) for flags, about in filter(None, records)))
    _print_help(command.epilog or "")
    for below, one in command.commands.items() if is_group else ():
        if not one.hidden:
            _print_command(below, one, context)


print(_PREFACE)
print_table(
    ("For", "Commands"),
    (
        (heading, ", ".join(f"[`{name}`](#towline-{name})" for name in listed))
        for heading, listed in HEADINGS.items()
    ),
)
root = click.Context(click.Group(), info_name="towline")
for heading, listed in HEADINGS.items():
    print(f"\n## {heading}")
    for name in listed:
        _print_command(name, load(name), root)
print("\n## Other names")
print_table(("Name", "Stands for"), ((f"`{name}`", f"`{ours}`") for name, ours in ALIASES.items()))
