"""`surefoot bench fleet`."""

import os
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from surefoot.cli import EXIT_FAILED, tell
from surefoot.cli.shared import settings
from surefoot.cli.sweep import sweep
from surefoot.cli.table import table
from surefoot.core.errors import InputError
from surefoot.core.parameters import configure
from surefoot.robot.description.robot_file import locate
from surefoot.sim.assembly import check_parameters, require_engine
from surefoot.tools.porting.trial import Result, try_robot
from surefoot.tools.runs.setup import RunConfig

MAX_ROBOTS = 1000
_COLUMNS = {
    "robot": ("robot", "s"),
    "kg": ("mass", ".1f"),
    "hip m": ("hip_height", ".2f"),
    "joints": ("joints", "d"),
    "import s": ("import_time", ".1f"),
    "commanded m/s": ("ordered_speed", ".2f"),
    "true m/s": ("speed", ".2f"),
    "180° s": ("turn_time", ".0f"),
    "result": ("result", "s"),
}


def main(arguments: Namespace) -> int:
    sources = list(dict.fromkeys(source for path in arguments.paths for source in _robots(path)))
    if len(sources) > MAX_ROBOTS:
        raise InputError(f"found {len(sources)} robots; the limit is {MAX_ROBOTS}")
    sim = configure(RunConfig, given := settings(arguments), "--set").sim
    check_parameters(sim)
    require_engine(sim)
    tasks = [(source, arguments.duration, arguments.seed, given) for source in sources]
    results = sweep(try_robot, tasks, arguments.jobs)
    passed = sum(not result.failure for result in results)
    robots = [asdict(r) | {"passed": not r.failure, "failure": r.failure or None} for r in results]
    summary = {"passed": passed, "total": len(results), "robots": robots}
    tell(arguments, summary, _table(results), f"{passed} of {len(results)} passed")
    return 0 if passed == len(results) else EXIT_FAILED


def _robots(path: str) -> list[str]:
    """Return a robot, or all that a folder holds at any depth."""
    if not Path(path).is_dir():
        if not locate(path).exists():
            raise InputError(f"{path}: no such file")
        return [path]
    files = sorted(map(str, Path(path).rglob("*.*")))
    if found := [file for file in files if file.casefold().endswith((".urdf", ".urdf.xacro"))]:
        return found
    raise InputError(f"{path}: holds no .urdf or .urdf.xacro file")


def _table(results: list[Result]) -> str:
    rows = []
    for label, result in zip(_labels([result.source for result in results]), results, strict=True):
        verdict = "; ".join([result.failure, *result.check_up[:1]]) if result.failure else "passed"
        rows.append(asdict(result) | {"robot": label, "result": verdict})
    return table(_COLUMNS, rows)


def _labels(sources: list[str]) -> list[str]:
    """Name each by its file, and if that says too little, also by the folder that sets it apart."""
    paths = [Path(source).absolute() for source in sources]
    stems = [path.name.partition(".")[0] for path in paths]
    labels = []
    for path, stem in zip(paths, stems, strict=True):
        if stem in ("robot", "model") or stems.count(stem) > 1:
            shared = [os.path.commonpath([path, other]) for other in paths if other != path]
            own = path.relative_to(max(shared, key=len, default=path.parent.parent))
            stem = f"{own.parts[0]}/{stem}" if len(own.parts) > 1 else path.name
        labels.append(stem)
    return labels
