"""Pushing a simulated robot over."""

import cmath
import math
from typing import NamedTuple, cast

import numpy as np

from surefoot.control.safety.attitude import AttitudeReader
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.tools.runs.drive import Drive

_PUSHES = 0.4, 0.9  # [√(g × leg length)] of the first
_VIOLENCE = 1.0, 1.0, 1.6  # factors on those, of the recorded falls in turn
_HARDER = 1.25  # factor on each further one
_BEFORE, _BETWEEN = (2.0, 5.0), 8.0  # [1/ω]
_LATENESS = 0.008  # [s] from giving up until the motors brace


class Start(NamedTuple):
    """A state of the whole model, and the direction in which the robot falls."""

    heading: complex
    positions: Array
    velocities: Array


def fell(
    drive: Drive, rng: np.random.Generator, bearing: float | None = None, violence: float = 1.0
) -> None:
    """Push a robot that stands or walks, ever harder, and return as soon as it gives up."""
    robot = drive.robot
    size = violence * rng.uniform(*_PUSHES) * math.sqrt(GRAVITY * robot.leg_length)
    push = cmath.rect(size, rng.uniform(0, math.tau) if bearing is None else bearing)
    wait = rng.uniform(*_BEFORE) / robot.omega
    while not drive.run_until(
        wait, lambda: drive.controller.fault and drive.controller.mode != "holding"
    ):
        drive.sim.push(push.real, push.imag)
        push, wait = _HARDER * push, _BETWEEN / robot.omega


def record_falls(robot: Robot, count: int, seed: int) -> list[Start]:
    """Half of them come while it walks, and a third from a violent push."""
    drive = Drive(
        robot, {"sim.preset": "field", "recovery.automatic": False, "recovery.motions": ""}, seed
    )
    plant, reader = cast(MujocoPlant, drive.sim.unwrapped), AttitudeReader(robot)
    rng, starts = np.random.default_rng([seed, 8]), []
    for index in range(count):
        drive.sim.reset()
        drive.controller.reset()
        drive.controller.walk(index % 2 * robot.walking_speed, 0.0, 0.0)
        fell(drive, rng, math.tau * (index + rng.random()) / count, _VIOLENCE[index % 3])
        heading = reader.read(plant.sense()).heading(robot.omega)
        plant.step(_LATENESS)
        qpos, qvel, layout = plant.data.qpos, plant.data.qvel, plant.layout
        positions = np.r_[0.0, 0.0, qpos[2:7], qpos[layout.positions]]
        starts.append(Start(heading, positions, np.r_[qvel[:6], qvel[layout.velocities]]))
    return starts
