"""The delay and the bandwidth with which measured torques follow their commands."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.signal import lfilter

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.io.log.reader import Recording

_MOST_TICKS, _MOST_SAMPLES = 50, 5000
_SHORTEST_LAG = 0.0008  # [s] a shorter one cannot be told from a delay


def fit_lag(log: Recording, joints: list[int]) -> dict[str, float]:
    """Return the delay [ticks], which jitter makes fractional, and the bandwidth [Hz; 0: no lag].

    A sample shows the command that acted up to its time. So with a delay of d ticks, that is the
    answer to the sample d + 1 ticks before. A torque may be a mean over the tick, so the ages of
    the position and the velocity that its springs felt are fitted too.
    """
    sensors, commands, period = log.need("sensors"), log.need("joint_command"), log.header.period
    time = sensors["time"][_MOST_TICKS + 2 :][:_MOST_SAMPLES]
    q, v, measured = (
        sensors[f"joint_{field}"][_MOST_TICKS + 2 :][:_MOST_SAMPLES, joints]
        for field in ("positions", "velocities", "torques")
    )
    torque, position, velocity, stiffness, damping = (
        commands[field][:, joints]
        for field in ("torque", "position", "velocity", "stiffness", "damping")
    )
    scale = np.array(log.header.torque_limits)[joints]

    moves = np.diff(q, axis=0, prepend=q[:1]), np.diff(v, axis=0, prepend=v[:1])

    def misfit(ticks: int, lagged: Array, ages: ArrayLike = (0.0, 0.0)) -> Array:
        rows = np.searchsorted(commands["time"], time - (ticks + 0.5) * period) - 1
        then = (q, v) - np.reshape(ages, (2, 1, 1)) * moves
        local = stiffness[rows] * (position[rows] - then[0])
        local += damping[rows] * (velocity[rows] - then[1])
        return (lagged[rows] + local - measured) / scale

    def between(x: Array) -> Array:
        whole, part = divmod(float(x[0]), 1)
        kept = math.exp(-period / x[1])
        lagged = lfilter([1 - kept], [1, -kept], torque - torque[0], axis=0) + torque[0]
        early, late = misfit(int(whole), lagged, x[2:]), misfit(int(whole) + 1, lagged, x[2:])
        return ((1 - part) * early + part * late).ravel()

    errors = [float(np.mean(abs(misfit(ticks, torque)))) for ticks in range(_MOST_TICKS + 1)]
    if min(errors) > 0.9 * np.median(errors):
        raise InputError(f"{log.path}: the measured torques do not follow the commands")
    ticks, lag = _refine(between, int(np.argmin(errors)), min(errors), period)
    if not torque.any():  # as from a policy. A lag would not show, and does not matter.
        return {"delay": ticks, "torque_bandwidth": 0.0}
    if lag < _SHORTEST_LAG:
        return {"delay": ticks + 1 / math.expm1(period / lag), "torque_bandwidth": 0.0}
    return {"delay": ticks, "torque_bandwidth": 1 / (math.tau * lag)}


def _refine(
    misfit: Callable[[Array], Array], best: int, noise: float, period: float
) -> list[float]:
    """Return the delay and the lag, from a few starts around the `best` whole number of ticks."""
    bounds = (0, period / 20, 0, 0), (_MOST_TICKS, 0.1, 1, 1)
    fits = [
        least_squares(
            misfit,
            (start, period / 2, 0.5, 0.5),
            bounds=bounds,
            x_scale=(1, period, 1, 1),
            loss="soft_l1",
            f_scale=noise,
        )
        for start in {min(max(best - back, 0.25), _MOST_TICKS - 0.25) for back in (-0.25, 0.5, 1.5)}
    ]
    return min(fits, key=lambda fit: fit.cost).x[:2].tolist()
