"""Making up for a delay of more than a tick."""

import itertools
from collections import deque
from dataclasses import replace

import numpy as np
import pinocchio as pin

from surefoot.core.poses import Pose, with_foot
from surefoot.core.signals import Array, MotionTarget
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class DelayCompensation:
    """Moves a target on by the further ticks, as if the commands under way did what they should.

    A single tick needs none of this: the gains allow for it. A standing ankle stays as measured,
    since it is the sole that decides its motion, and a soft one would make the forecast harmful.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self.ticks = max(config.plant.delay - 1, 0)
        self._model, self._period = robot.model, config.control.period
        self._ankles = [np.array([j for j in it.joints if j > it.knees[-1]]) for it in robot.legs]
        self.under_way: deque[Array] = deque(maxlen=self.ticks)  # accelerations of base and joints

    def ahead(self, target: MotionTarget) -> MotionTarget:
        if not self.under_way:
            return target
        time, gained = len(self.under_way) * self._period, self._period * np.sum(self.under_way, 0)
        q = pin.integrate(self._model, target.configuration, time * (target.velocity + gained / 2))
        moved = replace(target, configuration=q, velocity=target.velocity + gained)
        for ankle in itertools.compress(self._ankles, target.contact):
            moved.configuration[7 + ankle] = target.configuration[7 + ankle]
            moved.velocity[6 + ankle] = target.velocity[6 + ankle]
        if False in target.contact:
            side, swing = target.contact.index(False), target.swing_acceleration
            foot, moved.swing_velocity = _swung(
                target.feet[side], target.swing_velocity, swing, time
            )
            moved.feet = with_foot(target.feet, side, foot)
        if True not in target.contact:
            right, velocity = _swung(target.feet[1], *target.second_swing, time)
            moved.feet = moved.feet[0], right
            moved.second_swing = velocity, target.second_swing[1]
        return moved


def _swung(foot: Pose, velocity: Pose, acceleration: Pose, time: float) -> tuple[Pose, Pose]:
    """Return its pose and its velocity after that time."""
    later = _moved(velocity, acceleration, time)
    return _moved(_moved(foot, velocity, time / 2), later, time / 2), later


def _moved(pose: Pose, rate: Pose, time: float) -> Pose:
    xy, slope = pose.xy + time * rate.xy, pose.slope + time * rate.slope
    return Pose(xy, pose.z + time * rate.z, pose.yaw + time * rate.yaw, slope)
