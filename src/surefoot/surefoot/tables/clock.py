"""The time of a table's rows."""

import numpy as np
from numpy.typing import NDArray

from surefoot.errors import InputError
from surefoot.signals import Array
from surefoot.tables.table import Table

COUNTERS = {"frame", "sample", "index", "row", "unnamed", "no", "nr", "seq"}
_TIME = {"time", "t", "timestamp", "stamp", "seconds", "sec", "zeit", "temps", "tiempo", "millis"}
_UNITS = {"ms": 1e-3, "millis": 1e-3, "msec": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60}
_UNIX_UNITS = {1e17: 1e-9, 1e14: 1e-6, 1e11: 1e-3}  # by the least value that each gives since 1974


def find_clock(table: Table) -> int | None:
    """Return the column that is named as the time, or else the first if it mostly rises."""
    named = [index for index in range(len(table.names)) if table.words(index) & _TIME]
    if named:
        return next((index for index in named if index in table.filled), named[0])
    uncounted = [index for index in table.filled if not table.words(index) & COUNTERS]
    if len(uncounted) < 2:
        return None
    steps = np.diff(table.values[:, uncounted[0]])
    return uncounted[0] if np.sum(steps < 0) < 0.05 * np.sum(steps > 0) else None


def timed_rows(table: Table, clock: int) -> tuple[NDArray[np.int_], Array]:
    """Return the rows that have a time of their own, and those times [s]."""
    time = table.column(clock)
    rows = np.flatnonzero(~np.isnan(time))
    rows = rows[np.diff(time[rows], prepend=-np.inf) != 0]
    for row in rows[1:][np.diff(time[rows]) < 0][:1]:
        where, column = table.place(table.lines[row]), table.label(clock)
        raise InputError(f'{where}: the time goes back in "{column}"; sort the rows')
    units = [_UNITS[word] for word in table.words(clock) if word in _UNITS]
    units = units or [unit for least, unit in _UNIX_UNITS.items() if any(time[rows[:1]] > least)]
    return rows, time[rows] * min(units, default=1.0)
