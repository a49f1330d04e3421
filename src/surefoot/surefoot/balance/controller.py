"""From the reference and the state to the motion that keeps the robot up."""

from surefoot.balance.laws import BalanceLaw, Lqr, Pid
from surefoot.balance.push import PushObserver
from surefoot.balance.stepping import StepAdjuster
from surefoot.balance.support import Support
from surefoot.config import Config
from surefoot.model.robot import Robot
from surefoot.poses import Pose, relative, with_foot
from surefoot.signals import GRAVITY, MotionTarget, Reference, State, StepAdjustment

_REST = Pose()
_CONTACT_DURING = (False, True), (True, False)  # the swing of each side


class BalanceController:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config.balance
        self._tread = robot.tread.shrunk(config.balance.sole_use)
        law = Lqr if config.balance.law == "lqr" else Pid
        self._law: BalanceLaw = law(config.balance, robot.omega, config.control.period)
        self._adjuster = StepAdjuster(robot, config)
        self._push = PushObserver(robot.omega)
        self._beyond_ankles = robot.tread.corner.real

    def correct(self, state: State, reference: Reference) -> MotionTarget:
        """Choose the ZMP, and the vertical acceleration that holds the CoM's height."""
        feet, velocity, acceleration, contact = reference.footholds, _REST, _REST, (True, True)
        if swing := reference.swing:
            foot, velocity, acceleration = swing.motion
            feet, contact = with_foot(feet, swing.side, foot), _CONTACT_DURING[swing.side]
        left, right = reference.footholds
        stride = abs(relative(right, left).xy - 1j * self._robot.stance_width)
        sag = reference.ground_height + self._robot.com_height_over(stride) - state.com_height
        bandwidth = self._config.height_bandwidth
        lift = bandwidth * (bandwidth * sag - 2 * state.com_climb)
        zmp = self._law.zmp(state, reference, Support(state.feet, contact, self._tread))
        self._push.update(state, zmp)
        return MotionTarget(
            time=state.time,
            configuration=state.configuration,
            velocity=state.velocity,
            vertical_acceleration=min(max(lift, -GRAVITY / 2), GRAVITY / 2),
            ground_height=reference.ground_height,
            zmp=zmp,
            zmp_reference=reference.zmp,
            feet=feet,
            swing_velocity=velocity,
            swing_acceleration=acceleration,
            contact=contact,
        )

    def adjust_step(self, state: State, reference: Reference) -> StepAdjustment | None:
        if reference.swing is None or not self._config.adjust_steps:
            return None
        dcm = state.dcm + self._config.push_foresight * self._push.drift
        return self._adjuster.adjust(dcm, state.feet[reference.swing.side.other], reference.swing)

    def needs_step(self, state: State, reference: Reference) -> bool:
        """Whether the DCM is so far off that the next step should not wait."""
        return self._config.adjust_steps and abs(state.dcm - reference.dcm) > self._beyond_ankles
