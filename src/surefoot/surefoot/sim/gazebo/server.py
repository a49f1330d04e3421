"""Gazebo's server, which takes one physics step for each request on its standard input.

This is a script for the Python that Gazebo was built for, so it imports nothing of Surefoot.
Its arguments are an SDF file in a temporary folder, the number of joints, and the descriptor
to reply on.

Both ways, a message is a count and so many doubles. A pose is x, y, z, qx, qy, qz, qw.
    The first request:  the base's pose and the joint positions to start from.
    Each later request: the joint torques, and then for each wrench a link's number, a force and a
                        torque about the link's origin, along world axes.
    The first reply:    nothing, once the world is loaded.
    Each later reply:   the base's pose, the joint positions, the base's linear and angular velocity
                        in its own frame, and the joint velocities.
"""

import ctypes
import fcntl
import os
import shutil
import socket
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

_NEW_USER, _NEW_NET = 0x10000000, 0x40000000  # of Linux's sched.h
_SET_FLAGS, _UP_WITH_MULTICAST = 0x8914, 0x1001  # of sockios.h and if.h
_FOREVER = 2**62  # steps


def send(stream: BinaryIO, values: Sequence[float]) -> None:
    stream.write(struct.pack(f"=I{len(values)}d", len(values), *values))
    stream.flush()


def receive(stream: BinaryIO) -> tuple[float, ...]:
    """Raise an EOFError if the other side has gone."""
    try:
        (count,) = struct.unpack("=I", stream.read(4))
        return struct.unpack(f"={count}d", stream.read(8 * count))
    except struct.error:
        raise EOFError from None


def leave_network() -> None:
    """Move to a network that has only a loopback interface, where the system allows that."""
    with suppress(AttributeError):  # only Linux has `unshare`
        unshare = ctypes.CDLL(None).unshare
        if unshare(_NEW_NET) == 0 or unshare(_NEW_USER | _NEW_NET) == 0:
            with socket.socket(type=socket.SOCK_DGRAM) as handle:
                fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP_WITH_MULTICAST))


class Lockstep:
    """A Gazebo system that holds the simulation before each step, until a request comes."""

    def __init__(self, sim: Any, math: Any, folder: Path, joints: int, replies: BinaryIO) -> None:
        self._sim, self._math = sim, math
        self._folder = folder
        self._count = joints
        self._replies = replies
        self._joints: list[Any] = []

    def __call__(self, _: Any, ecm: Any) -> None:
        try:
            if self._joints:
                send(self._replies, self._state(ecm))
            else:
                self._find(ecm)
                send(self._replies, ())
                self._place(ecm, receive(sys.stdin.buffer))
            self._apply(ecm, receive(sys.stdin.buffer))
        except (EOFError, BrokenPipeError):
            shutil.rmtree(self._folder, ignore_errors=True)  # which a killed parent cannot do
            os._exit(0)

    def _find(self, ecm: Any) -> None:
        sim = self._sim
        self._model = sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, "robot"))
        numbers = range(self._count + 1)
        self._links = [sim.Link(self._model.link_by_name(ecm, f"link{i}")) for i in numbers]
        self._joints = [sim.Joint(self._model.joint_by_name(ecm, f"joint{i}")) for i in numbers[1:]]
        for joint in self._joints:
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
        # A link's state is renewed only once it has moved by a micron, but a sensor's at each step.
        self._base = sim.Link(self._links[0].sensor_by_name(ecm, "base"))
        self._base.enable_velocity_checks(ecm, True)

    def _place(self, ecm: Any, configuration: Sequence[float]) -> None:
        x, y, z, qx, qy, qz, qw = configuration[:7]
        self._model.set_world_pose_cmd(ecm, self._math.Pose3d(x, y, z, qw, qx, qy, qz))
        for joint, position in zip(self._joints, configuration[7:], strict=True):
            joint.reset_position(ecm, [position])

    def _apply(self, ecm: Any, request: Sequence[float]) -> None:
        vector = self._math.Vector3d
        for joint, torque in zip(self._joints, request, strict=False):
            joint.set_force(ecm, [torque])
        for start in range(self._count, len(request), 7):
            link, *wrench = request[start : start + 7]
            self._links[int(link)].add_world_wrench(ecm, vector(*wrench[:3]), vector(*wrench[3:]))

    def _state(self, ecm: Any) -> list[float]:
        pose = self._base.world_pose(ecm)
        turn = pose.rot()
        state = [pose.x(), pose.y(), pose.z(), turn.x(), turn.y(), turn.z(), turn.w()]
        for joint in self._joints:
            state += joint.position(ecm)
        for read in (self._base.world_linear_velocity, self._base.world_angular_velocity):
            velocity = turn.rotate_vector_reverse(read(ecm))
            state += velocity.x(), velocity.y(), velocity.z()
        for joint in self._joints:
            state += joint.velocity(ecm)
        return state


def main(world: str, joints: str, replies: str) -> None:
    leave_network()  # before Gazebo starts a thread or opens a socket
    from gz import math, sim

    fixture = sim.TestFixture(world)
    stream = os.fdopen(int(replies), "wb")
    fixture.on_pre_update(Lockstep(sim, math, Path(world).parent, int(joints), stream))
    fixture.finalize()
    fixture.server().run(True, _FOREVER, False)


if __name__ == "__main__":
    main(*sys.argv[1:])
