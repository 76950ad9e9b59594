"""What a tracker says, in words that are the same for every tracker."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from towline.extensions.interface import Found
from towline.protocol.base import Model, without_invisible
from towline.tickets.records import IssueState, TrackedIssue
from towline.views import View

KEY = r"[A-Za-z][A-Za-z0-9_]{0,40}-[0-9]{1,12}"
CLOSED: tuple[IssueState, ...] = ("done", "wont_do")

_TEXT_CHARACTERS = 12_000


def _title(text: str) -> str:
    return " ".join(without_invisible(text).split())[:300] or "Untitled"


def _body(text: str | None) -> str:
    text = without_invisible(text or "")
    return text[:_TEXT_CHARACTERS] + "\n\nThe issue has more." * (len(text) > _TEXT_CHARACTERS)


class Status(Model):
    id: str
    """What an issue is moved there by."""
    name: str
    state: IssueState


class Issue(View):
    issue: str = Field(pattern=r"^[\w-]{1,64}$")
    """Its id, which outlasts a change of its key."""
    key: str = Field(pattern=f"^{KEY}$")
    url: str = Field(pattern=r"^https?://\S+$", max_length=1000)
    title: Annotated[str, AfterValidator(_title)]
    body: Annotated[str, BeforeValidator(_body)] = ""
    status: str = ""
    state: IssueState = "open"
    labels: list[str] = []
    updated_at: str = ""

    def source(self, tracker: str) -> str:
        """Within which its id is unique."""
        return f"{tracker} {urlsplit(self.url).netloc}"

    def is_near(self, url: str) -> bool:
        """Another site or workspace has the same keys, for other issues."""
        return url.casefold().startswith(self.url.partition(f"/{self.key}")[0].casefold() + "/")


class FoundIssue(Issue, Found):
    pass


class Wish(Model):
    """For one link of a ticket."""

    url: str
    known: TrackedIssue | None
    closes: bool
    state: IssueState | None
    """None leaves its status alone."""
    status: str
    """The name of the status that stands for that state. By default, the usual one."""


class Wishes(Model):
    ticket: str
    pull: str
    wishes: list[Wish]


class Followed(Model):
    was_at: str
    url: str
    key: str
    source: str
    issue: TrackedIssue


class AllFollowed(Model):
    links: list[Followed]
