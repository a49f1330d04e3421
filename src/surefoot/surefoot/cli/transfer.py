"""`surefoot bench transfer`."""

from argparse import Namespace
from dataclasses import asdict

from surefoot.cli import EXIT_FAILED
from surefoot.cli.bench import keep_and_tell, subjects
from surefoot.cli.sweep import sweep
from surefoot.cli.table import table
from surefoot.core.errors import InputError
from surefoot.sim.assembly import require, require_engine
from surefoot.sim.config import SimConfig
from surefoot.tools.bench.transfer import WORLDS, Outcome, Trial, attempt, in_worlds, trials

Outcomes = dict[str, dict[str, Outcome]]  # by world, and then by walk


def main(arguments: Namespace) -> int:
    names = list(arguments.worlds or WORLDS)
    missing = {name: remedy for name in names if (remedy := _missing(name))}
    if arguments.worlds and missing:
        raise InputError(next(iter(missing.values())))
    robots = subjects(arguments)
    at_hand = [name for name in names if name not in missing]
    worlds = {name: in_worlds(subject, at_hand) for name, subject in robots.items()}
    walks = {name: trials(subject) for name, subject in robots.items()}
    for subject in (subject for name in robots for subject in worlds[name].values()):
        require(subject.config.sim, "push", "this benchmark")
    tasks = [
        (subject, trial, arguments.duration)
        for name in robots
        for subject in worlds[name].values()
        for trial in walks[name].values()
    ]
    results = sweep(attempt, tasks, arguments.jobs, arguments.scheduler)

    summary, lines, each = {}, [], iter(results)
    for name in robots:
        outcomes = {world: {walk: next(each) for walk in walks[name]} for world in worlds[name]}
        found = {w: {walk: asdict(o) for walk, o in own.items()} for w, own in outcomes.items()}
        falls = sum(outcome.fell for own in outcomes.values() for outcome in own.values())
        summary[name] = {"falls": falls, "worlds": found}
        lines += [outcome_table(name, walks[name], outcomes), *failures(outcomes)]
        lines.append(f"{name}: fell in {falls} of {len(outcomes) * len(walks[name])} walks")
    lines += [f"{world} was left out: {remedy}" for world, remedy in missing.items()]
    keep_and_tell(arguments, {"robots": summary, "missing": missing}, lines)
    return EXIT_FAILED if any(outcome.fell for outcome in results) else 0


def _missing(world: str) -> str:
    """Return how to install a world's engine, unless it is there."""
    try:
        require_engine(SimConfig(plant=WORLDS[world].get("sim.plant", "mujoco")))
    except InputError as error:
        return str(error)
    return ""


def outcome_table(robot: str, walks: dict[str, Trial], outcomes: Outcomes) -> str:
    columns = {f"{robot}'s walk": ("walk", "s"), "commanded": ("commanded", "s")}
    columns |= {world: (world, "s") for world in outcomes}
    rows = [
        {"walk": walk, "commanded": f"{trial.speed:.2f} {'rad/s' if trial.axis == 2 else 'm/s'}"}
        | {world: _cell(own[walk]) for world, own in outcomes.items()}
        for walk, trial in walks.items()
    ]
    return table(columns, rows)


def _cell(outcome: Outcome) -> str:
    if outcome.fell or outcome.speed is None:
        return "fell"
    if not outcome.ordered_speed:
        return "stood"
    return f"{outcome.speed:.2f} ({outcome.speed / outcome.ordered_speed:.0%})"


def failures(outcomes: Outcomes) -> list[str]:
    return [
        f"  {world}, {walk}: {outcome.failure}"
        for world, own in outcomes.items()
        for walk, outcome in own.items()
        if outcome.failure
    ]
