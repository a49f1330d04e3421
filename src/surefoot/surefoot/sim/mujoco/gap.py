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
from surefoot.sim.mujoco.layout import Layout, play_name, spring_name

_RELAXATION = 0.004  # [s] the damping of a compliant joint, over its stiffness
_SOLE_RELAXATION = 0.01  # [s] and of a soft sole
_SOLE_IMPEDANCE = 0.9
_DRAGGED = 1.6  # [robot masses] the most that a sole's contacts may drag along
_STEADY = 0.5  # the most of a sole's speed that its damper may take in a physics step
_PLAY_INERTIA = 0.01  # of the play between motor and link, as a share of the joint's least inertia
_TOOTH_IMPEDANCE = 0.999
_TOUCHING = 0.001  # [leg lengths] within which a point of a level foot counts as bearing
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

    def soften_soles(self, model: mujoco.MjModel) -> None:
        """The points on which a level foot rests share the weight.

        At rest and at a depth r, MuJoCo pushes on each point with k·r / (d·R), where d is the
        impedance and R = (1 − d)/d · the body's inverse mass. Each point also drags a mass of 1/R
        along. On a light robot with heavy rotors that would far outweigh the robot, and make the
        ground a bog. So d is lowered there, as far as k can make up for.
        """
        if not self.config.sole_sink:
            return
        weight, sink = self._robot.weight, self.config.sole_sink
        stiffest = _STEADY / (_SOLE_RELAXATION * model.opt.timestep)
        dragged = max(_DRAGGED * weight / GRAVITY, weight / (sink * stiffest))
        for foot, points in self._bearing_points(model).items():
            odds = dragged * model.body_invweight0[foot, 0] / points
            d = min(odds / (1 + odds), _SOLE_IMPEDANCE)
            R = (1 - d) / d * model.body_invweight0[foot, 0]
            k = min(d * R * weight / (points * sink), stiffest)
            sole = (model.geom_bodyid == foot) & (model.geom_contype != 0)
            model.geom_priority[sole], model.geom_solimp[sole, :2] = 1, d
            model.geom_solref[sole] = -k, -k * _SOLE_RELAXATION

    def _bearing_points(self, model: mujoco.MjModel) -> dict[int, int]:
        """Return how many contacts the body of each foot has on level ground. A box has four."""
        layout = Layout(self._robot, model)
        if not self.config.foot_shapes:
            return dict.fromkeys(layout.feet, 4)
        data = mujoco.MjData(model)
        layout.place(data, self._robot.standing.configuration)
        data.qpos[2] += model.geom_pos[0, 2] - _TOUCHING * self._robot.leg_length
        mujoco.mj_fwdPosition(model, data)
        ground, other = data.contact.geom.T
        bodies = model.geom_bodyid[other[ground == 0]]
        return {foot: int((bodies == foot).sum()) or 4 for foot in layout.feet}
