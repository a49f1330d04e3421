"""Feeding a log's sensors to the controller again."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot.control.loop import Loop
from surefoot.core.errors import InputError
from surefoot.core.signals import (
    Array,
    FootstepPlan,
    GaitStatus,
    Gesture,
    JointCommand,
    ManipulationCommand,
    Pattern,
    SafetyStatus,
    Sensors,
)
from surefoot.io.log.stream import LogStream
from surefoot.io.log.writer import LogWriter
from surefoot.io.topics import Tracer
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.tools.runs.scenario import Scenario

_SAME = 1e-9  # [torque limits]
_MEMORY = 2000  # commands that may await their logged twins


@dataclass
class Replayed:
    """Differences are the greatest, and the RMS, of the torques' [N·m]."""

    orders: str  # "scenario" or "patterns"
    ticks: int = 0
    compared: int = 0
    first_difference: float | None = None
    max_error: float = 0.0
    max_error_time: float | None = None
    joint: str | None = None
    rms_error: float = 0.0
    fault: str | None = None
    fault_reason: str | None = None


def replay(
    stream: LogStream, robot: Robot, settings: Mapping[str, Any], log: LogWriter | None
) -> Replayed:
    """The sensors are as logged whatever the controller does, so a difference tends to grow.

    A log that lacks the commands or the clouds gives the loop its plans and its mode instead.
    """
    header, scenario = stream.header, Scenario.model_validate(stream.header.scenario or {})
    planning = bool(header.scenario and not (header.ros or header.scripted))
    planning &= not (settings.get("terrain.use_map") or scenario.uses_the_floor)
    loop = Loop(robot, Config.for_robot(robot, settings), planning=planning)
    result = Replayed("scenario" if planning else "patterns")
    orders = deque(scenario.orders * planning)
    ours: dict[float, JointCommand] = {}
    switched = bool(loop.locomotion.policy or settings.get("control.behaviours"))
    followed = (Pattern, SafetyStatus) + (FootstepPlan, GaitStatus) * switched
    tracer, squares = Tracer(), 0.0
    kinds = Sensors, JointCommand, Gesture, ManipulationCommand
    for signal in stream.signals((*kinds, *followed * (not planning))):
        if isinstance(signal, Sensors):
            while orders and orders[0].time <= signal.time:
                orders.popleft().steer(loop.planner)
            tick = loop.tick(signal)
            ours[signal.time] = tick.command
            result.ticks += 1
            if len(ours) > _MEMORY:
                del ours[next(iter(ours))]
            if log:
                for each in (signal, tick.command, *filter(tracer.due, tick.trace())):
                    log.write(each, signal.time)
        elif not isinstance(signal, JointCommand):
            _hand_over(signal, loop)
        elif (twin := ours.pop(signal.time, None)) and not (signal.fault or twin.fault):
            springs = signal.stiffness * (twin.position - signal.position)
            squares += _note(result, abs(twin.torque - signal.torque + springs), signal.time, robot)
    if not result.ticks:
        raise InputError(f"{stream.path}: holds nothing on /sensors")
    result.rms_error = (squares / max(result.compared, 1)) ** 0.5
    safety = loop.supervisor.status
    result.fault, result.fault_reason = safety.fault.label or None, safety.reason or None
    return result


def _hand_over(
    signal: Gesture | ManipulationCommand | GaitStatus | SafetyStatus | Pattern | FootstepPlan,
    loop: Loop,
) -> None:
    with suppress(InputError):  # it was refused then as well, or the replay has strayed
        if isinstance(signal, Gesture):
            loop.locomotion.walking.whole_body.gestures.play(signal)
        elif isinstance(signal, ManipulationCommand):
            loop.manipulate(signal)
        elif isinstance(signal, GaitStatus):
            loop.locomotion.switch_to(signal.held_by or ("policy" if signal.learned else "walking"))
        elif isinstance(signal, SafetyStatus):
            loop.supervisor.adopt(signal)
        else:
            loop.locomotion.follow(signal)


def _note(result: Replayed, differences: Array, time: float, robot: Robot) -> float:
    """Return their mean square."""
    result.compared += 1
    if result.first_difference is None and (differences > _SAME * robot.torque_limits).any():
        result.first_difference = time
    if differences.max() > result.max_error:
        result.max_error, result.max_error_time = float(differences.max()), time
        result.joint = robot.joint_names[differences.argmax()]
    return float(np.mean(differences**2))
