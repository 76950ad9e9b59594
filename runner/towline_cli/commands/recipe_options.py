"""The options of each kind's `create`, and the file that they come to."""

from collections.abc import Callable
from typing import Any, NamedTuple

import click
from click import option

from towline_cli.commands.agent import permissions_option
from towline_cli.commands.recipe_files import var_option
from towline_cli.output import Json

_ROSTER = "AGENT_DEF[:ROLE][:N]"


class Composer(NamedTuple):
    compose: Callable[[Json], str]
    options: list[Any]


def _yaml(settings: Json) -> str:
    import yaml

    first = {key: settings[key] for key in ("name", "description") if key in settings}
    return yaml.safe_dump(first | settings, sort_keys=False, allow_unicode=True, width=100)


def _template(given: Json) -> str:
    body = given.pop("body", "")
    return f"---\n{_yaml(given)}---\n{body}\n"


def _agent(given: Json) -> str:
    return _yaml(given | ({"tags": list(given["tags"])} if "tags" in given else {}))


def _swarm(given: Json) -> str:
    def entry(text: str) -> Json:
        name, role, quantity, *more = *text.split(":"), "", ""
        if role.isdecimal() and not quantity:
            role, quantity = "", role
        if any(more) or not (quantity or "1").isdecimal():
            message = f'"{text}" is not {_ROSTER}, such as auditor:2 or auditor:review:2.'
            raise click.BadParameter(message, param_hint="--roster")
        return {"agent_def": name, "role": role or name, "quantity": int(quantity or 1)}

    return _yaml(given | {"roster": [entry(text) for text in given.get("roster", ())]})


def _schedule(given: Json) -> str:
    from tzlocal import get_localzone_name

    chosen = [key for key in ("inline_prompt", "agent_def", "swarm_def") if key in given]
    if len(chosen) != 1 or ("agent" in given and chosen != ["inline_prompt"]):
        raise click.UsageError("Give one of --agent-def, --swarm, and --prompt with its --agent.")
    named = "prompt" if chosen == ["inline_prompt"] else "name"
    more: Json = {key: given.pop(key) for key in ("agent", "vars") if key in given}
    trigger: Json = {"type": chosen[0], named: given.pop(chosen[0]), **more}
    root = given.pop("in_checkout", False)
    place = {"root": root} if root else {"root": root, "agent_name": given["name"]}
    zone = {"timezone": given.get("timezone") or get_localzone_name() or "UTC"}
    return _yaml(given | zone | place | {"trigger": trigger})


def _trigger(given: Json) -> str:
    retries = {"max_retries": given.pop("max_retries")} if "max_retries" in given else {}
    gates = [{"gate": {"run": run}, **retries} for run in given.pop("gates", ())]
    texts = [{"inject": text} for text in given.pop("texts", ())]
    values = {"variables": given.pop("vars")} if "vars" in given else {}
    return _yaml(given | values | {"sequence": [*gates, *texts]})


_RECURRENCES = click.Choice(["none", "hourly", "daily", "weekdays", "weekly", "monthly"])
_EVENTS = click.Choice(["agent_idle", "pre_commit", "pre_push"])
_command_option = option("--command", metavar="TEXT", help="For the agent `terminal`.")

COMPOSERS = {
    "template": Composer(
        _template,
        [
            option("--body", metavar="TEXT", help="The prompt, with any {{VARIABLES}}."),
            option("--agent", metavar="NAME", help="Who gets the prompt. Default: the project's."),
            _command_option,
        ],
    ),
    "agent": Composer(
        _agent,
        [
            option("--agent", "agent_type", metavar="NAME", help="Default: claude."),
            option("--template", metavar="NAME", help="Its prompt."),
            option("--prompt", "inline_prompt", metavar="TEXT", help="In place of a template."),
            _command_option,
            option("--model", metavar="NAME", help="Default: the agent's own."),
            permissions_option,
            option("--tag", "tags", metavar="TAG", multiple=True, help="A word to file it under."),
        ],
    ),
    "swarm": Composer(
        _swarm,
        [
            option(
                "--roster",
                metavar=_ROSTER,
                multiple=True,
                help="Who works in each worktree, and how many of them.",
            ),
            option("--worktrees", "worktree_count", type=click.IntRange(1), help="Default: 1."),
            option("--worktree-template", metavar="TEXT", help="Their names, with {index}."),
            option("--include-terminal", is_flag=True, help="Open a shell in each."),
        ],
    ),
    "schedule": Composer(
        _schedule,
        [
            option("--start-at", metavar="TIME", help="Its first, such as 2030-01-31T09:00."),
            option("--recurrence", type=_RECURRENCES, help="Default: none, which is once."),
            option("--cron", metavar="LINE", help="In place of a recurrence."),
            option("--timezone", metavar="ZONE", help="Default: this machine's."),
            option("--prompt", "inline_prompt", metavar="TEXT", help="What it starts."),
            option("--agent", metavar="NAME", help="For the prompt. Default: claude."),
            option("--agent-def", metavar="NAME", help="In place of a prompt."),
            option("--swarm", "swarm_def", metavar="NAME", help="In place of a prompt."),
            var_option,
            option("--in-checkout", is_flag=True, help="And not in a new worktree each time."),
        ],
    ),
    "trigger": Composer(
        _trigger,
        [
            option("--on", type=_EVENTS, help="When it runs."),
            option("--gate", "gates", metavar="COMMAND", multiple=True, help="It must pass."),
            option("--retries", "max_retries", type=click.IntRange(1), help="For each gate."),
            option(
                "--inject",
                "texts",
                metavar="TEXT",
                multiple=True,
                help="Sent after the gates, one for each turn.",
            ),
            var_option,
        ],
    ),
}
