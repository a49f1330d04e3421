"""Numbers as they are written in a table's cells."""

import math
import re

BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "null", "none", "nan"}
_NOISE = str.maketrans({"−": "-"} | dict.fromkeys("'’%\u00a0\u202f\u200b\ufeff ", None))
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d?\d?(\{mark}\d\d\d)+") for mark in ".,"}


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
