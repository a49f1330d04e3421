"""The behaviours that run beside the motors, and need no estimate of the state."""

import math
from typing import NamedTuple

import numpy as np

from surefoot.control.behaviours.base import Behaviour
from surefoot.control.safety.clock import counted
from surefoot.control.safety.statics import Bearing, Statics
from surefoot.control.tick import Tick
from surefoot.core.blending import smooth
from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.robot.config import Config
from surefoot.robot.model.gains import holding_gains, most_damping
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.safety import SafetyConfig

_MOST_LAG = 0.4  # [rad]
_MOST_LEG_LAG = 0.3  # less than the stance's bend, so that a knee that is stuck straight shows
_SWAY_STIFFNESS, _SWAY_DAMPING = 1.0, 1.5  # CoP's move for the CoM's, and for its speed over ω
_SWAY_FILTER, _LOAD_FILTER = 0.02, 0.1  # [s]
_PLUMB_TIME = 1.5  # [s] in which hanging legs follow the vertical; quicker ones would pump a swing
_MOST_TILT = 0.5  # [rad] that they make up for
_TOUCHING = 0.2  # [weights] on the feet, at which they no longer do
_MOST_LOAD = 1.5  # [weights]
_YIELDING = 0.5  # share of any more load that the legs shed in a tick
_DEEPEST = 0.12  # [leg lengths] that they yield by
_RECOVERY_TIME = 0.5  # [s]


class Held(NamedTuple):
    """A pose, and the feed-forward torque that holds it."""

    position: Array
    torque: Array


class Passive(Behaviour):
    """Asks nothing of the motors."""

    def update(self, tick: Tick) -> JointCommand:
        return JointCommand.springs(tick.time, np.zeros(len(self.robot.stance)), 0.0, 0.0)


def limp_damping(robot: Robot, config: SafetyConfig) -> Array:
    return np.minimum(config.damping * robot.free_inertias, most_damping(robot))


class Damping(Behaviour):
    """Only resists motion."""

    def __init__(self, robot: Robot, config: Config) -> None:
        super().__init__(robot, config.control.period)
        self._damping = limp_damping(robot, config.safety)

    def update(self, tick: Tick) -> JointCommand:
        return JointCommand.springs(tick.time, np.zeros(len(self._damping)), 0.0, self._damping)


class Holding(Behaviour):
    """Holds a pose on springs that outweigh gravity, so that it stands with no feedback.

    Dampers that are stable on a light foot hardly touch the sway of a whole robot. So while ticks
    have `sensors`, loaded ankles also move the CoP by k·e + d·ė/ω, for a CoM that is e ahead.
    """

    def __init__(self, robot: Robot, config: Config, statics: Statics) -> None:
        super().__init__(robot, config.control.period)
        self._statics = statics
        self._telling = robot.servos.soft | ~robot.servos.joints  # whose springs show their load
        stiffness, damping = holding_gains(robot)
        most = config.safety.rise_bandwidth**2 * robot.free_inertias
        self._stiffness = np.where(robot.servos.joints, stiffness, np.minimum(stiffness, most))
        self._damping = damping * np.sqrt(self._stiffness / stiffness)
        self.start_from(Held(robot.stance, statics.torques(robot.stance, np.zeros(2))))

    def start_from(self, held: Held) -> None:
        self.held = held
        self._time, self._lead = math.inf, math.nan
        self._load, self._shift = 1.0, 0.0
        self._last: tuple[Sensors | None, JointCommand] | None = None

    @property
    def hangs(self) -> bool:
        return self._load < _TOUCHING

    def springs(self, time: float, held: Held, strength: float = 1.0) -> JointCommand:
        """A servo is never limp, so it has its full strength from the start."""
        shares = np.maximum(strength, self.robot.servos.joints)
        command = JointCommand.springs(time, held.position, shares * self._stiffness, self._damping)
        command.torque = shares * held.torque
        return command

    def update(self, tick: Tick) -> JointCommand:
        """A bridge whose stages are late asks twice about each sample."""
        if not (self._last and self._last[0] is tick.sensors and tick.time == self._time):
            self._last = tick.sensors, self._work_out(tick)
        return self._last[1]

    def _work_out(self, tick: Tick) -> JointCommand:
        command = self.springs(tick.time, self.held)
        self._steady(command, tick.sensors, self._advance(tick))
        return command

    def _advance(self, tick: Tick) -> float:
        dt, self._time = counted(tick.time - self._time, self.period), tick.time
        return dt

    def _steady(self, command: JointCommand, sensors: Sensors | None, dt: float) -> Bearing | None:
        """Add the ankles' feedback to a command, and return what that was based on."""
        if not sensors:
            return None
        springs = command.stiffness * (command.position - sensors.joint_positions)
        bearing = self._statics.read(sensors, command.torque + self._telling * springs)
        self._load += dt / (_LOAD_FILTER + dt) * (min(max(bearing.load, 0.0), 1.0) - self._load)
        if math.isnan(self._lead):
            self._lead = bearing.lead
        shift = _SWAY_STIFFNESS * (bearing.lead - self._lead)
        shift += _SWAY_DAMPING * bearing.lead_rate / self.robot.omega
        reach = self.robot.sole_corner.real
        self._shift += dt / (_SWAY_FILTER + dt) * (min(max(shift, -reach), reach) - self._shift)
        command.torque += self._load * self._shift * self._statics.ankle_torques
        return bearing


class Rising(Holding):
    """Draws the joints to the stance, and then holds it.

    A harness tilts the robot. So for as long as the feet bear no weight, the legs turn to keep the
    soles level and below the CoM, where they can take the weight whenever it comes.
    """

    def __init__(self, robot: Robot, config: Config, statics: Statics) -> None:
        super().__init__(robot, config, statics)
        self._duration = config.safety.rise_time
        self._most_lags = np.where(robot.leg_sides < 0, _MOST_LAG, _MOST_LEG_LAG)
        self._compliance = robot.weight / self._stiffness.dot(statics.crouching**2)  # [m/weight]

    def start_from(self, held: Held, limp: bool = False, braced: bool = False) -> None:
        """The springs of a robot that was `limp` grow from nothing, unless it was still `braced`.

        Its raised arms would drop otherwise.
        """
        super().start_from(held)
        self._start, self.limp, self._grows = held, limp, limp and not braced
        self._load = float(not limp)
        self._lead, self._tilt = self._statics.stance_lead, np.zeros(2)
        self._progress, self._crouch, self.done = 0.0, 0.0, False

    def lagging(self, sensors: Sensors) -> int | None:
        """Return a joint that is blocked, switched off or mixed up with another, if any is.

        A limb may still be falling while the springs are weak.
        """
        lag = abs(sensors.joint_positions - self.held.position) / self._most_lags
        return int(lag.argmax()) if lag.max() > 1 and self._strength > 0.5 else None

    @property
    def _strength(self) -> float:
        return smooth(2 * self._progress) if self._grows else 1.0

    def _work_out(self, tick: Tick) -> JointCommand:
        dt = self._advance(tick)
        self._progress += dt / self._duration
        self.done = self._progress >= 1
        stance = self._statics.plumb(self._tilt, self._crouch)
        goal = stance, self._statics.torques(stance, self._tilt)
        share = smooth(self._progress)
        self.held = Held(*(a + share * (b - a) for a, b in zip(self._start, goal, strict=True)))
        command = self.springs(tick.time, self.held, self._strength)
        if bearing := self._steady(command, tick.sensors, dt):
            hanging = max(1 - self._load / _TOUCHING, 0.0)
            tilt = bearing.tilt.clip(-_MOST_TILT, _MOST_TILT)
            self._tilt += hanging * dt / _PLUMB_TIME * (tilt - self._tilt)
            if not self.robot.walks_on_servos:  # which tell their load too roughly
                self._give_way(bearing.load, dt)
        return command

    def _give_way(self, load: float, dt: float) -> None:
        """Stiff legs would bounce off the ground. So beyond some load they yield, and recover."""
        self._crouch += _YIELDING * self._compliance * max(load - _MOST_LOAD, 0.0)
        self._crouch -= dt / _RECOVERY_TIME * self._crouch
        self._crouch = min(self._crouch, _DEEPEST * self.robot.leg_length)


class Balancing(Behaviour):
    """Passes on the command that `Locomotion` has put into the tick."""

    fade_time = 0.2

    def update(self, tick: Tick) -> JointCommand:
        return tick.command
