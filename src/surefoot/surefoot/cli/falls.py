"""`surefoot bench falls`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from surefoot.cli import EXIT_FAILED
from surefoot.cli.bench import keep_and_tell, subjects
from surefoot.cli.sweep import sweep
from surefoot.planning.recovery.file import motions_of
from surefoot.tools.bench.recovery import Landing, Outcome, attempt, endure, limp_landing
from surefoot.tools.bench.subject import Subject


def main(arguments: Namespace) -> int:
    arguments.set = ["sim.preset=field", *arguments.set]
    robots = subjects(arguments, 0.0, "push")
    for subject in robots.values():
        motions_of(subject.robot, subject.config.recovery.motions)
    summary = {name: _measure(subject, arguments) for name, subject in robots.items()}
    lines = [line for name, it in summary.items() for line in (name, *_lines(it))]
    keep_and_tell(arguments, {"robots": summary}, lines)
    return EXIT_FAILED if any(it["failures"] for it in summary.values()) else 0


def _measure(subject: Subject, arguments: Namespace) -> dict[str, Any]:
    spread = arguments.jobs, arguments.scheduler
    if arguments.minutes:
        [(falls, failure)] = sweep(endure, [(subject, arguments.minutes)], *spread)
        failures = [{"seed": subject.seed, "failure": failure}] * bool(failure)
        return {"falls": falls, "got_up": falls - len(failures), "failures": failures}
    seeds = range(arguments.seed, arguments.seed + arguments.seeds)
    tasks = [(subject, seed) for seed in seeds]
    outcomes: list[Outcome] = sweep(attempt, tasks, *spread)
    good = [each for each in outcomes if not each.failure]
    pairs = zip(seeds, outcomes, strict=True)
    return {
        "falls": len(seeds),
        "got_up": len(good),
        "failures": [{"seed": seed, "failure": it.failure} for seed, it in pairs if it.failure],
        "at_first_try": sum(each.tries == 1 for each in good),
        "within_speed_limits": sum(each.speed <= 1 for each in good),
        **{key: _spread([getattr(it, key) for it in good]) for key in ("time", "speed", "drift")},
        "braced": _landings([each.landing for each in outcomes]),
        "limp": _landings(sweep(limp_landing, tasks, *spread)),
    }


def _spread(values: list[float]) -> dict[str, float] | None:
    return {"median": float(np.median(values)), "most": max(values)} if values else None


def _landings(landings: list[Landing]) -> dict[str, float | None]:
    force = float(np.mean([each.force for each in landings]))
    touches = sum(each.head_touched for each in landings)
    return {"force": None if np.isnan(force) else force, "head_touches": touches}


def _lines(it: dict[str, Any]) -> Iterator[str]:
    yield f"  got up from {it['got_up']} of {it['falls']} falls"
    yield from (f"    seed {each['seed']}: {each['failure']}" for each in it["failures"])
    if it.get("time"):
        first, within = it["at_first_try"], it["within_speed_limits"]
        yield f"  {first} at the first try, and {within} within all speed limits"
        for key, words in (
            ("time", "time, s"),
            ("speed", "share of a speed limit"),
            ("drift", "odometry's error, m"),
        ):
            yield f"  {words:<24}median {it[key]['median']:.2f}, at most {it[key]['most']:.2f}"
    for kind in [kind for kind in ("braced", "limp") if kind in it]:
        force, touches = it[kind].values()
        peak = "" if force is None else f"a mean peak of {force:.2f} weights on head and trunk; "
        yield f"  {kind:<8}{peak}the head touched in {touches}"
