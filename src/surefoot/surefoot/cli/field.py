"""`surefoot bench field`."""

from argparse import Namespace

from surefoot.cli import EXIT_FAILED
from surefoot.cli.bench import keep_and_tell, subjects
from surefoot.cli.sweep import sweep
from surefoot.tools.bench.field import wander


def main(arguments: Namespace) -> int:
    arguments.set = ["sim.preset=field", *arguments.set]
    robots, seeds = subjects(arguments), range(arguments.seed, arguments.seed + arguments.seeds)
    tasks = [(subject, arguments.duration, seed) for subject in robots.values() for seed in seeds]
    results = iter(sweep(wander, tasks, arguments.jobs, arguments.scheduler))
    summary, lines, status = {}, [], 0
    for name in robots:
        falls = {seed: failure for seed in seeds if (failure := next(results))}
        failures = [{"seed": seed, "failure": failure} for seed, failure in falls.items()]
        summary[name] = {"seeds": len(seeds), "falls": len(falls), "failures": failures}
        lines.append(f"{name}: fell in {len(falls)} of {len(seeds)} walks")
        lines += [f"  seed {seed}: {failure}" for seed, failure in falls.items()]
        status = EXIT_FAILED if falls else status
    keep_and_tell(arguments, {"duration": arguments.duration, "robots": summary}, lines)
    return status
