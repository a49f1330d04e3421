"""One walk or run at a steady speed, from standing and back to it, measured on the true state."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from surefoot.control.tick import Tick
from surefoot.core.signals import Array, Points, Sensors, Side
from surefoot.robot.model.robot import Robot
from surefoot.tools.bench.angles import Angles, cycle_angles, leg_angles
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import FallError

_RUNG = 0.2  # [m/s]
_TOUCHING, _LOADED = 0.01, 0.3  # [weight]
_LEAST_SWING = 0.05  # [s]
_IMPACT = 0.03  # [s] after a touchdown, in which a joint may pass its speed limit
_LANDING = 0.05  # [s]


@dataclass(frozen=True)
class Walk:
    """`failure` is empty if the speed counts. Forces are in body weights, and the rest in SI."""

    ordered_speed: float
    failure: str = ""
    speed: float | None = None
    speed_share: float | None = None  # the most of any joint's limit, impacts aside
    fastest_joint: str | None = None
    sway: float | None = None
    knee_torque: float | None = None
    knee_angle: float | None = None  # [°] of the standing leg, halfway through its contact
    flight: float | None = None  # share of the time with no foot on the ground
    landing_load: float | None = None
    peak_load: float | None = None
    cost_of_transport: float | None = None
    torque_jump: float | None = None  # the most between two ticks, of any leg joint's limit
    leg_contacts: int | None = None  # ticks
    angles: Angles | None = None


@dataclass(frozen=True)
class Ticks:
    """One row for each tick. Joint vectors are true, but for the `commanded` torques."""

    time: Array
    com: Array
    forces: Array  # [weight]
    work: Array
    positions: Array
    velocities: Array
    torques: Array
    commanded: Array


def ladder(top: float) -> list[float]:
    return [round(rung * _RUNG, 2) for rung in range(1, math.ceil(top / _RUNG - 0.1))] + [top]


def fastest(walks: Iterable[Walk]) -> Walk | None:
    """Return the fastest of those that count."""
    counted = (walk for walk in walks if not walk.failure)
    return max(counted, key=attrgetter("speed"), default=None)


def walk_at(subject: Subject, speed: float, duration: float) -> Walk:
    drive, weight, rows = subject.drive(), subject.robot.weight, []

    def record(sensors: Sensors, tick: Tick) -> None:
        command = tick.command
        truth, exact = drive.true_state(), drive.sim.unwrapped.sense() or sensors
        asked = command.torque + command.stiffness * (command.position - sensors.joint_positions)
        torques = exact.joint_torques if len(exact.joint_torques) else np.nan * asked
        joints = exact.joint_positions, exact.joint_velocities, torques, asked
        rows.append((truth.time, truth.com, truth.foot_forces / weight, truth.work, *joints))

    drive.watch = record
    drive.controller.walk(speed, 0.0, 0.0)
    try:
        drive.run(subject.run_up)
        first = len(rows)
        drive.run(duration)
        held = range(first, len(rows))
        stood = drive.stop_and_stand()
    except FallError as error:
        return Walk(speed, f"{error} at {drive.sim.time:.1f} s")
    walk = measure(subject.robot, speed, Ticks(*map(np.array, zip(*rows, strict=True))), held)
    failure = walk.failure if stood else "did not stand again"
    return replace(walk, failure=failure, leg_contacts=drive.truth.count("leg_contacts"))


def measure(robot: Robot, commanded: float, ticks: Ticks, held: range) -> Walk:
    """Joint speeds count over the whole run, and all else over the rows that are `held`."""
    time, period = ticks.time, ticks.time[1] - ticks.time[0]
    landings = [(row, side) for side in Side for row in touchdowns(time, ticks.forces[:, side])]
    shares = abs(ticks.velocities) / robot.model.velocityLimit[6:]
    for row, _ in landings:
        shares[row : row + round(_IMPACT / period)] = 0.0
    share, joint = float(shares.max()), robot.joint_names[shares.max(axis=0).argmax()]

    steps = sorted(landing for landing in landings if landing[0] in held)
    strikes = [row for row, side in steps if side is Side.LEFT]
    if len(strikes) < 2:
        return Walk(commanded, "took no whole stride", speed_share=share, fastest_joint=joint)
    first, last = strikes[0], strikes[-1]
    path = np.asarray(ticks.com[:, :2] @ (1, 1j), dtype=np.complex128)
    distance = abs(path[last] - path[first])
    knees = abs(ticks.torques[:, robot.legs[0].knees + robot.legs[1].knees]).max(axis=1)
    landing_loads = [ticks.forces[row:, side][: round(_LANDING / period)] for row, side in steps]
    jumps = abs(np.diff(ticks.commanded[held], axis=0)) / robot.torque_limits
    return Walk(
        commanded,
        failure=f"{joint} passed its speed limit" if share > 1 else "",
        speed=float(distance / (time[last] - time[first])),
        speed_share=share,
        fastest_joint=joint,
        sway=float(np.mean([_sway(path[a : b + 1]) for a, b in itertools.pairwise(strikes)])),
        knee_torque=_known(np.maximum.reduceat(knees, [row for row, _ in steps])[:-1].mean()),
        knee_angle=_mid_stance_knee(robot, ticks, strikes),
        flight=float((ticks.forces[first:last].max(axis=1) < _TOUCHING).mean()),
        landing_load=float(np.mean([force.max() for force in landing_loads])),
        peak_load=float(ticks.forces[held].max()),
        cost_of_transport=_known(
            (ticks.work[last] - ticks.work[first]) / (robot.weight * distance)
        ),
        torque_jump=float(jumps[:, robot.leg_joints].max()),
        angles=cycle_angles(robot, ticks.positions, strikes),
    )


def touchdowns(time: Array, force: Array) -> list[int]:
    """Return the rows of a foot's first contact after each swing. A scuff takes no weight."""
    touching = np.flatnonzero(force > _TOUCHING)
    firsts = touching[1:][np.diff(time[touching]) > _LEAST_SWING]
    return firsts[np.maximum.reduceat(force, firsts) > _LOADED].tolist()


def _mid_stance_knee(robot: Robot, ticks: Ticks, strikes: list[int]) -> float:
    left, angles = ticks.forces[:, Side.LEFT], []
    for strike, following in itertools.pairwise(strikes):
        lift_off = strike + np.flatnonzero(left[strike:following] > _LOADED)[-1]
        lift_off += np.argmax(left[lift_off:following] < _TOUCHING)
        angles.append(leg_angles(robot, ticks.positions[(strike + lift_off) // 2])[1])
    return float(np.mean(np.abs(angles)))


def _known(figure: float) -> float | None:
    """A plant need not tell its torques or its work."""
    return None if math.isnan(figure) else float(figure)


def _sway(stride: Points) -> float:
    """Return the width of a path, across the line from its start to its end."""
    return np.ptp((stride * np.exp(-1j * np.angle(stride[-1] - stride[0]))).imag)
