import pkgutil
import subprocess
import sys
from importlib import import_module

import click
import pytest
import yaml
from click.testing import CliRunner

from towline_cli import commands
from towline_cli.commands.recipe_options import COMPOSERS
from towline_cli.index import ALIASES, COMMANDS
from towline_cli.main import app, load


def walk(command, *path):
    yield " ".join(path), command
    for name, below in getattr(command, "commands", {}).items():
        yield from walk(below, *path, name)


def every_command():
    return {path: command for name in COMMANDS for path, command in walk(load(name), name)}


def test_every_command_that_a_module_defines_is_in_the_index():
    reached = {command.callback for command in every_command().values()}
    defined = {
        command.callback
        for module in pkgutil.iter_modules(commands.__path__)
        if module.name != "inside"
        for value in vars(import_module(f"towline_cli.commands.{module.name}")).values()
        if isinstance(value, click.Command)
        for _, command in walk(value)
    }
    assert defined - reached == set()


def test_every_command_that_prints_a_result_prints_it_as_json():
    stay_open = {"up", "demo", "attach", "shell", "board", "watch"}
    lacking = {
        path
        for path, command in every_command().items()
        if not isinstance(command, click.Group)
        and not any("--json" in param.opts for param in command.params)
    }
    assert lacking - stay_open == {"completion"}


def test_help_lists_every_command_and_imports_none():
    script = (
        "import sys; from towline_cli.main import app; app(['--help'], standalone_mode=False);"
        "assert not [m for m in sys.modules if m.startswith('towline_cli.commands')]"
    )
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert shown.returncode == 0, shown.stderr
    assert "\nReviewing and merging:\n" in shown.stdout
    assert [name for name in COMMANDS if f"\n  {name} " not in shown.stdout] == []


def test_another_name_runs_the_command_that_it_stands_for():
    for name, ours in ALIASES.items():
        theirs, own = (CliRunner().invoke(app, f"{one} --help") for one in (name, ours))
        assert (theirs.exit_code, theirs.output) == (0, own.output)
    assert {"status", "pulse", "watch", "kill", "clean"} <= ALIASES.keys() - COMMANDS.keys()


def test_a_typo_gets_a_suggestion():
    for typed, meant in [("tikcet", "ticket"), ("ticket serach", "search"), ("ps --jsn", "--json")]:
        result = CliRunner().invoke(app, typed)
        assert result.exit_code == 2
        assert f"'{meant}'" in result.stderr.partition("Did you mean")[2]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["send", "A-1", "- do this", "--json"], {"text": "- do this", "as_json": True}),
        (["send", "--keys", "- a", "A-1"], {"keys": ("- a",), "text": None}),
        (["spawn", "-nmy name", "--x is wrong"], {"name": "my name", "prompt": "--x is wrong"}),
        (["ticket", "add", "-5 °C", "--body", "--"], {"title": "-5 °C", "body": "--"}),
    ],
)
def test_text_may_begin_with_a_dash(typed, read, monkeypatch):
    given, commands = {}, every_command()
    command = commands.get(" ".join(typed[:2])) or commands[typed[0]]
    monkeypatch.setattr(command, "callback", given.update)
    assert CliRunner().invoke(app, typed).exit_code == 0
    assert {name: given[name] for name in read} == read


def test_what_could_be_an_option_is_never_taken_as_text():
    assert "put `--` before it" in CliRunner().invoke(app, "send A-1 -x").stderr
    assert "No such option" in CliRunner().invoke(app, ["spawn", "--agent codex"]).stderr


def test_a_number_in_a_roster_is_a_quantity():
    written = COMPOSERS["swarm"].compose({"roster": ["a:2", "b:review", "c:7:3"]})
    entries = [tuple(one.values()) for one in yaml.safe_load(written)["roster"]]
    assert entries == [("a", "a", 2), ("b", "review", 1), ("c", "7", 3)]
