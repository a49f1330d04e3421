"""`surefoot optimize`."""

import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from surefoot.cli import EXIT_FAILED, tell
from surefoot.cli.shared import new_folder, settings
from surefoot.cli.table import table
from surefoot.core.errors import InputError
from surefoot.core.files import atomic, make_folder
from surefoot.core.signals import GRAVITY
from surefoot.robot.config import Config
from surefoot.robot.description.gait_file import FILE_NAME, MAX_GAITS, GaitFile, OptimalGait
from surefoot.robot.model.robot import Robot
from surefoot.tools.optimal.collocation import Collocation, Smoothness, Solution
from surefoot.tools.optimal.cycle import describe
from surefoot.tools.optimal.plots import animate, gait_figure
from surefoot.tools.optimal.reduction import reduce
from surefoot.tools.optimal.stages import optimize
from surefoot.tools.optimal.walker import HUMAN, Walker

_COLUMNS = {
    "m/s": ("speed", ".3g"),
    "objective": ("objective", ".4g"),
    "step s": ("step_time", ".3f"),
    "step m": ("step_length", ".3f"),
    "CoM m": ("com_height", ".3f"),
    "violation": ("violation", ".0e"),
}
_HUMAN_SPEED = 1.3  # [m/s]
_LIBRARY = np.linspace(0.2, 0.8, 7)  # shares of a robot's top speed


def main(arguments: Namespace) -> int:
    walker, usual = _walker(arguments)
    speeds = arguments.speed or usual
    if len(speeds) > MAX_GAITS:
        raise InputError(f"--speed: the limit is {MAX_GAITS} speeds")
    make_folder(folder := arguments.out or new_folder())
    started = time.process_time()
    with tqdm(bar_format="stage {n}: {desc} [{elapsed}]", leave=False, disable=None) as bar:

        def progress(stage: Solution, softness: float) -> None:
            result = f"objective {stage.objective:.4g}" if stage.converged else "not converged"
            bar.desc = f"{stage.speed:.2f} m/s, ground {1 - softness:.0%} hard, {result}"
            bar.update()

        problem = Collocation(walker, Smoothness(arguments.acceleration, arguments.jerk))
        solutions, missed = optimize(problem, speeds, progress)
    spent = time.process_time() - started
    gaits = [describe(problem.dynamics, each) for each in solutions]
    files = _write(folder, problem, gaits) if gaits else {}
    rows = [{key: getattr(gait, key) for key, _ in _COLUMNS.values()} for gait in gaits]
    highest = gaits[-1].speed if gaits else None
    result: dict[str, Any] = {"robot": walker.name, "converged": not missed}
    result |= {key: None if missed else rows[-1][key] for key, _ in _COLUMNS.values()}
    result |= {"highest_speed": highest, "missed": missed, "gaits": rows, "cpu_time": spent}
    lines = [table(_COLUMNS, rows), *(f"{k:<10}{path}" for k, path in files.items())]
    tell(arguments, result | files, *(lines if gaits else []))
    if missed:
        best = f"the highest speed that did is {highest:.3g} m/s" if highest else "nor at any other"
        where = ", ".join(f"{speed:g}" for speed in missed)
        print(f"surefoot: no gait converged at {where} m/s; {best}", file=sys.stderr)
    return EXIT_FAILED if missed else 0


def _walker(arguments: Namespace) -> tuple[Walker, list[float]]:
    """Return it with the speeds that it is given by default."""
    if arguments.robot.casefold() == HUMAN.name:
        if arguments.set:
            raise InputError(f"--set: {HUMAN.name} is the published problem, and has no settings")
        return HUMAN, [_HUMAN_SPEED]
    robot = Robot.load(arguments.robot)
    config = Config.for_robot(robot, settings(arguments), "--set")
    return reduce(robot, config), (_LIBRARY * config.planner.max_forward).round(2).tolist()


def _write(folder: Path, problem: Collocation, gaits: list[OptimalGait]) -> dict[str, Path]:
    walker = problem.walker
    files = {"file": FILE_NAME, "plot": "gait.png", "animation": "gait.gif"}
    paths = {name: folder / file for name, file in files.items()}
    mass = walker.weight / GRAVITY
    content = GaitFile(robot=walker.name, hip_height=walker.height, mass=mass, gaits=tuple(gaits))
    with atomic(paths["file"]) as partial:
        partial.write_text(content.model_dump_json(), encoding="utf-8")
    with atomic(paths["plot"]) as partial:
        gait_figure(walker, gaits).savefig(partial)
    animate(paths["animation"], walker, problem.dynamics, gaits[-1])
    return paths
