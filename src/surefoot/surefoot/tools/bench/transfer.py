"""The same walks in each world at hand, measured on the true state."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from surefoot.core.poses import heading, midpoint
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import Drive, FallError

WORLDS: dict[str, dict[str, Any]] = {
    "mujoco": {},
    "field": {"sim.preset": "field"},
    "pybullet": {"sim.plant": "pybullet"},
    "gazebo": {"sim.plant": "gazebo"},
}
_OWN_WORLDS = {"sim.model": "model", "sim.plant": "plant"}
_STALLS = {"sim.stall": 0.1, "sim.stall_interval": 1.4, "sim.stall_interval_up_to": 0}
_PUSHED_AT = 0.25  # share of the time for which the command is held


class Trial(NamedTuple):
    """A command of `speed` along one `axis` of (vx, vy, yaw rate), and a `push` to the left."""

    speed: float
    axis: int = 0
    push: float = 0.0
    settings: Mapping[str, float] = {}


@dataclass(frozen=True)
class Outcome:
    """`speed` is the true one along the command's axis, or None if the robot fell before."""

    ordered_speed: float
    speed: float | None
    fell: bool
    failure: str | None


def in_worlds(subject: Subject, names: list[str]) -> dict[str, Subject]:
    """A model or a plant that the settings name is one more world. All else applies in each."""
    shared = {key: value for key, value in subject.settings.items() if key not in _OWN_WORLDS}
    worlds = {name: WORLDS[name] for name in names}
    for key, name in _OWN_WORLDS.items():
        if value := subject.settings.get(key):
            worlds[name] = {key: value}
    return {name: replace(subject, settings=shared | own) for name, own in worlds.items()}


def trials(subject: Subject) -> dict[str, Trial]:
    planner, easy = subject.config.planner, subject.robot.walking_speed
    slow = min(easy, planner.max_forward)
    return {
        "stand": Trial(0.0),
        "slow": Trial(slow),
        "top speed": Trial(planner.max_forward),
        "sideways": Trial(planner.cruise * planner.max_sideways, axis=1),
        "turn": Trial(planner.cruise * planner.max_yaw_rate, axis=2),
        "push": Trial(slow, push=easy),
        "stalls": Trial(slow, settings=_STALLS),
    }


def attempt(subject: Subject, trial: Trial, duration: float) -> Outcome:
    """Set off, hold the command for `duration`, stop and stand."""
    drive, speed = subject.drive(trial.settings), None
    if trial.speed:
        drive.controller.walk(*trial.speed * np.eye(3)[trial.axis])
    try:
        drive.run(subject.run_up)
        track = _Track(drive)
        drive.run(_PUSHED_AT * duration, until=track.note)
        if trial.push:
            drive.sim.push(0.0, trial.push)
        drive.run((1 - _PUSHED_AT) * duration, until=track.note)
        speed = float(track.velocity()[trial.axis])
        stood = drive.stop_and_stand()
    except FallError as error:
        return Outcome(trial.speed, speed, True, f"{error} at {drive.sim.time:.1f} s")
    return Outcome(trial.speed, speed, False, None if stood else "did not come to rest")


class _Track:
    """The way that the CoM has come forward and leftward of the feet's heading, and the turn."""

    def __init__(self, drive: Drive) -> None:
        self._drive = drive
        self._position = drive.position
        self._way = 0j
        self._rows: list[tuple[float, float, float, float]] = []

    def note(self) -> bool:
        drive = self._drive
        self._way += (drive.position - self._position) / heading(midpoint(drive.truth.feet).yaw)
        self._position = drive.position
        self._rows.append((drive.sim.time, self._way.real, self._way.imag, drive.turned))
        return False

    def velocity(self) -> np.ndarray:
        """Fit a line, since the sway of the last step would spoil a difference."""
        rows = np.array(self._rows)
        return np.polyfit(rows[:, 0], rows[:, 1:], 1)[0]
