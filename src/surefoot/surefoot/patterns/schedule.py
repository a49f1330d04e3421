"""The phases of a walk, and the ZMP reference through them."""

import numpy as np

from surefoot.config import GaitConfig
from surefoot.model.robot import Robot
from surefoot.model.style import Style
from surefoot.plugins import Horizon
from surefoot.poses import Tread, heading, with_foot, wrap
from surefoot.signals import HASTE, Array, Footstep, FootstepPlan, Phase, Points, Span

MIDWAY = 0.5  # the support of a robot that stands on both feet alike
# Shares of the way from a sole's centre to its toe.
_LEANING = 0.5  # at which the ZMP begins a step down on tiptoe
_REACHING = 1.33  # [1/rad] by which it keeps ahead on both feet, as one lands toe first


def schedule(plan: FootstepPlan, robot: Robot, gait: GaitConfig) -> tuple[Span, ...]:
    """Lay out [start], (single, double)…, stop, stand. A robot that stumbles starts in haste.

    The last double support moves the ZMP to the landed foot like any other, and the stop then
    brings it back. That way a late decision to stop hardly changes the step in the air.
    """
    origin = plan.origin
    spans: list[Span] = []
    feet, step = origin.feet, origin.step

    def add(phase: Phase, duration: float, support: float, before: float = MIDWAY) -> None:
        start, before = (spans[-1].end, spans[-1].support[1]) if spans else (0.0, float(before))
        spans.append(Span(phase, start, start + duration, step, feet, (before, float(support))))

    def add_step(taken: Footstep, remaining: float | None = None) -> None:
        nonlocal feet, step
        feet, step = with_foot(feet, taken.side, taken.pose), taken
        style = Style.of(robot, gait, step)
        swing_time = style.step_time - style.transfer_time if remaining is None else remaining
        add(Phase.SINGLE_SUPPORT, swing_time, step.side.other, step.side.other)
        add(Phase.DOUBLE_SUPPORT, style.transfer_time, step.side)

    transfer = gait.double_support * gait.step_time
    if origin.phase is Phase.SINGLE_SUPPORT:
        add_step(origin.step, max(origin.remaining, 1e-3))
    elif origin.phase is Phase.DOUBLE_SUPPORT:
        left = min(max(origin.remaining, 1e-3), transfer)
        add(origin.phase, left / HASTE, step.side, abs(step.side - left / transfer))
    else:
        duration = transfer / HASTE if origin.stumbling else gait.shift_time
        add(Phase.START, duration, plan.steps[0].side.other)
    for planned in plan.steps:
        add_step(planned)
    add(Phase.STOP, gait.shift_time, MIDWAY)
    add(Phase.STAND, 2 * gait.shift_time, MIDWAY)
    return tuple(spans)


def zmp_reference(spans: tuple[Span, ...], robot: Robot, gait: GaitConfig) -> list[complex]:
    """Return the ZMP at the start, and at the end of each span. In between it runs straight.

    It keeps to the treads' centres, or with a rolling step goes from heel to toe. In a step
    down it goes to the very edge, so that the heel is free to rise.
    """
    points: list[complex] = []
    for span in spans:
        style = Style.of(robot, gait, span.step)
        tread = robot.tread
        if span.phase is Phase.SINGLE_SUPPORT:
            tread = style.toe
        elif span.phase is Phase.DOUBLE_SUPPORT:
            tread = style.heel
        if not points:
            first = style.heel if span.phase is Phase.SINGLE_SUPPORT else robot.tread
            points.append(first.between(span.feet, span.support[0]))
        points.append(tread.between(span.feet, span.support[1]))
        if span.step.mapped and span.phase in (Phase.SINGLE_SUPPORT, Phase.DOUBLE_SUPPORT):
            tiptoe, toe_first = style.descent(span.feet, span.step.side)
            toe = robot.sole_corner.real * heading(span.feet[int(span.support[1])].yaw)
            points[-1] += _REACHING * toe_first * toe
            if span.phase is Phase.SINGLE_SUPPORT:
                points[-1] += tiptoe * toe
                points[-2] += _LEANING * tiptoe * toe * (len(points) > 2)
    return points


def horizon_of(spans: tuple[Span, ...], samples: Array, zmp: Points, tread: Tread) -> Horizon:
    """Return the reference `zmp` at these times, with the support that goes with it."""
    times = [0.0, *(span.end for span in spans)]
    knots = [(spans[0].feet, spans[0].support[0]), *((s.feet, s.support[1]) for s in spans)]
    centres = [tread.between(feet, share) for feet, share in knots]
    yaws = [left.yaw + share * wrap(right.yaw - left.yaw) for (left, right), share in knots]
    return Horizon(
        zmp=zmp,
        centre=np.interp(samples, times, centres).astype(complex),
        yaw=np.interp(samples, times, np.unwrap(yaws)),
        corner=tread.corner,
        lift_off=next(span.end for span in spans if span.phase is not Phase.SINGLE_SUPPORT),
    )
