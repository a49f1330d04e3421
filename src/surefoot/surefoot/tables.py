"""Tables of numbers in text files, as people and spreadsheets save them."""

import csv
import itertools
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from surefoot.errors import InputError
from surefoot.files import read_bytes
from surefoot.signals import Array

MAX_BYTES, MAX_COLUMNS = 200_000_000, 1000
_SEPARATORS = ";\t|, "  # of two that fit equally well, the first is taken
_SAMPLE = 2000  # lines, from which the layout is told
_BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "null", "none", "nan"}
_NOISE = str.maketrans({"−": "-"} | dict.fromkeys("'’%\u00a0\u202f\u200b\ufeff ", None))
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d?\d?(\{mark}\d\d\d)+") for mark in ".,"}
_UNIT = re.compile(r"[(\[].*[)\]]|[mµμn]?s|sec|k?N|deg|rad|°|%|-|")


@dataclass(frozen=True)
class Table:
    """`names` are empty without a header, and take in a row of units. Gaps are NaN."""

    path: Path
    names: list[str]
    values: Array
    lines: Array  # of the file, for each row
    faults: dict[int, tuple[int, str]]  # of a column: the first line and cell that is no number

    def column(self, index: int) -> Array:
        """Return a column, unless it holds a cell that is neither a number nor blank."""
        if index in self.faults:
            line, cell = self.faults[index]
            where = f"{self.path}: line {line}: {self.label(index)}"
            raise InputError(f'{where}: should be a number, not "{cell:.20}"')
        return self.values[:, index]

    def label(self, index: int) -> str:
        return self.names[index][:60] or f"column {index + 1}"


def read_table(path: Path, limit: int = MAX_BYTES) -> Table:
    """Titles may stand above the header, and units below it. Rows with no number are skipped."""
    text = str(from_bytes(read_bytes(path, limit)).best() or "")
    try:
        separator = _separator(path, text)
        sample = [cells for _, cells in itertools.islice(_rows(text, separator), _SAMPLE)]
        shapes = Counter(shape for cells in sample if (shape := _numeric(cells)))
        if not shapes:
            raise InputError(f"{path}: holds no table of numbers; save it as CSV")
        usual = max(shapes, key=lambda shape: shapes[shape] * len(shape))
        first = next(i for i, cells in enumerate(sample) if _has_shape(cells, usual))
        width = max(len(cells) for cells in sample[first:] if _has_shape(cells, usual))
        if width > MAX_COLUMNS:
            raise InputError(f"{path}: has {width} columns; the limit is {MAX_COLUMNS}")
        names, mark = _names(sample[:first], usual, width), _decimal_mark(sample[first:])
        rows = itertools.islice(_rows(text, separator), first, None)
        return _table(path, names, rows, mark)
    except csv.Error as error:
        raise InputError(f"{path}: not a table: {error}") from None


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, each with its line's number."""
    lines = (line[1].strip(" ") for line in re.finditer(r"([^\r\n]*)(?:\r*\n|\r|$)", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if any(cells))


def _separator(path: Path, text: str) -> str:
    """Return the one that parts the most rows into numbers."""
    samples = {
        each: [cells for _, cells in itertools.islice(_rows(text, each), _SAMPLE)]
        for each in _SEPARATORS
    }
    best = max(samples, key=lambda each: sum(len(_numeric(cells)) > 1 for cells in samples[each]))
    rows = [",".join(cells) for cells in samples[best] if _numeric(cells)]
    if best != "," or not all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows):
        return best
    header = [cells for cells in samples[best] if not _numeric(cells)][-1:]
    if header:
        return best if len(header[0]) > 1 else _SEPARATORS[0]
    if (np.diff([int(row.partition(",")[0]) for row in rows]) < 0).any():
        raise InputError(f"{path}: is it two columns, or one with decimal commas? Add a header")
    return best


def _numeric(cells: list[str]) -> tuple[int, ...]:
    """Return the places of a row's numbers."""
    plain = (cell.translate(_NOISE).strip() for cell in cells)
    return tuple(place for place, cell in enumerate(plain) if _NUMBER.fullmatch(cell))


def _has_shape(cells: list[str], usual: tuple[int, ...]) -> bool:
    """Whether a row has some of the usual numbers, and no text in place of the others."""
    numeric = _numeric(cells)
    others = (cells[place] for place in usual if place not in numeric and place < len(cells))
    whole = len(cells) > usual[-1] and bool(set(numeric) & set(usual))
    return whole and all(cell.strip().casefold() in _BLANKS for cell in others)


def _names(above: list[list[str]], usual: tuple[int, ...], width: int) -> list[str]:
    """A header has text above most of the numbers. A title has less."""
    rows = [row for row in above if sum(map(bool, row)) - len(_numeric(row)) > len(usual) / 2]
    if len(rows) > 1 and all(_UNIT.fullmatch(cell.strip()) for cell in rows[-1]):
        units = [cell.strip(" ()[]-") for cell in rows[-1]]
        pairs = itertools.zip_longest(rows[-2], units, fillvalue="")
        rows.append([f"{name.strip()} ({unit})" if unit else name for name, unit in pairs])
    cells = [name for row in rows[-1:] for name in row if name != "#"]
    names = [" ".join(name.removeprefix("#").split()) for name in cells]
    return (names + [""] * width)[:width]


def _decimal_mark(rows: list[list[str]]) -> str:
    """The last mark of a number is the decimal one, unless it could part thousands."""
    votes = {".": 0.0, ",": 0.0}
    for cell in (cell.translate(_NOISE).strip() for cells in rows for cell in cells):
        if _NUMBER.fullmatch(cell) and (marks := re.findall("[.,]", cell)):
            votes[marks[-1]] += 1e-9 if _THOUSANDS[marks[-1]].fullmatch(cell) else 1
    return max(votes, key=votes.__getitem__)


def _table(path: Path, names: list[str], rows: Iterator[tuple[int, list[str]]], mark: str) -> Table:
    values, lines, width = array("d"), array("d"), len(names)
    faults: dict[int, tuple[int, str]] = {}
    for line, cells in rows:
        if any(cells[width:]):
            if len(_numeric(cells)) > 1:
                raise InputError(f"{path}: line {line}: has {len(cells)} cells, not {width}")
            continue
        numbers = [_number(cell, mark) for cell in cells[:width]]
        if None in numbers:
            if all(number is None or math.isnan(number) for number in numbers):
                continue
            found = {i: (line, cells[i]) for i, number in enumerate(numbers) if number is None}
            faults = found | faults
        values.extend(math.nan if number is None else number for number in numbers)
        values.extend([math.nan] * (width - len(numbers)))
        lines.append(line)
    return Table(path, names, np.asarray(values).reshape(-1, width), np.asarray(lines), faults)


def _number(cell: str, mark: str) -> float | None:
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
        if plain.casefold() in _BLANKS:
            return math.nan
        return _number(plain, mark) if plain != cell else None
    return None if math.isinf(number) else number
