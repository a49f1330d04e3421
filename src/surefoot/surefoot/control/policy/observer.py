"""From sensors to a policy's input, and from its output to the motors: in training and in use."""

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from surefoot.control.policy.clock import PolicyClock
from surefoot.control.policy.interface import Interface
from surefoot.control.policy.network import Floats
from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

# How far the capture point may stray before a standing robot steps.
_AHEAD = 0.7  # [half soles]
_ASIDE = 0.9  # [half stance widths]


class Observer:
    """Call `observe` and `command` in turn, at the policy's rate.

    Gravity and angular velocity are along the base's axes. Positions are from the stance.
    """

    def __init__(self, robot: Robot, interface: Interface, haste: float = 1.0) -> None:
        self._interface, self._size, self.reach = interface, interface.size, interface.reach
        ours = [interface.joints.index(name) for name in robot.joint_names]
        self.driven = np.array([robot.joint_names.index(name) for name in interface.driven])
        self.stance, self.stiffness, self.damping = (
            np.take(values, ours)
            for values in (interface.stance, interface.stiffness, interface.damping)
        )
        self._rest, self._highest = np.zeros(3), np.array(interface.highest)
        posture = Posture(robot.model, robot.standing.configuration)
        self._R_base_imu = posture.link(robot.imu_link).rotation.copy()
        self._omega, self._haste, self._edge = robot.omega, haste, robot.sole_corner.imag
        self._to_imbalance = _imbalance_maps(robot, self.stance, self.driven)
        self.reset()

    def reset(self) -> None:
        self.clock = PolicyClock(1 / (self._interface.rate * self._interface.step_time))
        self.velocity_command, self.action = np.zeros(3), np.zeros(len(self.driven))

    def observe(self, sensors: Sensors, wanted: Array | None, dcm: complex = 0j) -> Floats:
        """The command ramps to the `wanted` velocity. Zero steps in place, and None stands.

        `dcm` is the capture point from the standing sole. Past its outer edge, the clock hurries.
        The other foot would hit that leg on its way there, so it had better land at once.
        """
        tipping = self.clock.phase > 0 and self.clock.side.other.outward(dcm).imag > self._edge
        seen = np.empty(self._size, np.float32)
        imu = sensors.imu_orientation, sensors.imu_angular_velocity, self._R_base_imu
        joints = sensors.joint_positions, sensors.joint_velocities, self.stance, self.driven
        _sense(seen, *imu, *joints, self.action)
        imbalance = _imbalance(seen, *joints[:3], self._omega, *self._to_imbalance)
        moving = self.ramp(self.velocity_command, wanted)
        self.clock.advance(moving or wanted is not None, imbalance, self._haste if tipping else 1.0)
        seen[-6:-3], seen[-3:] = self.velocity_command, self.clock.reading
        return seen

    def ramp(self, command: Array, wanted: Array | None) -> bool:
        """Move a command one turn toward the `wanted` one, and say whether it is not zero."""
        share = 1 / (self._interface.rate * self._interface.ramp_time)
        return _ramp(command, self._rest if wanted is None else wanted, self._highest, share)

    def command(self, time: float, action: NDArray[np.floating]) -> JointCommand:
        """Each of an action's values is cut off at ±1."""
        position = self.stance.copy()
        _aim(position, self.action, action, self.driven, self.reach)
        return JointCommand.springs(time, position, self.stiffness, self.damping)


def _imbalance_maps(robot: Robot, stance: Array, driven: NDArray[np.int_]) -> tuple[Array, Array]:
    """Return the matrices to the scaled capture point: from the IMU, and from the joints.

    It is ξ = c + ċ/ω from between two planted soles, linearised about the stance. Besides the legs,
    the joints that turn the IMU count, or a waist that gives way would pass for a fall.
    """
    model, q, h = robot.model, np.r_[robot.standing.configuration[:7], stance], robot.com_height
    data, aligned = model.createData(), pin.LOCAL_WORLD_ALIGNED
    J_com = pin.jacobianCenterOfMass(model, data, q)  # which leaves every joint's in `data`
    soles = [pin.getFrameJacobian(model, data, f, aligned)[:3] for f in robot.sole_frames]
    J = (J_com - np.mean(soles, axis=0))[:2, 6:]
    by_tilt, by_spin = h * np.eye(2, 3), h * np.array([[0, 1, 0], [-1, 0, 0]])
    imu = link_frame(model, robot.imu_link).parentJoint
    J_turn = pin.getJointJacobian(model, data, imu, aligned)[3:, 6:]
    counts = J_turn.any(axis=0)
    counts[driven] = True
    J = counts * (J - by_spin @ J_turn)
    limits = _AHEAD * robot.sole_corner.real, _ASIDE * robot.stance_width / 2
    scale = 1 / np.c_[list(limits)]
    return scale * np.hstack([by_tilt, by_spin / robot.omega]), scale * J


@compiled
def _imbalance(
    seen: Floats, q: Array, v: Array, stance: Array, omega: float, by_imu: Array, by_joints: Array
) -> complex:
    offsets = q - stance + v / omega
    ahead = dot(by_imu[0], seen) + dot(by_joints[0], offsets)
    left = dot(by_imu[1], seen) + dot(by_joints[1], offsets)
    return complex(ahead, left)


@compiled
def _sense(
    seen: Floats,
    quaternion: Array,
    gyro: Array,
    R_base_imu: Array,
    q: Array,
    v: Array,
    stance: Array,
    driven: NDArray[np.int_],
    action: Array,
) -> None:
    """Fill in all but the command and the clock."""
    x, y, z, w = quaternion
    scale, n = 2 / dot(quaternion, quaternion), len(driven)
    down = np.array([w * y - x * z, -y * z - w * x, x * x + y * y]) * scale
    down[2] -= 1
    for axis in range(3):
        seen[axis], seen[3 + axis] = dot(R_base_imu[axis], down), dot(R_base_imu[axis], gyro)
    for i, joint in enumerate(driven):
        seen[6 + i], seen[6 + n + i] = q[joint] - stance[joint], v[joint]
        seen[6 + 2 * n + i] = action[i]


@compiled
def _ramp(command: Array, goal: Array, highest: Array, share: float) -> bool:
    """Move each component by at most a share of its highest, and say whether any is not zero."""
    for axis in range(3):
        most = share * highest[axis]
        command[axis] = min(max(goal[axis], command[axis] - most), command[axis] + most)
    return dot(command, command) > 0


@compiled
def _aim(
    position: Array, kept: Array, action: Floats, driven: NDArray[np.int_], reach: float
) -> None:
    for i, joint in enumerate(driven):
        kept[i] = min(max(action[i], -1.0), 1.0)
        position[joint] += reach * kept[i]
