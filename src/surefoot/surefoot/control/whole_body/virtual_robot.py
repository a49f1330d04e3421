"""The robot that the whole-body QP moves, when the real one has position servos."""

import math

import numpy as np
import pinocchio as pin

from surefoot.control.whole_body.body_tilt import BodyTilt
from surefoot.control.whole_body.feet import TIPPED
from surefoot.control.whole_body.ground_give import GroundGive
from surefoot.control.whole_body.leg_compliance import LegCompliance
from surefoot.control.whole_body.problem import WholeBodyProblem
from surefoot.control.whole_body.servo_errors import ServoErrors
from surefoot.core.poses import Feet, dot, edge_of, heading, with_foot, wrap, yaw_of
from surefoot.core.signals import GRAVITY, Array, JointCommand, MotionTarget, copy_of, longest_gap
from surefoot.robot.config import Config
from surefoot.robot.model.gains import holding_gains
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

# [ω]
_TRACKING, _RISING = 5.0, 3.0  # bandwidths at which its CoM is drawn to the pendulum: level, and up
_TURNING = 1.6  # at which its heading follows the real one
_MOST_IN_A_TICK = 0.4  # of a bandwidth times the period
# Share of the delay that is made up for on soft servos. A foot that lands early does more harm
# than one that is late.
_SOFT_LEAD = 0.8
_CATCHING_UP = 0.03  # [s] in which the servos make up for a stall


class VirtualRobot:
    """It does exactly what the QP asks, and its joints' motion is the servos' set-points.

    So the QP is a whole-body inverse kinematics that keeps to the dynamics, the contact cones and
    the torque limits, and no noise of a sensor reaches a joint but through balance. Whatever has
    pushed the balance's pendulum pushes this robot too, as a `nudge` on all its bodies.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._model, self._data = robot, robot.model, robot.model.createData()
        period = config.control.period
        self._gap, self._lead = longest_gap(period), config.plant.delay * period
        self._lead *= _SOFT_LEAD if robot.walks_on_soft_servos else 1.0
        self._bandwidth = min(_TRACKING * robot.omega, _MOST_IN_A_TICK / period)
        self._gains = holding_gains(robot)
        self._compliance = robot.servos.compliance
        self._errors = ServoErrors(robot, config.plant.delay)
        self._ground = GroundGive(robot, config)
        self._legs = LegCompliance(robot, config.whole_body)
        self._tilt = BodyTilt(robot.omega, self._bandwidth)
        self.reset()

    def tune(self, gains: WholeBodyConfig) -> None:
        self._ground.tune(gains)
        self._legs.tune(gains)

    def reset(self) -> None:
        """Start at rest, in the pose of the next target."""
        self._time = math.nan
        self._v, self._a = np.zeros((2, self._model.nv))
        self._behind = np.zeros(len(self._robot.stance))
        self._ground.reset()
        self._legs.reset()
        self._errors.reset()
        self.wait()

    def follow(self, target: MotionTarget, nudge: Array) -> MotionTarget:
        """Return the target with this robot's state in place of the real one's."""
        if math.isnan(self._time):
            self._time, self._q = target.time, target.configuration.copy()
        dt, self._time = target.time - self._time, target.time
        self._integrate(dt)
        self._heed(target, dt)
        pin.computeCentroidalMomentum(self._model, self._data, self._q, self._v)
        self._q[:3] += (shift := self._to_footholds(target))
        nudge[:] = self._nudge(target, self._data.com[0] + shift)
        own = copy_of(target)
        own.configuration, own.velocity = self._q, self._v
        own.feet = self._despite_tilt(target)
        return own

    def command(self, time: float, problem: WholeBodyProblem) -> JointCommand:
        """Return the motion as it will be when the command acts, for servos as soft as they are.

        Its torque leaves out the rotors' share, so that it shows the ground's force on each foot.
        """
        solution, gains = problem.solution, self._gains
        self._a = solution.accelerations.copy()
        q, v, a, lead = self._q[7:], self._v[6:], self._a[6:], self._lead
        rotors = self._robot.servos.joints * self._robot.armature * a
        offsets = self._ground.offsets(problem, self._tilt.now) + self._legs.offsets - self._behind
        sags = self._compliance * (solution.torques @ self._robot.onto_servos)
        self._errors.expect(offsets, sags)
        amends = (self._errors.softness - 1) * (sags + self._compliance * gains.damping * v)
        return JointCommand(
            time=time,
            torque=solution.torques - rotors,
            position=q + lead * (v + lead * a / 2) + self._compliance * rotors + offsets + amends,
            velocity=v + lead * a,
            stiffness=gains.stiffness.copy(),
            damping=gains.damping.copy(),
        )

    def wait(self) -> None:
        """Learn nothing of the real robot, which still follows a rise or a hold."""
        self._tilt.reset()
        self._errors.skip()

    def halt(self) -> None:
        """Take it that the QP has failed, and that the servos stand still."""
        self._errors.skip()
        self._v, self._a = np.zeros((2, self._model.nv))

    def _integrate(self, dt: float) -> None:
        """In a stall the body has moved on, while the servos stood still. They catch up gently."""
        known = min(dt, self._gap / 2)
        after = self._v + known * self._a
        missed = (dt - known) * after
        self._behind = math.exp(-known / _CATCHING_UP) * self._behind + missed[6:]
        move = known * (self._v + after) / 2 + missed
        self._q, self._v = pin.integrate(self._model, self._q, move), after

    def _heed(self, target: MotionTarget, dt: float) -> None:
        """A foot that twists on the ground takes the robot with it. The next steps mend that."""
        own, real = (pin.Quaternion(q[3:7]).matrix() for q in (self._q, target.configuration))
        angle = -math.expm1(-_TURNING * self._robot.omega * dt) * wrap(yaw_of(real) - yaw_of(own))
        own = pin.exp3(np.array([0.0, 0.0, angle])) @ own
        self._q[3:7] = pin.Quaternion(own).coeffs()
        self._tilt.update(real, own, dt)
        if dt > self._gap:
            self._errors.skip()
        if (errors := self._errors.unforeseen(target, self._q[7:], self._v[6:], dt)) is not None:
            self._legs.update(errors, dt)

    def _despite_tilt(self, target: MotionTarget) -> Feet:
        """Return the feet, with the one in the air raised by what a tipping robot lowers it."""
        if all(target.contact):
            return target.feet
        side = target.contact.index(False)
        lowered = dot(target.feet[side].xy - target.feet[1 - side].xy, self._tilt.tipping)
        return with_foot(target.feet, side, target.feet[side].shifted(0j, lowered))

    def _to_footholds(self, target: MotionTarget) -> Array:
        """Return the shift that puts the points on which it stands where balance has them."""
        robot, shift = self._robot, np.zeros(3)
        edge = 0.0 if robot.rolls_ankles else abs(robot.cop_region.offset.imag)
        for side, share in enumerate(target.shares):
            T = pin.updateFramePlacement(self._model, self._data, robot.sole_frames[side])
            ahead = edge_of(target.pitches[side].angle) * robot.sole_corner.real
            aside = -edge * min(max(T.rotation[2, 1] / TIPPED, -1.0), 1.0)
            foot = target.feet[side]
            xy = foot.xy + complex(ahead, aside) * heading(foot.yaw)
            spot = xy.real, xy.imag, foot.z + ahead * foot.slope.real
            shift += share * (spot - T.act(np.array([ahead, aside, 0.0])))
        return shift

    def _nudge(self, target: MotionTarget, com: Array) -> tuple[float, float, float]:
        robot, k, up = self._robot, self._bandwidth, _RISING * self._robot.omega
        velocity, spin = self._data.vcom[0], self._data.hg.angular
        level = complex(*com[:2])
        # As the estimator has it, with the angular momentum about the ground.
        rate = complex(*velocity[:2]) - 1j * GRAVITY * complex(*spin[:2]) / (
            robot.weight * robot.com_height
        )
        push = k * (k * (target.com - level) + 2 * (robot.omega * (target.dcm - target.com) - rate))
        lift = up * (up * (target.com_height - com[2]) + 2 * (target.com_climb - velocity[2]))
        return push.real, push.imag, lift
