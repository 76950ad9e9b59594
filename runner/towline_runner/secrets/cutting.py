"""Cuts a text to length. It is redacted first, since half a secret is not recognised."""

from towline_runner.secrets.redactor import redact

LINE_CHARACTERS = 200


def clean(text: str, limit: int) -> str:
    """Text that JSON can carry, cut to a limit with a note of what is left out."""
    if len(text) > limit and len(text := redact(text)) > limit:
        text = f"{text[:limit]}… ({len(text) - limit:,} more characters)"
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    line = " ".join(clean(text, 2 * LINE_CHARACTERS).split())
    return line if len(line) <= LINE_CHARACTERS else f"{line[: LINE_CHARACTERS - 1]}…"
