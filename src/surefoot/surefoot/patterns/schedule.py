"""The phases of a walk, and the ZMP reference through them."""

import numpy as np

from surefoot.config import GaitConfig
from surefoot.poses import Tread, with_foot
from surefoot.signals import Array, Footstep, FootstepPlan, Phase, Points, Span

MIDWAY = 0.5  # the support of a robot that stands on both feet alike


def schedule(plan: FootstepPlan, gait: GaitConfig) -> tuple[Span, ...]:
    """Lay out [start], (single, double)…, stop, stand.

    The last double support moves the ZMP to the landed foot like any other, and the stop then
    brings it back. That way a late decision to stop hardly changes the step in the air.
    """
    origin = plan.origin
    spans: list[Span] = []
    feet, step = origin.feet, origin.step

    def add(phase: Phase, duration: float, support: float) -> None:
        start, before = (spans[-1].end, spans[-1].support[1]) if spans else (0.0, float(support))
        before = MIDWAY if phase is Phase.START else before
        spans.append(Span(phase, start, start + duration, step, feet, (before, float(support))))

    def add_step(taken: Footstep, swing_time: float) -> None:
        nonlocal feet, step
        feet, step = with_foot(feet, taken.side, taken.pose), taken
        add(Phase.SINGLE_SUPPORT, swing_time, step.side.other)
        add(Phase.DOUBLE_SUPPORT, gait.double_support * gait.step_time, step.side)

    if origin.phase is Phase.SINGLE_SUPPORT:
        add_step(origin.step, max(origin.remaining, 0.0))
    else:
        add(Phase.START, gait.start_time, plan.steps[0].side.other)
    for planned in plan.steps:
        add_step(planned, (1 - gait.double_support) * gait.step_time)
    add(Phase.STOP, gait.start_time, MIDWAY)
    add(Phase.STAND, 2 * gait.start_time, MIDWAY)
    return tuple(spans)


def zmp_reference(spans: tuple[Span, ...], tread: Tread, times: Array) -> Points:
    """Sample the ZMP as it runs from one tread's centre to the next, deep inside the support."""
    knots = [(0.0, spans[0].feet, spans[0].support[0])]
    knots += [(span.end, span.feet, span.support[1]) for span in spans]
    points = [tread.between(feet, support) for _, feet, support in knots]
    return np.interp(times, [knot[0] for knot in knots], points)
