"""How a robot bears on its two feet, from one sample and with no estimate of its state."""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array, Sensors
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot

_ALIGNED = pin.LOCAL_WORLD_ALIGNED
_UPRIGHT = np.array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])  # a base at the origin
_REGULARISATION = 1e-3  # [leg lengths²] keeps the load bounded when a knee is straight


class Bearing(NamedTuple):
    tilt: Array  # [rad] of the base, as a level rotation vector: roll and pitch
    load: float  # [weights] on both feet together
    lead: float  # [m] of the CoM ahead of the ankles
    lead_rate: float  # [m/s]


class Statics:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._model, self._data = robot, robot.model, robot.model.createData()
        self._imu = link_frame(robot.model, robot.imu_link)
        self._ankles = [leg.ankle for leg in robot.legs]
        self._legs = np.array(robot.leg_joints)
        self._regularisation = _REGULARISATION * robot.leg_length**2 * np.eye(12)

        J = self._place(robot.stance, np.zeros(2))
        self.stance_lead = self._lead()[0]
        # The torque that moves the CoP forward by 1 m under the whole weight.
        self.ankle_torques = np.zeros(len(robot.stance))
        self.ankle_torques[self._ankles] = robot.weight / 2 * J[[4, 10], np.add(self._ankles, 6)]
        motions = self._leg_motions(self._place(robot.crouch.joints, np.zeros(2)))
        self.crouching, self._tilting = -motions[:, 0], motions[:, 1:]  # per m, and per rad

    def torques(self, positions: Array, tilt: Array) -> Array:
        """Return those that hold a pose on both feet, each with half of the weight."""
        J, weight = self._place(positions, tilt), self._robot.weight
        middle = sum(self._data.oMf[sole].translation for sole in self._robot.sole_frames) / 2
        ahead, left, _ = (self._data.com[0] - middle).tolist()
        wrench = weight / 2 * np.array([0.0, 0.0, 1.0, left, -ahead, 0.0])
        return (self._data.g - wrench @ (J[:6] + J[6:]))[6:]

    def plumb(self, tilt: Array, crouch: float) -> Array:
        """Return the stance under a tilted and lowered base, with level soles below the CoM."""
        change = self._tilting @ tilt + crouch * self.crouching
        return np.clip(self._robot.stance + change, *self._robot.position_limits)

    def tilt(self, sensors: Sensors) -> Array:
        q = np.concatenate((_UPRIGHT, sensors.joint_positions))
        pin.forwardKinematics(self._model, self._data, q)
        R_base_imu = (self._data.oMi[self._imu.parentJoint] * self._imu.placement).rotation
        R_world_imu = pin.Quaternion(sensors.imu_orientation).normalized().matrix()
        x, y, z = (R_base_imu @ R_world_imu[2]).tolist()  # up, in the base's frame
        sine = max(math.hypot(x, y), 1e-9)
        return np.array([y, -x]) * math.atan2(sine, z) / sine

    def read(self, sensors: Sensors, torques: Array) -> Bearing:
        """The load is the one that would need these `torques`, if the robot were at rest."""
        model, data = self._model, self._data
        J = self._place(sensors.joint_positions, tilt := self.tilt(sensors))[:, 6 + self._legs]
        borne = (data.g[6:] - torques)[self._legs]
        wrenches = np.linalg.solve(J @ J.T + self._regularisation, J @ borne)
        load = (wrenches[2] + wrenches[8]) / self._robot.weight

        v = np.concatenate((np.zeros(6), sensors.joint_velocities))
        pin.centerOfMass(model, data, self._q, v)
        mount = self._imu.parentJoint
        spin = self._imu.placement.rotation @ sensors.imu_angular_velocity - data.v[mount].angular
        return Bearing(tilt, float(load), *self._lead(data.oMi[mount].rotation @ spin))

    def _place(self, positions: Array, tilt: Array) -> Array:
        """Update the kinematics, the CoM and gravity's torques, and return the soles' Jacobian."""
        model, data = self._model, self._data
        rotation = pin.Quaternion(pin.exp3(np.array([*tilt.tolist(), 0.0])))
        self._q = q = np.concatenate((_UPRIGHT[:3], rotation.coeffs(), positions))
        pin.computeGeneralizedGravity(model, data, q)
        pin.centerOfMass(model, data, q, np.zeros(model.nv))
        pin.computeJointJacobians(model, data, q)
        pin.updateFramePlacements(model, data)
        soles = self._robot.sole_frames
        return np.concatenate([pin.getFrameJacobian(model, data, sole, _ALIGNED) for sole in soles])

    def _lead(self, spin: Array | tuple[float, ...] = (0.0, 0.0, 0.0)) -> tuple[float, float]:
        """Return the lead and its rate, while the base turns at `spin` besides what `data` has."""
        data, joints = self._data, [BASE + 1 + ankle for ankle in self._ankles]
        left, right = (data.oMi[joint].translation for joint in joints)
        offset = data.com[0] - (left + right) / 2
        left, right = (data.oMi[joint].rotation @ data.v[joint].linear for joint in joints)
        rate = (
            data.vcom[0][0] - (left[0] + right[0]) / 2 + spin[1] * offset[2] - spin[2] * offset[1]
        )
        return float(offset[0]), float(rate)

    def _leg_motions(self, J_soles: Array) -> Array:
        """Return the legs' motion for each unit of the base's rise, roll and pitch.

        The soles stay put, and the CoM moves neither ahead nor aside.
        """
        robot, model = self._robot, self._model
        J_com = pin.jacobianCenterOfMass(model, self._data, self._q)
        gears = np.hstack([np.zeros((len(robot.gears), 6)), robot.gear_matrix])
        fixed = np.vstack([J_soles, J_com[:2], gears])
        free = np.r_[:2, 6 + self._legs]
        motions = np.linalg.lstsq(fixed[:, free], -fixed[:, 2:5], rcond=None)[0]
        plumbing = np.zeros((len(robot.stance), 3))
        plumbing[self._legs] = motions[2:]
        return plumbing
