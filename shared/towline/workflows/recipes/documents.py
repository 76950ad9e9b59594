"""Reads a swarm, a schedule or a trigger into a workflow.

Its prompts are written out in it, so whoever accepts it has seen all that it will do, and a change
to a template is a change to the workflow.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from towline.definitions.library import TERMINAL, Launch, Library, naming_the_file, sound
from towline.errors import Invalid, NotFound
from towline.protocol.recipe_files import Found
from towline.protocol.recipes import GATE_SECONDS, Schedule, Swarm, Trigger, fill, workflow_name
from towline.protocol.trust import visible
from towline.workflows.nodes.on.schedule import five_fields

Nodes = dict[str, dict[str, Any]]
Values = Mapping[str, str]

_CRON_LINES = {
    "none": "{0.minute} {0.hour} {0.day} {0.month} *",
    "hourly": "{0.minute} * * * *",
    "daily": "{0.minute} {0.hour} * * *",
    "weekdays": "{0.minute} {0.hour} * * mon-fri",
    "weekly": "{0.minute} {0.hour} * * {0:%w}",
    "monthly": "{0.minute} {0.hour} {0.day} * *",
}


def document_for(library: Library, found: Found, values: Values) -> dict[str, Any]:
    """A fault names its line in that file."""
    match recipe := found.recipe:
        case Swarm():
            starts, nodes = Nodes(), _of_swarm(library, found, values)
        case Schedule():
            starts, nodes = _when(found, recipe), _of_schedule(library, found, recipe, values)
        case Trigger():
            starts = {"spawned": _node("on.spawn")} if recipe.on == "agent_idle" else {}
            nodes = _of_trigger(
                recipe.model_copy(update={"variables": {**recipe.variables, **values}})
            )
        case _:
            raise Invalid(found.problem)
    kind, first = found.file.kind, [*nodes][:1]
    starts = {name: one | {"next": first} for name, one in (starts | _by_hand()).items()}
    return {
        "name": workflow_name(kind, found.name),
        "title": f"{kind.capitalize()} {found.name}",
        "description": recipe.description,
        "nodes": starts | nodes,
    }


def launch_for(library: Library, found: Found, values: Values) -> Launch:
    """Of a template or an agent definition."""
    if found.recipe is None:
        raise Invalid(found.problem)
    with _at(found, "template"):
        return library.launch(found.recipe, values)


def cron_of(schedule: Schedule) -> tuple[str, datetime | None]:
    """And the time before which it does not run. Cron knows only whole minutes."""
    if (start := schedule.start_at) is None:
        return schedule.cron, None
    zone = ZoneInfo(schedule.timezone)
    start = start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone)
    if _is_once(schedule):
        start = (start.astimezone(UTC) + timedelta(seconds=59)).astimezone(zone)
    start = start.replace(second=0, microsecond=0)
    return schedule.cron or _CRON_LINES[schedule.recurrence].format(start), start


def _is_once(schedule: Schedule) -> bool:
    return schedule.recurrence == "none" and not schedule.cron


def _when(found: Found, schedule: Schedule) -> Nodes:
    cron, start = cron_of(schedule)
    try:
        five_fields(cron)
    except ValueError as error:
        raise Invalid(found.fault(("cron",), f"It {error}.")) from error
    timing = {"cron": cron, "zone": schedule.timezone, "start": start and start.isoformat()}
    due = _node("on.schedule", **timing, once=_is_once(schedule), one_at_a_time=True)
    return {"due": due} if schedule.enabled else {}


def _of_schedule(library: Library, found: Found, schedule: Schedule, values: Values) -> Nodes:
    what = schedule.trigger
    values = {**what.vars, **values}
    with _at(found, "trigger", "name"):
        if what.type == "swarm_def":
            swarm = library.find("swarm", what.name)
            with naming_the_file(swarm):
                return _of_swarm(library, swarm, values)
        launch = Launch(what.agent, fill(what.prompt, values))
        if what.type == "agent_def":
            launch = library.launch(sound(library.find("agent", what.name)), values)
    name = _literal(schedule.agent_name or schedule.name)
    terminals = [_terminal(schedule.name, launch)] if launch.agent == TERMINAL else []
    agent = _spawn(None if terminals else launch, name, terminals, in_checkout=schedule.root)
    return {"agent": agent}


def _of_swarm(library: Library, found: Found, values: Values) -> Nodes:
    """In each worktree, the first agent has it, and the others join."""
    if not isinstance(swarm := found.recipe, Swarm):
        raise Invalid(found.problem)
    seats: list[tuple[Launch | None, str, str]] = []
    terminals = []
    for place, entry in enumerate(swarm.roster):
        with _at(found, "roster", place, "agent_def"):
            launch = library.launch(sound(library.find("agent", entry.agent_def)), values)
        stem = _literal(f"{swarm.name[:40]}-{entry.agent_def[:40]}")
        for number in range(entry.quantity):
            if launch.agent == TERMINAL:
                terminals.append(_terminal(entry.role or entry.agent_def, launch))
            else:
                seats.append((launch, f"{stem}-{{{{steps.each.index}}}}-{number}", entry.role))
    terminals += [{"title": "Shell"}] * swarm.include_terminal
    pattern = swarm.worktree_template or f"{swarm.name}-{{index}}"
    names = [pattern.replace("{index}", str(index)) for index in range(swarm.worktree_count)]
    nodes = {"each": _node("flow.each", items=[*map(_literal, names)])}
    for place, (seat, name, role) in enumerate(seats or [(None, "{{steps.each.item}}", "")], 1):
        own = {"branch": "{{steps.each.item}}"}
        where = own if place == 1 else {"worktree": "{{steps.agent_1.key}}"}
        agent = _spawn(seat, name, terminals if place == 1 else [], **where)
        nodes[f"agent_{place}"] = agent | {"title": visible(" ".join(role.split()))[:100]}
    _chain(nodes)["next"] = "each"
    nodes["each"]["next"] = {"item": "agent_1"}
    return nodes


def _of_trigger(trigger: Trigger) -> Nodes:
    """By hand, a git gate runs its commands alone."""
    nodes, is_idle = Nodes(), trigger.on == "agent_idle"
    for step in trigger.steps():
        if is_idle:
            nodes[f"idle_{step.number}"] = _node("agent.wait")
        if step.script:
            title = visible(" ".join(step.command.split()))[:100]
            codes = {"ok": step.expected} if step.expected else None
            gate = _node("command.run", command=step.script, codes=codes, time_limit=GATE_SECONDS)
            nodes[step.gate] = gate | {"title": title, "retries": step.retries, "retry_after": "1s"}
        if step.text and is_idle:
            nodes[f"inject_{step.number}"] = _node("agent.send", text=_literal(step.text))
    if nodes:
        _chain(nodes)
    return nodes


def _spawn(
    launch: Launch | None, name: str, terminals: list[Any], **where: object
) -> dict[str, Any]:
    agent, prompt, _, model, permissions = launch or Launch(None)
    who = {"agent": agent and _literal(agent), "model": model, "permissions": permissions}
    return _node(
        "agent.spawn", name=name, **who, **where, terminals=terminals, prompt=_literal(prompt)
    )


def _terminal(title: str, launch: Launch) -> dict[str, str]:
    return {"title": _literal(title), "command": _literal(launch.command)}


def _by_hand() -> Nodes:
    return {"by_hand": _node("on.manual")}


def _node(kind: str, **settings: object) -> dict[str, Any]:
    return {"kind": kind, "with": {name: value for name, value in settings.items() if value}}


def _chain(nodes: Nodes) -> dict[str, Any]:
    """Returns the last."""
    for name, following in pairwise(nodes):
        nodes[name]["next"] = following
    return [*nodes.values()][-1]


def _literal(text: str) -> str:
    """So that the engine takes no braces in it for a reference."""
    return re.sub(
        r"(\{\{+)(\}*)", lambda found: f"{{{{ '{found[1]}' }}}}" + "{{ '}' }}" * len(found[2]), text
    )


@contextmanager
def _at(found: Found, *keys: str | int) -> Iterator[None]:
    """What is wrong with a file that another names is a fault at that line."""
    try:
        yield
    except (Invalid, NotFound) as error:
        raise Invalid(found.fault(keys, str(error))) from error
