"""The largest push after which a robot neither falls nor faults, and then stops and stands.

Runs are seeded, so a walk without a push tells exactly when the pushed step lifts off and lands.
"""

import bisect
import cmath
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.core.errors import RunError
from surefoot.core.signals import GaitStatus, Phase, Side
from surefoot.sim.plant import PUSH_TIME
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import Drive, FallError

EARLY_SWING = 0.05  # [steps] after lift-off
HARDEST = 3.0  # [m/s]
STEPPING = {"forward": 1 + 0j, "outward": 1j, "back": -1 + 0j, "inward": -1j}
_AROUND = "forward", "front left", "left", "back left", "back", "back right", "right", "front right"
STANDING = {name: cmath.rect(1.0, eighth * math.tau / 8) for eighth, name in enumerate(_AROUND)}
_FIRST_STEP = 2  # that is pushed; the one before sets off from standing
_STAND = 0.5  # [s] before a standing robot is pushed
_RECOVERY = 1.5  # [s] from a push to the command to stop
_LONGEST_WAIT = 10.0  # [s] for the next phase of the gait


@dataclass(frozen=True)
class Case:
    """`phase` is the share of a step from lift-off to the push, or None while standing."""

    direction: str
    phase: float | None = None
    speed: float = 0.0


class Step(NamedTuple):
    side: Side
    lift_off: float
    touchdown: float
    next_lift_off: float


def cases(directions: Sequence[str], phases: int, speed: float, standing: bool) -> list[list[Case]]:
    """Return the phases of each direction, and then the directions while standing."""
    shares = [round(EARLY_SWING + index / phases, 4) for index in range(phases)]
    stepping = [[Case(way, share, speed) for share in shares] for way in directions]
    return [*stepping, [Case(way) for way in STANDING]] if standing else stepping


def by_direction(limits: Mapping[Case, float]) -> dict[str, dict[str, float]]:
    """Return the limits early in swing, at the worst phase and while standing."""
    early, standing, worst = {}, {}, dict[str, float]()
    for case, limit in limits.items():
        if case.phase is None:
            standing[case.direction] = limit
        else:
            worst[case.direction] = min(limit, worst.get(case.direction, limit))
        if case.phase == EARLY_SWING:
            early[case.direction] = limit
    return {"early_swing": early, "worst_phase": worst, "standing": standing}


def largest_pushes(subject: Subject, group: Sequence[Case], resolution: float) -> dict[Case, float]:
    """Bisect for multiples of `resolution` that are survived while the next is not.

    A case that survives the least limit of those before it is not the worst, and is left out.
    """
    sizes = [round(n * resolution, 6) for n in range(int(HARDEST / resolution + 1e-6) + 1)]
    limits: dict[Case, float] = {}

    def falls(size: float) -> bool:
        return not survives(subject, case, size)

    for case in group:
        if not limits or falls(sizes[-1]):
            del sizes[bisect.bisect(sizes, False, 1, len(sizes) - bool(limits), key=falls) :]
            limits[case] = sizes[-1]
    return limits


def survives(subject: Subject, case: Case, size: float) -> bool:
    if case.phase is None:
        drive, time, direction = subject.drive(), _STAND, STANDING[case.direction]
    else:
        time, side = aim(pushed_step(subject, case.speed), case.phase)
        drive, direction = _set_off(subject, case.speed), side.outward(STEPPING[case.direction])
    try:
        drive.run(time, ticks=1)
        drive.sim.push(size * direction.real, size * direction.imag)
        drive.run(PUSH_TIME if case.phase is None else _RECOVERY)
        return drive.stop_and_stand()
    except FallError:
        return False


def aim(step: Step, phase: float) -> tuple[float, Side]:
    """Return when to push, and the outward side: that of the foot to swing as the push ends."""
    time = step.lift_off + phase * (step.next_lift_off - step.lift_off)
    return time, step.side if time + PUSH_TIME <= step.touchdown else step.side.other


@functools.lru_cache(maxsize=16)
def pushed_step(subject: Subject, speed: float) -> Step:
    """Return the first step of the steady walk."""
    drive = _set_off(subject, speed)

    def wait_for(*phases: Phase) -> GaitStatus:
        def reached() -> bool:
            return bool((status := drive.tick.gait_status) and status.phase in phases)

        if drive.run(_LONGEST_WAIT, reached, ticks=1) and (status := drive.tick.gait_status):
            return status
        raise RunError(f"{subject.robot.name}: took no step in {_LONGEST_WAIT:g} s")

    def touch_down(side: Side) -> float:
        """Return when the foot really lands, and go on until the gait knows of it."""
        clear = drive.sim.time

        def watch(*_: object) -> None:
            nonlocal clear
            if not drive.true_state().foot_forces[side]:
                clear = drive.sim.time

        drive.watch = watch
        wait_for(Phase.DOUBLE_SUPPORT, Phase.FLIGHT)
        return clear

    try:
        status, steady = wait_for(Phase.SINGLE_SUPPORT), subject.run_up if speed else 0.0
        while True:
            lift_off = drive.sim.time
            touchdown = touch_down(status.step.side)
            following = wait_for(Phase.SINGLE_SUPPORT)
            if status.step_count >= _FIRST_STEP and lift_off >= steady:
                return Step(status.step.side, lift_off, touchdown, drive.sim.time)
            status = following
    except FallError as error:
        raise RunError(f"{subject.robot.name}: {error} before any push") from None


def _set_off(subject: Subject, speed: float) -> Drive:
    drive = subject.drive({"gait.step_in_place": True})
    drive.controller.walk(speed, 0.0, 0.0)
    return drive
