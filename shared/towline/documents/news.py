"""What happens to documents."""

from typing import Literal

from towline.store.tasks import Event, News

Change = Literal["created", "edited", "deleted"]


class _OfDocument(News):
    unlisted = {"is_marked"}

    document: str
    title: str
    is_marked: bool

    def topics(self) -> list[str]:
        return [self.name, f"{self.name} {self.document}"]


class DocumentChanged(_OfDocument):
    """A document was made, edited or deleted. One author's burst of edits is told once,
    10 seconds after its end. `via` is empty for a person, and for a change to its file.
    """

    name = "document.changed"

    change: Change

    def summary(self) -> str:
        return f"{self.change.capitalize()} {self.document}: {self.title}"

    def is_from_outside(self) -> bool:
        return self.is_marked


class DocumentCommented(_OfDocument):
    """A person, an agent or a workflow commented on a document. `via` is empty for a person."""

    name = "document.commented"

    thread: int
    quote: str
    text: str

    def summary(self) -> str:
        return f"Commented on {self.document}: {self.text}"

    def is_from_outside(self) -> bool:
        return self.is_marked or self.via is not None


class ErasureDue(Event):
    name = "document.erasure_due"
    is_slow = True

    document: str
    links: tuple[str, ...]


class GistsDue(Event):
    """Spares the next search the making of them, and drops those that no longer hold."""

    name = "document.gists_due"
    is_slow = True

    project: str
