"""Finding the time and the vertical forces among a table's columns."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from surefoot.analysis.events import Force
from surefoot.errors import InputError, unknown
from surefoot.signals import Array
from surefoot.tables import Table, read_table

_TIME = {"time", "t", "timestamp", "stamp", "seconds", "sec", "zeit", "temps", "tiempo", "millis"}
_COUNTERS = {"frame", "sample", "index", "row", "unnamed", "no", "nr"}
_UNITS = {"ms": 1e-3, "millis": 1e-3, "msec": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60}
_VERTICAL = {"fz", "vertical", "vgrf", "grfz", "forcez"}
_FORCE = {"force", "f", "grf", "wrench"}
_TURNING = {"torque", "moment"}
_SIDEWAYS = {"x", "y", "fx", "fy", "horizontal"}
_MOST_FEET = 2  # that a table with no telling names is taken to hold
_COARSEST = 0.25  # [s] between samples


def table_forces(path: Path, columns: Sequence[str], rate: float | None) -> list[Force]:
    """`columns` are names, or numbers from 1. With a `rate` [Hz], rows are evenly spaced."""
    table = read_table(path)
    filled = np.flatnonzero(~np.isnan(table.values).all(axis=0)).tolist()
    clock = _clock(table, filled)
    others = [i for i in filled if i != clock and not _words(table, i) & _COUNTERS]
    chosen = [_named(table, name) for name in columns] or _vertical(table, others)
    if rate is not None:
        time = np.arange(len(table.lines)) / rate
    elif clock is None:
        raise InputError(f"{path}: has no column of time; give the rows a second with --rate")
    else:
        time = _seconds(table, clock)
    rows = np.flatnonzero(~np.isnan(time))
    rows = rows[np.diff(time[rows], prepend=-np.inf) != 0]
    for row in rows[1:][np.diff(time[rows]) < 0][:1]:
        where, column = f"{path}: line {table.lines[row]:.0f}", table.label(clock or 0)
        raise InputError(f'{where}: the time goes back in "{column}"; sort the rows')
    if rate is None and len(rows) > 1 and (step := np.median(np.diff(time[rows]))) > _COARSEST:
        remedy = 'name its unit, as "time (ms)", or give --rate'
        raise InputError(
            f"{path}: the time moves by {step:g} s in a row, too far for steps; {remedy}"
        )
    return [Force(table.label(i), time[rows], table.column(i)[rows]) for i in chosen]


def _words(table: Table, index: int) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", table.names[index])
    return set(re.findall(r"[^\W\d_]+", f"{spaced} {table.names[index]}".casefold()))


def _clock(table: Table, filled: list[int]) -> int | None:
    """Return the column that is named as the time, or else the first if it mostly rises."""
    for index in range(len(table.names)):
        if _words(table, index) & _TIME:
            return index
    uncounted = [index for index in filled if not _words(table, index) & _COUNTERS]
    if len(uncounted) < 2:
        return None
    steps = np.diff(table.values[:, uncounted[0]])
    return uncounted[0] if np.sum(steps < 0) < 0.05 * np.sum(steps > 0) else None


def _seconds(table: Table, clock: int) -> Array:
    units = [_UNITS[word] for word in _words(table, clock) if word in _UNITS]
    return table.column(clock) * min(units, default=1.0)


def _named(table: Table, name: str) -> int:
    if name.isdecimal() and 0 < int(name) <= len(table.names):
        return int(name) - 1
    for index, label in enumerate(table.names):
        if name.casefold() in (label.casefold(), re.split(r" ?[(\[]", label.casefold())[0]):
            return index
    labels = [label or str(number) for number, label in enumerate(table.names, start=1)]
    raise InputError(f"{table.path}: --columns: {unknown('column', name, labels)}")


def _vertical(table: Table, others: list[int]) -> list[int]:
    words = {index: _words(table, index) for index in others}
    forces = [
        index
        for index in others
        if words[index] & (_FORCE | _VERTICAL) and not words[index] & _TURNING
    ]
    if named := [index for index in forces if words[index] & {"z", *_VERTICAL}]:
        return named
    if 0 < len(rest := forces or others) <= _MOST_FEET and not any(
        words[index] & (_SIDEWAYS | _TURNING) for index in rest
    ):
        return rest
    raise InputError(
        f"{table.path}: cannot tell the vertical force among {len(others)} columns; "
        "give its name or its number with --columns"
    )
