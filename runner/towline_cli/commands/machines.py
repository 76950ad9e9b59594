"""Pairing this machine with a hosted Towline, and its runner."""

import platform
import time
from contextlib import suppress
from urllib.parse import urlsplit

import click

from towline_cli.client import Client, Connection, refuse_inside_a_session, segment
from towline_cli.commands.team import find_person
from towline_cli.output import Json, json_option, note, show, table
from towline_runner.errors import Refusal
from towline_runner.home import Home, Login, read_login, write_login

app = click.Group()

_POLL_SECONDS = 1


@app.command()
@click.argument("url")
@click.option("--browser/--no-browser", default=True, help="Open the page that approves it.")
@json_option
def login(url: str, browser: bool, as_json: bool) -> None:
    """Pair this machine with a hosted Towline, and use that from now on."""
    from towline_runner.machine.settings import create_settings

    refuse_inside_a_session()
    url = _site(url)
    home = Home.find().for_server(url)
    if not _is_paired(home):
        known = read_login(home.user_login)
        paired = _pair(Connection(url), known.runner if known else None, browser=browser)
        home.create()
        create_settings(home)
        who = {"user": paired["user"], "runner": paired["runner"]}
        if paired["runner"]:
            write_login(home.runner_login, Login(url, paired["runner_token"], **who))
        write_login(home.user_login, Login(url, paired["token"], **who))
    home.make_current()
    me = Client().get("me")
    then = (
        ""
        if me["user"]["role"] == "viewer"
        else " Now run `towline runner` and leave it running, or `towline service install`."
    )
    show(me, as_json, lambda _: f"Signed in to {url} as {me['user']['name']}.{then}")


@app.group(invoke_without_command=True)
@click.pass_context
def runner(context: click.Context) -> None:
    """Run this machine's runner, or list, share and remove runners."""
    if context.invoked_subcommand is None:
        from towline_runner.main import run

        refuse_inside_a_session()
        run(Home.find())


@runner.command("list")
@json_option
def list_runners(as_json: bool) -> None:
    """List the team's runners."""
    client = Client()
    names = {user["id"]: user["name"] for user in client.get("users")} | {"team": "the team"}

    def row(one: Json) -> list[str]:
        shared = ", ".join(names.get(who, who) for who in one["shared_with"])
        state = f"{one['busy']}/{one['slots']} busy" if one["online"] else "offline"
        state += f", paused: {one['paused']}" if one["paused"] else ""
        access = f"shared with {shared}" if shared else "private"
        return [one["id"], one["name"], names[one["owner"]], state, access]

    runners = [one for one in client.get("runners") if not one["removed"]]
    show(
        runners,
        as_json,
        lambda _: (
            table(map(row, runners), ("ID", "NAME", "OWNER", "STATE", "ACCESS"))
            or "No runners yet."
        ),
    )


@runner.command()
@click.argument("person")
@json_option
def share(person: str, as_json: bool) -> None:
    """Let a teammate, or "team", run agents on this machine, as you."""
    _set_sharing(person, as_json, shared=True)


@runner.command()
@click.argument("person")
@json_option
def unshare(person: str, as_json: bool) -> None:
    """Take that back. Their running agents go on until you stop them."""
    _set_sharing(person, as_json, shared=False)


@runner.command()
@click.argument("runner_id", metavar="ID")
@json_option
def remove(runner_id: str, as_json: bool) -> None:
    """Revoke a runner. `towline login` on its machine brings it back."""
    removed = Client().call("DELETE", f"runners/{segment(runner_id)}")
    show(removed, as_json, lambda _: f"Removed the runner on {removed['name']}.")


@runner.command("resume")
@click.argument("runner_id", metavar="[ID]", required=False)
@json_option
def resume_runner(runner_id: str | None, as_json: bool) -> None:
    """Let a runner that a workflow has paused pick up tickets again. By default, this machine's."""
    client = Client()
    resumed = client.post(f"runners/{segment(runner_id or client.runner or 'none')}/resume")
    show(resumed, as_json, lambda _: f"The runner on {resumed['name']} picks up tickets again.")


@runner.command("new-ledger")
@json_option
def new_ledger(as_json: bool) -> None:
    """Put this machine's damaged ledger aside, so that its runner can start with an empty one."""
    from towline_infra.local.presence import is_locked
    from towline_runner.ledger.ledger import replace_ledger

    refuse_inside_a_session()
    if is_locked((home := Home.find()).runner / "lock"):
        raise Refusal("already_running", "The runner is working. Stop it first: `towline down`.")
    folder = replace_ledger(home.ledger)
    said = (
        f"The ledger is now in {folder}. Its attempts end when the runner starts, and their "
        "worktrees stay. `towline stop --all` ends any agent that it knew."
    )
    show({"put_aside": str(folder)}, as_json, lambda _: said)


def _site(typed: str) -> str:
    """The address alone, also out of a whole link."""
    with suppress(ValueError):
        address = urlsplit(typed if "://" in typed else f"https://{typed}")
        here = address.scheme == "http" and address.hostname in ("127.0.0.1", "localhost")
        if (
            address.hostname
            and address.port != 0
            and " " not in typed
            and (address.scheme == "https" or here)
        ):
            return f"{address.scheme}://{address.netloc.lower()}"
    raise Refusal("invalid", f'"{typed}" is not an https address, as `towline deploy` prints.')


def _is_paired(home: Home) -> bool:
    """Whether the tokens that this machine has are all still good."""
    if (known := read_login(home.user_login)) is None:
        return False
    api = Connection(known.url, known.token)
    try:
        runners = [one["id"] for one in api.get("runners") if not one["removed"]]
        return known.runner in runners or api.get("me")["user"]["role"] == "viewer"
    except Refusal as refusal:
        if refusal.code != "unauthorized":
            raise
        return False


def _pair(api: Connection, runner_id: str | None, *, browser: bool) -> Json:
    import webbrowser

    offer = api.post("sign-in/pairings", machine=platform.node()[:100], runner=runner_id)
    note(f"Approve the code {offer['code']} in a browser that is signed in:\n  {offer['url']}")
    if browser:
        webbrowser.open(offer["url"])
    while True:
        answer = api.post("sign-in/pairings/claim", code=offer["code"], secret=offer["secret"])
        if paired := answer["paired"]:
            return dict(paired)
        time.sleep(_POLL_SECONDS)


def _set_sharing(person: str, as_json: bool, *, shared: bool) -> None:
    from towline_runner.machine.settings import set_sharing

    client = Client()
    who = (
        {"id": "team", "name": "the team"}
        if person == "team"
        else find_person(client, person, past=not shared)
    )
    sharing = {"shared_with": set_sharing(client.home, who["id"], shared=shared)}
    said = f"This machine is {'now' if shared else 'no longer'} shared with {who['name']}."
    if not shared and "team" in sharing["shared_with"]:
        said = (
            "This machine is still shared with the whole team. See `towline runner unshare team`."
        )
    show(sharing, as_json, lambda _: said)
