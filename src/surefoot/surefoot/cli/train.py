"""`surefoot train`."""

import math
import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from surefoot.cli import tell
from surefoot.cli.shared import new_folder, settings
from surefoot.core.errors import InputError, some
from surefoot.core.files import make_folder
from surefoot.core.parameters import flatten
from surefoot.io.topics import Throttle
from surefoot.robot.model.robot import Robot
from surefoot.tools.learning.checkpoint import FILE_NAME, Arrays, Progress, read
from surefoot.tools.learning.config import TrainingConfig
from surefoot.tools.learning.curves import pooled
from surefoot.tools.learning.training import FILES, Training
from surefoot.tools.learning.worlds import substeps

_RECENT = 10  # updates
_LINE_PERIOD = 30  # [s]


def main(arguments: Namespace) -> int:
    folder = arguments.resume or arguments.out or new_folder()
    robot, progress, arrays = (_resumed if arguments.resume else _begun)(arguments, folder)
    config = TrainingConfig.for_robot(robot, progress.settings, str(folder))
    note = f"training in {folder}; if stopped, go on with --resume"
    if progress.steps >= config.ppo.steps:
        note = f"{folder} has had all its steps; to train on, raise them with --set ppo.steps=N"
    print(f"surefoot: {note}", file=sys.stderr)
    with _display(progress, config) as refresh:
        jobs = arguments.jobs or len(os.sched_getaffinity(0))
        Training(robot, progress, folder, refresh).run(jobs, arrays)
    files = {name: folder / file for name, file in FILES.items()}
    lines = (f"{name:<12}{path}" for name, path in files.items())
    tell(arguments, _summary(robot, progress) | files, _describe(progress, config), *lines)
    return 0


@contextmanager
def _display(progress: Progress, config: TrainingConfig) -> Iterator[Callable[[], None]]:
    """Yield what brings a terminal's bar up to date, or now and then gives a file a line."""
    total, lines = config.ppo.steps, Throttle(_LINE_PERIOD)
    with tqdm(
        desc=_describe(progress, config),
        total=total,
        initial=min(progress.steps, total),
        bar_format="{desc} |{bar}| {elapsed}<{remaining}",
        miniters=0,
        leave=False,
        disable=not sys.stderr.isatty(),
    ) as bar:

        def refresh() -> None:
            bar.desc = _describe(progress, config)
            bar.update(min(progress.steps, total) - bar.n)
            if bar.disable and lines.due(time.monotonic()):
                print(bar.desc, file=sys.stderr)

        yield refresh


def _begun(arguments: Namespace, folder: Path) -> tuple[Robot, Progress, Arrays]:
    robot = Robot.load(arguments.robot or "reference")
    config = TrainingConfig.for_robot(robot, settings(arguments), "--set")
    substeps(config.environment)
    if (folder / FILE_NAME).exists():
        raise InputError(f"--out: {folder} holds a training; go on with --resume, or name another")
    if taken := [name for name in FILES.values() if (folder / name).exists()]:
        raise InputError(f"--out: {folder} already holds {some(taken)}; name another")
    make_folder(folder)
    every = flatten(config.model_dump())
    return robot, Progress(robot=robot.source, seed=arguments.seed or 0, settings=every), {}


def _resumed(arguments: Namespace, folder: Path) -> tuple[Robot, Progress, Arrays]:
    changes = settings(arguments)
    if arguments.robot or arguments.seed is not None or changes.keys() - {"ppo.steps"}:
        raise InputError("--resume: a training keeps its robot, seed and settings, but ppo.steps")
    progress, arrays = read(folder)
    robot = Robot.load(progress.robot)
    if changes:
        config = TrainingConfig.for_robot(robot, progress.settings | changes, "--set")
        progress.settings["ppo.steps"] = config.ppo.steps
    return robot, progress, arrays


def _describe(progress: Progress, config: TrainingConfig) -> str:
    if progress.updates:
        now = pooled(progress.updates[-_RECENT:])
        text = "PPO {steps:,} steps, level {level}"
        if not math.isnan(now["reward"]):  # an episode has ended
            text += ", reward {reward:.2f}/s, success {success:.0%}"
        return text.format(**now)
    if not progress.rounds:
        return "untrained"
    text = "imitation {round} of {rounds}, off by {error:.3f} rad, {falls_per_minute:.1f} falls/min"
    return text.format(**progress.rounds[-1], rounds=config.imitation.rounds)


def _summary(robot: Robot, progress: Progress) -> dict[str, object]:
    """What no episode has told yet is None."""
    now = pooled(progress.updates[-_RECENT:]) if progress.updates else {}
    told = {key: now.get(key, math.nan) for key in ("level", "reward", "success")}
    return {
        "robot": robot.name,
        "seed": progress.seed,
        "steps": progress.steps,
        **{key: None if math.isnan(value) else value for key, value in told.items()},
        "wall_time": (progress.updates or progress.rounds or [{}])[-1].get("wall_time"),
    }
