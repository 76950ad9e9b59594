"""Installs an agent from the ACP registry. Nothing that is downloaded is run to do so."""

import hashlib
import platform
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

import httpx2
import tomlkit
from pydantic import Field, ValidationError

from towline.protocol.base import Model
from towline_runner.agents.known import KNOWN
from towline_runner.errors import Refusal
from towline_runner.home import Home, write_private

MAX_DOWNLOAD_BYTES = 2 * 1024**3
MAX_UNPACKED_BYTES = 8 * 1024**3

_MARK = "# Written by `towline agent install`, which replaces it on an upgrade.\n"
_MACHINES = {"arm64": "aarch64", "amd64": "x86_64"}
_TIMEOUT_SECONDS = 30


class _Way(Model):
    args: list[str] = []
    env: dict[str, str] = {}


class _Binary(_Way):
    archive: str
    cmd: str
    sha256: str | None = None


class _Package(_Way):
    package: str = Field(pattern=r"^[@\w]")


class _Distribution(Model):
    binary: dict[str, _Binary] = {}
    npx: _Package | None = None
    uvx: _Package | None = None


class Listing(Model):
    id: str = Field(pattern=r"^[a-z][a-z0-9-]*$")
    name: str
    version: str = Field(pattern=r"^\w[\w.+-]*$")
    description: str = ""
    distribution: _Distribution


class _Registry(Model):
    agents: list[Annotated[Listing | object, Field(union_mode="left_to_right")]]


def read_registry(url: str) -> list[Listing]:
    """Without the entries that are in a form not known here."""
    with _download(url) as (file, _):
        try:
            entries = _Registry.model_validate_json(file.read()).agents
        except ValidationError as error:
            raise Refusal("bad_registry", f"{url} is not an ACP registry.") from error
    return [entry for entry in entries if isinstance(entry, Listing)]


def install(home: Home, listing: Listing, sha256: str | None) -> Path:
    """Returns the agent's file. A built-in agent keeps its name."""
    file = home.agents / f"{listing.id}{'-acp' if listing.id in KNOWN else ''}.toml"
    if file.exists() and not file.read_text(errors="replace").startswith(_MARK):
        raise Refusal("agent_exists", f"{file} is your own. Rename or delete it first.")
    ways = listing.distribution
    machine = platform.machine().lower()
    here = f"{platform.system().lower()}-{_MACHINES.get(machine, machine)}"
    binary, way = ways.binary.get(here), _Way()
    if binary and (sha256 or binary.sha256 or not (ways.npx or ways.uvx)):
        folder = home.agents / "installed" / f"{listing.id}-{listing.version}"
        way, command = binary, [str(_fetch(binary, sha256, folder))]
    elif ways.npx:
        way, command = ways.npx, ["npx", "--yes", ways.npx.package]
    elif ways.uvx:
        way, command = ways.uvx, ["uvx", ways.uvx.package]
    else:
        raise Refusal("not_for_this_machine", f"{listing.name} has no build for {here}.")
    record = {"label": listing.name[:100], "protocol": "acp", "command": [*command, *way.args]}
    write_private(file, _MARK + tomlkit.dumps(record | ({"env": way.env} if way.env else {})))
    return file


def _fetch(binary: _Binary, given: str | None, folder: Path) -> Path:
    expected = {checksum.lower() for checksum in (given, binary.sha256) if checksum}
    if not expected:
        raise Refusal(
            "no_checksum",
            f"The registry has no checksum for {binary.archive}. "
            "Get its SHA-256 from its maker, and give it with --sha256.",
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        _download(binary.archive) as (archive, checksum),
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
    ):
        if expected != {checksum}:
            message = f"{binary.archive} has the SHA-256 {checksum}, which is not the one expected."
            raise Refusal("wrong_checksum", f"{message} Nothing was installed.")
        draft = Path(scratch, "agent").resolve()
        program = (draft / binary.cmd).resolve()
        if program.is_relative_to(draft):
            _unpack(archive, draft, program)
        if not (program.resolve().is_relative_to(draft) and program.is_file()):
            raise Refusal("bad_archive", f"{binary.archive} holds no program {binary.cmd}.")
        program.chmod(0o755)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder / program.relative_to(draft)


def _unpack(archive: IO[bytes], folder: Path, program: Path) -> None:
    """A download that is no archive is the program itself."""
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(fileobj=archive) as tar:
                _check_size(sum(member.size for member in tar))
                tar.extractall(folder, filter="data")
        elif zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                _check_size(sum(member.file_size for member in zipped.infolist()))
                for member in zipped.infolist():
                    may_run = member.is_dir() or member.external_attr >> 16 & 0o100
                    Path(zipped.extract(member, folder)).chmod(0o700 if may_run else 0o600)
        else:
            archive.seek(0)
            program.parent.mkdir(parents=True)
            with program.open("wb") as file:
                shutil.copyfileobj(archive, file)
    except (tarfile.TarError, zipfile.BadZipFile, OSError) as error:
        raise Refusal("bad_archive", f"The download cannot be unpacked: {error}") from error


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Refusal("too_large", f"It unpacks to over {MAX_UNPACKED_BYTES // 1024**3} GB.")


@contextmanager
def _download(url: str) -> Iterator[tuple[IO[bytes], str]]:
    """The file, with its SHA-256."""
    digest = hashlib.sha256()
    with tempfile.TemporaryFile() as file:
        try:
            with httpx2.stream(
                "GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS
            ) as answer:
                for chunk in answer.raise_for_status().iter_bytes():
                    digest.update(chunk)
                    file.write(chunk)
                    if file.tell() > MAX_DOWNLOAD_BYTES:
                        raise Refusal(
                            "too_large", f"{url} is over {MAX_DOWNLOAD_BYTES // 1024**3} GB."
                        )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise Refusal("download_failed", f"{url} could not be fetched: {cause}") from error
        file.seek(0)
        yield file, digest.hexdigest()
