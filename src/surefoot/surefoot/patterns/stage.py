"""From footsteps to a horizon of CoM, DCM and ZMP."""

from dataclasses import replace

import numpy as np

from surefoot.config import Config, PatternConfig
from surefoot.errors import InputError
from surefoot.model.robot import Robot
from surefoot.own_class import make_own
from surefoot.patterns.dcm import DcmGenerator, come_to_rest
from surefoot.patterns.mpc import Mpc, dcm_weights
from surefoot.patterns.own import Checked
from surefoot.patterns.preview import PreviewGenerator
from surefoot.patterns.schedule import horizon_of, schedule, zmp_reference
from surefoot.plugins import PatternGenerator, Pendulum
from surefoot.signals import Array, FootstepPlan, Pattern, Phase, Points, Span

SAMPLES_PER_STEP = 40


class PatternStage:
    """MPC may change the steps. A `PatternGenerator` keeps them, and balance sees to a stumble."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._gait = robot, config.gait
        self._period = config.gait.step_time / SAMPLES_PER_STEP
        self._mpc = Mpc(robot, config) if config.pattern.generator == "mpc" else None
        self._generator = None if self._mpc else _generator(robot, self._period, config.pattern)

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
        zmp = np.interp(samples := np.arange(0.0, times[-1], self._period), times, knots)
        if self._generator and not origin.stumbling:
            start = Pendulum(origin.com, origin.dcm, origin.zmp)
            horizon = horizon_of(spans, samples, zmp, self._robot.tread)
            com, dcm, zmp = self._generator.generate(start, horizon)
        else:
            com, dcm = come_to_rest(zmp, origin.com, self._robot.omega, self._period)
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


def _generator(robot: Robot, period: float, config: PatternConfig) -> PatternGenerator:
    if config.generator == "dcm":
        return DcmGenerator(robot, period)
    if config.generator == "preview":
        return PreviewGenerator(robot, period, config)
    return Checked(make_own(config.generator, robot, period), robot, period)
