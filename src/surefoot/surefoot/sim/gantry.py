"""A harness on a rope, to hoist the robot and to set it down again, in any engine."""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import STIFF_ROPE, SimConfig

GANTRY = tuple(name for name in SimConfig.model_fields if name.startswith("gantry_"))

# In leg lengths, and leg lengths a second.
_SLACK = 0.1
_HOISTING_SPEED = 0.6
_HOOK = 0.8  # above the base
_ROPE = 2.0  # from the hook to a pulley that stands still
_GYRATION = 0.3  # the radius at which the harness damps a spin
_SWAY_DAMPING = 4.0  # [1/s]
_TOES = 0.7  # [sole lengths] by which a limp foot may hang lower, with some to spare


class BodyState(NamedTuple):
    """The pose and twist of a frame that is fixed to a body, all in the world frame."""

    position: Array
    rotation: Array  # 3 × 3
    velocity: Array  # of the frame's origin
    angular_velocity: Array


def harnessed_joint(robot: Robot, config: SimConfig) -> int:
    """Return the joint of `robot.model` that moves the body on which the rope pulls."""
    return robot.trunk if config.gantry_on == "trunk" else BASE


class Gantry:
    """The rope only pulls, and all its wrench goes with its tension. Once slack, it comes off.

    An engine picks any frame on the body of `harnessed_joint`, best the one at which it applies
    forces. `in_stance` is that frame's state while the robot is in its stance at the origin, and
    `mass` is the whole robot's. The engine lists `GANTRY` in its `honours`.
    """

    def __init__(self, robot: Robot, config: SimConfig, mass: float, in_stance: BodyState) -> None:
        self._leg = robot.leg_length
        self._mass = mass
        self._stretch = config.gantry_stretch
        self._speed = config.gantry_speed * self._leg
        self._off_centre = self._leg * np.array([config.gantry_ahead, config.gantry_left])
        self._standing = robot.stance_base_position[2]
        self._lift = (1 - robot.standing.extension) * self._leg + _TOES * robot.soles[0].size[0]

        # A robot hangs with its CoM under the hook, so the hook's place sets the tilt.
        com = np.array([0.0, 0.0, robot.standing.com_height])
        R_hanging = pin.rpy.rpyToMatrix(config.gantry_roll, config.gantry_pitch, 0.0)
        hook = com + (self._standing + _HOOK * self._leg - robot.standing.com_height) * R_hanging[2]
        R_body_world = in_stance.rotation.T
        self._base = R_body_world.dot(robot.stance_base_position - in_stance.position)
        self._hook = R_body_world.dot(hook - in_stance.position)

        self._height = self._goal = 0.0  # at which the rope would hold the base
        self._pulley: Array | None = None  # its x and y, unless it follows the robot
        self.attached = False

    def hoist(self, body: BodyState, at_once: bool = False) -> float:
        """Lift the robot until even straight legs and limp feet are clear of the ground.

        Return how far [m] the engine has to move it up itself, which is zero unless `at_once`.
        """
        height = body.position[2] + body.rotation[2].dot(self._base)
        self._goal = self._standing + self._lift
        if at_once:
            self._height = self._goal
        elif not self.attached:
            self._height = height - max(self._stretch - STIFF_ROPE, 0.0)
        if self._off_centre.any() and not self.attached:
            self._pulley = (body.position + body.rotation.dot(self._hook))[:2] + self._off_centre
        self.attached = True
        return float(self._goal - height) if at_once else 0.0

    def lower(self) -> None:
        slack = _SLACK * self._leg
        self._goal = self._standing - max(slack, self._stretch + slack / 2)

    def wrench(self, body: BodyState, dt: float) -> Array:
        """Wind the rope for `dt` seconds, and return its force and torque, along world axes.

        The torque is about the origin of the body's frame.
        """
        if not self.attached:
            return np.zeros(6)
        most = _HOISTING_SPEED * self._leg * dt
        wind = min(max(self._goal - self._height, -self._speed * dt), most)
        self._height += wind
        if self._goal < self._standing and abs(wind) < 1e-12:
            self.attached = False
            return np.zeros(6)

        base, lever = body.rotation.dot(self._base), body.rotation.dot(self._hook)
        velocity = body.velocity + pin.skew(body.angular_velocity).dot(base)
        tension = self._tension(body.position[2] + base[2], velocity[2])
        pull = np.array([0.0, 0.0, tension])
        if self._pulley is not None:
            pull[:2] = tension * (self._pulley - (body.position + lever)[:2]) / (_ROPE * self._leg)
        drag = _SWAY_DAMPING * min(tension / GRAVITY, 1.0)
        force = pull - drag * velocity * (1, 1, 0)
        spin = (_GYRATION * self._leg) ** 2 * body.angular_velocity
        return self._mass * np.concatenate([force, pin.skew(lever).dot(pull) - drag * spin])

    def _tension(self, height: float, climb: float) -> float:
        """Return it for each kg of the robot. The rope has half of the critical damping."""
        stretch = self._height - height + self._stretch
        bandwidth = math.sqrt(GRAVITY / self._stretch)
        return max(bandwidth * (bandwidth * stretch - climb), 0.0) if stretch > 0 else 0.0
