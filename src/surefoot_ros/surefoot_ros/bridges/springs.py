"""The motors' springs and dampers, for a forward command controller that takes only efforts."""

import math
from collections.abc import Sequence

import numpy as np
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, JointCommand
from surefoot_ros.conversions import from_stamp


class JointReader:
    """Keeps the latest `positions` and `velocities`, in the order of `names`.

    Joints are matched by name. A driver that lacks a field leaves it empty or NaN. Positions are
    then differenced for the velocities.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._wanted = names
        self._names: list[str] = []
        self._order: list[int] = []
        self._reported: set[str] = set()  # a field that then turns NaN has failed, and stays NaN
        self.time = math.nan
        self.positions = self.velocities = np.full(len(names), math.nan)

    def check(self, joints: JointState) -> Array:
        """Return the positions, or refuse a message that lacks some."""
        self._match(list(joints.name))
        if (positions := self.field(joints, "position")) is None:
            raise InputError("position: needs a value for each joint")
        return positions

    def read(self, joints: JointState, positions: Array) -> None:
        time, velocities = from_stamp(joints.header.stamp), self.field(joints, "velocity")
        if time == self.time:
            return
        if velocities is None:
            velocities = np.zeros(len(positions))
            if self.time < time:
                velocities = _unwrapped(positions - self.positions) / (time - self.time)
        self.time, self.positions, self.velocities = time, positions, velocities

    def field(self, joints: JointState, name: str) -> Array | None:
        if not len(values := getattr(joints, name)):
            return None
        if len(values) != len(self._names):
            raise InputError(f"{name}: has {len(values)} values for {len(self._names)} names")
        ours = np.array(values)[self._order]
        if name not in self._reported and np.isnan(ours).any():
            return None
        self._reported.add(name)
        return ours

    def _match(self, names: list[str]) -> None:
        if names != self._names or not names:
            places = {name: place for place, name in enumerate(names)}
            if missing := [name for name in self._wanted if name not in places]:
                raise InputError(f'name: lacks the joint "{missing[0]}"')
            self._names, self._order = names, [places[name] for name in self._wanted]


class Springs:
    """`to_motors` is the matrix from the joints' torques to the controller's commands.

    A late spring feeds energy into a joint. So each is taken where its joint will be after `lead`.
    """

    def __init__(self, joints: JointReader, limits: Array, to_motors: Array, lead: float) -> None:
        self.joints, self._limits, self._to_motors = joints, limits, to_motors
        self._lead = lead
        self.no_effort = self._message(np.zeros(len(limits)))

    def efforts(self, command: JointCommand, label: str = "") -> bytes:
        """A joint whose reading has failed gets no spring or damper."""
        foreseen = self.joints.positions + self._lead * self.joints.velocities
        spring = command.stiffness * _unwrapped(command.position - foreseen)
        damper = command.damping * (command.velocity - self.joints.velocities)
        torque = command.torque + np.where(np.isfinite(spring + damper), spring + damper, 0.0)
        return self._message(np.clip(torque, -self._limits, self._limits), label)

    def _message(self, torque: Array, label: str = "") -> bytes:
        message = Float64MultiArray(data=(self._to_motors @ torque).tolist())
        if label:
            size = len(message.data)
            message.layout.dim = [MultiArrayDimension(label=label, size=size, stride=size)]
        return serialize_message(message)


def _unwrapped(change: Array) -> Array:
    """An angle may have wrapped around."""
    return change - math.tau * np.rint(change / math.tau)
