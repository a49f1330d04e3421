"""Trying a way up under the real controller, in the whole simulator.

A half model cannot tip sideways, and has no backlash and no handover to balance.
"""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

import mujoco
import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.planning.recovery.file import MotionFile
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.tools.recovery.floor import PITCHES
from surefoot.tools.recovery.models import set_down
from surefoot.tools.runs.drive import Drive

_LYING, _LONGEST_RISE, _STANDING = 4.0, 400.0, 2.0  # [1/ω]
_OVERSPEED = 0.3  # of a failure


class Rise(NamedTuple):
    """`speed` is the most of a limit that a joint had."""

    time: float
    tries: int
    speed: float


def rise(drive: Drive) -> Rise:
    """Tell a robot to get up, and watch until it stands or has given up."""
    controller, start, modes, speeds = drive.controller, drive.sim.time, [""], [0.0]
    plant, limits = drive.sim.unwrapped, drive.robot.model.velocityLimit[6:]

    def is_over() -> bool:
        if controller.mode != modes[-1]:
            modes.append(controller.mode)
        if modes[-1] == "getting_up" and (sensors := plant.sense()):
            speeds.append((abs(sensors.joint_velocities) / limits).max())
        return modes[-1] in ("standing", "damping", "holding")

    controller.get_up()
    drive.run_until(_LONGEST_RISE / drive.robot.omega, is_over)
    return Rise(drive.sim.time - start, modes.count("getting_up"), float(max(speeds)))


class Verdict(NamedTuple):
    """The shares of the trials in which the robot got up, and in which it was too fast."""

    success: float
    overspeed: float

    @property
    def merit(self) -> float:
        return self.success - _OVERSPEED * self.overspeed


def audition(robot: Robot, file: MotionFile, side: str, seeds: range) -> Verdict:
    """Each trial starts limp on that side, and has one try."""
    stands, too_fast = [], []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "motions.json")).write_text(file.model_dump_json(), "utf-8")
        settings = {"sim.preset": "field", "recovery.motions": str(path), "recovery.tries": 1}
        for seed in seeds:
            drive = Drive(robot, settings, seed)
            _lay(cast(MujocoPlant, drive.sim.unwrapped), file.pose_on(side), PITCHES[side])
            drive.run_until(_LYING / robot.omega, lambda: False)
            with suppress(InputError):  # a refusal is a failed trial
                too_fast.append(rise(drive).speed > 1)
            drive.run_until(_STANDING / robot.omega, lambda: False)
            stands.append(drive.controller.mode == "standing")
    return Verdict(float(np.mean(stands)), sum(too_fast) / len(seeds))


def _lay(plant: MujocoPlant, pose: Array, pitch: float) -> None:
    positions = plant.data.qpos.copy()
    positions[plant.layout.positions] = pose
    mujoco.mju_euler2Quat(positions[3:7], np.array([0.0, pitch, 0.0]), "xyz")
    plant.data.qpos = set_down(plant.model, plant.data, positions, 2)
    mujoco.mj_forward(plant.model, plant.data)
