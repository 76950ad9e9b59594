"""The `towline` command. Only the command that runs is imported; `index.py` lists them all."""

import gc
import sys
from importlib import import_module

import click

from towline_cli.dashes import TakesDashes, shield_texts
from towline_cli.index import ALIASES, COMMANDS, HEADINGS
from towline_cli.output import note
from towline_cli.surroundings import is_in_an_agents_session
from towline_runner.errors import Refusal

_OBJECTS_PER_COLLECTION = 20_000

Resolved = tuple[str | None, click.Command | None, list[str]]


def load(name: str) -> click.Command:
    places, summary = COMMANDS[name]
    found = [_find(place) for place in places.split()]
    if len(found) > 1:
        merged = {key: command for group in found for key, command in group.commands.items()}
        return click.Group(name, merged, help=found[0].help or f"{summary}.")
    return found[0] if found[0].name else found[0].commands[name]


def _find(place: str) -> click.Group:
    module, _, attribute = place.partition(":")
    found: click.Group = getattr(
        import_module(f"towline_cli.commands.{module}"), attribute or "app"
    )
    return found


class _Index(TakesDashes):
    """Holds an empty stand-in for each command: enough for help, completion and suggestions."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Resolved:
        if ours := ALIASES.get(args[0]):
            args = [*ours.split(), *args[1:]]
        name, _, rest = super().resolve_command(ctx, args)
        if name is None:
            return None, None, rest
        command = load(name)
        if ctx.resilient_parsing:
            from towline_cli.completing import teach

            teach(command, name)
            return name, command, rest
        return name, command, shield_texts(command, rest)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, listed in HEADINGS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), listed[name][1]) for name in listed])
        with formatter.section("Other names"):
            formatter.write_dl([(name.ljust(width), ours) for name, ours in ALIASES.items()])


@click.group(
    cls=_Index,
    commands=[click.Command(name, short_help=summary) for name, (_, summary) in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="towline", message="%(package)s %(version)s")
def app() -> None:
    """Takes a ticket to a merged change, through your own coding agents.

    Begin with `towline project add`, or look around with `towline demo`.
    KEY is a ticket's key, such as APP-12.
    """


class _AgentsCommands(TakesDashes):
    """The user's commands stand behind its own, unlisted, so that each can say why it refuses."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Resolved:
        if args[0] in COMMANDS | ALIASES and args[0] not in self.commands:
            return app.resolve_command(ctx, args)
        return super().resolve_command(ctx, shield_texts(self, args))


def _for_an_agent() -> click.Group:
    own = _find("inside")
    return _AgentsCommands(
        commands=own.commands,
        help=own.help,
        params=app.params,
        context_settings=app.context_settings,
    )


def main() -> None:
    # Imports and large answers make many objects and little garbage.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        (_for_an_agent() if is_in_an_agents_session() else app)(prog_name="towline")
    except Refusal as refusal:
        unnamed = [f"\n  {path}" for path in refusal.files if path not in refusal.message]
        note(f"towline: {refusal.message}{''.join(unnamed)}")
        sys.exit(1)
