"""What a text means as a cell. It is a number or a date only where that loses nothing."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Annotated, Literal, NamedTuple

from pydantic import AllowInfNan, Strict

from towline.documents.sheets.areas import CellRange
from towline.errors import Invalid, TooLarge

Value = str | Annotated[bool, Strict()] | int | Annotated[float, AllowInfNan(False)] | None

MAX_CELL_CHARACTERS = 32_767
_MAX_FORMULA_CHARACTERS, _MAX_NESTING = 8192, 64
_MAX_ARRAY_CELLS = 5_300_000
_EXACT_DIGITS, _SHOWN_DIGITS = 15, 10
_DAY_ZERO = datetime(1899, 12, 30)

# IronCalc reads these as a formula, a number, a date or an error unless a quote comes first.
_NOT_PLAIN = re.compile(r"[\s=+\-'#$€£.,(\d]|(true|false)\s*$", re.IGNORECASE)
_NUMBERS = {
    mark: re.compile(
        r"(?P<sign>-?)(?P<before>[$€£]?)(?P<late_sign>-?)"
        rf"(?P<whole>0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{other} \xa0\u202f]\d{{3}})+)"
        rf"(?:[{mark}](?P<part>\d+))?(?P<power>[eE][+-]\d\d?)?\s?(?P<after>[%$€£]?)",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_AS_ACCOUNTS_OWE = re.compile(r"\((.+)\)|(.+)-")
_TIME = r"(?:[ T](\d\d?):(\d\d)(?::(\d\d))?(?: ?([AP]M))?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/](\d\d?)[-/](\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([./-])(\d\d?)\2(\d{{4}}){_TIME}")
_WITH_MONTH = re.compile(r"(\d\d?[ -][a-z]{3,9}[ -]|[a-z]{3,9} \d\d?,? )\d{4}", re.IGNORECASE)
_MONTH_FORMATS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_SPAN = r"\$?[A-Z]{1,3}(?:\$?\d+)?:\$?[A-Z]{1,3}(?:\$?\d+)?|\$?\d+:\$?\d+"
_COMPUTED_SPAN = re.compile(rf"(?<=[-+*/^&=<>])({_SPAN})|({_SPAN})(?=[-+*/^&=<>])")


class Entry(NamedTuple):
    input: str
    """As it would be typed into IronCalc."""
    format: str = ""


class Spelling(NamedTuple):
    decimal: Literal[".", ","] | None = "."
    """None: not known, so that 1,234 and 1.234 stay text."""
    first: Literal["day", "month"] | None = None
    has_codes: bool = False
    """Digits alone are codes, as in a column where some begin with a zero."""


def entry_for(value: Value) -> Entry:
    """Of what a caller sets: = begins a formula, and ' a text."""
    if isinstance(value, bool):
        return Entry(str(value).upper())
    if isinstance(value, str) and value.startswith("="):
        check_formula(value)
        return Entry(value)
    if isinstance(value, str):
        return as_text(value[1:]) if value.startswith("'") else read(value, Spelling())
    if isinstance(value, int):
        return read(str(value), Spelling())
    return Entry("" if value is None else repr(value))


def as_text(text: str) -> Entry:
    if len(text) > MAX_CELL_CHARACTERS:
        raise TooLarge(f"A cell holds up to {MAX_CELL_CHARACTERS:,} characters.")
    # An xlsx file cannot hold these.
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]", "\ufffd", text)
    return Entry(f"'{text}" if needs_quote(text) else text)


def needs_quote(text: str) -> bool:
    return _NOT_PLAIN.match(text) is not None


def read(text: str, spelling: Spelling) -> Entry:
    """Never a formula."""
    if len(bare := text.strip()) > 40 or (spelling.has_codes and bare.isdigit()):
        return as_text(text)
    if bare.upper() in ("TRUE", "FALSE"):
        return Entry(bare.upper())
    if spelling.decimal:
        number = _number(bare, spelling.decimal)
    else:
        readings = {_number(bare, mark) for mark in ".,"} - {None}
        number = readings.pop() if len(readings) == 1 else None
    return number or _date(bare, spelling.first) or as_text(text)


def decimal_mark_of(texts: Iterable[str]) -> Literal[".", ","] | None:
    """The one that some of them can only be read with, unless others need the other."""
    needed = {
        (_number(text, ".") is not None, _number(text, ",") is not None)
        for text in texts
        if len(text) < 40 and ("." in text or "," in text)
    } & {(True, False), (False, True)}
    return None if len(needed) != 1 else "." if (True, False) in needed else ","


def date_order_of(texts: Iterable[str]) -> Literal["day", "month"] | None:
    dates = list(filter(None, map(_YEAR_LAST.fullmatch, texts)))
    day_first, month_first = (any(int(date[at]) > 12 for date in dates) for at in (1, 3))
    return None if day_first == month_first else "day" if day_first else "month"


def check_formula(formula: str) -> None:
    """Names the cause at once, where a trial of the formula could only say that it failed."""
    bare = re.sub(r'"[^"]*"|\'[^\']*\'!|\w+!|\s', "", formula[1 : _MAX_FORMULA_CHARACTERS + 1])
    depths = accumulate(1 if mark == "(" else -1 for mark in re.findall(r"[()]", bare))
    if len(formula) > _MAX_FORMULA_CHARACTERS or max(depths, default=0) > _MAX_NESTING:
        raise TooLarge(
            f"A formula may have {_MAX_FORMULA_CHARACTERS:,} characters, and brackets "
            f"{_MAX_NESTING} deep."
        )
    for found in _COMPUTED_SPAN.finditer(bare.upper()) if ":" in bare else ():
        with suppress(Invalid):
            area = CellRange.parse(0, found[0])
            if len(area.rows) * len(area.columns) > _MAX_ARRAY_CELLS:
                raise TooLarge(f"{found[0]} has too many cells to compute with. Name its rows.")


def _number(text: str, mark: str) -> Entry | None:
    if (owed := _AS_ACCOUNTS_OWE.fullmatch(text)) and not (owed[1] or owed[2]).isdigit():
        text = f"-{owed[1] or owed[2]}"
    if (found := _NUMBERS[mark].fullmatch(text.replace("\N{MINUS SIGN}", "-"))) is None:
        return None
    sign, before, late_sign, whole, part, power, after = found.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    # Between spaces and with no decimals, digits are more often a phone's number.
    is_spaced = " " in whole and not (part or after)
    if len(digits) > _EXACT_DIGITS or is_spaced or (sign and late_sign) or (before and after):
        return None
    number = f"{sign or late_sign}{digits}.{part or 0}{power}"
    shape = ("0" if digits == whole else "#,##0") + f".{'0' * len(part)}" * bool(part)
    if after == "%":
        return Entry(f"{float(number) / 100:.15g}", f"{shape}%")
    if before or after:
        return Entry(number, f'"{before}"{shape}' if before else f'{shape}" {after}"')
    is_general = digits == whole and not part.endswith("0") and len(digits) <= _SHOWN_DIGITS
    return Entry(number, "" if is_general or power else shape)


def _date(text: str, first: str | None) -> Entry | None:
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day, *time = found.groups()
    elif found := _YEAR_LAST.fullmatch(text):
        day, mark, month, year, *time = found.groups()
        first = first or date_order_of([text]) or ("day" if mark == "." or day == month else None)
        if first is None:
            return None
        day, month = (day, month) if first == "day" else (month, day)
    else:
        for shape in _MONTH_FORMATS if _WITH_MONTH.fullmatch(text) else ():
            with suppress(ValueError):
                return _moment(
                    datetime.strptime(text.replace("-", " ").replace(",", ""), shape), ""
                )
        return None
    hour, minute, second, half = time
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour or 0)
    with suppress(ValueError):
        moment = datetime(
            int(year), int(month), int(day), hours, int(minute or 0), int(second or 0)
        )
        return _moment(moment, " hh:mm:ss" if second else " hh:mm" if minute else "")
    return None


def _moment(moment: datetime, time_format: str) -> Entry | None:
    days = (moment - _DAY_ZERO) / timedelta(days=1)
    return Entry(repr(days), f"yyyy-mm-dd{time_format}") if moment.year > 1900 else None
