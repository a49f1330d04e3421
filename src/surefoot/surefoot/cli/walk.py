"""`surefoot walk`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields
from importlib import import_module
from typing import Any

from surefoot.cli import EXIT_FAILED, EXIT_INTERRUPTED
from surefoot.cli.shared import new_folder, settings
from surefoot.tools.playing.performance import Ways, perform
from surefoot.tools.playing.request import prepare
from surefoot.tools.porting.checkup import loads
from surefoot.tools.runs.metrics import failed
from surefoot.tools.runs.setup import Run


def main(arguments: Namespace) -> int:
    folder = arguments.out or new_folder()
    return play(arguments, lambda: prepare(vars(arguments), settings(arguments), folder))


def play(
    arguments: Namespace,
    make_run: Callable[[], Run],
    measure: Callable[[Run], dict[str, Any]] | None = None,
) -> int:
    """Play a run and tell of it, along with what `measure` finds in its log."""
    (ways := Ways(**{way.name: vars(arguments)[way.name] for way in fields(Ways)})).check()
    summary, files, failure = perform(run := make_run(), ways, measure)
    import_module("surefoot.cli.report").show(arguments, summary, files)
    if failed(summary) and (worst := loads(run.robot, run.config)[0]).load > 1:
        print(f"surefoot: {worst}; `surefoot import` gives the whole check-up", file=sys.stderr)
    if failure:
        raise failure
    if summary["interrupted"]:
        return EXIT_INTERRUPTED
    return EXIT_FAILED if failed(summary) else 0
