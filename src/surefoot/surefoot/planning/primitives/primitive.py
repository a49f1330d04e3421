"""Dynamic movement primitives (DMPs), after Ijspeert et al. (2013): fitting and playing one."""

import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from surefoot.core.errors import InputError, unknown
from surefoot.core.files import atomic, data_folder, read_json
from surefoot.core.parameters import validate
from surefoot.core.signals import Array
from surefoot.planning.primitives import columns, spring
from surefoot.planning.primitives.chart import Chart, misshapen
from surefoot.planning.primitives.file import MAX_CYCLES, MAX_DURATION, Fitting, PrimitiveFile

MAX_VALUES = 20_000_000  # in a roll-out
_SETTLED = 1e-6  # share of a goal's move that is left at the end


class Primitive:
    """A motion y(t) in any number of dimensions. Make one with `fit` or `load`.

        y = attractor + size · departure

    The attractor goes from the start to the goal with least jerk, like the delayed goal of
    Kulvicius et al. (2012), and a driven spring gives the departure. Nothing is scaled by
    goal − start, so those may coincide. A rhythmic attractor stays at its goal, the cycle's centre.
    """

    def __init__(self, file: PrimitiveFile) -> None:
        self._file = file

    @classmethod
    def fit(
        cls,
        time: ArrayLike,
        values: ArrayLike,
        names: Sequence[str] | None = None,
        *,
        cycles: int = 1,
        arm_length: float | None = None,
        **settings: Any,
    ) -> "Primitive":
        """Fit a demonstration, with a row of `values` for each `time` [s].

        Columns with `names` like qx, qy, qz, qw are a rotation. A rhythmic demonstration spans so
        many whole `cycles`. With the `arm_length` [m] of whoever showed it, a hand's path is scaled
        to each robot. `settings` are basis, width, stiffness, damping_ratio and rhythmic.
        """
        fitting = validate(Fitting, settings, "")
        time, values = _demonstration(time, values)
        names = [f"column {i + 1}" for i in range(values.shape[1])] if names is None else names
        if len(names) != values.shape[1]:
            raise InputError(f"names: should be {values.shape[1]}, one for each column")
        for row in misshapen(values, rotations := columns.rotations(names))[:1]:
            raise InputError(f"values: row {row}: the quaternion should have unit length")
        _check_cycles(cycles, fitting)
        phase, duration = spring.phases(fitting), (time[-1] - time[0]) / cycles
        chart = Chart(values[0], rotations)
        smooth = scipy.interpolate.PchipInterpolator(
            (time - time[0]) / duration, chart.along(values)
        )
        path = sum((smooth(phase + cycle) for cycle in range(1, cycles)), smooth(phase)) / cycles
        travel = path[:-1].mean(axis=0) if fitting.rhythmic else path[-1]
        weights = spring.fit_weights(fitting, path - _attractor(fitting, phase) * travel)
        content = {
            "fitting": fitting,
            "names": tuple(names),
            "rotations": rotations,
            "duration": duration,
            "start": values[0].tolist(),
            "travel": travel.tolist(),
            "weights": weights.tolist(),
            "arm_length": arm_length,
        }
        return cls(validate(PrimitiveFile, content, ""))

    @classmethod
    def load(cls, source: str | Path) -> "Primitive":
        """Load a file, or one of "wave", "reach_and_place" and "figure_eight"."""
        built_in = {path.stem: path for path in sorted(data_folder("config").glob("*/*.dmp"))}
        path = built_in.get(str(source).casefold(), Path(source))
        if not (path.suffix or os.path.exists(path)):  # noqa: PTH110 - never raises
            raise InputError(f"{unknown('primitive', str(source), built_in)} (or give a file)")
        if path.suffix.casefold() in (".csv", ".xlsx"):
            raise InputError(f"{path}: is a demonstration; `surefoot dmp fit` makes its primitive")
        if "gaits" in (content := read_json(path)):
            raise InputError(f"{path}: is a gait library; `surefoot walk --gait` walks after it")
        return cls(validate(PrimitiveFile, content, str(path)))

    def save(self, path: str | Path) -> None:
        with atomic(Path(path)) as partial:
            partial.write_text(self._file.model_dump_json() + "\n", encoding="utf-8")

    @property
    def names(self) -> tuple[str, ...]:
        return self._file.names

    @property
    def duration(self) -> float:
        """That of the demonstration, or of one cycle [s]."""
        return self._file.duration

    @property
    def rhythmic(self) -> bool:
        return self._file.fitting.rhythmic

    @property
    def arm_length(self) -> float | None:
        return self._file.arm_length

    @property
    def start(self) -> Array:
        return np.array(self._file.start)

    @property
    def goal(self) -> Array:
        return Chart(self.start, self._file.rotations).values(np.array([self._file.travel]))[0]

    def roll_out(
        self,
        *,
        start: ArrayLike | None = None,
        goal: ArrayLike | Callable[[float], ArrayLike] | None = None,
        size: float = 1.0,
        duration: float | None = None,
        cycles: int = 1,
        period: float | None = None,
    ) -> tuple[Array, Array]:
        """Return times [s] from zero, at most `period` apart, and a row of values for each.

        A `goal` that is a function of the time may move, and no earlier value depends on where it
        goes later. The motion then runs on until it has settled. `size` scales all but the way from
        start to goal. A rhythmic motion begins on its cycle, unless it is given a `start`.
        """
        file, duration = self._file, self.duration if duration is None else duration
        _check_cycles(cycles, fitting := file.fitting)
        if not (0 < duration <= MAX_DURATION and abs(size) <= 1e6):
            raise InputError(
                f"duration: should be above 0 and up to {MAX_DURATION:g} s, size finite"
            )
        steps = len(spring.phases(fitting)) - 1
        _check_length(cycles * steps, len(file.names))
        phase = np.arange(cycles * steps + 1) / steps
        origin = self.start if start is None or self.rhythmic else self._rows("start", [start])[0]
        chart = Chart(origin, file.rotations)
        asked = [goal(time) for time in duration * phase] if callable(goal) else [goal]
        goals = self._rows("goal", [self.goal if each is None else each for each in asked])
        goals = chart.near(goals, np.array(file.travel))

        shape = size * spring.departures(fitting, np.array(file.weights))
        path = np.r_[np.tile(shape[:-1], (cycles, 1)), shape[-1:]]
        path += _attractor(fitting, phase) * goals[0]
        if self.rhythmic and start is not None:
            away = chart.near(self._rows("start", [start]), path[0]) - path[0]
            path += away * (1 - spring.from_rest(fitting, np.ones((len(path), 1)), 1 / steps))
        if np.any(moves := goals - goals[0]):
            path = _following(fitting, path, _attractor(fitting, phase) * moves, steps)
        time, path = _resampled(np.arange(len(path)) * duration / steps, path, period)
        return time, chart.values(path)

    def _rows(self, what: str, rows: Sequence[ArrayLike]) -> Array:
        values = _numbers(what, [np.ravel(row) for row in rows])
        if values.shape[1] != len(self.names):
            raise InputError(
                f"{what}: should have a value for each of: {', '.join(self.names):.200}"
            )
        if misshapen(values, self._file.rotations):
            raise InputError(f"{what}: the quaternion should have unit length")
        return values


def _attractor(fitting: Fitting, phase: Array) -> Array:
    return (np.ones(len(phase)) if fitting.rhythmic else spring.least_jerk(phase))[:, None]


def _following(fitting: Fitting, path: Array, pull: Array, steps: int) -> Array:
    """Let the spring follow the goal's moves, for as long as that takes."""
    if fitting.rhythmic:
        return path + spring.from_rest(fitting, pull, 1 / steps)
    more = (0, math.ceil(steps * spring.settling(fitting, _SETTLED))), (0, 0)
    path, pull = np.pad(path, more, mode="edge"), np.pad(pull, more, mode="edge")
    followed = spring.from_rest(fitting, pull, 1 / steps)
    unsettled = abs(followed - pull[-1]).max(axis=1) > _SETTLED * abs(pull).max()
    end = max(np.flatnonzero(unsettled).max(initial=0) + 2, steps + 1)
    return (path + followed)[:end]


def _resampled(time: Array, path: Array, period: float | None) -> tuple[Array, Array]:
    if period is None:
        return time, path
    if not 0 < period < math.inf:
        raise InputError("period: should be above 0 s")
    _check_length(time[-1] / period, path.shape[1])
    wanted = np.linspace(0, time[-1], max(math.ceil(time[-1] / period - 1e-9), 1) + 1)
    return wanted, scipy.interpolate.PchipInterpolator(time, path)(wanted)


def _demonstration(time: ArrayLike, values: ArrayLike) -> tuple[Array, Array]:
    time, values = _numbers("time", time), _numbers("values", values)
    if time.ndim != 1 or len(time) < 2 or values.ndim > 2 or values.shape[:1] != time.shape:
        raise InputError("values: should have a row for each time, and at least two")
    for row in np.flatnonzero(np.diff(time) <= 0)[:1]:
        raise InputError(f"time: row {row + 1}: should be later than the one before")
    return time, values.reshape(len(time), -1)


def _numbers(what: str, values: Any) -> Array:
    try:
        return np.asarray_chkfinite(values, float)
    except (TypeError, ValueError):
        raise InputError(f"{what}: should be an array of finite numbers") from None


def _check_cycles(cycles: int, fitting: Fitting) -> None:
    if cycles != 1 and not fitting.rhythmic:
        raise InputError("cycles: only a rhythmic primitive has them")
    if not (isinstance(cycles, int) and 1 <= cycles <= MAX_CYCLES):
        raise InputError(f"cycles: should be a whole number from 1 to {MAX_CYCLES}")


def _check_length(rows: float, width: int) -> None:
    if rows * width > MAX_VALUES:
        raise InputError(f"the motion would have over {MAX_VALUES:,} values")
