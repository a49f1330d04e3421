"""`surefoot walk` as a function: `surefoot.simulate`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.parameters import flatten
from surefoot.core.plugin_loader import by_name
from surefoot.io.log.arrays import Log, read_log
from surefoot.robot.model.robot import Robot
from surefoot.tools.playing.performance import Ways, perform
from surefoot.tools.playing.request import prepare, settings_of

File: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Simulation:
    """A run that is over. `summary` is what `walk --json` prints. A fall is told there."""

    _PUBLIC = "summary", "log"

    summary: dict[str, Any]

    @cached_property
    def log(self) -> Log:
        """Its log as `read_log` gives it, even if no file was kept."""
        return read_log(self.summary["log"])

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
    scene: File | None = None,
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
) -> Simulation:
    """Walk a simulated robot, with the flags of `surefoot walk`. With no `out`, it leaves no file.

    `push` is one (time, forward, leftward) or several, and `set` is a dictionary of parameters.
    """
    ways = Ways(
        ros=ros,
        composed=composed,
        view=view,
        web=web,
        port=port,
        video=Path(video) if video else None,
    )
    ways.check()
    if not isinstance(set or {}, Mapping):
        raise InputError('set: should be a dictionary, such as {"gait.step_time": 0.5}')
    flags = {
        "robot": robot.source if isinstance(robot, Robot) else robot and str(robot),
        "scene": scene and str(scene),
        **{
            "velocity": _plain(velocity),
            "goal": _plain(goal),
            "push": _pushes(push),
            "duration": duration,
        },
        **{"scenario": scenario, "seed": _plain(seed), "view": view},
    }
    given = {"sim": sim, "model": model, "gait": gait, "policy": policy}
    settings = settings_of(given, {key: _plain(it) for key, it in flatten(set or {}).items()})
    with nullcontext(out) if out else tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        run = prepare(flags, settings, Path(folder))
        if (ros or composed) and by_name(settings) != settings:
            raise InputError("the nodes run in other processes; name a class as module:Class")
        summary, files, failure = perform(run, ways, report=bool(out))
        if failure or summary["interrupted"]:
            raise failure or KeyboardInterrupt
        simulation = Simulation(summary | {name: str(file) for name, file in files.items()})
        if not out:
            _ = simulation.log
            simulation.summary.update(log=None, report=None)
    return simulation


def _plain(value: Any) -> Any:
    """A sweep takes its values from NumPy."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _pushes(push: Any) -> list[list[float]]:
    try:
        pushes = np.atleast_2d(np.array(() if push is None else push, float))
    except (TypeError, ValueError):
        pushes = np.zeros((1, 1))
    if pushes.size and pushes.shape[1:] != (3,):
        raise InputError("push: should be (time, forward, leftward), or a list of such")
    return pushes.tolist() if pushes.size else []
