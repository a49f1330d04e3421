"""Fitting the top speed of a run to what a robot's joints can do, by rehearsing its stride."""

import bisect
from typing import Literal, NamedTuple

import numpy as np
import scipy

from surefoot.core.signals import GRAVITY, Array, Points
from surefoot.robot.model import run_shape
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_shape import RunShape, load_profile
from surefoot.robot.model.stride import SAMPLES, Demands, Samples, demands, swayed

NO_RUN = 0.01  # [m/s] the top speed of a robot that cannot run
# Factors on the usual step time and bend of the knee, the best first.
_VARIANTS = (1.0, 1.0), (1.0, 0.75), (0.85, 1.0), (0.85, 0.7), (1.2, 1.0)
_WORTHWHILE = 1.1  # factor on the top speed that a later one has to bring
_SLOWEST, _NOTCH = 0.3, 0.02  # shares of the usual top speed
# Shares of a limit that the rehearsal may need. The whole-body QP cuts off such peaks: the trunk
# then turns against a swinging leg, which spares the hip most. No torque of an ankle counts, since
# the ZMP keeps to where that can hold it.
_HIP_USE, _KNEE_USE, _ROLL_USE = 1.85, 1.17, 0.75
_SPEED_USES = 1.0, 0.78  # down to the knee, and below it


class RunParameters(NamedTuple):
    running_step_time: float
    flight: float
    running_knee_bend: float


class Strain(NamedTuple):
    """What a run needs of a joint, as a `share` of what it may use. Up to 1 is fine."""

    share: float
    joint: int
    limit: Literal["torque", "speed"]


def fit_run(robot: Robot, usual: RunParameters, fastest: float) -> tuple[RunParameters, float]:
    """Return the run with which the robot runs fastest, and that speed. It may be `NO_RUN`."""
    best, top = usual, NO_RUN
    for tempo, bend in () if robot.walks_on_servos else _VARIANTS:
        run = RunParameters(
            tempo * usual.running_step_time, usual.flight, bend * usual.running_knee_bend
        )
        slowest = max(_SLOWEST * fastest, _WORTHWHILE * top)
        speeds = np.arange(fastest, slowest, -_NOTCH * fastest)[::-1].tolist()
        count = bisect.bisect(speeds, 1.0, key=lambda speed: strain(robot, run, speed).share)
        if count:
            best, top = run, float(speeds[count - 1])
    return best, top


def strain(robot: Robot, run: RunParameters, speed: float) -> Strain:
    """Return the greatest in the legs."""
    needs, leg = rehearse_run(robot, run, speed), robot.legs[0]
    torques = needs.torque / robot.torque_limits
    speeds = needs.speed / robot.model.velocityLimit[6:]
    rolls = [joint for joint, part in zip(leg.joints, leg.parts, strict=True) if part == "hip roll"]
    return max(
        Strain(torques[leg.hip] / _HIP_USE, leg.hip, "torque"),
        *(Strain(torques[knee] / _KNEE_USE, knee, "torque") for knee in leg.knees),
        *(Strain(torques[roll] / _ROLL_USE, roll, "torque") for roll in rolls),
        *(Strain(speeds[j] / _SPEED_USES[j > leg.knees[-1]], j, "speed") for j in leg.joints),
    )


def rehearse_run(robot: Robot, run: RunParameters, speed: float) -> Demands:
    """The left foot lands as the stride begins, and the right half a stride later."""
    shape = RunShape.at(robot, run, speed)
    period, stance = 2 * shape.step_time / SAMPLES, shape.stance_time
    time = np.arange(SAMPLES) * period
    since = (time[:, None] + (0, shape.step_time)) % (2 * shape.step_time)
    place, pitch = _sole(robot, shape, speed, since)
    y = np.array([1, -1]) * shape.width / 2 + 0 * since
    feet = np.stack([place.real, y, place.imag, pitch, 0 * since], axis=-1)
    loads = 1.0 * (since < stance)

    nearer = since.argmin(axis=1)
    centres = place.real + 1j * (y + np.sign(y) * robot.cop_region.offset.imag)
    zmp = centres[range(SAMPLES), nearer]
    force = np.array([load_profile(t / stance, True, True) for t in since.min(axis=1)])
    climb = np.cumsum(force / force.mean() - 1) * GRAVITY * period
    rise = np.cumsum(climb - climb.mean()) * period
    rise += shape.landing_height - rise[-1] - robot.com_height - run_shape.TUCK * robot.leg_length
    com = 1j * swayed(robot, zmp, period).imag
    return demands(
        robot, Samples(period, feet, loads.astype(float), zmp, com.astype(complex), rise)
    )


def _sole(robot: Robot, shape: RunShape, speed: float, since: Array) -> tuple[Points, Array]:
    """Return its place from below the CoM as ahead + i·up, and its pitch, `since` it landed."""
    stance, stride, toe = shape.stance_time, 2 * shape.step_time, robot.sole_corner.real
    swing, span = stride - stance, run_shape.HEEL_UP * stance
    spline, rate = scipy.interpolate.CubicHermiteSpline, 2 * shape.toe_off / span

    def at(*shares: float) -> Array:
        return stance + swing * np.array(shares)

    pitch = shape.toe_off * (np.maximum(since - stance + span, 0.0) / span) ** 2
    place, lifted = (toe * (1 - np.exp(-1j * angle)) for angle in (pitch, shape.toe_off))
    leaving, way = 1j * rate * (toe - lifted), speed * stride
    x = spline(
        at(0, 0.5, 1),
        [lifted.real, (0.5 - run_shape.LATE - run_shape.SKIM * swing / stride / 8) * way, way],
        [leaving.real, run_shape.CRUISE * way / swing, run_shape.SKIM * speed],
    )
    z = spline(at(0, run_shape.APEX, 1), [lifted.imag, shape.lift, 0], [leaving.imag, 0, 0])
    angles = [shape.toe_off, shape.trailing, 0, 0]
    turn = spline(at(0, run_shape.TRAILED, run_shape.LEVEL, 1), angles, [rate, 0, 0, 0])
    place = np.where(since < stance, place, x(since) + 1j * z(since))
    ahead = speed * (run_shape.AHEAD * stance - since)
    return place + ahead, np.where(since < stance, pitch, turn(since))
