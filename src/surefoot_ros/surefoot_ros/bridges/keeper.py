"""Holding a robot's pose once its bridge is gone, where the motors have no springs of their own."""

from contextlib import suppress
from dataclasses import dataclass

from surefoot.core.errors import InputError
from surefoot.core.signals import JointCommand
from surefoot_ros.bridges.ros2_control_wire import JointState, deserialize
from surefoot_ros.bridges.springs import Springs

HOLD_LABEL = "surefoot holds the pose"  # in its commands, so that a new bridge may take over


@dataclass(frozen=True)
class Keeper:
    """Answers the joint states on a link's `channel`, until none has come for `timeout` seconds."""

    springs: Springs
    command: JointCommand
    channel: int
    timeout: float

    def answer(self, message: bytes) -> bytes | None:
        """Return the efforts, unless the message is malformed or out of order."""
        reader = self.springs.joints
        with suppress(InputError):
            joints = deserialize(JointState, message)
            if joints.time > reader.time:
                reader.read(joints, reader.check(joints))
                return self.springs.efforts(self.command, HOLD_LABEL)
        return None
