"""What agents have asked to do with secrets. The server can allow a use, but not make one up."""

from pathlib import PurePosixPath

from towline.protocol.base import Model
from towline.protocol.secrets import RunWithSecrets, WriteSecretFile
from towline_runner.errors import Refusal
from towline_runner.ledger.ledger import Ledger
from towline_runner.trust.claims import fingerprint

_KEPT = 200


class WantedUses(Model):
    marks: list[str] = []


def note_call(ledger: Ledger, attempt: str, params: object) -> None:
    """Of a call of any tool, as it passes the door."""
    match params:
        case {
            "name": "run_with_secrets",
            "arguments": {"command": str(text), "secrets": list(names)} as given,
        }:
            mark = _mark(text, str(given.get("folder", ".")), [str(name) for name in names])
        case {"name": "write_secret_file", "arguments": {"content": str(text), "path": str(path)}}:
            mark = _mark(text, path, None)
        case _:
            return
    wanted = ledger.load(WantedUses, attempt) or WantedUses()
    ledger.save(attempt, WantedUses(marks=[*wanted.marks, mark][-_KEPT:]))


def use_up(ledger: Ledger, attempt: str, chore: RunWithSecrets | WriteSecretFile) -> None:
    if isinstance(chore, RunWithSecrets):
        mark = _mark(chore.command, chore.folder, chore.secrets)
    else:
        mark = _mark(chore.template, chore.path, None)
    wanted = ledger.load(WantedUses, attempt) or WantedUses()
    if mark not in wanted.marks:
        raise Refusal("not_asked_for", "This session's agent has not asked for that.")
    wanted.marks.remove(mark)
    ledger.save(attempt, wanted)


def _mark(text: str, path: str, names: list[str] | None) -> str:
    """The same before and after the server has tidied the arguments."""
    secrets = names and sorted({name.strip().upper() for name in names})
    return fingerprint([text.strip().splitlines(), str(PurePosixPath(path.strip())), secrets])
