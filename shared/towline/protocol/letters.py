"""Text as a search compares it, and as a branch is named for it."""

import unicodedata

_ACCENTS = dict.fromkeys(range(0x300, 0x370))
# Unicode takes none of these apart.
_PLAIN_LETTERS = _ACCENTS | {
    ord(letter): plain
    for letter, plain in zip(
        "łøđðħŧıæœþ", ["l", "o", "d", "d", "h", "t", "i", "ae", "oe", "th"], strict=True
    )
}


def fold(text: str) -> str:
    """Without letter case, accents and strokes."""
    if text.isascii():
        return text.lower()
    return in_plain_letters(unicodedata.normalize("NFKD", text.casefold()))


def in_plain_letters(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN_LETTERS)
