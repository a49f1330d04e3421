"""The trials that a robot on position servos should pass, each under field conditions."""

import cmath
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surefoot.core.poses import heading, midpoint
from surefoot.tools.bench.subject import Subject
from surefoot.tools.bench.terrain import cross
from surefoot.tools.runs.drive import Drive, FallError, quietly

STIFFNESSES = 1.0, 0.7, 1.3  # true over stated, by the seed in turn
_SPEED_TOLERANCE, _PACE_TOLERANCE = 0.1, 0.25  # shares: forward, and sideways or turning
_PACE, _HELD = 0.7, 4.0  # share of a top speed sideways and in a turn, and for how long [s]
_GOAL, _NEAR, _PATIENCE = 3.0 + 1.5j, 0.05, 40.0  # [leg lengths], [m], [s]
_RECOVERY = 10.0  # [1/ω] after a push
_TURF = {"scene.unevenness": 0.005, "sim.sole_sink": 0.006, "terrain.use_map": False}
_ROUGH_END, _STAIR = 3.5, 0.15  # [m] from the start, which is 2 m or more into the rough; a rise


class Demands(NamedTuple):
    speed: float  # [m/s] forward
    push: float  # [m/s]
    duration: float  # [s] of the walk forward

    @classmethod
    def of(cls, subject: Subject, duration: float) -> "Demands":
        speed, push = (0.2, 0.25) if subject.robot.walks_on_soft_servos else (0.5, 0.4)
        return cls(min(speed, subject.config.planner.max_forward), push, duration)


@quietly("surefoot.planning.footsteps")
def attempt(subject: Subject, trial: str, demands: Demands, seed: int) -> str | None:
    """Return how the trial failed, or None if it did not."""
    stiffness = {"sim.servo_stiffness": STIFFNESSES[seed % len(STIFFNESSES)]}
    seeded = replace(subject, settings=stiffness | dict(subject.settings), seed=seed)
    try:
        return TRIALS[trial](seeded, demands)
    except FallError as error:
        return str(error)


def _walking(drive: Drive, *velocity: float) -> Drive:
    drive.controller.walk(*velocity)
    drive.run(drive.config.planner.ramp_time + drive.config.gait.shift_time)
    return drive


def _forward(subject: Subject, demands: Demands) -> str | None:
    drive = _walking(subject.drive(), demands.speed, 0.0, 0.0)
    start = drive.position
    drive.run(demands.duration)
    share = abs(drive.position - start) / (demands.speed * demands.duration)
    return f"walked at {share:.0%} of the speed" if abs(share - 1) > _SPEED_TOLERANCE else None


def _aside(subject: Subject, _: Demands) -> str | None:
    top = subject.config.planner
    drive = _walking(subject.drive(), 0.0, speed := _PACE * top.max_sideways, 0.0)
    start, ahead = drive.position, heading(drive.turned)
    drive.run(_HELD)
    sideways = ((drive.position - start) / ahead).imag / (speed * _HELD)
    before = _walking(drive, 0.0, 0.0, rate := _PACE * top.max_yaw_rate).turned
    drive.run(_HELD)
    turning = (drive.turned - before) / (rate * _HELD)
    if max(abs(sideways - 1), abs(turning - 1)) > _PACE_TOLERANCE:
        return f"stepped aside at {sideways:.0%} of the speed, and turned at {turning:.0%}"
    return None if drive.stop_and_stand() else "did not come to rest"


def _goal(subject: Subject, _: Demands) -> str | None:
    drive, goal = subject.drive(), _GOAL * subject.robot.leg_length
    drive.controller.go_to(goal.real, goal.imag, cmath.pi / 2)
    if not drive.run(_PATIENCE, until=lambda: drive.controller.arrived):
        return "did not arrive"
    miss = abs(midpoint(drive.truth.feet).xy - goal)
    return f"ended {100 * miss:.1f} cm from the goal" if miss > _NEAR else None


def _pushes(subject: Subject, demands: Demands) -> str | None:
    """Each comes in a walk of its own, at a phase of the stride that the seed draws."""
    phases = np.random.default_rng([subject.seed, 8]).random(4)
    for way, phase in zip((1j, -1j, 1 + 0j, -1 + 0j), phases.tolist(), strict=True):
        drive = _walking(subject.drive(), demands.speed, 0.0, 0.0)
        drive.run(2 * phase * drive.config.gait.step_time, ticks=1)
        drive.sim.push(demands.push * way.real, demands.push * way.imag)
        drive.run(_RECOVERY / subject.robot.omega)
    return None


def _turf(subject: Subject, demands: Demands) -> str | None:
    drive = Drive(subject.robot, {**_TURF, **subject.settings}, subject.seed, "rough")
    drive.controller.walk(demands.speed, 0.0, 0.0)
    across = drive.run(2 * _ROUGH_END / demands.speed, lambda: drive.position.real > _ROUGH_END)
    return None if across else "did not get across"


def _stairs(subject: Subject, _: Demands) -> str | None:
    outcome = cross(subject, "stairs", _STAIR, subject.seed).outcome
    return None if outcome == "arrived" else outcome


TRIALS: dict[str, Callable[[Subject, Demands], str | None]] = {
    "forward": _forward,
    "aside": _aside,
    "goal": _goal,
    "pushes": _pushes,
    "turf": _turf,
    "stairs": _stairs,
}
