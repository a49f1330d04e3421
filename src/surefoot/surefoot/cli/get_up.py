"""`surefoot get-up`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from surefoot.cli import EXIT_FAILED, tell
from surefoot.core.errors import InputError
from surefoot.core.files import atomic, make_folder, refuse_log
from surefoot.planning.recovery.file import SUFFIX, path_beside
from surefoot.robot.description.robot_file import built_in_robots
from surefoot.robot.model.robot import Robot
from surefoot.tools.recovery.search import SIDES, Effort, Found, Search
from surefoot.tools.runs.workers import workers


def main(arguments: Namespace) -> int:
    robot = Robot.load(arguments.robot)
    built_in = robot.path in built_in_robots().values()
    output = arguments.output or (Path(robot.name + SUFFIX) if built_in else path_beside(robot))
    if output.suffix.casefold() != ".json" or output.is_dir():
        raise InputError(f"--output: {output} should be a .json file")
    make_folder(output.parent, "--output")
    refuse_log(output)
    effort, pace = Effort().times(arguments.effort), 0.2 if sys.stderr.isatty() else 30
    with (
        workers(arguments.jobs, effort.tasks) as pool,
        tqdm(
            desc="searching",
            total=effort.tasks,
            unit="task",
            leave=False,
            mininterval=pace,
            smoothing=0,
        ) as bar,
    ):

        def more(tasks: int) -> None:
            bar.total += tasks

        found = Search(robot.source, effort, arguments.seed, pool, bar.update, more).run()
    gets_up = any(found.success.values())
    if written := gets_up or not output.exists():  # an earlier search may have had more luck
        with atomic(output) as partial:
            partial.write_text(found.file.model_dump_json(exclude_none=True) + "\n", "utf-8")
    lines = [
        *_lines(found, effort.falls),
        f"Wrote {output}" if written else f"Kept the earlier {output}",
    ]
    if written and output.absolute() != path_beside(robot).absolute():
        lines.append(f"To use it, set recovery.motions={output}")
    summary = {
        "robot": robot.name,
        "success": found.success,
        "lies_down": bool(found.file.lie_down),
    }
    tell(arguments, summary | {"file": output if written else None}, *lines)
    return 0 if all(found.success.values()) else EXIT_FAILED


def _lines(found: Found, trials: int) -> Iterator[str]:
    for side in SIDES:
        if motions := found.file.starting_from(side):
            time, stands = motions[0].durations.sum(), round(trials * found.success[side])
            yield f"From its {side} it got up in {time:.1f} s, in {stands} of {trials} trials."
        else:
            yield f"Found no way up from its {side}. A greater --effort or another --seed may."
    if not found.file.lie_down:
        yield "Found no gentle way to lie down."
