"""A stretch of a log, smoothed and differenced."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, Mode
from surefoot.io.log.reader import Recording, read_recording
from surefoot.robot.model.drives import SLIDING
from surefoot.tools.analysis.events import find_events
from surefoot.tools.analysis.forces import log_forces

_LONGEST, _FEWEST_STEPS = 30.0, 6  # [s] of the stretch, and the steps in it
_FALLING = 1.0  # [s] before a fault, in which a fall may have begun
_SMOOTHING = 0.008  # [s] standard deviation
_SPACING = 0.02  # [s] between the samples that are fitted
_AIRBORNE = 0.1  # [weight]
_CLEAR, _LIGHT = 0.3, 0.1  # shares cut from each end of a swing, where the foot may yet touch
_SENSED = (
    *("joint_positions", "joint_velocities", "joint_torques"),
    *("imu_orientation", "imu_angular_velocity", "imu_linear_acceleration"),
)
_MEANS = "joint_torques", "imu_linear_acceleration"  # over the tick before their sample
_FIELDS = {
    "sensors": _SENSED,
    "joint_command": ("torque", "position", "velocity", "stiffness", "damping"),
    "state": ("foot_forces",),
}


@dataclass(frozen=True)
class Samples:
    """Rows are instants. `sliding` is the sign of a joint's velocity, or 0 if it may stick."""

    times: Array
    positions: Array
    velocities: Array
    accelerations: Array
    torques: Array
    torque_rates: Array
    torque_curvatures: Array
    sliding: Array
    orientation: Array
    spin: Array
    spin_rate: Array
    specific_force: Array
    airborne: Array  # for each foot: surely
    light: Array  # and nearly


def read_stretch(path: Path) -> Recording:
    """Return the part of a log with the most steps and no fault in it. Nothing true is read."""
    whole = read_recording(path, {"state": ("foot_forces",), "safety": ("mode",)})
    strikes = [find_events(each).strikes for each in log_forces(whole, False)]
    steps = np.sort(np.concatenate(strikes))
    ends = np.minimum(steps + _LONGEST, _balances_until(whole, steps) - _FALLING)
    within = np.searchsorted(steps, ends) - np.arange(len(steps))
    if (count := within.max(initial=0)) < _FEWEST_STEPS:
        raise InputError(
            f"{path}: has {count or 'no'} steps; it takes {_FEWEST_STEPS} or more, on level ground"
        )
    first, last = whole.start + steps[[within.argmax(), within.argmax() + count - 1]]
    log = read_recording(path, _FIELDS, (first, last))
    if not all(np.isfinite(values).all() for values in log.need("sensors").values()):
        raise InputError(f"{path}: /sensors holds values that are not finite")
    return log


def _balances_until(log: Recording, times: Array) -> Array:
    """Return for each time when the robot stops balancing. That is in the past if it has."""
    if not (safety := log.topics.get("safety")):
        return np.full(len(times), np.inf)
    balancing = np.isin(safety["mode"], [mode for mode in Mode if mode.balancing])
    ends = np.minimum.accumulate(np.where(balancing, np.inf, safety["time"])[::-1])[::-1]
    return ends[(np.searchsorted(safety["time"], times) - 1).clip(min=0)]


def smoothed(log: Recording, width: float = _SMOOTHING) -> Samples:
    """Where a robot reports no velocities they are derived, and absent torques are zero."""
    sensors, state, period = log.need("sensors"), log.need("state"), log.header.period
    time = np.arange(sensors["time"][0], sensors["time"][-1], period)
    edge = round(5 * width / period)
    rows = slice(edge, -edge, max(round(_SPACING / period), 1))

    def even(topic: dict[str, Array], field: str) -> Array:
        if not topic[field].size:
            return np.zeros(0)
        later = time + period / 2 * (field in _MEANS)
        return make_interp_spline(topic["time"], topic[field], k=1, check_finite=False)(later)

    def smooth(values: Array, order: int = 0) -> Array:
        return gaussian_filter1d(values, width / period, 0, order)[rows] / period**order

    positions, velocities, torques, _, spin, force = (even(sensors, field) for field in _SENSED)
    if not velocities.size:
        velocities = np.gradient(positions, period, axis=0)
    torques = torques if torques.size else np.zeros_like(positions)
    moving = minimum_filter1d(abs(velocities), edge, 0)[rows] > SLIDING / 3
    light = even(state, "foot_forces") < _AIRBORNE * log.header.weight
    swings = sum(len(find_events(each).offs) for each in log_forces(log, False))
    swing = light.sum() / swings  # [ticks]
    torque_slopes = gaussian_filter1d(torques, width / period, 0, 1)
    return Samples(
        times=time[rows],
        positions=smooth(positions),
        velocities=smooth(velocities),
        accelerations=smooth(velocities, order=1),
        torques=smooth(torques),
        torque_rates=smooth(torques, order=1),
        torque_curvatures=np.gradient(torque_slopes, axis=0)[rows] / period**2,
        sliding=moving * np.sign(smooth(velocities)),
        orientation=sensors["imu_orientation"][np.searchsorted(sensors["time"], time[rows] - 1e-6)],
        spin=smooth(spin),
        spin_rate=smooth(spin, order=1),
        specific_force=smooth(force),
        airborne=minimum_filter1d(light, 2 * round(_CLEAR * swing) + 1, 0)[rows],
        light=minimum_filter1d(light, 2 * round(_LIGHT * swing) + 1, 0)[rows],
    )
