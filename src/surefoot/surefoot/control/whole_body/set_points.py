"""The set-points of the springs and dampers within the motors, where no delay reaches them."""

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array, JointCommand, MotionTarget
from surefoot.robot.config import Config
from surefoot.robot.model.gains import holding_gains, walking_gains
from surefoot.robot.model.robot import Robot

_LEAD = 1.5  # [ticks] a command arrives a tick late, and acts for one
_LONGEST_STEP = 0.012  # [s] after a longer gap, the set-points start anew


class SetPoints:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._period = config.control.period
        self._walking = np.array(walking_gains(robot, self._period))
        self._legs = [leg.joints for leg in robot.legs]
        n = len(robot.stance)
        self._leaks = {}
        for contact in (True, True), (True, False), (False, True), (False, False):
            leaks = np.tile([[10.0], [20.0]], n)
            for leg, touching in zip(robot.legs, contact):
                leaks[:, leg.joints] = [[50.0], [100.0]] if touching else [[10.0], [20.0]]
            self._leaks[contact] = leaks
        self._state = np.zeros((3, n))
        self._lead = 1.5
        self.reset()

    def reset(self) -> None:
        self._time = -np.inf

    def command(self, target: MotionTarget, accelerations: Array, torque: Array) -> JointCommand:
        dt, self._time = target.time - self._time, target.time
        q, v = target.configuration[7:], target.velocity[6:]
        if not 0 < dt < _LONGEST_STEP:
            self._state[0], self._state[1], dt = q, v, 0.0
        position, velocity = _advance(
            self._state,
            q,
            v,
            accelerations,
            self._leaks[target.contact],
            dt,
            self._lead * (dt or self._period),
        )
        return JointCommand(
            time=target.time,
            torque=torque.copy(),
            position=position,
            velocity=velocity,
            stiffness=self._walking[0].copy(),
            damping=self._walking[1].copy(),
        )


@compiled
def _advance(state, q, v, a, leaks, dt, lead):
    position, velocity = np.empty(len(q)), np.empty(len(q))
    for j in range(len(q)):
        state[1, j] += dt * state[2, j]
        state[0, j] += dt * (state[1, j] - dt * state[2, j] / 2)
        state[0, j] -= np.expm1(-dt * leaks[0, j]) * (q[j] - state[0, j])
        state[1, j] -= np.expm1(-dt * leaks[1, j]) * (v[j] - state[1, j])
        state[2, j] = a[j]
        velocity[j] = state[1, j] + lead * a[j]
        position[j] = state[0, j] + lead * velocity[j]
    return position, velocity
