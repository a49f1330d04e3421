"""From footsteps to a horizon of CoM, DCM and ZMP."""

from dataclasses import replace

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.plugin_loader import make_plugin
from surefoot.core.signals import Array, FootstepPlan, GaitPhase, Pattern, Pendulum, Phase, Points
from surefoot.planning.patterns.dcm import DcmGenerator, come_to_rest
from surefoot.planning.patterns.generator import Checked, PatternGenerator
from surefoot.planning.patterns.mpc import Mpc, dcm_weights
from surefoot.planning.patterns.preview import PreviewGenerator
from surefoot.planning.patterns.schedule import horizon_of, schedule, zmp_reference
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import PatternConfig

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
        phases = schedule(plan, self._robot, self._gait)
        reference = zmp_reference(phases, self._robot, self._gait)
        times, knots = np.array([0.0, *(phase.end for phase in phases)]), np.array(reference)
        captures = [self._capture(phase, times[i:], knots[i:]) for i, phase in enumerate(phases, 1)]
        if self._mpc:
            phases, times, knots = self._mpc.solve(phases, reference, origin)
        zmp = np.interp(samples := np.arange(0.0, times[-1], self._period), times, knots)
        if self._generator and not origin.stumbling:
            start = Pendulum(origin.com, origin.dcm, origin.zmp)
            horizon = horizon_of(phases, samples, zmp, self._robot.cop_region)
            com, dcm, zmp = self._generator.generate(start, horizon)
        else:
            com, dcm = come_to_rest(zmp, origin.com, self._robot.omega, self._period)
        phases = tuple(
            replace(phase, capture=at) for phase, at in zip(phases, captures, strict=True)
        )
        return Pattern(origin=origin, phases=phases, period=self._period, com=com, dcm=dcm, zmp=zmp)

    def _capture(self, phase: GaitPhase, times: Array, knots: Points) -> complex:
        """Return the DCM at touchdown, from the step, under the ZMP's knots from then on.

        Balance aims the step at this, so that it never counts on the steps that MPC adds.
        """
        if phase.kind is not Phase.SINGLE_SUPPORT:
            return 0j
        dcm = dcm_weights(times - phase.end, self._robot.omega) @ knots
        return complex(dcm - phase.step.pose.xy)


def _generator(robot: Robot, period: float, config: PatternConfig) -> PatternGenerator:
    if config.generator == "dcm":
        return DcmGenerator(robot, period)
    if config.generator == "preview":
        return PreviewGenerator(robot, period, config)
    return Checked(make_plugin(config.generator, robot, period), robot, period)
