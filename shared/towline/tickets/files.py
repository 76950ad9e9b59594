"""Files that are attached to tickets. One is never served as a page, only as data in JSON."""

import base64
import hashlib
import re
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from towline.errors import BlobMissing, Invalid, TooLarge
from towline.protocol.blobs import FILE_KIND, file_blob
from towline.protocol.images import image_type_of
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import Attachment
from towline.views import Input, Title, View

MAX_FILE_BYTES = 4_000_000
"""In base64 it fits a request to a Lambda."""


def _without_folders(name: str) -> str:
    """It becomes a file's name on whichever machine downloads it."""
    last = re.sub(r"[\x00-\x1f\x7f]", "", re.split(r"[/\\]", name)[-1])
    if not last.strip(" ."):
        raise ValueError("must be the name of a file")
    return last


class NewFile(Input):
    name: Annotated[Title, StringConstraints(max_length=200), AfterValidator(_without_folders)]
    data: str = Field(description="In base64.")


class File(Attachment, Record):
    kind = FILE_KIND

    @property
    def ref(self) -> Ref[File]:
        return File.at(self.id)


class FileView(Attachment, View):
    data: str
    """In base64."""


def from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise Invalid("data is not in base64.") from error


def keep_file(tx: Transaction, new: NewFile) -> Attachment:
    """It belongs to no ticket yet, so that a ticket's draft can have files too."""
    data = from_base64(new.data)
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(
            f"{new.name} is larger than {MAX_FILE_BYTES // 10**6} MB. Link to it instead."
        )
    file_id = hashlib.sha256(f"{new.name}\0".encode() + data).hexdigest()[:32]
    if tx.get(File.at(file_id)) is None:
        tx.write_blob(file_blob(file_id), data)
        tx.put(File(id=file_id, name=new.name, size=len(data), image_type=image_type_of(data)))
    return find_file(tx, file_id)


def find_file(reader: Reader, file_id: str) -> Attachment:
    return Attachment(**vars(reader.require(File.at(file_id))))


def content_of(reader: Reader, file: Attachment) -> bytes:
    if (data := reader.read_blob(file_blob(file.id))) is None:
        raise BlobMissing(f"The content of {file.name}")
    return data


def read_file(reader: Reader, file_id: str) -> FileView:
    file = find_file(reader, file_id)
    return FileView(**vars(file), data=base64.b64encode(content_of(reader, file)).decode())
