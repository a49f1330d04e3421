"""`surefoot import-policy`."""

import tempfile
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from surefoot.cli import tell
from surefoot.cli.shared import output_file
from surefoot.control.policy.imported import ImportedPolicy
from surefoot.control.policy.network import Network
from surefoot.core.errors import InputError, RunError
from surefoot.core.files import atomic
from surefoot.robot.model.robot import Robot
from surefoot.tools.bench.subject import Subject
from surefoot.tools.bench.transfer import Outcome, Trial, attempt
from surefoot.tools.porting.deploy import describe
from surefoot.tools.porting.policy import bundle

_TRIAL_TIME = 3.0  # [s]


def main(arguments: Namespace) -> int:
    source, output = arguments.network, output_file(arguments.output, ".onnx")
    if output.resolve() == source.resolve():
        raise InputError(f"{output}: is the network itself; name another file with -o")
    robot = Robot.load(arguments.robot)
    description = describe(arguments.deploy, robot, arguments.motors)
    content = bundle(source, description)
    ImportedPolicy(robot, 1 / description.rate, Network(content, str(source)))
    speed = min(robot.walking_speed, description.highest[0])
    outcome = None if arguments.no_trial else _try(content, robot, speed)
    with atomic(output) as partial:
        partial.write_bytes(content)
    summary = {
        "robot": robot.name,
        "joints": description.joints,
        "observations": description.size,
        "actions": len(description.driven),
        "rate": description.rate,
        "trial": outcome and asdict(outcome),
        "file": output,
    }
    sizes = f"{description.size} observations into {len(description.driven)} actions"
    lines = [f"{source.name} turns {sizes}, {description.rate:g} times a second."]
    if outcome:
        lines.append(f"Told to walk at {speed:.2f} m/s, {robot.name} made {outcome.speed:.2f}.")
    lines.append(f"Wrote {output}. Next: surefoot walk --robot {arguments.robot} --policy {output}")
    tell(arguments, summary, *lines)
    return 0


def _try(content: bytes, robot: Robot, speed: float) -> Outcome:
    """The YAML names no joint, so only a walk can show that their order is right."""
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        Path(file.name).write_bytes(content)
        subject = Subject(robot.source, {"control.policy": file.name})
        outcome = attempt(subject, Trial(speed), _TRIAL_TIME)
    if outcome.fell:
        raise RunError(
            f"in a trial walk, {outcome.failure}; if the motors are in another order than the "
            "robot's joints, name them with --motors. With --no-trial, the file is written anyway"
        )
    return outcome
