"""A ticket's labels, assignee, links and attachments. Each change says itself in a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, StringConstraints

from towline.accounts.users import USERS, User, acting_user
from towline.errors import Forbidden, Invalid, TooLarge
from towline.protocol.faults import in_own_words
from towline.store.reader import Reader
from towline.tickets.files import find_file
from towline.tickets.records import Link, Ticket
from towline.views import Input, Name, Title

MAX_LABELS = 20
MAX_LABEL_CHARACTERS = 50
MAX_LINKS = 20
MAX_ATTACHMENTS = 50

AGENTIC = "agentic"
"""The label of a ticket that the Pipeline merges without a person's acceptance."""

_ISSUES = (
    (r"/([^/]+/[^/]+)/(?:-/)?(?:issues|pulls?)/(\d+)/?", r"\1#\2"),
    (r"/([^/]+/[^/]+)/-/merge_requests/(\d+)/?", r"\1!\2"),
    (r"/(?:browse|[^/]+/issue)/([A-Z][A-Z0-9]*-\d+)(?:/[^/]*)?", r"\1"),
)
"""The paths of issues on the forges, Jira and Linear, and what people call them."""


def _without_commas(label: str) -> str:
    if "," in label:
        raise ValueError("must not hold a comma, which parts one label from the next")
    return label


def is_web_address(url: str) -> bool:
    try:
        urlsplit(url)
    except ValueError:
        return False
    return len(url) <= 1000 and bool(re.fullmatch(r"(?i)https?://[^\s/?#\[\]]+([/?#]\S*)?", url))


def _web_address(url: str) -> str:
    if not is_web_address(url):
        raise in_own_words(
            f'The link "{url[:100]}" must be a web address, beginning with https:// or http://'
        )
    return url


LabelName = Annotated[
    Title, StringConstraints(max_length=MAX_LABEL_CHARACTERS), AfterValidator(_without_commas)
]


class NewLink(Input):
    url: Annotated[Name, AfterValidator(_web_address)]
    title: Annotated[Title, StringConstraints(max_length=200)] | None = None
    """Default: the issue's name, such as acme/app#12, or else the address."""
    closes: bool = False
    """Close that issue when the ticket is done. Only a person can ask for that."""


def link_to(url: str, title: str | None = None) -> Link:
    if title is None:
        path = urlsplit(url).path
        named = (
            found.expand(name) for shape, name in _ISSUES if (found := re.fullmatch(shape, path))
        )
        title = next(named, url.partition("://")[2].removeprefix("www.").rstrip("/"))[:200]
    return Link(url=url, title=title)


def find_assignee(reader: Reader, name: str) -> User:
    if name.casefold() == "me":
        return acting_user(reader)
    if user := reader.get(USERS[name]):
        return user
    found = [
        u for u in reader.each(USERS) if u.name.casefold() == name.casefold() and not u.removed
    ]
    if len(found) > 1:
        raise Invalid(f"Several members are called {name}. Give an id from `towline team list`.")
    if not found:
        raise Invalid(f'No member is called "{name[:60]}". See `towline team list`.')
    return found[0]


def assign(reader: Reader, ticket: Ticket, name: str | None) -> Iterator[str]:
    user = find_assignee(reader, name) if name else None
    if ticket.assignee == (assignee := user.id if user else None):
        return
    if user and user.removed:
        raise Invalid(f"{user.name} is no longer in the team.")
    ticket.assignee = assignee
    yield f"Assigned to {user.name}" if user else "Unassigned"


def distinct_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Letter case makes no difference, and the first spelling stands."""
    spellings: dict[str, str] = {}
    for label in labels:
        spellings.setdefault(label.casefold(), label)
    return tuple(spellings.values())


def check_labels(reader: Reader, ticket: Ticket, add: Sequence[str]) -> None:
    new = {label.casefold() for label in add} - {label.casefold() for label in ticket.labels}
    if reader.via and AGENTIC in new:
        raise Forbidden(f'Only a person gives the label "{AGENTIC}", which merges without one.')


def change_labels(ticket: Ticket, add: Sequence[str], remove: Sequence[str]) -> Iterator[str]:
    before, unwanted = ticket.labels, {label.casefold() for label in remove}
    kept = (label for label in before if label.casefold() not in unwanted)
    ticket.labels = distinct_labels((*kept, *add))
    _check_count(ticket, len(ticket.labels), MAX_LABELS, "labels")
    yield from _differences(before, ticket.labels, "Labelled", "Took off the label")


def change_links(
    ticket: Ticket, add: Sequence[NewLink], remove: Sequence[NewLink]
) -> Iterator[str]:
    before, unwanted = ticket.links, {link.url for link in remove}
    links = {link.url: link for link in before if link.url not in unwanted}
    for new in add:
        old, link = links.get(new.url), link_to(new.url, new.title)
        link.closes = new.closes or bool(old and old.closes)
        link.issue = old.issue if old else None
        links[new.url] = link
    ticket.links = tuple(links.values())
    _check_count(ticket, len(links), MAX_LINKS, "links")
    titles = [
        [f"{link.title}{', to close it' * link.closes}" for link in some]
        for some in (before, ticket.links)
    ]
    yield from _differences(titles[0], titles[1], "Linked to", "Unlinked")


def change_attachments(
    reader: Reader, ticket: Ticket, add: Sequence[str], remove: Sequence[str]
) -> Iterator[str]:
    """A file that is taken off stays stored, since a text may show it, or the person undo this."""
    before = ticket.attachments
    files = {file.id: file for file in before if file.id not in remove}
    files |= {file_id: find_file(reader, file_id) for file_id in add}
    ticket.attachments = tuple(files.values())
    _check_count(ticket, len(files), MAX_ATTACHMENTS, "attachments")
    yield from (f"Attached {file.name}" for file in ticket.attachments if file not in before)
    yield from (f"Removed {file.name}" for file in before if file.id not in files)


def _differences(
    before: Sequence[str], now: Sequence[str], gained: str, lost: str
) -> Iterator[str]:
    for verb, these, those in ((gained, now, before), (lost, before, now)):
        if names := [name for name in these if name not in those]:
            yield f"{verb} {', '.join(names)}"


def _check_count(ticket: Ticket, count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLarge(f"{ticket.key} may have at most {most} {what}.")
