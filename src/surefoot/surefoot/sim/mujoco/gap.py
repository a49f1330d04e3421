"""The ways in which a simulated robot's body differs from the controller's model of it."""

import math

import mujoco
import numpy as np

from surefoot.core.signals import GRAVITY
from surefoot.robot.model.drives import Friction, compliances
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig
from surefoot.sim.errors import draw_errors, per_radian
from surefoot.sim.mujoco.layout import play_name, spring_name

_RELAXATION = 0.004  # [s] the damping of a compliant joint, over its stiffness
_PLAY_INERTIA = 0.01  # of the play between motor and link, as a share of the joint's least inertia
# Teeth must give a little. Harder ones part on every few steps, even under a steady load.
_TOOTH_IMPEDANCE = 0.98
_SWAY_DAMPING = 0.3  # ratio
_PAYLOAD_DENSITY = 1000.0  # [kg/m³]


class Gap:
    def __init__(self, robot: Robot, config: SimConfig, seed: int) -> None:
        self._robot, self.config = robot, config
        errors = draw_errors(robot, config, seed)
        self.mass_scales = errors.mass_scales
        self.torque_limits = errors.motor_gains * robot.torque_limits
        self._plays = config.backlash * per_radian(robot)
        self._compliances = compliances(robot, config.joint_compliance, config.hip_sag)
        self._friction = Friction(robot, config.joint_friction, config.joint_damping)

    def add_drive(self, body: mujoco.MjsBody, motor: mujoco.MjsJoint, index: int) -> None:
        """Give a motor its rotor and friction. A spring and play are more joints on its axis."""
        motor.armature = self.config.rotor_inertia * self._robot.armature[index]
        motor.frictionloss, motor.damping[0] = (
            self._friction.dry[index],
            self._friction.viscous[index],
        )
        if self._compliances[index]:
            stiffness = 1 / self._compliances[index]
            spring = body.add_joint(name=spring_name(index), type=motor.type, axis=motor.axis)
            spring.stiffness[0], spring.damping[0] = stiffness, _RELAXATION * stiffness
            spring.armature = stiffness * _RELAXATION**2 / 4  # so that a physics step resolves it
        if gap := self._plays[index]:
            play = body.add_joint(name=play_name(index), type=motor.type, axis=motor.axis)
            play.range = -gap / 2, gap / 2
            play.armature = _PLAY_INERTIA * self._robot.free_inertias[index]
            play.solref_limit = 1e-6, 1.0  # MuJoCo raises that time to the least that is stable
            play.solimp_limit[:2] = _TOOTH_IMPEDANCE

    def add_payload(self, bodies: list[mujoco.MjsBody]) -> None:
        config, robot = self.config, self._robot
        if not (mass := config.payload * robot.weight / GRAVITY):
            return
        stance = Posture(robot.model, robot.standing.configuration)
        level = stance.data.oMi[robot.trunk].rotation.T  # its axes ahead, left and up, as columns
        offset = np.array([config.payload_ahead, config.payload_left, config.payload_above])
        place = robot.model.inertias[robot.trunk].lever + robot.leg_length * level @ offset
        body = bodies[robot.trunk].add_body(pos=place)
        radius = np.cbrt(mass / _PAYLOAD_DENSITY * 3 / (4 * math.pi))
        body.add_geom(size=(radius, 0, 0), mass=mass, rgba=(0.8, 0.5, 0.1, 1), group=2)
        rate = math.tau * config.payload_sway
        for axis in level.T[: 2 * bool(rate)]:
            slide = body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
            slide.stiffness[0], slide.damping[0] = mass * rate**2, 2 * _SWAY_DAMPING * mass * rate
