"""How far each kind of Inbox item follows a person, and when they want quiet."""

from datetime import datetime, time, timedelta
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, model_validator

from towline.inbox.items import Section
from towline.projects.records import find_project
from towline.protocol.zones import known_zone
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.views import Input, Name

Level = Literal["off", "toast", "push", "all"]
"""Each includes those before it: in the open app, on devices, and in chat or mail."""

DEFAULT_LEVELS: dict[Section, Level] = {
    "questions": "all",
    "approvals": "all",
    "stuck": "all",
    "to_act_on": "push",
    "ready": "all",
}


Zone = Annotated[Name, AfterValidator(known_zone)]
_Clock = Annotated[str, Field(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]


class QuietHours(Input):
    start: _Clock
    end: _Clock
    zone: Zone

    @model_validator(mode="after")
    def _has_a_length(self) -> QuietHours:
        if self.start == self.end:
            raise ValueError("must start and end at different times")
        return self

    def around(self, now: float) -> tuple[float, float] | None:
        """The start and end of the quiet stretch that holds this moment, if one does."""
        zone = ZoneInfo(self.zone)
        today, overnight = datetime.fromtimestamp(now, zone).date(), self.end < self.start
        for day in (today - timedelta(days=1), today):
            start = datetime.combine(day, time.fromisoformat(self.start), zone)
            end = datetime.combine(day + timedelta(overnight), time.fromisoformat(self.end), zone)
            if start.timestamp() <= now < end.timestamp():
                return start.timestamp(), end.timestamp()
        return None


class Preferences(Record):
    kind = "notification_preferences"

    user: str
    levels: dict[Section, Level] = DEFAULT_LEVELS
    projects: dict[str, dict[Section, Level]] = {}
    """Where a project differs."""
    quiet: QuietHours | None = None

    @property
    def ref(self) -> Ref[Preferences]:
        return Preferences.at(self.user)

    def wants(self, section: Section, project: str, least: Level) -> bool:
        level = self.projects.get(project, {}).get(section, self.levels[section])
        return get_args(Level).index(level) >= get_args(Level).index(least)


class PreferencesEdit(Input):
    """What is left out stays as it is."""

    project: Name | None = None
    """Whose levels these are. Without it, they are the usual ones."""
    levels: dict[Section, Level | None] = {}
    """Null goes back to the usual level."""
    quiet: QuietHours | None = None


def preferences_of(reader: Reader, user: str) -> Preferences:
    return reader.get(Preferences.at(user)) or Preferences(user=user)


def edit_preferences(tx: Transaction, user: str, edit: PreferencesEdit) -> None:
    preferences = preferences_of(tx, user)
    if edit.project:
        key = find_project(tx, edit.project).key
        levels = {**preferences.projects.pop(key, {}), **edit.levels}
        if own := {section: level for section, level in levels.items() if level}:
            preferences.projects[key] = own
    else:
        for section, level in edit.levels.items():
            preferences.levels[section] = level or DEFAULT_LEVELS[section]
    if "quiet" in edit.model_fields_set:
        preferences.quiet = edit.quiet
    tx.put(preferences)
