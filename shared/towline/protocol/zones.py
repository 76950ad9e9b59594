"""Time zones, by their IANA names."""

from contextlib import suppress
from functools import cache
from zoneinfo import ZoneInfo, available_timezones


def known_zone(name: str) -> str:
    """In any letter case."""
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(name).key
    if zone := _by_small_letters().get(name.strip().lower()):
        return zone
    raise ValueError("must be a time zone, such as Europe/Paris")


@cache
def _by_small_letters() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}
