"""The torque that a command feeds forward."""

import math

import numpy as np

from surefoot.control.whole_body.friction import FrictionObserver
from surefoot.control.whole_body.problem import WholeBodyProblem
from surefoot.control.whole_body.set_points import SetPoints
from surefoot.control.whole_body.velocity_observer import VelocityObserver
from surefoot.core.compiled import Struct, assign, entry
from surefoot.core.signals import GAP, Array, Contact
from surefoot.robot.model.drives import Friction, friction
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.loop import PlantConfig

_FADE_TIME = 0.012  # [s]


class FeedForward(Struct):
    """Adds friction to the QP's torques. It fades in their jump when a foot lands or lifts, and
    after a late command. Once it `has_acted`, it keeps the last `torques`, and their `positions`.
    """

    torques: Array
    positions: Array
    has_acted: bool
    _limits: Array
    _friction: Friction
    _observer: FrictionObserver
    _period: float
    _time: float
    _contact: Contact
    _jump: Array
    _fading: float

    def __init__(self, robot: Robot, period: float, plant: PlantConfig) -> None:
        self.torques, self.positions, self._jump = np.zeros((3, len(robot.stance)))
        self._limits, self._period, self._time = robot.torque_limits, period, -math.inf
        self._friction = Friction(robot, plant.joint_friction, plant.joint_damping, described=False)
        self._observer = FrictionObserver(robot, period)

    def reset(self) -> None:
        self.has_acted = False
        self._observer.reset()

    @entry
    def update(
        self, problem: WholeBodyProblem, velocities: VelocityObserver, set_points: SetPoints
    ) -> None:
        target, solution = problem.state.target, problem.solution
        late, self._time = target.time - self._time > GAP, target.time
        jumps = self.has_acted and (target.contact != self._contact or late)
        self._fading = (1.0 if jumps else self.has_acted * self._fading) - self._period / _FADE_TIME
        for joint, limit in enumerate(self._limits):
            missing = self._observer.torque(
                joint, velocities.measured[6 + joint], solution.x[joint]
            )
            torque = min(max(solution.torques[joint] + missing, -limit), limit)
            dry, viscous = self._friction.dry[joint], self._friction.viscous[joint]
            if dry or viscous:
                torque += friction(dry, viscous, set_points.ahead[1, joint])
                torque = min(max(torque, -limit), limit)
            if jumps:
                self._jump[joint] = torque - self.torques[joint]
            torque -= max(self._fading, 0.0) * self._jump[joint]
            self.torques[joint] = min(max(torque, -limit), limit)
        assign(self.positions, problem.state.q[7:])
        self.has_acted, self._contact = True, target.contact
