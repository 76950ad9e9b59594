"""The API's side of a review: an attempt's changes, checkpoints and comments."""

from collections.abc import Iterator
from pathlib import Path

from towline_cli.client import Client
from towline_cli.output import Json, note, plural
from towline_runner.errors import Refusal

OMITTED = {
    "binary": "Binary file",
    "deferred": "Not fetched",
    "too_large": "Too large to show",
    "repository": "A repository of its own",
}
_ASKED_FILES = 500


class Reviewed:
    """A ticket's latest attempt, under whose id its review lies."""

    def __init__(self, key: str, client: Client | None = None) -> None:
        self.client = client or Client()
        ticket = self.client.ticket(key)
        self.key: str = ticket["key"]
        if ticket["attempt"] is None:
            message = f"{self.key} has not been started. Run `towline start {self.key}`."
            raise Refusal("not_started", message)
        self.attempt: Json = ticket["attempt"]
        self.path = f"attempts/{self.attempt['id']}"

    def get(self, name: str) -> Json:
        found: Json = self.client.get(f"{self.path}/{name}")
        return found

    def post(self, name: str, /, **body: object) -> Json:
        answer: Json = self.client.post(f"{self.path}/{name}", **body)
        return answer

    def ask(self, **question: object) -> Json:
        job = self.client.finish(self.post("diff", **question))
        return self.get(f"diff/{job['id']}")

    def between(self, since: str, version: str) -> Json:
        diff: Json = self.ask(type="read_diff", version=version, since=since)["diff"]
        return diff

    def changes(self) -> Json:
        return self.client.reading(self.key, "changes")

    def catch_up(self) -> None:
        """Has the server know the changes as they are now."""
        self.client.renew_reading(self.key, "changes")

    def checkpoints(self) -> Iterator[Json]:
        """Newest first."""
        return self.client.each(f"{self.path}/checkpoints")

    @property
    def last_shown(self) -> Path:
        """Holds the version that `towline diff` last printed here, which is what gets approved."""
        return self.client.home.base / "shown" / str(self.attempt["id"])


def fetch_deferred(work: Reviewed, changes: Json) -> None:
    about = {"type": "read_patches", "version": changes["version"], "since": changes["since"]}
    waiting = {file["id"]: file for file in changes["files"] if file["omitted"] == "deferred"}
    try:
        while waiting:
            answer = work.ask(**about, files=list(waiting)[:_ASKED_FILES])
            for file, patch in answer["patches"]["patches"].items():
                waiting.pop(file).update(patch=patch or "", omitted=None if patch else "too_large")
    except Refusal as refusal:
        note(f"The lines of {plural(len(waiting), 'file')} are left out. {refusal.message}")
