"""The labels for DAgger: what the model-based controller would do, as a policy's actions."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surefoot.control.controller import Controller
from surefoot.control.policy.clock import DOUBLE_SUPPORT, LEAD_IN, PolicyClock
from surefoot.control.policy.network import Floats, Network
from surefoot.control.policy.observer import Observer
from surefoot.core.blending import blend
from surefoot.core.signals import (
    Array,
    FootstepPlan,
    GaitStatus,
    JointCommand,
    Phase,
    Sensors,
    Side,
)
from surefoot.robot.model.robot import Robot
from surefoot.tools.learning.config import RATE, TrainingConfig, interface_of
from surefoot.tools.learning.curriculum import LEVELS, Difficulty, Script
from surefoot.tools.runs.drive import Drive, quietly
from surefoot.tools.runs.link import LocalLink, run_tick

TAUGHT = Difficulty.at(LEVELS // 3)


class DaggerLabels(NamedTuple):
    observations: Floats
    actions: Floats
    falls: int


class _TeachersClock(PolicyClock):
    """Follows the teacher's gait, which times its steps by contact and by balance."""

    def __init__(self, step_time: float) -> None:
        super().__init__(1 / (RATE * step_time))
        self._step_time, self._first = step_time, Side.LEFT

    @property
    def reading(self) -> tuple[float, float, float]:
        sine, cosine, running = super().reading
        sign = -1 if self.phase < 0 and self._first is Side.RIGHT else 1
        return sign * sine, sign * cosine, running

    def advance(self, commanded: bool, imbalance: complex, pace: float = 1.0) -> None:
        pass

    def follow(self, status: GaitStatus, plan: FootstepPlan | None, time: float) -> None:
        if plan and plan.steps:
            self._first = plan.steps[0].side
        remaining = max(status.time + status.remaining - time, 0.0) / self._step_time
        self.running = status.phase not in (Phase.STAND, Phase.STOP)
        if status.phase is Phase.START:
            self.phase = min(max(DOUBLE_SUPPORT / 2 - remaining, -LEAD_IN), -1e-9)
        else:
            half = DOUBLE_SUPPORT / 2 * (1 if status.phase is Phase.DOUBLE_SUPPORT else -1)
            self.phase = status.step.side + max(1 + half - remaining, 0.0)


class _SharedControl(LocalLink):
    """The motors get a `share` of the `learned` command, and the rest from the controller.

    The `disturbance` is a torque on top, as in DART (Laskey et al., 2017). An undisturbed walk
    does not show how to damp an error, and a student that copies it shakes itself over.
    """

    def __init__(self, controller: Controller, share: float) -> None:
        super().__init__(controller)
        self._share = share
        self.learned: JointCommand | None = None
        self.disturbance: Array | float = 0.0

    def exchange(self, sensors: Sensors | None) -> JointCommand | None:
        taught = super().exchange(sensors)
        if not taught:
            return None
        shared = blend(taught, self.learned, self._share) if self.learned else taught
        return replace(shared, torque=shared.torque + self.disturbance)


class Teacher:
    """Walks with a student, and notes the targets at which a policy's springs give its torques."""

    def __init__(self, robot: Robot, config: TrainingConfig) -> None:
        self._robot, self._config = robot, config
        self._interface = interface_of(robot, config.policy)
        self._observer = Observer(robot, self._interface)
        self._settings = {
            "gait.step_time": config.policy.step_time,
            "gait.shift_time": config.policy.step_time * (LEAD_IN + DOUBLE_SUPPORT / 2),
            "gait.swing_height": config.environment.swing_height,
            "gait.step_in_place": True,
            "whole_body.arm_swing": 0,
            "balance.max_lean": 0,
        }

    @quietly("surefoot")
    def teach(
        self, seconds: float, student: Network | None, share: float, seed: int
    ) -> DaggerLabels:
        """The motors get a `share` of the student's command, and the rest from the teacher."""
        rng, falls = np.random.default_rng(seed), 0
        samples: list[tuple[Floats, Array]] = []
        while (left := math.ceil(seconds * RATE) - len(samples)) > 0:
            steps = min(left, math.ceil(self._config.environment.episode * RATE))
            samples += (episode := self._episode(steps, student, share, rng))
            falls += len(episode) < steps
        observations, actions = (np.array(each, np.float32) for each in zip(*samples, strict=True))
        return DaggerLabels(observations, actions, falls)

    def _episode(
        self, steps: int, student: Network | None, share: float, rng: np.random.Generator
    ) -> list[tuple[Floats, Array]]:
        drive, observer = (
            Drive(self._robot, self._settings, int(rng.integers(2**31))),
            self._observer,
        )
        sim, teacher, samples = drive.sim, drive.controller, []
        script = Script(self._interface, self._config.environment, TAUGHT, rng)
        observer.reset()
        observer.clock = clock = _TeachersClock(self._interface.step_time)
        link, status = _SharedControl(teacher, share), None
        for _ in range(steps):
            wanted = script.play(sim)
            sensors = sim.sense()
            assert sensors  # the standard conditions lose no sample
            seen = observer.observe(sensors, wanted)
            teacher.stop() if wanted is None else teacher.walk(*observer.velocity_command)
            link.learned = observer.command(sim.time, student.act(seen)) if student else None
            link.disturbance = self._draw_disturbance(rng)
            actions = []
            for _ in range(max(round(1 / (RATE * teacher.period)), 1)):
                sensors, _ = run_tick(sim, link)
                if not (sensors and (tick := link.tick)):
                    continue
                actions.append(self._as_action(tick.command, sensors))
                if status := tick.gait_status or status:
                    clock.follow(status, tick.plan, sim.time)
            samples.append((seen, np.clip(np.mean(actions, axis=0), -1, 1)))
            if teacher.fault:
                break
        return samples

    def _draw_disturbance(self, rng: np.random.Generator) -> Array:
        observer, offsets = self._observer, np.zeros(len(self._robot.joint_names))
        offsets[observer.driven] = rng.normal(0, self._config.imitation.noise, len(observer.driven))
        return observer.stiffness * offsets

    def _as_action(self, command: JointCommand, sensors: Sensors) -> Array:
        observer, q, v = self._observer, sensors.joint_positions, sensors.joint_velocities
        torque = command.torque + command.stiffness * (command.position - q)
        torque += command.damping * (command.velocity - v)
        target = q + (torque + observer.damping * v) / observer.stiffness
        return (target - observer.stance)[observer.driven] / observer.reach
