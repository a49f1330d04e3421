"""Numbers as they are written in a table's cells."""

import math
import re
from contextlib import suppress

import numpy as np

BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "null", "none", "nan"}
_NOISE = str.maketrans({"−": "-"} | dict.fromkeys("'’%\u00a0\u202f\u200b\ufeff ", None))
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d?\d?(\{mark}\d\d\d)+") for mark in ".,"}
_INSTANT = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d?\d):(\d\d:\d\d(?:[.,]\d+)?) ?(Z|[-+][\d:]+)?")


def in_seconds(cell: str) -> str:
    """Turn a time of day, with or without an ISO date, into a number with no decimal mark."""
    if match := _INSTANT.fullmatch(cell.strip()):
        text = f"{match[1] or '1970-01-01'}T{match[2]:0>2}:{match[3].replace(',', '.')}"
        with suppress(ValueError):
            return f"{np.datetime64(text, 'us').astype(int)}e-6"
    return cell


def numeric(cells: list[str]) -> tuple[int, ...]:
    """Return the places of a row's numbers."""
    plain = (cell.translate(_NOISE).strip() for cell in cells)
    return tuple(place for place, cell in enumerate(plain) if _NUMBER.fullmatch(cell))


def decimal_mark(rows: list[list[str]]) -> str:
    """The last mark of a number is the decimal one, unless it could part thousands."""
    votes = {".": 0.0, ",": 0.0}
    for cell in (cell.translate(_NOISE).strip() for cells in rows for cell in cells):
        if _NUMBER.fullmatch(cell) and (marks := re.findall("[.,]", cell)):
            votes[marks[-1]] += 1e-9 if _THOUSANDS[marks[-1]].fullmatch(cell) else 1
    return max(votes, key=votes.__getitem__)


def read_number(cell: str, mark: str) -> float | None:
    """Return NaN for a blank, and None for what is no number."""
    other = "," if mark == "." else "."
    if other in cell:
        whole = cell.translate(_NOISE).strip().partition(mark)[0]
        if not _THOUSANDS[other].fullmatch(whole):
            return None
        cell = cell.replace(other, "")
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        plain = cell.translate(_NOISE).strip()
        if plain.casefold() in BLANKS:
            return math.nan
        return read_number(plain, mark) if plain != cell else None
    return None if math.isinf(number) else number
