"""Sets the demo up in a scratch folder, and clears it away."""

import json
import os
import subprocess
import sys
import threading
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory

from towline_cli.client import Client, Progress, ticket_path
from towline_cli.demo.sample import read_sample
from towline_cli.output import Json
from towline_infra.local.up import up
from towline_runner.home import Home
from towline_runner.keeper.processes import end_processes
from towline_runner.machine.settings import allow_repository
from towline_runner.project.proposal import wish_for
from towline_runner.trust.store import TrustStore

_NOTICE = "This is a demo. Its agent is a script, and everything here goes when you end it."
_PROJECT = "DEMO"
_GIT_SETTINGS = {
    "user.name": "Towline demo",
    "user.email": "demo@example.com",
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
}


def run_demo(port: int, *, browser: bool) -> None:
    with TemporaryDirectory(prefix="towline-demo-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        os.environ["TOWLINE_HOME"] = str(root / "data")
        home, repository = Home.find(), _make_repository(root / "sample-shop")
        home.create()
        command = json.dumps([sys.executable, "-P", "-m", "towline_cli.demo.agent"])
        (home.agents / "scripted.toml").write_text(
            f'label = "Scripted demo agent"\nprotocol = "acp"\ncommand = {command}\n'
        )

        def greet(url: str, link: str) -> None:
            filling = threading.Thread(target=_fill, args=(repository, link, browser), daemon=True)
            filling.start()

        try:
            up(home, port, greet=greet, notice=_NOTICE)
        finally:
            end_processes(*home.sessions.glob("*/"))
    print("\nThe demo is gone. `towline up` starts the real thing.")


def _make_repository(folder: Path) -> Path:
    for name, text in read_sample()["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for arguments in (
        ("init", "--initial-branch=main"),
        *(("config", *setting) for setting in _GIT_SETTINGS.items()),
        ("add", "--all"),
        ("commit", "--message=Start the shop"),
    ):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return folder


def _fill(repository: Path, link: str, browser: bool) -> None:
    client, progress = Client(start=False), Progress()
    while not client.get("runners")[0]["agents"]:
        progress.pause()
    allow_repository(client.home, repository)
    if wish := wish_for(repository, trust := TrustStore(client.home)):
        trust.grant(wish)
    client.finish(client.post("projects", path=str(repository), key=_PROJECT, name="Sample shop"))
    client.call("PATCH", f"projects/{_PROJECT}", {"agent": "scripted"})
    for ticket in read_sample()["tickets"]:
        _add(client, ticket)
    print(_NOTICE, f"Sign in: {link}", sep="\n")
    print(f"For its command line: export TOWLINE_HOME={client.home.root}")
    print("Press Ctrl-C to end it.", flush=True)
    if browser:
        webbrowser.open(link)


def _add(client: Client, ticket: Json) -> None:
    start, race, _ = (ticket.pop(name, None) for name in ("start", "race", "steps"))
    key = client.post(f"projects/{_PROJECT}/tickets", **ticket)["key"]
    if start:
        client.post(ticket_path(key, "start"), **start)
    if race:
        client.post(ticket_path(key, "race"), entrants=race)
