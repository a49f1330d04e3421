"""`surefoot bench policies`."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from surefoot.cli.bench import keep_and_tell, subjects
from surefoot.cli.sweep import sweep
from surefoot.cli.transfer import failures, outcome_table
from surefoot.core.errors import InputError
from surefoot.core.parameters import rooted
from surefoot.tools.bench.subject import Subject
from surefoot.tools.bench.transfer import Trial, attempt, trials

_OURS = "model-based"


def main(arguments: Namespace) -> int:
    arguments.robots = [arguments.robot]
    ((robot, subject),) = subjects(arguments, max(arguments.speed, default=0), "push").items()
    if subject.config.control.policy:
        raise InputError("control.policy: name the policies after the robot instead")
    rivals = {_OURS: subject} | _by_policy(subject, arguments.policies)
    walks = {f"{speed:g} m/s": Trial(speed) for speed in arguments.speed} or trials(subject)
    tasks = [
        (each, walk, arguments.duration) for each in rivals.values() for walk in walks.values()
    ]
    results = iter(sweep(attempt, tasks, arguments.jobs, arguments.scheduler))
    outcomes = {name: {walk: next(results) for walk in walks} for name in rivals}
    found = {name: {walk: asdict(it) for walk, it in own.items()} for name, own in outcomes.items()}
    lines = [outcome_table(robot, walks, outcomes), *failures(outcomes)]
    keep_and_tell(arguments, {"robot": robot, "controllers": found}, lines)
    return 0


def _by_policy(subject: Subject, policies: list[str]) -> dict[str, Subject]:
    """Check each before any trial. It goes by its file's name, unless another has the same."""
    names, found = [Path(policy).name for policy in policies], {}
    for policy, name in zip(policies, names, strict=True):
        settings = {**subject.settings, **rooted({"control.policy": policy}, Path())}
        found[name if names.count(name) == 1 else policy] = own = replace(
            subject, settings=settings
        )
        _ = own.config
    return found
