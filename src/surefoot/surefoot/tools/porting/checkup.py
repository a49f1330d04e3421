"""What will limit a robot, told in its own joints and units."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from surefoot.core.signals import Side
from surefoot.robot.config import Config, running_defaults, usual_defaults
from surefoot.robot.model.climb import WEAK_ANKLE, ankle_share, fit_rise
from surefoot.robot.model.envelope import MOST_MISSED, at_speed
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_envelope import RunParameters, strain
from surefoot.robot.model.stride import Stride, rehearse

_TIGHT = 0.8  # share of a limit beyond which little is left for balance
_TOO_WEAK = 1.3  # a load on a motor beside which top speeds do not matter
_ROOMY = 0.25  # [rad] from its stop, a joint's range counts as not loaded at all
_ALIKE = 0.05  # loads within this share of each other are told as one
_SOFTEST = 0.7  # the most that gravity may take of the springs that hold a robot on both feet
_FASTER = 1.25  # than a lowered top speed
_FASTER_RUN = 1.05
_MOTIONS = {
    "max_forward": ("walks forward", "m/s"),
    "max_backward": ("walks backward", "m/s"),
    "max_sideways": ("steps sideways", "m/s"),
    "max_yaw_rate": ("turns", "rad/s"),
}


@dataclass(frozen=True)
class Finding:
    """`load` is what a joint needs, over what it has."""

    load: float
    limit: Literal["torque", "speed", "range"]
    joint: str
    text: str
    side: Side | None = None
    part: str = ""
    likewise: bool = False  # on the right

    def __str__(self) -> str:
        if self.side is None:
            return f"{self.joint or 'the legs'} {self.text}"
        text = f"{self.side.name.lower()} {self.part} {self.text} ({self.joint})"
        return text + ", and the right likewise" * self.likewise


def check_up(robot: Robot, config: Config) -> list[str]:
    """Return what limits the robot, the gravest first."""
    findings = loads(robot, config)
    lines = [str(finding) for finding in findings if finding.load > _TIGHT]
    lines += [*_servo_limits(robot), *_foot_limits(robot)]
    if not any(finding.limit == "torque" and finding.load > _TOO_WEAK for finding in findings):
        lines += [*_speed_limits(robot, config), *_stair_limits(robot, config)]
    return lines or [f"nothing; closest to a limit: {findings[0]}"]


def loads(robot: Robot, config: Config) -> list[Finding]:
    """Return what an easy walk asks of the joints, the most loaded first."""
    speed = min(robot.walking_speed, config.planner.max_forward)
    stride = Stride.of(config.gait)._replace(vx=speed)
    return _merged(_loads(robot, stride, f" at {stride.vx:.2f} m/s"))


def _loads(robot: Robot, stride: Stride, when: str) -> Iterator[Finding]:
    needs, (lower, upper) = rehearse(robot, stride), robot.position_limits
    if (load := needs.missed / MOST_MISSED) > 1:
        yield Finding(load, "range", "", f"cannot reach their steps{when}")
    for joint, (name, has) in enumerate(zip(robot.joint_names, robot.torque_limits, strict=True)):
        if joint not in robot.leg_joints:
            text = f"needs {needs.torque[joint]:.3g} N·m{when} and has {has:.3g}"
            yield Finding(needs.torque[joint] / has, "torque", name, text)
    for side, leg in zip(Side, robot.legs, strict=True):
        for joint, part in zip(leg.joints, leg.parts, strict=True):
            name = robot.joint_names[joint]
            need, has = needs.torque[joint], robot.torque_limits[joint]
            text = f"needs {need:.3g} N·m in single support and has {has:.3g}"
            yield Finding(need / has, "torque", name, text, side, part)

            need, has = needs.speed[joint], robot.model.velocityLimit[6 + joint]
            text = f"needs {need:.3g} rad/s{when} and has {has:.3g}"
            yield Finding(need / has, "speed", name, text, side, part)

            ends = (needs.lowest[joint], lower[joint], -1), (needs.highest[joint], upper[joint], 1)
            past, need, has = max((way * (to - stop), to, stop) for to, stop, way in ends)
            text = f"goes to {need:.2f} rad{when} and stops at {has:.2f}"
            yield Finding(1 + past / _ROOMY, "range", name, text, side, part)


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the worst of each part and limit, and say once what holds for both legs."""
    by_load = sorted(findings, key=lambda found: found.load)
    worst = {(found.side, found.part or found.joint, found.limit): found for found in by_load}
    for (side, part, limit), left in list(worst.items()):
        right = worst.get((Side.RIGHT, part, limit))
        if side is Side.LEFT and right and abs(left.load - right.load) <= _ALIKE * left.load:
            worst[side, part, limit] = replace(left, likewise=True)
            del worst[Side.RIGHT, part, limit]
    return sorted(worst.values(), key=lambda found: -found.load)


def _servo_limits(robot: Robot) -> Iterator[str]:
    """Servos stand only if their springs outweigh gravity. Those of the two legs act side by side,
    and along each leg they give one after another, each by the square of its height below the CoM.
    """
    leg, stance = robot.legs[0], Posture(robot.model, robot.standing.configuration)
    joints = [j for j in (leg.hip, *leg.knees, leg.ankle) if robot.servos.joints[j]]
    levers = np.array([max(robot.com_height - stance.origin(j)[2], 0.0) for j in joints])
    gives = levers**2 / robot.servos.stiffness[joints]
    if (load := robot.weight / robot.com_height * gives.sum() / 2) > _SOFTEST:
        joint = joints[gives.argmax()]
        part, has = leg.parts[leg.joints.index(joint)], robot.servos.stiffness[joint]
        yield (
            f"the servos are too soft to stand firmly: {part} has {has:.3g} N·m/rad and needs "
            f"{has * load / _SOFTEST:.3g} ({robot.joint_names[joint]}), and the others as much more"
        )


def _foot_limits(robot: Robot) -> Iterator[str]:
    leg, cop_region, sole = robot.legs[0], robot.cop_region.corner, robot.sole_corner
    if not robot.rolls_ankles:
        edges = f"its {200 * sole.imag:.0f} cm soles walk on an edge"
        yield f"the ankles do not roll, so {edges}, and only steps keep its balance sideways"
    for joint, motion, share, extent in (
        (leg.ankle, "pitch", ankle_share(robot), "length"),
        (leg.ankle_roll, "roll", cop_region.imag / sole.imag, "width"),
    ):
        if joint is not None and share < WEAK_ANKLE:
            use = f"enough to use {share:.0%} of the sole's {extent}"
            yield f"ankle {motion} has {robot.torque_limits[joint]:.3g} N·m, {use}"


def run_limit(robot: Robot, config: Config) -> str:
    """Say how fast the robot can run under `gait.running`, and which joint sets that."""
    if robot.walks_on_servos:
        return "none, since position servos cannot take a landing"
    fitted = running_defaults(robot)
    run, top = (
        RunParameters(*(fitted[f"gait.{name}"] for name in RunParameters._fields)),
        fitted["planner.max_running"],
    )
    walks = config.planner.max_forward
    tried = _FASTER_RUN * max(top, walks)
    share, joint, limit = strain(robot, run, tried)
    leg = robot.legs[0]
    name = f"the {limit} of the {leg.parts[leg.joints.index(joint)]} ({robot.joint_names[joint]})"
    if top <= walks:
        return f"none that is faster than its walk, for {name}"
    cause = "set by" if share > 1 else "as is usual for its size; the nearest limit is"
    return f"up to {top:.2f} m/s under gait.running, {cause} {name}"


def _stair_limits(robot: Robot, config: Config) -> Iterator[str]:
    highest, cause = fit_rise(robot, usual_defaults(robot)["terrain.max_rise"])
    if cause and config.terrain.max_rise >= highest:
        yield f"on stairs of more than {100 * highest * robot.leg_length:.0f} cm, {cause}"


def _speed_limits(robot: Robot, config: Config) -> Iterator[str]:
    """Name the joint behind a top speed that is well below the usual one, or is set too high."""
    defaults = usual_defaults(robot)
    for key, (motion, unit) in _MOTIONS.items():
        top, usual = getattr(config.planner, key), defaults[f"planner.{key}"]
        is_set = f"planner.{key}" in robot.settings
        if is_set or top < _TIGHT * usual:
            # Far beyond what the legs can do, a rehearsal says nothing about which joint gave out.
            tried = top if is_set else min(usual, _FASTER * top)
            stride = at_speed(Stride.of(config.gait), key, tried)
            findings = _merged(_loads(robot, stride, ""))
            cause = next(each for each in findings if each.side is not None or not each.joint)
            if cause.load > 1 and is_set:
                yield f"planner.{key} is set to {top:.2f} {unit}, at which {cause}"
            elif cause.load > 1:
                yield f"it {motion} at up to {top:.2f} {unit}; at {tried:.2f}, {cause}"
