"""Signing in to a forge, and its webhook."""

import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import click

from towline.protocol.forges import FORGE_KINDS
from towline_cli.client import Client, segment
from towline_cli.commands.project import chosen_projects, one_project, project_option
from towline_cli.output import Json, json_option, note, show, table
from towline_runner.errors import Refusal

app = click.Group("forge", help="Sign in to GitHub, GitLab or Gitea, to merge by pull request.")

host_argument = click.argument("host")

_GH_SECONDS = 20


@app.command()
@click.argument("address", required=False)
@click.option("--kind", type=click.Choice(FORGE_KINDS), help="Forgejo is gitea.")
@click.option("--with-token", is_flag=True, help="Read a token from standard input.")
@click.option("--from-gh", is_flag=True, help="Use the token that the gh command holds.")
@click.option("--client-id", help="Use the device flow of this OAuth application.")
@json_option
def login(
    address: str | None,
    kind: str | None,
    with_token: bool,
    from_gh: bool,
    client_id: str | None,
    as_json: bool,
) -> None:
    """Sign the team in. By default, to the forge of this project's remote."""
    client = Client()
    remotes = _look_at_remotes(client)
    address = address or _only_address([remotes.get(key) for key in chosen_projects(client, None)])
    if client_id:
        forge = _by_device_flow(client, url=address, kind=kind, client_id=client_id)
    else:
        token = sys.stdin.read() if with_token else _ask_for_token(address, kind, from_gh)
        kind = kind or ("github" if from_gh else None)
        forge = client.post("forges", url=address, kind=kind, token=token)
    projects = ", ".join(forge["projects"])
    merges = (
        f"{projects} will merge by pull request." if projects else "No project's remote is there."
    )
    show(forge, as_json, lambda _: f"Signed in to {forge['host']} as {forge['login']}. {merges}")


@app.command("list")
@json_option
def list_forges(as_json: bool) -> None:
    """List the forges that the team is signed in to."""
    forges: list[Json] = Client().get("forges")
    rows = (
        (f["host"], f["kind"], f["login"], f["refused"] or ", ".join(f["projects"])) for f in forges
    )
    show(
        forges,
        as_json,
        lambda _: (
            table(rows, ("HOST", "KIND", "LOGIN", "PROJECTS"), whole=True)
            or "None yet. Run `towline forge login`."
        ),
    )


@app.command()
@host_argument
@json_option
def logout(host: str, as_json: bool) -> None:
    """Forget the token. Its projects merge locally again."""
    forge = Client().call("DELETE", f"forges/{segment(host)}")
    show(forge, as_json, lambda _: f"Signed out of {forge['host']}. The token is not revoked.")


@app.command()
@host_argument
@click.argument("seconds", type=float)
@json_option
def poll(host: str, seconds: float, as_json: bool) -> None:
    """Set how often it is asked for news of open pull requests."""
    forge = Client().call("PATCH", f"forges/{segment(host)}", {"poll_seconds": seconds})
    show(forge, as_json, lambda _: f"{forge['host']} is polled every {seconds:g} seconds.")


@app.command()
@project_option
@click.option("--url", help="Where the forge reaches this server, as through a tunnel.")
@click.option("--by-hand", is_flag=True, help="Print the address and the secret to enter there.")
@click.option("--remove", is_flag=True, help="Remove the webhook instead.")
@json_option
def hook(project: str | None, url: str | None, by_hand: bool, remove: bool, as_json: bool) -> None:
    """Register a project's webhook on its forge, so that news comes at once."""
    client = Client()
    path = f"{one_project(client, project)}/forge-hook"
    made = client.call("DELETE", path) if remove else client.post(path, url=url, by_hand=by_hand)
    said = table([("address", made["url"]), ("secret", made["secret"])]) if made["secret"] else ""
    show(made, as_json, lambda _: "Removed." if remove else said or f"Registered {made['url']}.")


def _look_at_remotes(client: Client) -> dict[str, str | None]:
    """A repository may have got its remote since it was added."""
    for project in client.get("projects"):
        if path := project["checkouts"].get(client.runner):
            try:
                client.finish(
                    client.post("projects", path=path, base=project["base"], runner=client.runner)
                )
            except Refusal as refusal:
                note(f"The remote of {project['key']} was not read again: {refusal.message}")
    return {project["key"]: project["remote"] for project in client.get("projects")}


def _only_address(remotes: list[str | None]) -> str:
    parts = (urlsplit(remote) for remote in remotes if remote)
    found = {p.hostname or "" if p.scheme == "ssh" else f"{p.scheme}://{p.netloc}" for p in parts}
    if len(found) != 1:
        raise Refusal("invalid", "Name the forge, as in `towline forge login github.com`.")
    return found.pop()


def _ask_for_token(address: str, kind: str | None, from_gh: bool) -> str:
    host = urlsplit(address if "://" in address else f"//{address}").netloc
    if not (from_gh or sys.stdin.isatty()):
        raise Refusal("invalid", "Give --with-token, --from-gh or --client-id.")
    has_gh = shutil.which("gh") and (kind == "github" or host == "github.com")
    question = f"Give Towline the token that gh holds for {host}?"
    if not (from_gh or (has_gh and click.confirm(question, err=True))):
        return str(click.prompt(f"A token for {host}", hide_input=True, err=True))
    try:
        command = ["gh", "auth", "token", f"--hostname={host}"]
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=_GH_SECONDS
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise Refusal("invalid", f"gh gave no token for {host}. Run `gh auth login`.") from error


def _by_device_flow(client: Client, **asked: str | None) -> Json:
    state = client.post("forges/device-codes", **asked)
    note(f"Open {state['verification_url']} and enter {state['user_code']}")
    while state["forge"] is None:
        time.sleep(state["interval"])
        state = client.post(f"forges/device-codes/{state['id']}")
    forge: Json = state["forge"]
    return forge
