"""A rehearsal of one stride, by inverse kinematics and dynamics, to see what it asks of the legs.

The stride is periodic as seen from a treadmill: the left foot swings in its first half, and the
right in its second. In a turn or a side-step, the feet open in the one and close in the other.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pinocchio as pin
import scipy

from surefoot.core.signals import Array, Points, Side
from surefoot.robot.description.gait_file import Optimum
from surefoot.robot.model.drives import Friction
from surefoot.robot.model.gait_shape import Gait, GaitShape
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

SAMPLES = 40
_ITERATIONS = 3  # of Newton's method for each sample, starting from the sample before
_LEEWAY = 0.25  # share of the way to toe or heel that balance moves the ZMP in a steady walk
_LONGEST_STEP = 0.3  # [rad]
_LEAST_BEND = 0.1  # share of its stance that a knee keeps, lest it flip through straight
_LONGEST_LEG = 0.98  # share of the straight leg
_DAMPING = 1e-5
_ALIGNED = pin.LOCAL_WORLD_ALIGNED


class Stride(NamedTuple):
    step_time: float
    double_support: float
    swing_height: float
    heel_to_toe: bool
    knee_bend: float
    rolling_speed: float
    vx: float = 0.0
    vy: float = 0.0
    yaw_rate: float = 0.0

    @classmethod
    def of(cls, gait: Gait) -> "Stride":
        """Return a stride in place."""
        return cls(*(getattr(gait, name) for name in cls._fields[:-3]))

    def optimum(self, speed: float) -> Optimum:
        """Top speeds are those of the controller's own gait."""
        return Optimum()


@dataclass(frozen=True)
class Demands:
    """The extremes of each joint. `missed` is the most that a sole is off its path [rad]."""

    torque: Array  # in single support
    speed: Array
    lowest: Array
    highest: Array
    missed: float


class Samples(NamedTuple):
    """A stride, every `period`. `feet` are the soles as (x, y, z, pitch, yaw), `loads` their shares
    of the ground's force, and `rise` is the base's from the stance.
    """

    period: float
    feet: Array
    loads: Array
    zmp: Points
    com: Points
    rise: Array


def rehearse(robot: Robot, stride: Stride) -> Demands:
    shape = GaitShape.at(robot, stride, stride.vx)
    dt = 2 * shape.step_time / SAMPLES
    feet, loads, zmp = _feet(shape, stride)
    height, bob = shape.com_height(abs(stride.vx) * shape.step_time)
    since_peak = np.arange(SAMPLES) * 2 / SAMPLES - (1 - shape.double_support) / 2
    rise = height - robot.com_height + bob * np.cos(2 * np.pi * since_peak)
    return demands(robot, Samples(dt, feet, loads, zmp, swayed(robot, zmp, dt), rise))


def swayed(robot: Robot, zmp: Points, period: float) -> Points:
    """Each harmonic Ω of a periodic ZMP moves the pendulum's mass by 1 / (1 + Ω²/ω²) of its own."""
    harmonics = 2 * np.pi * np.fft.fftfreq(len(zmp), period) / robot.omega
    return np.fft.ifft(np.fft.fft(zmp) / (1 + harmonics**2))


def demands(robot: Robot, samples: Samples) -> Demands:
    model, data = robot.model, robot.model.createData()
    dt, feet, loads, zmp, com, rise = samples
    rise = rise - _sink(robot, samples)
    q = np.tile(robot.crouch.configuration, (SAMPLES, 1))
    missed = 0.0
    for sample in range(-2, SAMPLES):  # the first two only find a start
        q[sample] = q[sample - 1]
        q[sample, :2] += (step := com[sample] - com[sample - 1]).real, step.imag
        q[sample, 2] = robot.crouch.configuration[2] + rise[sample]
        error = place(robot, data, q[sample], feet[sample], com[sample])
        missed = max(missed, error) * (sample >= 0)

    path = np.delete(q, 6, axis=1)  # the base is upright, so its quaternion's x, y, z are zero
    before, after = np.roll(path, 1, axis=0), np.roll(path, -1, axis=0)
    v, a = (after - before) / (2 * dt), (after - 2 * path + before) / dt**2
    torque, leeway = np.zeros(model.nv), _LEEWAY * robot.cop_region.corner.real
    friction = Friction(robot)
    for sample, side in zip(*np.nonzero(loads == 1), strict=True):
        J = pin.computeFrameJacobian(model, data, q[sample], robot.sole_frames[side], _ALIGNED)
        needed = pin.rnea(model, data, q[sample], v[sample], a[sample])
        force, lever = needed[:3], zmp[sample] - complex(*feet[sample, side, :2])
        needed = needed - np.r_[force, np.cross((lever.real, lever.imag, 0.0), force)] @ J
        # What is left over turns the pelvis, and so spares a waist between that and the base.
        J_pelvis = pin.computeJointJacobian(model, data, q[sample], robot.pelvis)
        needed -= np.linalg.solve(J_pelvis[:, :6].T, needed[:6]) @ J_pelvis
        needed[6:] += friction.at(v[sample, 6:])
        torque = np.maximum(torque, abs(needed) + abs(J[4]) * force[2] * leeway)
    positions = q[:, 7:]
    return Demands(torque[6:], abs(v).max(axis=0)[6:], positions.min(0), positions.max(0), missed)


def _sink(robot: Robot, samples: Samples) -> float:
    """Return how much lower the hips have to go to reach all steps, as the whole-body QP would."""
    leg, stance = robot.legs[0], Posture(robot.model, robot.crouch.configuration)
    hip, (x, _, z) = stance.origin(leg.hip), robot.ankle_in_sole(0, leg.ankle)
    feet = samples.feet
    ankles = feet[..., 0] + 1j * feet[..., 2] + complex(x, z) * np.exp(-1j * feet[..., 3])
    legs = (hip[0] + samples.com.real + 1j * (hip[2] + samples.rise))[:, None] - ankles
    standing = math.dist(hip[::2], stance.origin(leg.ankle)[::2])
    longest = _LONGEST_LEG * standing / robot.crouch.extension
    return max((legs.imag - np.sqrt(np.maximum(longest**2 - legs.real**2, 0.0))).max(), 0.0)


def _feet(shape: GaitShape, stride: Stride) -> tuple[Array, Array, Points]:
    """Return each sample's soles as (x, y, z, pitch, yaw), their loads, and the ZMP."""
    steps, double = np.arange(SAMPLES)[:, None] * 2 / SAMPLES, shape.double_support
    since_lift_off = (steps - (0, 1)) % 2
    swing = np.minimum(since_lift_off / (1 - double), 1.0)
    phase, share, speed = shape.waypoint
    moved = _eased([0, phase, 1], [0, share, 1], [0, speed, 0])(swing)
    turned = _eased([0, 1], [0, 1], [0, 0])(swing)
    opened, splayed = (np.where(steps < 1, way[:, :1], 1 - way[:, 1:]) for way in (moved, turned))
    signs, (vx, vy, turn) = np.array([1, -1]), np.array(stride[-3:]) * shape.step_time
    x = vx * (2 * moved - since_lift_off - (1 + double) / 2)
    y = signs * (shape.width / 2 + abs(vy) * opened)
    pitch, rolled = _roll(shape, vx, since_lift_off)
    z = shape.swing_height * np.sin(np.pi * swing) ** 2 + rolled.imag
    ahead = rolled.real

    landed = (since_lift_off - 1) / double + 1
    loads = np.clip(np.minimum(landed, (2 - since_lift_off) / double), 0.0, 1.0).round(9)
    on_sole = np.interp(since_lift_off, (1, 2 - double), (shape.heel.offset, shape.toe.offset))
    zmp = (loads * (x + on_sole.real + 1j * (y + signs * on_sole.imag))).sum(axis=1)
    return np.stack([x + ahead, y, z, pitch, signs * abs(turn) * splayed], axis=-1), loads, zmp


def _roll(shape: GaitShape, stride: float, since_lift_off: Array) -> tuple[Array, Points]:
    """Return the feet's pitch, and how far that moves a sole's centre, as ahead + i·up.

    A foot pivots about its toe until its pitch peaks. From there the ankle heads for the landing.
    """
    robot, double, push = shape.robot, shape.double_support, shape.push_off
    (toe_off, heel_strike), toe = shape.pitches(stride), robot.sole_corner.real
    start, peak = -double - push.lead / shape.step_time, push.peak / shape.step_time
    times, phase = [start, peak, 1 - double, 1, 2 + start], (since_lift_off - start) % 2 + start
    whip = push.whip * toe_off * shape.step_time**2
    knots = np.c_[[0, toe_off, heel_strike, 0, 0], np.zeros(5), [0, whip, 0, 0, 0]]
    pitch = scipy.interpolate.BPoly.from_derivatives(times, knots)(phase)
    x, _, z = robot.ankle_in_sole(0, robot.legs[0].ankle)

    def lifted(angle: Array) -> Points:
        return (complex(x, z) - toe * np.sign(angle)) * (np.exp(-1j * angle) - 1)

    first, last = lifted(np.array([toe_off, heel_strike]))
    eased = _eased([0, 1], [0, 1], [0, 0])(np.clip((phase - peak) / (1 - double - peak), 0, 1))
    ankle = np.where((phase > peak) & (eased < 1), first + eased * (last - first), lifted(pitch))
    return pitch, ankle - complex(x, z) * (np.exp(-1j * pitch) - 1)


def _eased(
    times: list[float], values: list[float], rates: list[float]
) -> "scipy.interpolate.BPoly":
    """Return quintics through these waypoints, with no acceleration there."""
    return scipy.interpolate.BPoly.from_derivatives(
        times, np.c_[values, rates, np.zeros(len(times))]
    )


def place(robot: Robot, data: pin.Data, q: Array, feet: Array, com: complex) -> float:
    """Move `q` toward the soles' poses and over `com`, and return the largest error left."""
    model, columns = robot.model, np.array(robot.leg_joints) + 6
    weights = np.r_[np.full(3, 1 / robot.leg_length), robot.rolls_ankles, 1.0, 1.0]
    gears, stance = robot.gear_matrix, robot.crouch.joints
    knees = np.hstack([leg.knees for leg in robot.legs]) + 7
    straight = np.hstack([leg.straight for leg in robot.legs])
    bent = robot.crouch.configuration[knees] - straight
    for _ in range(_ITERATIONS):
        q[:2] += (com.real, com.imag) - pin.centerOfMass(model, data, q)[:2]
        pin.computeJointJacobians(model, data, q)
        rows, errors = [gears[:, columns - 6]], [gears @ (stance - q[7:])]
        for side in Side:
            T = pin.updateFramePlacement(model, data, frame := robot.sole_frames[side])
            turn = pin.log3(pin.rpy.rpyToMatrix(0.0, *feet[side, 3:]) @ T.rotation.T)
            errors.append(weights * np.concatenate([feet[side, :3] - T.translation, turn]))
            rows.append(
                weights[:, None] * pin.getFrameJacobian(model, data, frame, _ALIGNED)[:, columns]
            )
        J, error = np.concatenate(rows), np.concatenate(errors)
        step = np.linalg.solve(J.T @ J + _DAMPING * np.eye(len(columns)), J.T @ error)
        q[columns + 1] += np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
        q[knees] = straight + np.maximum((q[knees] - straight) / bent, _LEAST_BEND) * bent
    return float(abs(error).max())
