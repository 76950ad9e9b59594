"""Takes in what a runner has seen in a folder. Where edits overlap, the file's stands."""

import posixpath

from pydantic import ValidationError

from towline.documents.content import keep, load
from towline.documents.folders import record_folder
from towline.documents.kinds import kind_called
from towline.documents.library import begin_document
from towline.documents.providers.folder import FolderFile, bring_up_to_date, copy_of, file_ref
from towline.documents.records import Document, Folder, find_document
from towline.documents.revisions import announce, revise
from towline.errors import Invalid, TooLarge
from towline.protocol.documents import (
    FolderFact,
    FolderFileSeen,
    FolderSeen,
    is_inside,
    kind_of_file,
)
from towline.store.transaction import Transaction
from towline.tickets.files import NewFile, from_base64, keep_file

_LEFT_OUT_NAMED = 20
_TITLE_CHARACTERS = 200


def record_fact(tx: Transaction, runner: str, seen: FolderFact) -> None:
    if isinstance(seen, FolderSeen):
        record_folder(tx, runner, seen)
        return
    if not is_inside(seen.name):
        raise Invalid("A runner has reported a file that is not in its folder.")
    # It may have been written just before the project left the folder.
    named = Folder(project=seen.project, runner=runner, path=seen.folder)
    folder, file = tx.get(named.ref), tx.get(file_ref(named.id, seen.name))
    if file and seen.answers and file.command == seen.answers:
        file.command = None
        tx.put(file)
    if file and file.sent and file.sent.file.digest == seen.digest:
        file.on_disk, file.sent = file.sent, None
        tx.put(file)
    if folder and folder.id == named.id:
        _record_file(tx, folder, file or FolderFile(folder=folder.id, name=seen.name), seen)


def _record_file(tx: Transaction, folder: Folder, file: FolderFile, seen: FolderFileSeen) -> None:
    if seen.moved_from:
        _follow_move(tx, folder, file, seen.moved_from)
    file.problem = seen.problem
    try:
        if not seen.problem:
            _take_in(tx, folder, file, seen)
    except (Invalid, TooLarge) as error:
        file.problem = error.failure.message
    except ValidationError:
        file.problem = "Its name cannot be used. Rename it."
    tx.put(file)
    if file.document:
        document = find_document(tx, file.document)
        tx.put(document)
        if not file.problem:
            bring_up_to_date(tx, folder, file, document)
    elif file.problem and len(folder.left_out) < _LEFT_OUT_NAMED:
        folder.left_out[file.name] = file.problem
        tx.put(folder)
    if not file.problem and file.name in folder.left_out:
        del folder.left_out[file.name]
        tx.put(folder)


def _take_in(tx: Transaction, folder: Folder, file: FolderFile, seen: FolderFileSeen) -> None:
    document = find_document(tx, file.document) if file.document else None
    if seen.digest is None:
        if document and file.on_disk and not document.deleted:
            document.deleted = True
            if file.on_disk.content.digest != document.content.digest:
                document.displaced = document.revision
            announce(tx, document, "deleted")
        file.gone = file.on_disk or file.gone
        file.on_disk = file.image = None
    elif seen.data is None or (file.on_disk and file.on_disk.file.digest == seen.digest):
        return
    elif kind := kind_of_file(file.name):
        data = from_base64(seen.data)
        content = kind_called(kind).from_file(data)
        if document:
            _merge(tx, document, file, content)
        else:
            document = begin_document(tx, folder.project, kind, _title_of(file.name))
            document.provider, document.source, document.location = "folder", folder.id, file.name
            revise(tx, document, content, note="Found in the folder", quietly=seen.was_there)
            file.document = document.key
        file.on_disk = copy_of(tx, file, data, keep(tx, document.key, content, document.content))
    else:
        file.image = keep_file(tx, NewFile(name=file.name[-200:], data=seen.data)).id
        tx.put(folder)  # For the pages that show it to read again.


def _merge(tx: Transaction, document: Document, file: FolderFile, content: bytes) -> None:
    merged: bytes | None = content
    if file.on_disk is None:
        # A file that comes back takes up its document again. One that was in a new one's way stays.
        merged = content if document.deleted or not document.content.size else None
    elif file.on_disk.content.digest != document.content.digest:
        base, current = load(tx, file.on_disk.content), load(tx, document.content)
        merged = kind_called(document.type).merge(base, current, content)
    last = document.revision
    revise(tx, document, content if merged is None else merged, note="Changed in the folder")
    if merged is None and document.revision != last:
        document.displaced = last
    document.deleted = False


def _follow_move(tx: Transaction, folder: Folder, file: FolderFile, old_name: str) -> None:
    old = tx.get(file_ref(folder.id, old_name))
    if old is None or old.document is None:
        return
    if file.document:
        # It has come back to the name of a deleted document, which takes the other in exchange.
        find_document(tx, file.document).location = old.name
        tx.put(find_document(tx, file.document))
    document = find_document(tx, old.document)
    document.location, document.title = file.name, _title_of(file.name)
    old.document, file.document = file.document, old.document
    old.on_disk, file.on_disk = None, old.on_disk
    old.gone, file.gone = file.gone, None
    tx.put(old)


def _title_of(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0][:_TITLE_CHARACTERS]
