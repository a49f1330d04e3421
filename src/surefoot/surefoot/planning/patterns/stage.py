"""From footsteps to a horizon of CoM, DCM and ZMP."""

from itertools import pairwise

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.jobs import Job, finish
from surefoot.core.plugin_loader import make_plugin
from surefoot.core.signals import FootstepPlan, GaitPhase, Pattern, Pendulum, Phase
from surefoot.planning.patterns.dcm import DcmGenerator, come_to_rest, lag_weights
from surefoot.planning.patterns.generator import Checked, PatternGenerator
from surefoot.planning.patterns.mpc import Mpc
from surefoot.planning.patterns.schedule import horizon_of, schedule, zmp_reference
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.planning import PatternConfig

SAMPLES_PER_STEP = 40


class PatternStage:
    """MPC may change the steps. A `PatternGenerator` keeps them, and balance sees to a stumble."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._gait = robot, config.gait
        self._period = config.gait.step_time / SAMPLES_PER_STEP
        self._mpc = Mpc(robot, config) if config.pattern.generator == "mpc" else None
        self._generator = None if self._mpc else _generator(robot, self._period, config.pattern)
        come_to_rest(np.zeros(2, complex), 0j, robot.omega, self._period)  # loads the kernel ahead

    def generate(self, plan: FootstepPlan) -> Pattern:
        return finish(self.job(plan))

    def job(self, plan: FootstepPlan) -> Job[Pattern]:
        origin = plan.origin
        if not plan.steps and origin.phase is not Phase.SINGLE_SUPPORT:
            raise InputError("plan: needs a step")
        phases = yield from schedule(plan, self._robot, self._gait)
        reference = yield from zmp_reference(phases, self._robot, self._gait)
        yield
        phases = self._with_captures(phases, reference)
        times, knots = np.array([0.0, *(phase.end for phase in phases)]), np.array(reference)
        runs = origin.step.running
        if self._mpc and not runs:
            phases, times, knots = yield from self._mpc.solve(phases, reference, origin)
        yield
        zmp = np.interp(samples := np.arange(0.0, times[-1], self._period), times, knots)
        if self._generator and not (origin.stumbling or runs):
            start = Pendulum(origin.com, origin.dcm, origin.zmp)
            horizon = horizon_of(phases, samples, zmp, self._robot.cop_region)
            yield
            com, dcm, zmp = self._generator.generate(start, horizon)
        else:
            com, dcm = come_to_rest(zmp, origin.com, self._robot.omega, self._period)
        return Pattern(origin=origin, phases=phases, period=self._period, com=com, dcm=dcm, zmp=zmp)

    def _with_captures(
        self, phases: tuple[GaitPhase, ...], knots: list[complex]
    ) -> tuple[GaitPhase, ...]:
        """Give each swing the DCM at its touchdown, under the ZMP's knots from then on.

        Balance aims the step at this, so that it never counts on the steps that MPC adds.
        """
        dcm, found = knots[-1], []
        for it, (first, last) in zip(phases[::-1], [*pairwise(knots)][::-1], strict=True):
            capture = dcm - it.step.pose.xy if it.kind is Phase.SINGLE_SUPPORT else 0j
            found.append(
                GaitPhase(it.kind, it.start, it.end, it.step, it.feet, it.support, capture)
            )
            own, of_last, of_first = lag_weights(self._robot.omega * (it.end - it.start))
            dcm = own * dcm + of_last * last + of_first * first
        return tuple(found[::-1])


def _generator(robot: Robot, period: float, config: PatternConfig) -> PatternGenerator:
    if config.generator == "dcm":
        return DcmGenerator(robot, period)
    if config.generator == "preview":
        from surefoot.planning.patterns.preview import PreviewGenerator  # it needs SciPy

        return PreviewGenerator(robot, period, config)
    return Checked(make_plugin(config.generator, robot, period, config), robot, period)
