"""`surefoot walk` as a function: `surefoot.simulate`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from surefoot.core.errors import InputError, RunError
from surefoot.core.parameters import flatten
from surefoot.core.plugin_loader import by_name
from surefoot.io.log.arrays import Log, read_log
from surefoot.robot.model.robot import Robot
from surefoot.tools.playing.performance import Ways, check_video, perform
from surefoot.tools.playing.request import prepare, settings_of
from surefoot.tools.runs.script import Steps

File: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Simulation:
    """A run that is over. `summary` is what `walk --json` prints, and tells of any fall.

    `log` is as `read_log` gives it, even if no file was kept.
    """

    summary: dict[str, Any]
    log: Log

    def __repr__(self) -> str:
        told = {key: self.summary[key] for key in ("robot", "duration", "steps", "fell", "arrived")}
        return f"<Simulation {told}>"


def simulate(
    robot: File | Robot | None = None,
    *,
    velocity: Sequence[float] | None = None,
    goal: Sequence[float] | None = None,
    duration: float | None = None,
    push: Sequence[float] | Sequence[Sequence[float]] = (),
    scene: File | Mapping[str, Any] | None = None,
    scenario: File | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    sim: str | None = None,
    model: File | None = None,
    gait: File | None = None,
    policy: File | type | None = None,
    ros: bool = False,
    composed: bool = False,
    view: bool = False,
    web: bool = False,
    port: int | None = None,
    video: File | None = None,
    out: File | None = None,
    script: Callable[[Any], Steps] | None = None,
) -> Simulation:
    """Walk a simulated robot, with the flags of `surefoot walk`. With no `out`, it leaves no file.

    `push` is one (time, forward, leftward) or several, and `set` is a dictionary of parameters.
    A `scene` may be a dictionary too. A `script` is a generator function that takes the
    `Controller`. It yields the seconds to wait, a function to wait for, or None for one tick.
    """
    (ways := Ways(ros=ros, composed=composed, view=view, web=web, port=port)).check()
    if not isinstance(set or {}, Mapping):
        raise InputError('set: should be a dictionary, such as {"gait.step_time": 0.5}')
    if script and (ros or composed or not callable(script)):
        raise InputError("script: should be a function, in a run with no ROS; there use Commander")
    flags = {
        "robot": robot.source if isinstance(robot, Robot) else robot and str(robot),
        "velocity": _three(velocity, "velocity: should be (vx, vy, yaw rate)"),
        "goal": _three(goal, "goal: should be (x, y, yaw)"),
        "duration": _plain(duration),
        "push": _pushes(push),
        "scene": dict(scene) if isinstance(scene, Mapping) else scene and str(scene),
        "script": script,
        "scenario": scenario,
        "seed": _plain(seed),
        "view": view,
    }
    given = {"sim": sim, "model": model, "gait": gait, "policy": policy}
    settings = settings_of(given, {key: _plain(it) for key, it in flatten(set or {}).items()})
    if (ros or composed) and by_name(settings) != settings:
        raise InputError("the nodes run in other processes; name a class as module:Class")
    with nullcontext(out) if out else tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        run = prepare(flags, settings, Path(folder), "set")
        if video:
            check_video(Path(video), run)
        summary, files, failure = perform(run, ways, report=bool(out))
        if failure or summary["interrupted"]:
            raise failure or KeyboardInterrupt
        summary |= {name: str(files[name]) if out else None for name in ("log", "report")}
        if video:
            _film(run.log_path, summary.setdefault("video", str(video)))
        return Simulation(summary, read_log(run.log_path))


def _film(log: Path, video: str) -> None:
    """MuJoCo chooses its OpenGL as it is imported, so that takes a process of its own."""
    command = [sys.executable, "-m", "surefoot", "view", str(log), f"--video={video}"]
    if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        raise RunError(["", *done.stderr.splitlines()][-1].removeprefix("surefoot: "))


def _plain(value: Any) -> Any:
    """Return it as a file would hold it. A sweep takes its values from NumPy."""
    if isinstance(value, tuple):
        return list(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _three(values: Any, complaint: str) -> list[float] | None:
    if values is None:
        return None
    try:
        first, second, third = map(float, values)
    except (TypeError, ValueError):
        raise InputError(complaint) from None
    return [first, second, third]


def _pushes(push: Any) -> list[Any]:
    complaint = "push: should be (time, forward, leftward), or a list of such"
    if not isinstance(pushes := _plain(push) or [], Sequence):
        raise InputError(complaint)
    several = all(np.ndim(each) for each in pushes)
    return [_three(each, complaint) for each in (pushes if several else [pushes])]
