"""Which agents each person's grid shows. It is kept here so that any client can arrange it."""

from pydantic import Field

from towline.attempts.addresses import attempt_of, key_of
from towline.attempts.records import Attempt
from towline.attempts.roster import read_roster
from towline.errors import TooLarge, WrongState
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import find_tickets
from towline.views import Input, Name, View

MAX_TILES = 100


class Grid(Record):
    kind = "grid"

    user: str
    tiles: list[str] | None = None
    """Attempts' ids. None shows all that are going on."""
    columns: int | None = None
    focus: str | None = None

    @property
    def ref(self) -> Ref[Grid]:
        return Grid.at(self.user)


class GridTile(View):
    attempt: str
    key: str


class GridView(View):
    version: int
    tiles: list[GridTile] | None
    """In order. None shows every attempt that is going on, oldest first."""
    columns: int | None
    """None fits as many as there is room for."""
    focus: GridTile | None


class GridChange(Input):
    """Each is applied in this order. What is left out stays as it is."""

    reset: bool = False
    only: list[Name] | None = Field(None, min_length=1, max_length=MAX_TILES)
    add: list[Name] = Field([], max_length=MAX_TILES)
    at: int | None = Field(None, ge=1)
    """The place of those that are added, from 1. By default, the end."""
    close: list[Name] = Field([], max_length=MAX_TILES)
    focus: Name | None = None
    columns: int | None = Field(None, ge=0, le=6)
    """0 fits as many as there is room for."""


def read_grid(reader: Reader) -> GridView:
    return _describe(reader, _grid_of(reader))


def change_grid(tx: Transaction, change: GridChange) -> GridView:
    grid = _grid_of(tx)
    if change.reset:
        grid.tiles = grid.columns = grid.focus = None
    if change.only:
        grid.tiles = _live(tx, change.only)
    if (added := _live(tx, change.add)) and (grid.tiles or change.at):
        others = [one for one in _shown(tx, grid) if one not in added]
        place = change.at - 1 if change.at else len(others)
        grid.tiles = [*others[:place], *added, *others[place:]]
    if change.close:
        closed = {attempt_of(tx, key).id for key in change.close}
        grid.tiles = [one for one in _shown(tx, grid) if one not in closed]
    if change.focus:
        (grid.focus,) = _live(tx, [change.focus])
        grid.tiles = grid.tiles and list(dict.fromkeys([*_shown(tx, grid), grid.focus]))
    if change.columns is not None:
        grid.columns = change.columns or None
    if len(grid.tiles or ()) > MAX_TILES:
        raise TooLarge(f"A grid has at most {MAX_TILES} chosen tiles.")
    tx.put(grid)
    return _describe(tx, grid)


def _grid_of(reader: Reader) -> Grid:
    new = Grid(user=reader.actor or "")
    return reader.get(new.ref) or new


def _live(reader: Reader, keys: list[str]) -> list[str]:
    attempts = [attempt_of(reader, key) for key in keys]
    if ended := next((one for one in attempts if one.state != "active"), None):
        raise WrongState(f"The attempt on {ended.ticket} has ended, so it has no tile.")
    return list(dict.fromkeys(attempt.id for attempt in attempts))


def _shown(reader: Reader, grid: Grid) -> list[str]:
    chosen = [tile.attempt for tile in _tiles(reader, grid.tiles or [])]
    return chosen or [one.id for one in read_roster(reader).items if one.state == "active"]


def _tiles(reader: Reader, ids: list[str]) -> list[GridTile]:
    found = {one.id: one for one in reader.get_many(Attempt.at(one) for one in ids)}
    live = [found[one] for one in ids if one in found and found[one].state == "active"]
    tickets = find_tickets(reader, [one.ticket for one in live]) if live else []
    return [GridTile(attempt=a.id, key=key_of(t, a)) for a, t in zip(live, tickets, strict=True)]


def _describe(reader: Reader, grid: Grid) -> GridView:
    """Once no chosen one is left, it shows all again."""
    focus = next(iter(_tiles(reader, [grid.focus] if grid.focus else [])), None)
    tiles = _tiles(reader, grid.tiles or []) or None
    return GridView(version=grid.version, tiles=tiles, columns=grid.columns, focus=focus)
