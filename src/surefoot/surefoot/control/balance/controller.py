"""From the reference and the state to the motion that keeps the robot up."""

import cmath
from functools import partial
from typing import Any

from surefoot.control.balance.laws import make_law
from surefoot.control.balance.lean import Lean
from surefoot.control.balance.observer import PendulumObserver
from surefoot.control.balance.push import PushObserver
from surefoot.control.balance.stepping import StepAdjuster
from surefoot.control.balance.support import Support
from surefoot.control.balance.sway import SwayDamper
from surefoot.core.buffers import Estimate
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.errors import PluginError
from surefoot.core.poses import CopRegion, Pitch, Pose, edge_of, heading, mean_yaw, with_foot
from surefoot.core.signals import GRAVITY, MotionTarget, Pendulum, State, Triple
from surefoot.planning.patterns.walker import Walker
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import plus

_MOST_DROP = GRAVITY / 4  # [m/s²] a foot that bears less could not push the other leg along
_BEYOND_HIPS = 0.03  # [leg lengths] outside the support, from where only a step brings the DCM back
_NUMBERS = complex, float, int
_pose, _pitch = partial(tuple.__new__, Pose), partial(tuple.__new__, Pitch)

Points3 = tuple[complex, complex, complex]


class BalanceController(Struct):
    _raised: Triple  # of the CoM by the posture, with its velocity and acceleration
    _support: Support
    _adjuster: StepAdjuster
    _push: PushObserver
    _lean: Lean
    _sway: SwayDamper
    _cop_region: CopRegion
    _toe: float
    _front: float  # of the whole CoP region
    _leg_length: float
    _height_bandwidth: float
    _foresight: float
    _adjusts_steps: bool

    def __init__(self, robot: Robot, config: Config) -> None:
        gains, period = config.balance, config.control.period
        self._law, self._support = make_law(robot, period, gains), Support()
        self._adjuster = StepAdjuster(robot, config)
        self._push = PushObserver(robot.omega, habituates=robot.rolls_ankles)
        self._lean = Lean(gains.max_lean, robot.leg_length, robot.omega, period)
        self._sway = SwayDamper(robot, period, gains.max_lean)
        self._cop_region = robot.cop_region.shrunk(gains.sole_use)
        self._toe, self._front = robot.sole_corner.real, robot.cop_region.corner.real
        self._leg_length, self._height_bandwidth = robot.leg_length, gains.height_bandwidth
        self._foresight, self._adjusts_steps = gains.push_foresight, gains.adjust_steps

    @entry
    def raise_com(self, raised: Triple) -> None:
        self._raised = raised

    def correct(
        self, state: State, estimate: Estimate, observer: PendulumObserver, walker: Walker
    ) -> tuple[MotionTarget, bool]:
        """Choose the ZMP, the lean and the vertical acceleration, and then the step.

        Also return whether the gait's status is due.
        """
        own, reference = self._prepare(estimate, observer, walker)
        zmp = self._law.zmp(Pendulum(*own), Pendulum(*reference), self._support)
        if not (isinstance(zmp, _NUMBERS) and cmath.isfinite(zmp)):
            raise PluginError(
                f"balance.law: {type(self._law).__name__}: "
                f"should return a finite point x + iy, not {zmp!r:.60}"
            )
        centre, poses, pitches, rest, last, stoop, due = self._correct(
            estimate, observer, walker, zmp
        )
        left, right, velocity, acceleration = map(_pose, poses)
        motion = (left, right), velocity, acceleration, (_pitch(pitches[0]), _pitch(pitches[1]))
        fields = state.time, state.configuration, state.velocity, *centre, *motion, *rest
        target = MotionTarget(*fields, state.payload, *last)  # type: ignore[call-arg, arg-type]
        if stoop[0]:
            target.attitude = (0.0, stoop[0], 0.0), (0.0, stoop[1], 0.0)
        return target, due

    @entry
    def _prepare(
        self, state: Estimate, observer: PendulumObserver, walker: Walker
    ) -> tuple[Points3, Points3]:
        """Place the support, and return the pendulum as it is and as it should be."""
        reference, (left, right) = walker.reference, walker.reference.pitches
        cop_regions = self._patch(left), self._patch(right)
        self._support.place(state.feet, reference.loads, cop_regions, reference.careful)
        return (state.com + observer.bias, state.dcm, state.zmp), reference[:3]

    @entry
    def _correct(
        self, state: Estimate, observer: PendulumObserver, walker: Walker, wanted: complex
    ) -> tuple[Any, ...]:
        """Return the parts of a `MotionTarget`, as plain tuples: those are quick to hand over."""
        reference, swing, zmp = walker.reference, walker.swing, self._support.nearest(wanted)
        feet, contact = reference.footholds, (True, True)
        velocity = acceleration = Pose(0j, 0.0, 0.0, 0j)
        if reference.swinging:
            foot, velocity, acceleration = swing.motion
            feet, contact = with_foot(feet, swing.side, foot), (swing.side != 0, swing.side != 1)
        (height, climb, lift), k = reference.com_height, self._height_bandwidth
        height, climb, lift = plus((height, climb, lift), self._raised)
        lift += k * (k * (height - state.com_height) + 2 * (climb - state.com_climb))
        lift = min(max(lift, -_MOST_DROP), GRAVITY / 2)
        # The DCM, if a push that is under way lasts a little longer.
        foreseen = state.dcm + self._foresight * self._push.drift()
        shortfall = self._beyond_ankles(foreseen, state, walker)
        lean = self._lean.update(shortfall) + self._sway.lean(state.payload)
        self._push.update(state.time, state.dcm, zmp)
        observer.expect(state.time, zmp, lift)
        if self._adjusts_steps and reference.swinging:
            walker.adjust(self._adjuster.adjust(foreseen, state.feet[1 - swing.side], swing))
        elif self._adjusts_steps and self._needs_step(state, walker, shortfall):
            walker.stumble()
        return (
            (lift, reference.ground_height, zmp, reference.zmp),
            (feet[0][:], feet[1][:], velocity[:], acceleration[:]),
            (reference.pitches[0][:], reference.pitches[1][:]),
            (lean, contact, reference.loads),
            (reference.idle, state.com, state.dcm, state.com_height, state.com_climb),
            walker.stoop(),
            walker.status_due(),
        )

    @compiled
    def _needs_step(self, state: Estimate, walker: Walker, shortfall: complex) -> bool:
        """Whether the DCM is so far off that the next step should not wait."""
        if walker.reference.standing:
            return abs(shortfall) > _BEYOND_HIPS * self._leg_length
        return abs(state.dcm - walker.reference.dcm) > self._front

    @compiled
    def _beyond_ankles(self, dcm: complex, state: Estimate, walker: Walker) -> complex:
        """Return the part of the DCM's error that no ZMP can hold, forward and leftward.

        While stepping, only its forward part counts: sideways, a step needs all of the hips' roll.
        """
        reference, axis = walker.reference, heading(mean_yaw(state.feet[0].yaw, state.feet[1].yaw))
        if reference.standing:
            holding = self._support.nearest(reference.zmp) + dcm - reference.dcm
            return (holding - self._support.nearest(holding)) / axis
        ahead = ((dcm - reference.dcm) / axis).real
        return complex(ahead - min(max(ahead, -self._toe), self._toe))

    @compiled
    def _patch(self, pitch: Pitch) -> CopRegion:
        """Return the part of the CoP region that touches the ground."""
        (offset, corner), edge = self._cop_region, edge_of(pitch.angle)
        offset += edge * self._toe - abs(edge) * offset.real
        return CopRegion(offset, corner - abs(edge) * corner.real)
