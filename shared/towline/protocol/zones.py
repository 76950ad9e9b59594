"""Time zones, by their IANA names."""

from zoneinfo import ZoneInfo


def known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (LookupError, ValueError, OSError):
        raise ValueError("must be a time zone, such as Europe/Paris") from None
