"""From footsteps to a horizon of CoM, DCM and ZMP."""

import numpy as np

from surefoot.config import Config
from surefoot.errors import InputError
from surefoot.model.robot import Robot
from surefoot.patterns.dcm import DcmPlanner
from surefoot.patterns.preview import PreviewPlanner
from surefoot.patterns.schedule import schedule, zmp_reference
from surefoot.signals import FootstepPlan, Pattern, Phase

SAMPLES_PER_STEP = 40


class PatternGenerator:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._gait, self._tread = config.gait, robot.tread
        self._period = config.gait.step_time / SAMPLES_PER_STEP
        self._pendulum = (
            PreviewPlanner(robot.omega, self._period, config.pattern)
            if config.pattern.generator == "preview"
            else DcmPlanner(robot.omega, self._period)
        )

    def generate(self, plan: FootstepPlan) -> Pattern:
        if not plan.steps and plan.origin.phase is not Phase.SINGLE_SUPPORT:
            raise InputError("plan: needs a step")
        spans = schedule(plan, self._gait)
        times = np.arange(0.0, spans[-1].end, self._period)
        reference = zmp_reference(spans, self._tread, times)
        com, dcm, zmp = self._pendulum.solve(reference, plan.origin, spans)
        return Pattern(
            origin=plan.origin, spans=spans, period=self._period, com=com, dcm=dcm, zmp=zmp
        )
