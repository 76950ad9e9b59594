"""The grammar of what programs print to a terminal, and of what a terminal says back."""

import re

_UNFINISHED = re.compile(
    rb"(?:\x1b(?:\[[0-?]*[ -/]*|[\]P_^X][^\x07\x1b\n]*\x1b?|[ -/]*)"
    rb"|[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z"
)
SEQUENCE = re.compile(
    rb"(\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~]))"
)
_LONGEST_SEQUENCE_BYTES = 4096
_QUERY = re.compile(
    rb"\x1b(?:\[(?:[>=]?\d*c|\??\d+n|\??\d+\$p|>\d*q|\?u|\?\d+m|(?:1[1345689]|2[01])(?:;\d+)?t)"
    rb"|\][\d;a-z]+;\?(?:\x07|\x1b\\)|P[+$]q[^\x1b]*\x1b\\|_G[^\x1b]*a=q[^\x1b]*\x1b\\|Z)"
)
_NOT_TYPED = re.compile(
    r"(?:\x1b(?:\[(?:[?>][\d;]*(?:[cunm]|\$y)|[\d;]+(?:[Rnt]|\$y)|[IO]|<[\d;]+[Mm]|M...)"
    r"|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)))+"
)


def whole(output: bytes) -> bytes:
    """Without a sequence or character at its end that the next bytes will finish."""
    unfinished = _UNFINISHED.search(output, max(len(output) - _LONGEST_SEQUENCE_BYTES, 0))
    return output[: unfinished.start()] if unfinished else output


def without_queries(output: bytes) -> bytes:
    """For a terminal that must not answer, as its answer would be read as keys."""
    return _QUERY.sub(b"", output)


def is_typed(keys: str) -> bool:
    """False for what a terminal sends by itself: answers, and news of focus and the mouse."""
    return not _NOT_TYPED.fullmatch(keys)
