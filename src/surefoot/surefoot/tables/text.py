"""Tables in text files, with any usual separator."""

import csv
import itertools
import math
import re
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from surefoot.errors import InputError
from surefoot.tables.cells import in_seconds, numeric
from surefoot.tables.table import SAMPLE, Rows, Table, find_table

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # among more, a page of numbers fits any
_SEPARATORS = ";\t|, "  # of two that fit equally well, the first is taken


def text_table(path: Path, content: bytes) -> Table:
    text = str(from_bytes(content, threshold=math.inf, cp_isolation=_ENCODINGS).best() or "")
    try:
        table = find_table(path, _rows(text, _separator(path, text)), "line")
    except csv.Error as error:
        raise InputError(f"{path}: not a table: {error}") from None
    if not table:
        remedy = "; save it as CSV" * (path.suffix.casefold() != ".csv")
        raise InputError(f"{path}: holds no table of numbers{remedy}")
    return table


def _rows(text: str, separator: str) -> Rows:
    """Yield the rows that are not empty, each with its line's number."""
    lines = (line[1].strip(" ") for line in re.finditer(r"([^\r\n]*)(?:\r*\n|\r|$)", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, _timed(cells)) for cells in reader if any(cells))


def _timed(cells: list[str]) -> list[str]:
    """A time with no number beside it is part of a title."""
    return [*map(in_seconds, cells)] if ":" in "".join(cells) and numeric(cells) else cells


def _separator(path: Path, text: str) -> str:
    """Return the one that parts the most rows into numbers."""
    samples = {
        each: [cells for _, cells in itertools.islice(_rows(text, each), SAMPLE)]
        for each in _SEPARATORS
    }
    best = max(samples, key=lambda each: sum(len(numeric(cells)) > 1 for cells in samples[each]))
    rows = [",".join(cells) for cells in samples[best] if numeric(cells)]
    if best != "," or not all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows):
        return best
    header = [cells for cells in samples[best] if not numeric(cells)][-1:]
    if header:
        return best if len(header[0]) > 1 else _SEPARATORS[0]
    if (np.diff([int(row.partition(",")[0]) for row in rows]) < 0).any():
        raise InputError(f"{path}: is it two columns, or one with decimal commas? Add a header")
    return best
