"""A sheet's rows as the tickets that they would become."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from towline.accounts.users import User
from towline.errors import TooLarge
from towline.tickets import details
from towline.tickets.comments import MAX_COMMENT_CHARACTERS
from towline.tickets.exchange import columns
from towline.tickets.exchange.columns import FIELDS, Field, Source, plain
from towline.tickets.exchange.sheets import Row, Sheet
from towline.tickets.exchange.steps import Make, Tie
from towline.tickets.records import Stage
from towline.views import MAX_PROSE_CHARACTERS

_MAX_TITLE_CHARACTERS = 1000
_NAMED_ROWS = 3
_UNTICKED = {"", "0", "false", "no", "n", "na"}
_PRECEDENCE = {name: place for place, name in enumerate(FIELDS)}
_TIES: tuple[Tie, ...] = ("parent", "blocked_by", "blocks", "related")
_WITH_OWN_KEYS = ("towline", "jira", "linear")


class Notes:
    """What could not be taken as it was written. Each is said once, with its rows."""

    def __init__(self) -> None:
        self._rows: dict[str, list[str]] = defaultdict(list)

    def add(self, where: str, text: str) -> None:
        self._rows[text].append(where)

    def lines(self, without: Container[str]) -> list[str]:
        def named(rows: list[str]) -> str:
            more = f" and {len(rows) - _NAMED_ROWS:,} more" if len(rows) > _NAMED_ROWS else ""
            return ", ".join(rows[:_NAMED_ROWS]).capitalize() + more

        kept = ((text, [r for r in rows if r not in without]) for text, rows in self._rows.items())
        return [f"{named(rows)}: {text}" for text, rows in kept if rows]


@dataclass(frozen=True, slots=True)
class Draft:
    where: str
    make: Make
    names: list[str]
    """What other rows may call it, its key first."""
    ties: list[tuple[Tie, str]]
    comments: list[str]
    created: str


def origin_of(*parts: str) -> str:
    identity = "\0".join(" ".join(part.split()).casefold() for part in parts)
    return hashlib.sha256(unicodedata.normalize("NFC", identity).encode()).hexdigest()[:32]


class Drafter:
    def __init__(self, sheet: Sheet, people: Iterable[User], notes: Notes) -> None:
        self.fields = columns.fields_of(sheet.columns)
        self._plain = {name: plain(name) for name in sheet.columns}
        names = set(self._plain.values())
        self.source: Source = "list" if sheet.is_list else columns.source_of(names)
        self._people = {plain(user.name): user.id for user in people if not user.removed}
        self._notes = notes
        self._seen = Counter[str]()

    @property
    def has_own_keys(self) -> bool:
        """Whether a key names the same ticket in any file, as a sheet's row numbers do not."""
        return self.source in _WITH_OWN_KEYS

    def draft(self, row: Row) -> Draft | None:
        cells: dict[Field, list[str]] = defaultdict(list)
        for name, raw in sorted(row.cells, key=lambda c: _PRECEDENCE.get(self._plain[c[0]], 0)):
            if (field := self.fields[name]) and (text := _clean(raw)).strip():
                cells[field].append(_trimmed(field, text))
        if not cells["title"]:
            self._notes.add(row.where, "left out, for it has no title.")
            return None
        title, body = " ".join(cells["title"][0].split()), "\n\n".join(cells["body"])
        _check_length(row, "title", title, _MAX_TITLE_CHARACTERS)
        _check_length(row, "description", body, MAX_PROSE_CHARACTERS)
        own_url = list(filter(details.is_web_address, cells["url"]))[:1]
        key = "".join(cells["id"][:1])[:200]
        created = _clean(dict(row.cells).get("created_at", "")) if self.source == "towline" else ""
        urls = [*own_url, *(url for cell in cells["links"] for url in cell.split())]
        if not (origin := self._origin(row, key, own_url, created, title, body)):
            return None
        priority = self._meaning(row, cells["priority"], columns.PRIORITIES, "priority", "none")
        make = Make(
            origin=origin,
            was=key if self.has_own_keys else "",
            title=title,
            body=body,
            stage=self._stage(row, cells),
            priority=priority or "none",
            labels=self._labels(row, cells["labels"]),
            assignee=self._assignee(row, cells["assignee"]),
            links=self._links(row, urls),
        )
        ties = [
            (tie, name)
            for tie in _TIES
            for name in (cells[tie][:1] if tie == "parent" else _listed(cells[tie]))
        ]
        names = [*cells["id"], *own_url]
        return Draft(row.where, make, names, ties, _comments(cells["comments"]), created)

    def _origin(
        self, row: Row, key: str, own_url: list[str], created: str, title: str, body: str
    ) -> str | None:
        """What tells this row from all others, also in a later file."""
        if key and self.has_own_keys:
            origin = origin_of(key, created)
        elif own_url and self.source == "github":
            origin = origin_of(*own_url)
        else:
            alike = origin_of(key, title, "" if key else body)
            self._seen[alike] += 1
            return origin_of(alike, str(self._seen[alike]))
        self._seen[origin] += 1
        if self._seen[origin] == 1:
            return origin
        self._notes.add(row.where, "left out, for an earlier row has the same key.")
        return None

    def _stage(self, row: Row, cells: dict[Field, list[str]]) -> Stage:
        """Where the stage has no known name, a date or a tick may still say that it closed."""
        closings: tuple[Field, ...] = ("canceled", "completed")
        closed = [field for field in closings if set(map(plain, cells[field])) - _UNTICKED]
        stage = self._meaning(row, [*cells["stage"], *closed], columns.STAGES, "stage", "To do")
        resolutions = (columns.STAGES.get(plain(one)) for one in cells["resolution"])
        return "wont_do" if stage == "done" and "wont_do" in resolutions else stage or "todo"

    def _meaning[T](
        self, row: Row, cells: list[str], known: Mapping[str, T], what: str, default: str
    ) -> T | None:
        meaning = next(filter(None, (known.get(plain(cell)) for cell in cells)), None)
        if cells and meaning is None:
            self._notes.add(row.where, f'"{cells[0][:40]}" is no known {what}, so it is {default}.')
        return meaning

    def _labels(self, row: Row, cells: list[str]) -> tuple[str, ...]:
        labels = details.distinct_labels(_listed(cells))
        longest, most = details.MAX_LABEL_CHARACTERS, details.MAX_LABELS
        if len(labels) > most or any(len(label) > longest for label in labels):
            self._notes.add(row.where, f"cut to {most} labels of {longest} characters.")
        return details.distinct_labels(label[:longest] for label in labels[:most])

    def _assignee(self, row: Row, cells: list[str]) -> str | None:
        names = (plain(name.partition("@")[0] or name) for name in (*cells, *_listed(cells)))
        assignee = next(filter(None, map(self._people.get, names)), None)
        if cells and not assignee and plain(cells[0]) != "unassigned":
            self._notes.add(row.where, f'unassigned, for no member is called "{cells[0][:40]}".')
        return assignee

    def _links(self, row: Row, urls: list[str]) -> tuple[str, ...]:
        kept = tuple(filter(details.is_web_address, dict.fromkeys(urls)))[: details.MAX_LINKS]
        if len(kept) < len(set(urls)):
            self._notes.add(row.where, f"only web addresses are linked, up to {details.MAX_LINKS}.")
        return kept


def _clean(text: str) -> str:
    """JSON can spell a NUL or half a surrogate pair, which no text may hold."""
    return text.replace("\0", "").replace("\r\n", "\n").encode(errors="replace").decode()


def _trimmed(field: Field, text: str) -> str:
    if field in ("id", "priority", *_TIES):  # A sheet may save 7 as 7.0.
        return re.sub(r"^(\d+)\.0+$", r"\1", text.strip())
    return text if field == "body" else text.strip()


def _check_length(row: Row, what: str, text: str, most: int) -> None:
    if len(text) > most:
        raise TooLarge(f"{row.where}: a {what} may have at most {most:,} characters.")


def _listed(cells: list[str]) -> list[str]:
    items = (" ".join(item.split()) for cell in cells for item in re.split("[,;\n]", cell))
    return list(filter(None, items))


def _comments(cells: list[str]) -> list[str]:
    """Jira writes one as "date;author;text". GitHub's API gives only their number."""
    texts = (
        re.sub(r"^(\d[^;\n]{5,30}\d:\d\d[^;\n]{0,9});[^;\n]*;", r"On \1:\n\n", cell)
        for cell in cells
        if not cell.isdecimal()
    )
    size = MAX_COMMENT_CHARACTERS
    return [text[start : start + size] for text in texts for start in range(0, len(text), size)]
