"""The stiffness, the friction and the delay of the legs' servos, from their errors in a walk."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin
from scipy.interpolate import BSpline, make_interp_spline
from scipy.ndimage import gaussian_filter1d

from surefoot.control.safety.servo_targets import ServoTargets
from surefoot.core.errors import InputError
from surefoot.core.signals import Array, JointCommand
from surefoot.io.log.reader import Recording
from surefoot.robot.description.robot_file import ActuatorEntry, DynamicsEntry
from surefoot.robot.model.robot import Robot
from surefoot.tools.analysis.identify.body import Posed
from surefoot.tools.analysis.identify.robust import fit_robustly
from surefoot.tools.analysis.identify.samples import Samples, smoothed

_SMOOTHING = 0.02  # [s] standard deviation, since encoders are coarse
_STEP = 0.001  # [s] of the grid on which the targets are held
_LONGEST_DELAY, _PASSES = 0.1, 3  # [s]; and of Newton's method on the delay
_SATURATED = 0.7  # share of the error at which a servo gives all that it has
_SCALES = 0.1, 10.0  # of the stated stiffness, between which the fit is believed


class ServoFit(NamedTuple):
    stiffness: float  # over the stated one
    friction: float  # dry, as a share of each torque limit
    delay: float  # [s] from a sample until its command acts

    def settings(self, period: float) -> tuple[dict[str, float], dict[str, Any], dict[str, Any]]:
        """Return it by the simulator's names, and what the simulator and the controller need."""
        latency = round(self.delay, 4)
        found = {
            "servo_stiffness": round(self.stiffness, 3),
            "joint_friction": round(self.friction, 4),
        }
        sim = {"sim.delay": 0, "sim.latency": latency}
        return found | {"latency": latency}, sim, {"plant.delay": round(self.delay / period)}

    def applied(self, robot: Robot) -> Robot:
        """Return the robot with a file that says so, to be written."""
        actuators: dict[str, Any] = dict(robot.given.actuators)
        dynamics: dict[str, Any] = dict(robot.given.dynamics)
        for joint in _fitted_joints(robot):
            name = robot.joint_names[joint]
            for block, kind, key, value in (
                (actuators, ActuatorEntry, "stiffness", self.stiffness * robot.servos.stiffness),
                (dynamics, DynamicsEntry, "friction", self.friction * robot.torque_limits),
            ):
                entry = block.pop(name, kind())  # so that it comes last, and wins
                block[name] = entry.model_copy(update={key: float(f"{value[joint]:.4g}")})
            if actuators[name].damping is None:  # or a default would follow the new stiffness
                damping = float(f"{robot.servos.damping[joint]:.4g}")
                actuators[name] = actuators[name].model_copy(update={"damping": damping})
        given = robot.given.model_copy(update={"actuators": actuators, "dynamics": dynamics})
        return replace(robot, given=given)


def fit_servos(robot: Robot, log: Recording) -> ServoFit:
    """Fit K·(u(t − delay) − q) = τ + D·q̇ + friction·sign(q̇), with the damping D as stated.

    A lag cannot be told from a delay. τ is what the model needs, on one foot, for the motion that
    the encoders and the IMU show. So no torque is read, and an error in the mass passes for one in
    the stiffness, which is how the controller feels it too.
    """
    samples = smoothed(log, _SMOOTHING)
    rows, torques = _needed(robot, samples)
    legs = _fitted_joints(robot)
    stiffness, limits = robot.servos.stiffness[legs], robot.torque_limits[legs]
    q, v = samples.positions[rows][:, legs], samples.velocities[rows][:, legs]
    sliding = samples.sliding[rows][:, legs]
    needed = torques[:, legs] + (robot.servos.damping + robot.viscous_friction)[legs] * v
    target, times, delay = _targets(robot, log, legs), samples.times[rows], 0.0
    for _ in range(_PASSES):
        errors = target(times - delay) - q
        usable = (sliding != 0) & (abs(errors) < _SATURATED * limits / stiffness)
        if usable.sum() < 10 * len(legs):
            raise InputError(f"{log.path}: the legs' servos seldom follow their targets")
        columns = needed / stiffness, limits * sliding / stiffness, target(times - delay, 1)
        system = np.stack([column[usable] for column in columns], axis=1)
        give, friction, later = fit_robustly(system, errors[usable], np.array([0, 0, -delay]))
        delay = min(delay + later, _LONGEST_DELAY)
    if not _SCALES[0] < give < _SCALES[1]:
        raise InputError(
            f"{log.path}: the servos' errors do not fit their loads; "
            "check that the stated stiffness is within a factor of ten"
        )
    return ServoFit(float(1 / give), float(friction / give), float(delay))


def _fitted_joints(robot: Robot) -> list[int]:
    return [joint for joint in robot.leg_joints if robot.servos.joints[joint]]


def _needed(robot: Robot, samples: Samples) -> tuple[list[int], Array]:
    """Return the rows in which one foot is surely in the air, and the joints' torques in those."""
    body, rigid, torques = Posed(robot), np.zeros(len(robot.stance)), []
    rows = np.flatnonzero(samples.airborne.sum(axis=1) == 1).tolist()
    for row in rows:
        body.move(samples, row, rigid)
        J = body.sole_jacobian(int(samples.airborne[row, 0]))
        forces = pin.rnea(body.model, body.data, body.q, body.v, body.a)
        torques.append((forces - np.linalg.solve(J[:, :6].T, forces[:6]) @ J)[6:])
    return rows, np.reshape(torques, (-1, len(rigid)))


def _targets(robot: Robot, log: Recording, legs: list[int]) -> BSpline:
    """Return them as they were held from each command to the next, smoothed like the samples.

    A log from ROS 2 has the commands as they were before the bridge made targets of them.
    """
    commands, servos = log.need("joint_command"), ServoTargets(robot)
    arrays: dict[str, Any] = {field: commands[field] for field in JointCommand.ARRAYS}
    targets = servos.convert(JointCommand(time=0.0, **arrays)).position[:, legs]
    grid = np.arange(commands["time"][0], commands["time"][-1], _STEP) + _STEP / 2
    held = targets[np.searchsorted(commands["time"], grid) - 1]
    return make_interp_spline(grid, gaussian_filter1d(held, _SMOOTHING / _STEP, 0), k=1)
