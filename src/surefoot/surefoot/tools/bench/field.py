"""Walks under random commands."""

import numpy as np

from surefoot.robot.sections.planning import PlannerConfig
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import Drive, FallError, quietly
from surefoot.tools.runs.scenario import Command

_HELD = 2.0, 5.0  # [s] the least and the most for which a command lasts
_STOPS, _TOP_SPEEDS = 0.15, 0.15  # shares of the commands


def random_commands(planner: PlannerConfig, duration: float, seed: int) -> list[Command]:
    """Each is a stop, the top speed straight ahead, or drawn evenly within each of the limits."""
    rng, time, commands = np.random.default_rng([seed, 7]), 0.0, []
    least = -planner.max_backward, -planner.max_sideways, -planner.max_yaw_rate
    most = planner.max_forward, planner.max_sideways, planner.max_yaw_rate
    while time < duration:
        kind, (vx, vy, yaw_rate) = rng.random(), np.trunc(1000 * rng.uniform(least, most)) / 1000
        velocity = (planner.max_forward, 0.0, 0.0) if kind < _TOP_SPEEDS else (vx, vy, yaw_rate)
        stop = kind > 1 - _STOPS
        commands.append(Command(time=time, velocity=None if stop else velocity, stop=stop))
        time = round(time + rng.uniform(*_HELD), 2)
    return commands


@quietly("surefoot.planning.footsteps")  # which tells of each command that it clamps or slows
def wander(subject: Subject, duration: float, seed: int) -> str | None:
    """Return how the robot fell, or None if it did not."""
    drive = Drive(subject.robot, subject.settings, seed)
    commands = random_commands(drive.config.planner, duration, seed)
    ends = [*(command.time for command in commands[1:]), duration]
    for command, end in zip(commands, ends, strict=True):
        command.give(drive.controller)
        try:
            drive.run(end - drive.sim.time)
        except FallError as error:
            order = "a stop"
            if command.velocity:
                order = "{:.2f} m/s, {:.2f} m/s, {:.2f} rad/s".format(*command.velocity)
            return f"{error} at {drive.sim.time:.1f} s, commanded {order} at {command.time:.1f} s"
    return None
