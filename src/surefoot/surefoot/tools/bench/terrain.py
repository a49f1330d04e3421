"""The largest obstacle of each kind that a robot gets past, from a goal alone."""

import bisect
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.core.poses import midpoint
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import Drive, FallError
from surefoot.tools.runs.scenario import Command, Scenario

_ASTRAY = 0.3  # [leg lengths] from the true goal; further off, an arrival does not count
_STANDING = 2.0  # [s] for which a robot has to stand after it arrives or refuses


class Obstacle(NamedTuple):
    """Its size is the scene's parameter `key`, tried in multiples of `step` up to `most`."""

    scene: str
    key: str
    unit: str
    step: float
    most: float
    mapped: bool = True

    def settings(self, size: float) -> dict[str, float]:
        return {f"scene.{self.key}": size, "terrain.use_map": self.mapped}


OBSTACLES = {
    "stairs": Obstacle("stairs", "rise", "m", 0.01, 0.31),
    "slope": Obstacle("slope", "angle_deg", "°", 1, 31),
    "hurdle": Obstacle("hurdle", "hurdle_height", "m", 0.01, 0.31),
    "stones": Obstacle("stones", "stone_gap", "m", 0.02, 0.3),
    "blind_rough": Obstacle("rough", "unevenness", "m", 0.005, 0.075, mapped=False),
    "blind_slope": Obstacle("slope", "angle_deg", "°", 1, 31, mapped=False),
}


@dataclass(frozen=True)
class Crossing:
    """`outcome` is "arrived", "refused", "fell" or "lost". Errors are of the last pose [m]."""

    size: float
    seed: int
    outcome: str
    duration: float
    goal_distance: float
    height_error: float
    bumps: int | None


def seek_limit(subject: Subject, name: str, seeds: range) -> list[Crossing]:
    """Bisect for a size that is crossed with every seed while the next is not."""
    obstacle, tried = OBSTACLES[name], []

    def fails(count: int) -> bool:
        for seed in seeds:
            tried.append(cross(subject, name, round(count * obstacle.step, 6), seed))
            if tried[-1].outcome != "arrived":
                return True
        return False

    bisect.bisect(range(round(obstacle.most / obstacle.step) + 1), False, lo=1, key=fails)
    return tried


def limit(tried: list[Crossing]) -> tuple[float, str | None]:
    """Return the largest size that never failed, and how the smallest that did ended."""
    failed = min((c for c in tried if c.outcome != "arrived"), key=lambda c: c.size, default=None)
    sizes = [each.size for each in tried if failed is None or each.size < failed.size]
    return max(sizes, default=0.0), failed.outcome if failed else None


def cross(subject: Subject, name: str, size: float, seed: int) -> Crossing:
    obstacle = OBSTACLES[name]
    settings = {**subject.settings, **obstacle.settings(size)}
    if settings.get("control.policy"):  # it walks blind
        settings["terrain.use_map"] = False
    drive = Drive(subject.robot, settings, seed, obstacle.scene)
    controller, goal = drive.controller, drive.scene.goal
    assert goal is not None
    scenario = Scenario(scene=obstacle.scene, orders=(Command(goal=goal),))
    patience = scenario.time_limit(drive.config.planner.flat_speed)
    controller.go_to(*goal)
    try:
        ended = drive.run(patience, until=lambda: controller.arrived or bool(controller.refusal))
        duration = drive.sim.time
        drive.run(_STANDING)
        stands = ended and controller.mode == "standing"  # though a stall may stir it
        outcome = "refused" if controller.refusal else "arrived" if stands else "lost"
    except FallError:
        duration, outcome = drive.sim.time, "fell"
    true = midpoint(drive.truth.feet)
    miss = abs(true.xy - complex(*goal[:2]))
    if outcome == "arrived" and miss > _ASTRAY * subject.robot.leg_length:
        outcome = "lost"
    drift = midpoint(drive.state.feet).z - true.z
    return Crossing(size, seed, outcome, duration, miss, drift, drive.truth.count("bumps"))
