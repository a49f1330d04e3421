"""From the reference and the state to the motion that keeps the robot up."""

import cmath
from typing import NamedTuple

from surefoot.control.balance.laws import make_law
from surefoot.control.balance.lean import Lean
from surefoot.control.balance.push import PushObserver
from surefoot.control.balance.stepping import StepAdjuster
from surefoot.control.balance.support import Support
from surefoot.control.balance.sway import SwayDamper
from surefoot.core.errors import PluginError
from surefoot.core.poses import CopRegion, Pitch, Pose, heading, mean_yaw, with_foot
from surefoot.core.signals import GRAVITY, MotionTarget, Pendulum, Reference, State, StepAdjustment
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_REST = Pose()
_MOST_DROP = GRAVITY / 4  # [m/s²] a foot that bears less could not push the other leg along
_BEYOND_HIPS = 0.03  # [leg lengths] outside the support, from where only a step brings the DCM back
_CONTACT_DURING = (False, True), (True, False)  # the swing of each side


class Correction(NamedTuple):
    """The motion for this tick, any change to the step in the air, and whether one is needed."""

    target: MotionTarget
    adjustment: StepAdjustment | None
    needs_step: bool


class BalanceController:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config.balance
        self._cop_region = robot.cop_region.shrunk(config.balance.sole_use)
        self._law = make_law(robot, config.control.period, config.balance)
        self._adjuster = StepAdjuster(robot, config)
        self._push = PushObserver(robot.omega, habituates=robot.rolls_ankles)
        self._lean = Lean(
            config.balance.max_lean, robot.leg_length, robot.omega, config.control.period
        )
        self._sway = SwayDamper(robot, config.control.period, config.balance.max_lean)
        self._toe = robot.sole_corner.real

    def correct(self, state: State, reference: Reference) -> Correction:
        """Choose the ZMP, the lean and the vertical acceleration, and then the step."""
        feet, velocity, acceleration, contact = reference.footholds, _REST, _REST, (True, True)
        if swing := reference.swing:
            foot, velocity, acceleration = swing.motion
            feet, contact = with_foot(feet, swing.side, foot), _CONTACT_DURING[swing.side]
        height, climb, lift = reference.com_height
        k, sag = self._config.height_bandwidth, height - state.com_height
        lift += k * (k * sag + 2 * (climb - state.com_climb))
        left, right = reference.pitches
        cop_regions = self._patch(left), self._patch(right)
        support = Support(state.feet, reference.loads, cop_regions, reference.careful)
        zmp = self._choose_zmp(state, reference, support)
        # The DCM, if a push that is under way lasts a little longer.
        foreseen = state.dcm + self._config.push_foresight * self._push.drift
        shortfall = self._beyond_ankles(foreseen, state, reference, support)
        lean = self._lean.update(shortfall) + self._sway.lean(state.payload)
        self._push.update(state, zmp)
        target = MotionTarget(
            time=state.time,
            configuration=state.configuration,
            velocity=state.velocity,
            vertical_acceleration=min(max(lift, -_MOST_DROP), GRAVITY / 2),
            ground_height=reference.ground_height,
            zmp=zmp,
            zmp_reference=reference.zmp,
            feet=feet,
            swing_velocity=velocity,
            swing_acceleration=acceleration,
            pitches=reference.pitches,
            lean=lean,
            contact=contact,
            loads=reference.loads,
            payload=state.payload,
            standing=reference.idle,
        )
        if not self._config.adjust_steps:
            return Correction(target, None, False)
        if swing:
            stance = state.feet[swing.side.other]
            return Correction(target, self._adjuster.adjust(foreseen, stance, swing), False)
        return Correction(target, None, self._needs_step(state, reference, shortfall))

    def _needs_step(self, state: State, reference: Reference, shortfall: complex) -> bool:
        """Whether the DCM is so far off that the next step should not wait."""
        if reference.standing:
            return abs(shortfall) > _BEYOND_HIPS * self._robot.leg_length
        return abs(state.dcm - reference.dcm) > self._robot.cop_region.corner.real

    def _choose_zmp(self, state: State, reference: Reference, support: Support) -> complex:
        wanted = self._law.zmp(
            Pendulum(state.com, state.dcm, state.zmp),
            Pendulum(reference.com, reference.dcm, reference.zmp),
            support,
        )
        if not (isinstance(wanted, complex | float | int) and cmath.isfinite(wanted)):
            raise PluginError(
                f"balance.law: {type(self._law).__name__}: "
                f"should return a finite point x + iy, not {wanted!r:.60}"
            )
        return support.clamp(complex(wanted))

    def _beyond_ankles(
        self, dcm: complex, state: State, reference: Reference, support: Support
    ) -> complex:
        """Return the part of the DCM's error that no ZMP can hold, forward and leftward.

        While stepping, only its forward part counts: sideways, a step needs all of the hips' roll.
        """
        error = dcm - reference.dcm
        if not reference.standing and abs(error) < self._toe:
            return 0j
        axis = heading(mean_yaw(state.feet[0].yaw, state.feet[1].yaw))
        if reference.standing:
            holding = support.clamp(reference.zmp) + error
            return (holding - support.clamp(holding)) / axis
        ahead = (error / axis).real
        return complex(ahead - min(max(ahead, -self._toe), self._toe))

    def _patch(self, pitch: Pitch) -> CopRegion:
        """Return the part of the CoP region that touches the ground."""
        if not pitch.angle:
            return self._cop_region
        (offset, corner), edge = self._cop_region, pitch.edge
        offset += edge * self._toe - abs(edge) * offset.real
        return CopRegion(offset, corner - abs(edge) * corner.real)
