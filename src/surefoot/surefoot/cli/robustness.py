"""`surefoot bench robustness`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from surefoot.cli.bench import named_sizes, show, subjects
from surefoot.cli.sweep import sweep
from surefoot.cli.table import table
from surefoot.core.errors import InputError, warn_once
from surefoot.sim.assembly import applies
from surefoot.sim.config import ENGINES, SimConfig
from surefoot.tools.bench.plots import robustness_figure
from surefoot.tools.bench.robustness import EFFECTS, Straight, Walk, random_mix
from surefoot.tools.runs.setup import run_config

_MIX_TIME = 30.0  # [s]
_WALKS = {
    "walked": ("count", "s"),
    "slowest m/s": ("slowest", ".2f"),
    "fastest": ("fastest", ".2f"),
}
_MARGINS = {"robot": ("robot", "s"), "effect": ("effect", "s"), "of": ("parameter", "s")}
_MARGINS |= {"size": ("size", "g"), **_WALKS, "otherwise": ("otherwise", "s")}
_MIXES = {"robot": ("robot", "s"), "mix": ("mix", "s"), "seeds": ("seeds", "d")}
_MIXES |= {"falls": ("falls", "d"), "legs touched": ("touched", "d")}
_MIXES |= {key: _WALKS[key] for key in ("slowest m/s", "fastest")}


def main(arguments: Namespace) -> int:
    sizes = named_sizes(
        EFFECTS if arguments.effects is None else arguments.effects, "effect", EFFECTS
    )
    if not (sizes or arguments.harsh or arguments.mixes):
        raise InputError("--effects: name at least one, or ask for --harsh or --mixes")
    robots, summary = subjects(arguments, arguments.speed), {}
    sim = next(iter(robots.values())).config.sim
    if arguments.effects is None and sim.plant in ENGINES:
        sizes = dict.fromkeys(_simulated(sim))
    for subject in robots.values():
        for effect, size in sizes.items():
            tried = EFFECTS[effect].settings(EFFECTS[effect].last if size is None else size)
            run_config(subject.robot, {**subject.settings, **tried}, f"--effects: {effect}")
        if arguments.harsh or arguments.mixes:
            run_config(subject.robot, {**subject.settings, "sim.preset": "harsh"}, "--set")
    for name, subject in robots.items():
        test = Straight(subject, arguments.speed, arguments.duration, arguments.told)
        long = Straight(subject, arguments.speed, _MIX_TIME, arguments.told)
        summary[name] = {"effects": _margins(test, sizes, arguments), **_mixes(long, arguments)}
    show(arguments, summary, _tables(summary), robustness_figure(summary) if sizes else None)
    return 0


def _simulated(sim: SimConfig) -> list[str]:
    """Return the effects that the plant can simulate, and warn of the others."""
    able = [name for name, effect in EFFECTS.items() if applies(sim, effect.key)]
    if others := [name for name in EFFECTS if name not in able]:
        warn_once(f"this plant does not simulate these effects: {', '.join(others)}")
    return able


def _margins(
    test: Straight, sizes: dict[str, float | None], arguments: Namespace
) -> dict[str, Any]:
    seeds = range(arguments.seed, arguments.seed + arguments.seeds)
    tasks = [(test, name, size, seeds) for name, size in sizes.items()]
    results = sweep(_try, tasks, arguments.jobs, arguments.scheduler) if tasks else []
    return {
        name: {
            "parameter": f"sim.{EFFECTS[name].key}",
            "size": size,
            "runs": list(map(asdict, walks)),
        }
        for name, (size, walks) in zip(sizes, results, strict=True)
    }


def _try(
    test: Straight, name: str, size: float | None, seeds: range
) -> tuple[float | None, list[Walk]]:
    if size is None:
        return test.seek_margin(EFFECTS[name], seeds)
    return size, [test.walk(EFFECTS[name].settings(size), seed) for seed in seeds]


def _mixes(test: Straight, arguments: Namespace) -> dict[str, Any]:
    first, results, sim = arguments.seed, {}, test.subject.config.sim

    def drawn(seed: int) -> dict[str, Any]:
        return {key: value for key, value in random_mix(seed).items() if applies(sim, key)}

    for mix, tasks in (
        ("harsh", [({"sim.preset": "harsh"}, first + k) for k in range(arguments.harsh)]),
        ("mixes", [(drawn(first + k), first + k) for k in range(arguments.mixes)]),
    ):
        if tasks:
            walks = sweep(test.walk, tasks, arguments.jobs, arguments.scheduler)
            falls = sum(walk.fell for walk in walks)
            results[mix] = {"falls": falls, "seeds": len(walks), "runs": list(map(asdict, walks))}
    return results


def _tables(summary: dict[str, dict[str, Any]]) -> str:
    margins, mixes = [], []
    for robot, results in summary.items():
        for name, effect in results["effects"].items():
            margins.append(effect | {"robot": robot, "effect": name} | _at_margin(effect))
        for name in (name for name in ("harsh", "mixes") if name in results):
            runs = results[name]["runs"]
            touched = sum(bool(run["leg_contacts"]) and not run["fell"] for run in runs)
            mixes.append(
                results[name] | _speeds(runs) | {"robot": robot, "mix": name, "touched": touched}
            )
    return "\n\n".join(table(*each) for each in ((_MARGINS, margins), (_MIXES, mixes)) if each[1])


def _at_margin(effect: dict[str, Any]) -> dict[str, Any]:
    """Bisection ends beside the margin, so its last flawed walk tells what lies just beyond."""
    runs = [run for run in effect["runs"] if run["settings"][effect["parameter"]] == effect["size"]]
    flaws = [run["failure"] for run in effect["runs"] if run["failure"]]
    own = sorted({run["failure"] for run in runs} - {None})
    return _speeds(runs) | {
        "count": f"{sum(not run['failure'] for run in runs)} of {len(runs)}",
        "otherwise": ", ".join(own) or (f"the next size: {flaws[-1]}" if flaws else None),
    }


def _speeds(runs: list[dict[str, Any]]) -> dict[str, float | None]:
    speeds = [run["speed"] for run in runs if not run["fell"]]
    return {"slowest": min(speeds, default=None), "fastest": max(speeds, default=None)}
