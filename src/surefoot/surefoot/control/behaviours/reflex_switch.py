"""The switch beside the motors: between the reflexes, and from a rise to balance."""

import numpy as np

from surefoot.control.behaviours.reflexes import Balancing, Damping, Held, Holding, Passive, Rising
from surefoot.control.behaviours.switch import BehaviourSwitch
from surefoot.control.safety.statics import Statics
from surefoot.control.tick import Tick
from surefoot.core.signals import JointCommand, Sensors
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_ON_ITS_FEET = 0.5  # [weights] that the efforts show, for a robot not to count as limp
_NOTE_PERIOD = 0.01  # [s] between two looks at what holds a standing robot
_NOTE_GAIN = 0.1  # of each look, in the mean torque


class ReflexSwitch(BehaviourSwitch):
    """It keeps note of what holds the robot up, so that each reflex starts with no jolt."""

    def __init__(self, robot: Robot, config: Config, standing: bool) -> None:
        period = config.control.period
        self.statics = Statics(robot)
        self.passive = Passive(robot, period)
        self.damping = Damping(robot, config)
        self.holding = Holding(robot, config, self.statics)
        self.rising = Rising(robot, config, self.statics)
        self.balancing = Balancing(robot, period)
        super().__init__((), self.balancing if standing else self.passive)
        self._stance = self.holding.held
        self._crouch = Held(
            robot.crouch.joints, self.statics.torques(robot.crouch.joints, np.zeros(2))
        )
        self.forget()

    def forget(self) -> None:
        """Take the robot to be in its stance."""
        self._standing: Held | None = self._stance  # or None while it walks
        self._noted_at = -np.inf

    def note(self, command: JointCommand, sensors: Sensors, walking: bool) -> None:
        """Take a command of balance. A mean of its torques leaves out their jitter."""
        if walking:
            self._standing = None
        elif abs(command.time - self._noted_at) >= _NOTE_PERIOD:
            self._noted_at, position = command.time, sensors.joint_positions
            torque = command.torque + command.stiffness * (command.position - position)
            mean = self._standing.torque if self._standing else torque
            self._standing = Held(position.copy(), mean + _NOTE_GAIN * (torque - mean))

    def held(self, sensors: Sensors | None) -> Held | None:
        """Return what would hold the robot as it is. One that walks needs a sample for that."""
        if self.active is self.holding:
            return self.holding.held
        if self.active is self.rising or self.leaving:
            return self.rising.held
        if self.active is not self.balancing:
            return None
        return self._standing or (self._on_both_feet(sensors) if sensors else None)

    def will(self, time: float) -> JointCommand:
        """Return a hold with no feedback if the robot stands, and else damping."""
        hangs = isinstance(self.active, Holding) and self.active.hangs
        hangs |= self.rising in self.leaving and self.rising.hangs
        if hangs or not (held := self.held(None)):
            return self.damping.update(Tick(time))
        return self.holding.springs(time, held)

    def hold(self, held: Held) -> None:
        self.holding.start_from(held)
        self.cut_to(self.holding)

    def rise(self, sensors: Sensors, braced: bool = False) -> None:
        """Start from where the robot is. Another program's last command may be holding it up."""
        held = self.held(sensors)
        limp = not held and self.statics.read(sensors, sensors.joint_torques).load < _ON_ITS_FEET
        self.rising.start_from(held or self._on_both_feet(sensors), limp, braced)
        self.cut_to(self.rising)

    def rise_from_crouch(self) -> None:
        """Take over from a motion that has ended there."""
        self.rising.start_from(self._crouch)
        self.cut_to(self.rising)

    @property
    def may_balance(self) -> bool:
        """A robot that was limp has to reach its stance first."""
        return self.rising.done or not self.rising.limp

    def end_rise(self) -> bool:
        """Fade into balance, which needs weight on the feet, and return whether that is over."""
        if self.active is self.rising and self.may_balance:
            self.hand_over(self.balancing)
        self._standing = self.rising.held
        return self.active is self.balancing and not self.leaving

    def run(
        self, time: float, sensors: Sensors | None, offered: JointCommand | None
    ) -> JointCommand:
        """Return the motors' command. Only balance needs the one that the stages have `offered`."""
        tick = Tick(time, sensors)
        if offered:
            tick.command = offered
        return self.update(tick)

    def _on_both_feet(self, sensors: Sensors) -> Held:
        position = sensors.joint_positions.copy()
        return Held(position, self.statics.torques(position, self.statics.tilt(sensors)))
