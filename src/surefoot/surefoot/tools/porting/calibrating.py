"""Guiding a user through the calibration of a real robot's joints, which they move by hand."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, Sensors
from surefoot.robot.calibration import wrapped
from surefoot.robot.description.robot_file import is_robot_file
from surefoot.robot.model.robot import Robot, expect_robot
from surefoot.tools.porting.export import save, with_block
from surefoot.tools.porting.leg_zeros import fit_leg_zeros

_MOVED = 0.15  # [rad] from which a joint counts as turned
_ALONE = 1.5  # factor by which it has to turn further than any other
_VIEWS = ("behind", "the front"), ("the robot's right", "the robot's left"), ("below", "above")
_STANCES = (
    "with its feet side by side",
    "with its left foot a sole's length ahead",
    "with its right foot a sole's length ahead",
    "in a deep squat",
    "with its hips well to the left",
    "with its hips well to the right",
)
_SKIP = "Press Enter, or s and Enter to skip this."


def calibrate(
    robot: Robot, sense: Callable[[], Sensors], ask: Callable[[str], str] = input
) -> dict[str, dict[str, float | bool]]:
    """Ask the user to pose the limp robot, and write its `calibration` into its robot file.

    `sense` returns a fresh sample that has been through the robot's `Calibration`.
    Returns what was written, by joint. The motors are never commanded.
    """
    check_file(expect_robot(robot))
    guide = _Guide(robot, sense, ask)
    rest = guide.pose(f"Hold every joint at the zero of {robot.urdf.source.name}.")
    signs = np.array([guide.sign(joint) for joint in range(len(robot.stance))])
    zeros = rest.joint_positions if rest else np.zeros(len(signs))
    zeros = zeros + signs * guide.leg_errors(zeros, signs)
    found = dict(_composed(robot, zeros, signs))
    save(robot.path, with_block(robot.path, "calibration", lambda _: found))
    return found


def check_file(robot: Robot) -> None:
    if not is_robot_file(robot.path) or robot.source == robot.name:
        command = f"surefoot import {robot.source} -o my.yaml"
        raise InputError(f"{robot.name}: needs a robot file of your own; make one by `{command}`")


class _Guide:
    def __init__(
        self, robot: Robot, sense: Callable[[], Sensors], ask: Callable[[str], str]
    ) -> None:
        self._robot, self._sense, self._ask = robot, sense, ask
        model = robot.model
        self._axes = pin.computeJointJacobians(model, model.createData(), pin.neutral(model))[
            3:, 6:
        ]

    def pose(self, request: str) -> Sensors | None:
        skipped = self._ask(f"{request} {_SKIP} ").strip().casefold().startswith("s")
        return None if skipped else self._sample()

    def sign(self, joint: int) -> float:
        """Ask for a turn the way that has more room, until it is clear which way the joint read."""
        names, (lower, upper) = self._robot.joint_names, self._robot.position_limits
        way = math.copysign(1.0, upper[joint] + lower[joint])
        axis = int(abs(self._axes[:, joint]).argmax())
        view = _VIEWS[axis][int(way * self._axes[axis, joint] > 0)]
        request = (
            f"Turn what hangs on {names[joint]} by 20° anticlockwise, as seen from {view}. "
            "Start with its limb near its zero."
        )
        gears = self._robot.gear_matrix
        apart = ~gears[gears[:, joint] != 0].any(axis=0) & (np.arange(len(names)) != joint)
        while True:
            before = self._sample().joint_positions
            if not (sample := self.pose(request)):
                return 1.0
            turns = wrapped(sample.joint_positions - before)
            other = int(np.where(apart, abs(turns), -1.0).argmax())
            if abs(turns[joint]) > max(_MOVED, _ALONE * abs(turns[other])):
                self._ask("Turn it back. Press Enter. ")
                return way * math.copysign(1.0, turns[joint])
            found = f"{names[other]} turned" if abs(turns[other]) > _MOVED else "Nothing turned"
            self._ask(
                f"{found}. If you did as asked, check the wiring. Turn back, and press Enter. "
            )

    def leg_errors(self, zeros: Array, signs: Array) -> Array:
        """Ask for stances until they agree. Soles that cannot roll do not lie flat."""
        requests = [f"Stand it {each}, both soles flat on a level floor." for each in _STANCES]
        while self._robot.rolls_ankles and (stances := [*filter(None, map(self.pose, requests))]):
            angles = [signs * wrapped(each.joint_positions - zeros) for each in stances]
            try:
                return fit_leg_zeros(self._robot, angles, [it.imu_orientation for it in stances])
            except InputError as error:
                self._ask(f"That will not do: {error}. Press Enter for the stances again. ")
        return np.zeros(len(zeros))

    def _sample(self) -> Sensors:
        sensors = self._sense()
        positions = np.array(sensors.joint_positions, float)
        if positions.shape != self._robot.stance.shape or not np.isfinite(positions).all():
            raise InputError(f"sense: needs {len(self._robot.stance)} finite joint_positions")
        return Sensors(
            time=sensors.time,
            joint_positions=positions,
            imu_orientation=np.array(sensors.imu_orientation, float),
            imu_angular_velocity=sensors.imu_angular_velocity,
            imu_linear_acceleration=sensors.imu_linear_acceleration,
        )


def _composed(
    robot: Robot, zeros: Array, signs: Array
) -> Iterable[tuple[str, dict[str, float | bool]]]:
    """What was found comes on top of the calibration that the samples had been through."""
    for name, zero, sign in zip(robot.joint_names, zeros.tolist(), signs.tolist(), strict=True):
        if old := robot.given.calibration.get(name):
            zero, sign = (old.zero - zero, -sign) if old.reversed else (old.zero + zero, sign)
        yield name, {"zero": round(math.remainder(zero, math.tau), 4), "reversed": sign < 0}
