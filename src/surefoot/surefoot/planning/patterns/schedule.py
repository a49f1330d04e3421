"""The contact schedule of a walk as gait phases, and the ZMP reference through them."""

import numpy as np

from surefoot.core.jobs import Job
from surefoot.core.poses import CopRegion, heading, with_foot, wrap
from surefoot.core.signals import HASTE, Array, Footstep, FootstepPlan, GaitPhase, Phase, Points
from surefoot.planning.patterns.generator import Horizon
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_shape import RunShape
from surefoot.robot.sections.planning import GaitConfig

MIDWAY = 0.5  # the support of a robot that stands on both feet alike
_DESCENDING = 0.3  # [half soles] by which the ZMP keeps back, on a foot that has stepped down
_STEPS_IN_A_SLICE = 4


def schedule(plan: FootstepPlan, robot: Robot, gait: GaitConfig) -> Job[tuple[GaitPhase, ...]]:
    """Lay out [start], (single, double)…, stop, stand. A robot that stumbles starts in haste.

    The last double support moves the ZMP to the landed foot like any other, and the stop then
    brings it back. That way a late decision to stop hardly changes the step in the air.
    """
    origin = plan.origin
    phases: list[GaitPhase] = []
    feet, step = origin.feet, origin.step

    def add(kind: Phase, duration: float, support: float, before: float = MIDWAY) -> None:
        start, before = (phases[-1].end, phases[-1].support[1]) if phases else (0.0, float(before))
        phases.append(
            GaitPhase(kind, start, start + duration, step, feet, (before, float(support)))
        )

    def add_step(taken: Footstep, remaining: float | None = None) -> None:
        nonlocal feet, step
        feet, step = with_foot(feet, taken.side, taken.pose), taken
        shape = shape_of(robot, gait, step)
        swing_time = shape.step_time - shape.transfer_time if remaining is None else remaining
        add(Phase.SINGLE_SUPPORT, swing_time, step.side.other, step.side.other)
        add(Phase.FLIGHT if step.running else Phase.DOUBLE_SUPPORT, shape.transfer_time, step.side)

    transfer = gait.double_support * gait.step_time
    if origin.phase is Phase.SINGLE_SUPPORT:
        add_step(origin.step, max(origin.remaining, 1e-3))
    elif origin.phase is Phase.DOUBLE_SUPPORT:
        left = min(max(origin.remaining, 1e-3), transfer)
        add(origin.phase, left / HASTE, step.side, abs(step.side - left / transfer))
    else:
        duration = transfer / HASTE if origin.stumbling else gait.shift_time
        add(Phase.START, duration, plan.steps[0].side.other)
    for count, planned in enumerate(plan.steps):
        if count % _STEPS_IN_A_SLICE == 0:
            yield
        add_step(planned)
    add(Phase.STOP, gait.shift_time, MIDWAY)
    add(Phase.STAND, 2 * gait.shift_time, MIDWAY)
    return tuple(phases)


def shape_of(robot: Robot, gait: GaitConfig, step: Footstep) -> GaitShape | RunShape:
    if step.running:
        return RunShape.at(robot, gait, step.velocity.item(0))
    return GaitShape.of(robot, gait, step)


def zmp_reference(
    phases: tuple[GaitPhase, ...], robot: Robot, gait: GaitConfig
) -> Job[list[complex]]:
    """Return the ZMP at the start, and at the end of each phase. In between it runs straight.

    It stays at the centre of each admissible CoP region, or in a rolling step goes from heel to
    toe. A step down ends toward the heel, which keeps the hips back and spares the upper ankle.
    """
    points: list[complex] = []
    for count, phase in enumerate(phases):
        if count % (2 * _STEPS_IN_A_SLICE) == 0:
            yield
        if not count or phase.step is not phases[count - 1].step:
            shape = GaitShape.of(robot, gait, phase.step)
        cop_region = robot.cop_region
        if phase.kind is Phase.SINGLE_SUPPORT and not phase.step.running:
            cop_region = shape.toe
        elif phase.kind is Phase.DOUBLE_SUPPORT:
            cop_region = shape.heel
        if not points:
            first = shape.heel if phase.kind is Phase.SINGLE_SUPPORT else robot.cop_region
            points.append(first.between(phase.feet, phase.support[0]))
        points.append(cop_region.between(phase.feet, phase.support[1]))
        step = phase.step
        if phase.kind is Phase.DOUBLE_SUPPORT and step.edges[1] > step.edges[0]:
            points[-1] -= _DESCENDING * robot.sole_corner.real * heading(step.pose.yaw)
    return points


def horizon_of(
    phases: tuple[GaitPhase, ...], samples: Array, zmp: Points, cop_region: CopRegion
) -> Horizon:
    """Return the reference `zmp` at these times, with the support that goes with it."""
    times = [0.0, *(phase.end for phase in phases)]
    knots = [(phases[0].feet, phases[0].support[0]), *((s.feet, s.support[1]) for s in phases)]
    centres = [cop_region.between(feet, share) for feet, share in knots]
    yaws = [left.yaw + share * wrap(right.yaw - left.yaw) for (left, right), share in knots]
    return Horizon(
        zmp=zmp,
        centre=np.interp(samples, times, centres).astype(complex),
        yaw=np.interp(samples, times, np.unwrap(yaws)),
        corner=cop_region.corner,
        lift_off=next(phase.end for phase in phases if phase.kind is not Phase.SINGLE_SUPPORT),
    )
