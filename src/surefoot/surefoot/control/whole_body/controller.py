"""From a motion target to a joint command, whatever the solver says."""

import logging
import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from surefoot.control.whole_body.delay_compensation import DelayCompensation
from surefoot.control.whole_body.friction import FrictionObserver
from surefoot.control.whole_body.gestures import SPRUNG, GesturePlayer
from surefoot.control.whole_body.problem import WholeBodyProblem, walking_terms
from surefoot.control.whole_body.qp import Qp, SolveError, WarmSolver
from surefoot.control.whole_body.set_points import SetPoints
from surefoot.control.whole_body.velocity_observer import VelocityObserver
from surefoot.core.signals import GAP, UNBALANCED, Array, Effort, JointCommand, MotionTarget
from surefoot.robot.config import Config
from surefoot.robot.model.drives import Friction
from surefoot.robot.model.gains import holding_gains
from surefoot.robot.model.robot import Robot

_log = logging.getLogger(__name__)

_FADE_TIME = 0.012  # [s]
_WARNING_PERIOD = 1.0  # [s]


class WholeBodyController:
    """Solves the QP, with two fallbacks that `JointCommand.fallback` and the log report.

    1. Solve again without the position and speed limits. Torque limits and cones still hold.
    2. Hold: repeat the last torque, with springs and dampers on the last solved position.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._period = robot, config.control.period
        self._limits = robot.torque_limits
        self._last: tuple[Array, Array] | None = None  # torque and position
        self._contact, self._jump, self._fading = (True, True), np.zeros(len(self._limits)), 0.0
        self._above_legs = robot.leg_sides < 0
        self._warned_at = self._time = -math.inf
        self._holding = holding_gains(robot, self._period)
        self.gestures = GesturePlayer(robot, config.whole_body.posture_bandwidth)
        self.retune(config)
        self._x = np.zeros(self._problem.size)

    def retune(self, config: Config) -> None:
        self._solver = WarmSolver(config.whole_body.solver)
        self._problem = WholeBodyProblem(self._robot, walking_terms(self._robot, config))
        self._set_points = SetPoints(self._robot, config)
        bandwidth = config.whole_body.observer_bandwidth
        self._velocities = VelocityObserver(self._robot.model.nv, bandwidth)
        self._delay = DelayCompensation(self._robot, config)
        dry, viscous = config.plant.joint_friction, config.plant.joint_damping
        self._friction = Friction(self._robot, dry, viscous, described=False)
        self._friction_observer = FrictionObserver(self._robot, self._period)
        self._lead = (config.plant.delay + 0.5) * self._period
        self._compile(config)

    def reset(self) -> None:
        """Take the next target as the first."""
        self._last, self._x = None, np.zeros(len(self._x))
        self._problem.reset()
        self._set_points.reset()
        self._velocities.restart()
        self._friction_observer.reset()
        self._delay.under_way.clear()

    def solve(self, target: MotionTarget, effort: Effort | None = None) -> JointCommand:
        """The joints that an `effort` drives get its torques, and the QP works around them."""
        if target.fault:
            self.reset()
            self.gestures.drop(UNBALANCED)
            return replace(self._hold(target), fault=target.fault)
        if effort and effort.driven.all():
            self.gestures.drop(SPRUNG)
            self._x.fill(0.0)
            self._delay.under_way.clear()
            self._velocities.restart()
            command = self._set_points.command(target, self._x, effort.torque, yielding=True)
            return self._yielding(command, target, effort)
        if sum(target.contact) > sum(self._contact):  # no acceleration foresaw the impact
            self._velocities.restart()
            self._set_points.restart()
        foreseen = self._delay.ahead(self._velocities.filter(target))
        gesture = self.gestures.advance(foreseen, effort)
        qp = self._problem.build(foreseen, self._x, effort, gesture)
        command = self._solve(foreseen, qp, target.velocity[6:], soft=effort is not None)
        return self._yielding(command, target, effort) if effort else command

    def _solve(self, target: MotionTarget, qp: Qp, measured: Array, soft: bool) -> JointCommand:
        try:
            return self._command(target, qp, measured, soft)
        except SolveError as error:
            reason = str(error)
        try:
            command = self._command(target, self._problem.without_joint_limits(), measured, soft)
            command.fallback = f"{reason}; dropped the position and speed limits"
        except SolveError as error:
            command = self._hold(target)
            self._set_points.restart()
            self._velocities.restart()
            command.fallback = f"{error}; holding the last command"
        if abs(target.time - self._warned_at) > _WARNING_PERIOD:
            self._warned_at = target.time
            _log.warning("whole-body QP failed at %.3f s: %s", target.time, command.fallback)
        return command

    def _compile(self, config: Config) -> None:
        """Run every kernel once, so that none is compiled or loaded within a tick."""
        q, v = self._robot.standing.configuration, np.zeros(self._robot.model.nv)
        x = np.zeros(self._problem.size)
        target = MotionTarget.at_rest(0.0, q, v, (True, False))
        qp = self._problem.build(target, x, None, None)
        with suppress(SolveError):
            WarmSolver(config.whole_body.solver)(qp)
        self._problem.torques(x)
        self._problem.reset()
        SetPoints(self._robot, config).command(target, x, v[6:])

    def _command(self, target: MotionTarget, qp: Qp, measured: Array, soft: bool) -> JointCommand:
        """`measured` are the joints' velocities, which the `target` has only as foreseen."""
        x = self._solver(qp)
        torque = self._problem.torques(x)
        if not math.isfinite(torque.dot(torque)):
            raise SolveError("the solution is not finite")
        self._x = x
        self._velocities.expect(accelerations := self._problem.accelerations(x))
        if self._delay.ticks:
            self._delay.under_way.append(accelerations)
        command = self._set_points.command(target, x, torque, soft)
        if self._friction_observer.present:
            friction = self._friction_observer.torques(measured, x[: len(torque)])
            torque = np.clip(torque + friction, -self._limits, self._limits)
        if self._friction.present:
            friction = self._friction.at(command.velocity)
            torque = np.clip(torque + friction, -self._limits, self._limits)
        torque = self._bridge(torque, target)
        self._last, command.torque[:] = (torque, target.configuration[7:]), torque
        return command

    def _yielding(
        self, command: JointCommand, target: MotionTarget, effort: Effort
    ) -> JointCommand:
        """Put the springs' torques into a command, so that delay does not make them give energy.

        A spring is taken where it will be when the command acts. The motors' own springs and
        dampers, which have no delay, bound the virtual ones, and answer any departure from that.
        The legs keep their usual dampers: bounds on theirs would mostly amplify noise.
        """
        driven, v = effort.driven, target.velocity[6:]
        torque = effort.torque - self._lead * effort.stiffness @ v
        command.torque[driven] = np.clip(torque, -self._limits, self._limits)[driven]
        above = self._above_legs
        for field, values, joints in (
            (command.position, target.configuration[7:] + self._lead * v, driven),
            (command.velocity, v, driven),
            (command.stiffness, above * (abs(effort.stiffness) @ above), driven),
            (command.damping, abs(effort.damping) @ above, driven & above),
        ):
            np.copyto(field, values, where=joints)
        self._last = command.torque.copy(), target.configuration[7:]
        return command

    def _bridge(self, torque: Array, target: MotionTarget) -> Array:
        """Fade in the jump in torque when a foot lands or lifts, and after a late command."""
        contact, late, self._time = target.contact, target.time - self._time > GAP, target.time
        if self._last is None:
            self._contact, self._fading = contact, 0.0
        elif contact != self._contact or late:
            self._contact, self._jump, self._fading = contact, torque - self._last[0], 1.0
        self._fading -= self._period / _FADE_TIME
        if self._fading <= 0:
            return torque
        return np.clip(torque - self._fading * self._jump, -self._limits, self._limits)

    def _hold(self, target: MotionTarget) -> JointCommand:
        rest = np.zeros(len(self._limits))
        torque, position = self._last or (rest, target.configuration[7:])
        return JointCommand(
            time=target.time,
            torque=torque.copy(),
            position=position.copy(),
            velocity=rest,
            stiffness=self._holding.stiffness.copy(),
            damping=self._holding.damping.copy(),
        )
