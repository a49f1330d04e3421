"""From footsteps to a horizon of CoM, DCM and ZMP."""

from dataclasses import replace

import numpy as np

from surefoot.config import Config
from surefoot.errors import InputError
from surefoot.model.robot import Robot
from surefoot.patterns.dcm import DcmPlanner
from surefoot.patterns.mpc import MpcPlanner, dcm_weights
from surefoot.patterns.preview import PreviewPlanner
from surefoot.patterns.schedule import schedule, zmp_reference
from surefoot.signals import Array, FootstepPlan, Pattern, Phase, Points, Span

SAMPLES_PER_STEP = 40


class PatternGenerator:
    """MPC may change the steps. The other two keep them, and leave a stumble to balance."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._gait, name = robot, config.gait, config.pattern.generator
        self._period = config.gait.step_time / SAMPLES_PER_STEP
        self._mpc = MpcPlanner(robot, config) if name == "mpc" else None
        self._dcm = DcmPlanner(robot.omega, self._period)
        self._tracker = (
            PreviewPlanner(robot.omega, self._period, config.pattern)
            if name == "preview"
            else self._dcm
        )

    def generate(self, plan: FootstepPlan) -> Pattern:
        origin = plan.origin
        if not plan.steps and origin.phase is not Phase.SINGLE_SUPPORT:
            raise InputError("plan: needs a step")
        spans = schedule(plan, self._robot, self._gait)
        reference = zmp_reference(spans, self._robot, self._gait)
        times, knots = np.array([0.0, *(span.end for span in spans)]), np.array(reference)
        captures = self._captures(spans, times, knots)
        if self._mpc:
            spans, times, knots = self._mpc.solve(spans, reference, origin)
        zmp = np.interp(np.arange(0.0, times[-1], self._period), times, knots)
        if self._mpc or origin.stumbling:
            com, dcm = self._dcm.follow(zmp, origin.com)
        else:
            com, dcm, zmp = self._tracker.solve(zmp, origin, spans)
        spans = tuple(replace(span, capture=at) for span, at in zip(spans, captures, strict=True))
        return Pattern(origin=origin, spans=spans, period=self._period, com=com, dcm=dcm, zmp=zmp)

    def _captures(self, spans: tuple[Span, ...], times: Array, knots: Points) -> list[complex]:
        """Balance aims each step at these, so that it never counts on the steps that MPC adds."""
        return [
            complex(
                dcm_weights(times[end:] - span.end, self._robot.omega) @ knots[end:]
                - span.step.pose.xy
            )
            if span.phase is Phase.SINGLE_SUPPORT
            else 0j
            for end, span in enumerate(spans, start=1)
        ]
