"""The gait and balance, which correct each other on every tick and so share a process."""

from dataclasses import replace

from surefoot.control.balance.controller import BalanceController
from surefoot.control.balance.observer import PendulumObserver
from surefoot.control.balance.virtual_pendulum import VirtualPendulum
from surefoot.control.manipulation.stage import Manipulation
from surefoot.control.safety.fall_detector import FallDetector
from surefoot.core.buffers import Estimate
from surefoot.core.errors import InputError
from surefoot.core.jobs import Job
from surefoot.core.signals import (
    STATUS_PERIOD,
    UNBALANCED,
    Fault,
    GaitStatus,
    ManipulationCommand,
    MotionTarget,
    Pattern,
    SafetyStatus,
    State,
    Triple,
)
from surefoot.core.stage import Stage
from surefoot.io.topics import Throttle
from surefoot.planning.patterns.gait import Gait
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class Stabilizer(Stage):
    """Walks only while the supervisor says that the robot balances.

    Otherwise the gait starts afresh on every tick. So no plan outlives a fault, and a target for
    standing is ready as soon as the feet bear weight.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot = robot
        self._gait, self._estimate = Gait(robot, config), Estimate()
        self._fall_detector = FallDetector(robot, config)
        self.manipulation = Manipulation(robot, config)
        self._engaged, self._started = True, False
        self._idle_reports = Throttle(STATUS_PERIOD)
        self._config, self._observer = config, PendulumObserver(robot, config.balance)
        self._virtual = VirtualPendulum(robot, config) if robot.walks_on_servos else None
        self._balance = BalanceController(robot, config)
        self.reset()

    @property
    def standing(self) -> bool:
        """Whether no step is under way or planned."""
        return not self._started or self._gait.standing

    @property
    def posture(self) -> tuple[float, Triple]:
        """The CoM's rise and the base's turn, for which a fall detector has to allow."""
        return self._fall_detector.posture

    @property
    def lead(self) -> complex:
        """How far a run keeps the capture point ahead, for which it has to allow as well."""
        return self._fall_detector.lead

    def retune(self, config: Config) -> Job[None]:
        self._config = config
        self._gait.retune(config.balance)
        self._observer.retune(config.balance)
        if self._virtual:
            self._virtual.gains = config.balance
        yield
        self._balance = BalanceController(self._robot, config)

    def on_safety_status(self, safety: SafetyStatus) -> None:
        if self._engaged and not safety.mode.balancing:
            self.reset()
        self._engaged = safety.mode.balancing

    def follow(self, pattern: Pattern) -> None:
        if self._started:
            self._gait.follow(pattern)

    def manipulate(self, command: ManipulationCommand) -> None:
        if not self._engaged:
            raise InputError(UNBALANCED)
        self.manipulation.take(command)

    def update(self, state: State) -> tuple[MotionTarget, GaitStatus | None]:
        """Return the target, and the gait's status if the planner is due one."""
        detector, manipulation = self._fall_detector, self.manipulation
        manipulation.state = state
        check = detector.while_balancing if self._engaged else detector.before_balancing
        if fault := check(state):
            return _given_up(state, fault), None
        gait, estimate = self._gait, self._estimate.take(state)
        if anew := not (self._started and self._engaged):
            self._started = True
            (self._virtual or self._observer).reset()
        if self._virtual:
            self._virtual.filter(estimate, state)
        if anew:
            gait.start(estimate)
        if manipulation.active:
            self._take_posture(state, estimate)
        target, due = self._play(state, estimate)
        if manipulation.active:
            manipulation.fill(target)
        if self._virtual:
            self._virtual.expect(target, gait.walker.reference.footholds)
        due = due and (self._engaged or self._idle_reports.due(state.time))
        return target, gait.status() if due else None

    def reset(self) -> None:
        self.manipulation.drop(UNBALANCED)
        self.restart()

    def restart(self) -> None:
        """Take the next state as the first, but keep the targets."""
        if self._started:
            self._balance = BalanceController(self._robot, self._config)
        self._started = False
        self._fall_detector.reset()
        self._observer.reset()

    def _play(self, state: State, estimate: Estimate) -> tuple[MotionTarget, bool]:
        """Return the walk's or the run's target, and whether the gait's status is due."""
        gait, ran = self._gait, self._gait.runner is not None
        if not (self._virtual or ran):
            gait.walker.flatten(estimate)
            self._observer.filter(estimate)
        gait.update(estimate, state)
        if gait.runner:
            self._fall_detector.lead = gait.runner.lead
            return gait.runner.target(state), gait.walker.status_due()
        if ran:
            self._fall_detector.lead = 0j
            self._observer.resume(estimate)
        return self._balance.correct(state, estimate, self._observer, gait.walker)

    def _take_posture(self, state: State, estimate: Estimate) -> None:
        own = self.manipulation
        rise, driven = self._gait.walker.hold_back(own.too_low)
        own.update(state, estimate, not self._gait.standing, rise, driven)
        self._balance.raise_com(own.com)
        self._observer.know(own.lean)
        self._fall_detector.posture = own.com[0], own.attitude[0]


def _given_up(state: State, fault: Fault) -> MotionTarget:
    idle = MotionTarget.at_rest(state.time, state.configuration, state.velocity, state.contact)
    return replace(idle, zmp=state.zmp, zmp_reference=state.zmp, feet=state.feet, fault=fault)
