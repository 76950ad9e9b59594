"""Text that begins with a dash, such as "- do this", which Click would take for an option."""

import re
from itertools import islice
from typing import Any

import click

_SHAPE_OF_AN_OPTION = re.compile(r"--?[^\W\d][\w-]*(=.*)?", re.DOTALL)


class TakesDashes(click.Group):
    """For what might be either, it says how to give it as text."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            params = error.ctx.command.params if error.ctx else []
            if error.possibilities or not any(isinstance(one, click.Argument) for one in params):
                raise
            advice = "If it is text, put `--` before it, after all options."
            raise click.UsageError(f"{error.message} {advice}", error.ctx) from error


def shield_texts(command: click.Command, args: list[str]) -> list[str]:
    """Puts the arguments behind `--`, if one has a dash and cannot be meant as an option."""
    if isinstance(command, click.Group):
        below = command.commands.get(args[0]) if args else None
        return [args[0], *shield_texts(below, args[1:])] if below else args
    if command.context_settings.get("ignore_unknown_options"):  # It takes any such text itself.
        return args
    values = {
        name: 0 if one.is_flag or one.count else one.nargs
        for one in command.params
        if isinstance(one, click.Option)
        for name in (*one.opts, *one.secondary_opts)
    }
    options, texts, rest, is_needed = list[str](), list[str](), iter(args), False
    for arg in rest:
        if arg == "--":
            texts += rest
        elif arg in values:
            options += [arg, *(given := list(islice(rest, values[arg])))]
            if len(given) < values[arg]:
                return options  # Click says what is missing.
        elif arg == "-" or not arg.startswith("-"):
            texts.append(arg)
        elif _may_be_an_option(arg, values):
            options.append(arg)
        else:
            texts.append(arg)
            is_needed = True
    return [*options, "--", *texts] if is_needed else args


def _may_be_an_option(arg: str, values: dict[str, int]) -> bool:
    """Also one that was quoted with its value, or a short one that is joined to it."""
    return (
        bool(_SHAPE_OF_AN_OPTION.fullmatch(arg) or values.get(arg[:2])) or arg.split()[0] in values
    )
