"""A controller on a simulated robot, judged by the simulator's true state."""

import functools
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

import mujoco
import numpy as np
import pytest

import surefoot
from surefoot.core.poses import midpoint, relative
from surefoot.core.signals import Phase
from surefoot.sim.assembly import assemble
from surefoot.sim.config import SimConfig
from surefoot.sim.plant import Conditions
from surefoot.tools.runs.drive import Drive

ROOT = Path(__file__).parents[2]
REFERENCE_URDF = ROOT / "urdf/reference.urdf"
ROBOTS = ("reference", "talos", "g1")
SAMPLE_TIME = 0.01
WATCHDOG_TIME = 0.254  # from the stamp of the last command to the fault


@functools.cache
def load(name):
    if name != "reference":
        needs("example-robot-data")
    return surefoot.Robot.load(name)


def needs(distribution):
    if not any(distributions(name=distribution)):
        pytest.skip(f"needs {distribution}, which the test extra installs")


def simulator(robot, seed=0, **settings):
    """Return MuJoCo within its flaws, with these parameters of `sim`."""
    return assemble(robot, 0.002, Conditions(SimConfig(**settings), seed))


def ground_at(sim, point):
    """Return the height of whatever MuJoCo's own ray meets from above."""
    start, down = np.array([point.real, point.imag, 9.0]), np.array([0.0, 0.0, -1.0])
    return 9 - mujoco.mj_ray(sim.model, sim.data, start, down, None, True, -1, None)


def misreport(trial, **changes):
    """Have each named field of every sample go through a function."""
    sense = trial.sim.sense

    def flawed():
        sensors = sense()
        return replace(sensors, **{key: f(getattr(sensors, key)) for key, f in changes.items()})

    trial.sim.sense = flawed
    return trial


class FallError(AssertionError):
    pass


class Trial:
    """A `Drive` that keeps its history. A fall or a fault raises, unless it `may_fall`."""

    def __init__(self, robot, settings=None, seed=0, may_fall=False):
        self.drive = Drive(robot, settings or {}, seed)
        self.drive.watch = self._note
        self.config, self.controller = self.drive.config, self.drive.controller
        self.truths = [self.drive.truth]
        self.states, self.commands = [], []
        self.status, self._may_fall = None, may_fall

    @property
    def sim(self):
        return self.drive.sim

    @sim.setter
    def sim(self, plant):
        self.drive.sim = plant

    def _note(self, sensors, tick):
        self.last_sample, self.last_tick = sensors, tick
        self.status = tick.gait_status or self.status

    def tick(self):
        self.commands.append(self.drive.step())
        if self.sim.time > self.truths[-1].time + SAMPLE_TIME - 1e-6:
            self.truths.append(self.sim.truth())
            self.states += filter(None, [self.last_tick.state])
            if not self._may_fall and (self.truths[-1].fallen or self.controller.fault_reason):
                raise FallError(f"fell at {self.sim.time} s: {self.controller.fault_reason}")

    def run(self, duration):
        for _ in range(round(duration / self.controller.period)):
            self.tick()

    def run_until(self, condition, within):
        deadline = self.sim.time + within
        self.tick()
        while not condition():
            assert self.sim.time < deadline, f"still waiting after {within} s"
            self.tick()

    def run_until_limp(self):
        self.run_until(lambda: self.controller.mode == "damping", within=10)

    def run_to_lift_off(self, step):
        self.run_until(lambda: self.status.step_count == step, within=2 + step)

    def stop_and_stand(self):
        self.controller.stop()
        self.run_until(lambda: self.status.settled, within=6)
        assert self.status.phase is Phase.STAND
        assert self.sway(0.2) < 0.004  # it may still be straightening its knees
        assert min(self.truths[-1].foot_forces) > 0.3 * sum(self.truths[-1].foot_forces)

    @property
    def pose(self):
        return midpoint(self.truths[-1].feet)

    @property
    def legs_touched(self):
        return self.truths[-1].leg_contacts > 0

    def last(self, duration):
        return self.truths[-1 - round(duration / SAMPLE_TIME) :]

    def sway(self, duration):
        """Return the extent of the CoM's latest path [m]."""
        return np.ptp([truth.com for truth in self.last(duration)], axis=0).max()

    def mean_velocity(self, strides):
        """Return the true (vx, vy, yaw rate) over the last few strides."""
        truths = self.last(2 * strides * self.config.gait.step_time)
        poses = [midpoint(truth.feet) for truth in truths]
        x, y, _, yaw = np.sum([move.flat() for move in map(relative, poses, poses[1:])], axis=0)
        return np.array([x, y, yaw]) / (truths[-1].time - truths[0].time)
