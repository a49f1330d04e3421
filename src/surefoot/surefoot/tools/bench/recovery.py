"""Trials of falling and getting up, under the controller and in the whole simulator."""

import math
from typing import NamedTuple

import numpy as np

from surefoot.core.poses import midpoint, wrap
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.skin import head_links, limb_bodies
from surefoot.sim.mujoco.layout import body_name
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.tools.bench.subject import Subject
from surefoot.tools.recovery.audition import rise
from surefoot.tools.recovery.felling import fell
from surefoot.tools.runs.drive import Drive, FallError

_LONGEST_FALL, _LONGEST_RISE = 30.0, 400.0  # [1/ω]
_PACE, _RESTS = 0.6, 0.2  # shares of the top speeds, and of the commands
_COMMAND_TIMES = 2.0, 6.0  # [s]
_LIMP_FALL, _WALK = 10.0, 8.0  # [1/ω]


class Landing(NamedTuple):
    """`force` is the greatest on the head and the trunk together [weights], in MuJoCo alone."""

    force: float
    head_touched: bool


class Outcome(NamedTuple):
    """`time` is from the word to the stand [s]. `speed` is the most of a limit that a joint had.

    `drift` [m] and `turn` [rad] are the odometry's errors, from before the push until the stand.
    """

    landing: Landing
    lying: str
    failure: str = ""
    time: float = math.nan
    tries: int = 0
    speed: float = math.nan
    drift: float = math.nan
    turn: float = math.nan


def land(drive: Drive) -> Landing:
    """Watch a robot that has given up, until it lies limp."""
    robot, plant, start = drive.robot, drive.sim.unwrapped, drive.sim.time
    trunk = sorted(set(range(BASE, robot.model.njoints)) - limb_bodies(robot))
    head, forces, touches = {(link, "") for link in head_links(robot)}, [0.0], [False]
    wrenches, bodies = np.full((1, 6), math.nan), [0]
    if isinstance(plant, MujocoPlant):
        wrenches, bodies = plant.data.cfrc_ext, [plant.model.body(body_name(b)).id for b in trunk]

    def lies() -> bool:
        if drive.sim.time > start + 0.1:  # a push may last so long
            forces.append(np.linalg.norm(wrenches[bodies, 3:], axis=1).sum() / robot.weight)
        touches.append(bool(head & drive.sim.collisions))
        late = drive.sim.time > start + _LIMP_FALL / robot.omega
        return late and drive.controller.mode != "falling"

    drive.run_until(_LONGEST_FALL / robot.omega, lies)
    return Landing(float(np.max(forces)), any(touches))


def fall(subject: Subject, seed: int, brace: bool = True) -> tuple[Drive, Landing]:
    """Fell a robot that stands or, for an odd seed, walks."""
    drive = Drive(subject.robot, {**subject.settings, "recovery.brace": brace}, seed)
    drive.controller.walk(seed % 2 * subject.robot.walking_speed, 0.0, 0.0)
    fell(drive, np.random.default_rng([seed, 9]))
    return drive, land(drive)


def limp_landing(subject: Subject, seed: int) -> Landing:
    return fall(subject, seed, brace=False)[1]


def attempt(subject: Subject, seed: int) -> Outcome:
    """It has got up if it then walks, and comes to a stand."""
    (drive, landing), robot = fall(subject, seed), subject.robot
    controller, outcome = drive.controller, Outcome(landing, drive.controller.lying)
    time, tries, speed = rise(drive)
    outcome = outcome._replace(tries=tries, speed=speed)
    if controller.mode != "standing":
        return outcome._replace(failure=controller.fault_reason or f"it is still {controller.mode}")
    assert drive.tick.state
    true, believed = midpoint(drive.true_state().feet), midpoint(drive.tick.state.feet)
    outcome = outcome._replace(
        time=time,
        drift=abs(true.xy - believed.xy),
        turn=abs(wrap(true.yaw - believed.yaw)),
    )
    try:
        controller.walk(robot.walking_speed, 0.0, 0.0)
        drive.run(_WALK / robot.omega)
    except FallError as error:
        return outcome._replace(failure=f"once it stood, {error}")
    return outcome


def endure(subject: Subject, minutes: int) -> tuple[int, str]:
    """Give random commands, with a fall in each minute. Return the falls, and any failure."""
    drive, rng = subject.drive({"recovery.automatic": True}), np.random.default_rng(subject.seed)
    controller, robot, tops = drive.controller, drive.robot, drive.config.planner
    low = -np.array([tops.max_backward, tops.max_sideways, tops.max_yaw_rate])
    high = tops.max_forward, tops.max_sideways, tops.max_yaw_rate

    def is_stuck() -> bool:
        return controller.mode == "damping"

    for minute in range(minutes):
        fell(drive, rng)
        while drive.sim.time < 60 * (minute + 1) or controller.mode not in ("standing", "walking"):
            controller.walk(*(_PACE * rng.uniform(low, high) * (rng.random() > _RESTS)))
            late = drive.sim.time > 60 * (minute + 1) + _LONGEST_RISE / robot.omega
            if drive.run_until(rng.uniform(*_COMMAND_TIMES), is_stuck) or late:
                return minute + 1, controller.fault_reason or f"it is still {controller.mode}"
    return minutes, ""
