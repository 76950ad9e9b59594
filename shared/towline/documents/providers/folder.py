"""Documents that are files in a folder on a runner.

One write of a file is under way at a time, and names what it replaces. If the file is another by
then, the runner reports that instead, and `folder_reports` merges it.
"""

import itertools
import posixpath
from base64 import b64encode
from urllib.parse import quote

from towline.documents.content import keep, load
from towline.documents.kinds import kind_called
from towline.documents.providers import Capability, Provider, ProviderStanding
from towline.documents.records import Document, Folder, Stored, documents_of
from towline.documents.versions import file_stem
from towline.errors import TooLarge, WrongState
from towline.protocol.base import Model
from towline.protocol.documents import (
    MAX_DOCUMENT_BYTES,
    SUFFIXES,
    WriteFolderFile,
    image_named,
    is_obeyed,
)
from towline.runners.jobs import Job
from towline.runners.mailbox import give_as_owner
from towline.runners.presence import offline_notice
from towline.runners.records import RUNNERS
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.files import content_of
from towline.tickets.records import Attachment

_UNADMITTED = "It is written once a person has admitted it."


class Copy(Model):
    file: Stored
    content: Stored
    """What that file comes to, in its document's kind."""


class FolderFile(Record):
    kind = "folder_file"

    folder: str
    name: str
    document: str | None = None
    image: str | None = None
    on_disk: Copy | None = None
    gone: Copy | None = None
    """What was last on disk, once it is deleted. A restored document's file is made like it."""
    command: str | None = None
    """The write that is under way."""
    sent: Copy | None = None
    problem: str = ""

    @property
    def ref(self) -> Ref[FolderFile]:
        return file_ref(self.folder, self.name)


def file_ref(folder: str, name: str) -> Ref[FolderFile]:
    return Partition(FolderFile, folder)[name]


class InFolder:
    capabilities: tuple[Capability, ...] = ("edit", "delete", "comment", "images")

    def adopt(self, tx: Transaction, document: Document) -> None:
        folder = tx.require(Folder.at(document.project))
        others = (one for one in tx.each(documents_of(document.project)) if one.source == folder.id)
        # Some file systems do not tell letter cases apart.
        taken = {name.casefold() for name in (*(one.location for one in others), *folder.left_out)}
        stem, suffix = file_stem(document.title), SUFFIXES[document.type]
        stem = stem.removesuffix(suffix) or stem
        numbered = (f"{stem} {number}{suffix}" for number in itertools.count(2))
        names = itertools.chain([stem + suffix], numbered)
        name = next(name for name in names if name.casefold() not in taken and not is_obeyed(name))
        document.source, document.location = folder.id, name
        file = tx.get(file_ref(folder.id, name)) or FolderFile(folder=folder.id, name=name)
        file.document, file.gone = document.key, None
        tx.put(file)

    def changed(self, tx: Transaction, document: Document) -> None:
        if folder := _folder_of(tx, document):
            bring_up_to_date(
                tx, folder, tx.require(file_ref(folder.id, document.location)), document
            )

    def forget(self, tx: Transaction, document: Document) -> None:
        file = tx.require(file_ref(document.source, document.location))
        if _folder_of(tx, document) and (file.on_disk or _is_being_written(tx, file)):
            raise WrongState(f"The file of {document.key} is not deleted yet.", code="file_left")
        if file.document == document.key:
            tx.delete(file)

    def standing(self, reader: Reader, document: Document) -> ProviderStanding:
        if (folder := _folder_of(reader, document)) is None:
            return ProviderStanding()
        file = reader.require(file_ref(folder.id, document.location))
        machine = reader.require(RUNNERS[folder.runner]).name
        away = offline_notice(reader, folder.runner) if file.command else None
        return ProviderStanding(
            location=f"{folder.path}/{file.name} on {machine}",
            waiting_for=_UNADMITTED if document.from_outside else away or "",
            problem=folder.problem or file.problem,
        )

    def keep_image(self, tx: Transaction, document: Document, image: Attachment) -> str:
        if (folder := _folder_of(tx, document)) is None:
            return f"attachment:{image.id}"
        stem = posixpath.splitext(posixpath.basename(document.location))[0]
        address = f"{stem}.assets/{image.id[:12]}.{posixpath.basename(image.image_type or '')}"
        name = posixpath.join(posixpath.dirname(document.location), address)
        file = tx.get(file_ref(folder.id, name)) or FolderFile(folder=folder.id, name=name)
        file.image = image.id
        _write(tx, folder, file, content_of(tx, image))
        return quote(address)

    def find_image(self, reader: Reader, document: Document, address: str) -> str | None:
        name = image_named(document.location, address)
        file = reader.get(file_ref(document.source, name)) if name else None
        return file.image if file else None


def bring_up_to_date(tx: Transaction, folder: Folder, file: FolderFile, document: Document) -> None:
    wanted, there = None if document.deleted else document.content.digest, file.on_disk
    if wanted == (there.content.digest if there else None) or _is_being_written(tx, file):
        return
    if wanted and document.from_outside:
        return  # Any agent on that machine could read it there.
    data, file.sent = None, None
    if not document.deleted:
        data = _file_of(tx, document, there or file.gone)
        if len(data) > MAX_DOCUMENT_BYTES:
            raise TooLarge(f"Its file would be larger than {MAX_DOCUMENT_BYTES // 10**6} MB.")
        file.sent = copy_of(tx, file, data, document.content)
    _write(tx, folder, file, data)


def _file_of(reader: Reader, document: Document, like: Copy | None) -> bytes:
    if like and like.content.digest == document.content.digest:
        return load(reader, like.file)
    earlier = load(reader, like.file) if like else None
    return kind_called(document.type).to_file(load(reader, document.content), earlier)


def copy_of(reader: Reader, file: FolderFile, data: bytes, content: Stored) -> Copy:
    """Most files are just their content, and share its blob."""
    is_plain = file.on_disk is None or file.on_disk.file.digest == file.on_disk.content.digest
    like = content if is_plain or file.on_disk is None else file.on_disk.file
    return Copy(file=keep(reader, file.document or "", data, like), content=content)


def _is_being_written(reader: Reader, file: FolderFile) -> bool:
    """A write can also end with no answer, if the runner fails at it."""
    job = reader.get(Job.at(file.command)) if file.command else None
    return job is not None and job.state == "pending"


def _write(tx: Transaction, folder: Folder, file: FolderFile, data: bytes | None) -> None:
    order = WriteFolderFile(
        project=folder.project,
        folder=folder.path,
        name=file.name,
        data=None if data is None else b64encode(data).decode(),
        replaces=file.on_disk.file.digest if file.on_disk else None,
        restores=file.gone is not None and file.on_disk is None,
    )
    file.command = give_as_owner(tx, folder.runner, None, 0, order).id
    tx.put(file)


def _folder_of(reader: Reader, document: Document) -> Folder | None:
    """None once the project has left it."""
    folder = reader.get(Folder.at(document.project))
    return folder if folder and folder.id == document.source else None


PROVIDER: Provider = InFolder()
