"""The motors' springs and dampers, for forward command controllers."""

import math
from collections.abc import Sequence

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, JointCommand
from surefoot.robot.calibration import wrapped
from surefoot_ros.bridges.ros2_control_wire import JointState, multi_array


class JointReader:
    """Keeps the latest `positions` and `velocities`, in the order of `names`.

    Joints are matched by name. A driver that lacks a field leaves it empty or NaN. Positions are
    then differenced for the velocities.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._wanted = names
        self._names: tuple[str, ...] = ()
        self._order = np.zeros(0, int)
        self._reported: set[str] = set()  # a field that then turns NaN has failed, and stays NaN
        self.time = math.nan
        self.positions = self.velocities = np.full(len(names), math.nan)

    def check(self, joints: JointState) -> Array:
        """Return the positions, or refuse a message that lacks some."""
        self._match(joints.names)
        if (positions := self.field(joints, "position")) is None:
            raise InputError("position: needs a value for each joint")
        return positions

    def read(self, joints: JointState, positions: Array) -> None:
        time, velocities = joints.time, self.field(joints, "velocity")
        if time == self.time:
            return
        if velocities is None:
            velocities = np.zeros(len(positions))
            if self.time < time:
                velocities = wrapped(positions - self.positions) / (time - self.time)
        self.time, self.positions, self.velocities = time, positions, velocities

    def field(self, joints: JointState, name: str) -> Array | None:
        if not len(values := getattr(joints, name)):
            return None
        if len(values) != len(self._names):
            raise InputError(f"{name}: has {len(values)} values for {len(self._names)} names")
        ours = values[self._order]
        if name not in self._reported and np.isnan(ours).any():
            return None
        self._reported.add(name)
        return ours

    def _match(self, names: tuple[str, ...]) -> None:
        if names != self._names or not names:
            places = {name: place for place, name in enumerate(names)}
            if missing := [name for name in self._wanted if name not in places]:
                raise InputError(f'name: lacks the joint "{missing[0]}"')
            self._names, self._order = names, np.array([places[name] for name in self._wanted])


class Springs:
    """Works them out for a controller of efforts, each where its joint will be after `lead`.

    `to_motors` is the matrix from the joints' torques to the controller's commands.
    """

    def __init__(self, joints: JointReader, limits: Array, to_motors: Array) -> None:
        self.joints, self._limits, self._to_motors = joints, limits, to_motors
        self.lead = 0.0
        self.no_effort = multi_array(np.zeros(len(to_motors)))

    def efforts(self, command: JointCommand, label: str = "") -> bytes:
        torque = command.efforts(self.joints.positions, self.joints.velocities, self.lead)
        return multi_array(self._to_motors @ torque.clip(-self._limits, self._limits), label)


def for_drives(
    command: JointCommand, joints: JointReader, to_motors: Array, orders: Sequence[list[int]]
) -> tuple[bytes, ...]:
    """Return the messages for drives that have springs of their own, in the order of `ARRAYS`.

    They may take effect a cycle apart. So a joint with no stiffness is given its own position.
    Each other set-point is within half a turn of its reading, which may have wrapped around.
    `orders` has the joints of each message.
    """
    nearest = joints.positions + (command.stiffness > 0) * wrapped(
        command.position - joints.positions
    )
    positions, squared = np.where(np.isfinite(nearest), nearest, command.position), to_motors**2
    gains = squared @ command.stiffness, squared @ command.damping
    arrays = to_motors @ command.torque, positions[orders[1]], command.velocity[orders[2]], *gains
    return tuple(map(multi_array, arrays))
