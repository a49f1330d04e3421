"""Running the graph with one process a node, and leaving none behind."""

import copy
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Any

from ruamel.yaml import YAML

from surefoot.errors import InputError, RunError, install_hint
from surefoot.runs.setup import Run
from surefoot_ros import NODES
from surefoot_ros.network import private_network

_PR_SET_PDEATHSIG = 1
_GRACE = 5.0  # [s] for a node to close its files


def runner() -> Callable[[Run, Event], None]:
    """Return `run_graph`, once it is clear that ROS is there."""
    if not find_spec("rclpy"):
        raise InputError(f"--ros: ROS 2 is not sourced; source it or, {install_hint('ros')}")
    if not find_spec("surefoot_msgs"):
        raise InputError(
            "--ros: surefoot_msgs is not built; "
            "in the Surefoot checkout, run: pip install ./src/surefoot_msgs"
        )
    return run_graph


def run_graph(run: Run, interrupted: Event) -> None:
    """Wait until `sim_bridge` has played the scenario, any other node dies, or Ctrl-C."""
    with ExitStack() as stack:
        network = stack.enter_context(private_network())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="surefoot-")))
        parameters = _write_parameters(run, folder)
        environment = os.environ | network | {"ROS_LOG_DIR": str(folder)}
        domain = network["ROS_DOMAIN_ID"]
        print(f"starting {len(NODES)} nodes on localhost, ROS_DOMAIN_ID={domain}", file=sys.stderr)
        nodes: dict[str, subprocess.Popen[bytes]] = {}
        stack.callback(_end, nodes)
        for name in NODES:
            nodes[name] = _start(name, parameters, environment)
        while not interrupted.wait(0.05):
            for name, process in nodes.items():
                if (status := process.poll()) == 0 and name == "sim_bridge":
                    return
                if status is not None:
                    cause = signal.Signals(-status).name if status < 0 else f"status {status}"
                    raise RunError(f"the node {name} ended with {cause}")


def _write_parameters(run: Run, folder: Path) -> Path:
    def write(name: str, content: dict[str, Any]) -> Path:
        YAML().dump(content, folder / name)
        return folder / name

    source = run.scenario.robot
    robot = str(Path(source).resolve()) if Path(source).suffix else source
    scenario = write("scenario.yaml", run.scenario.model_dump(mode="json") | {"robot": robot})
    bridge = {"scenario": str(scenario), "log": str(run.log_path), "view": run.view}
    stage = {"robot": robot, **run.controller_settings}
    by_node = {name: bridge if name == "sim_bridge" else copy.deepcopy(stage) for name in NODES}
    return write("parameters.yaml", {k: {"ros__parameters": v} for k, v in by_node.items()})


def _start(name: str, parameters: Path, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
    """Start a node that Ctrl-C does not reach, and that the kernel ends if this process dies."""
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        [sys.executable, "-m", "surefoot_ros", name, "--ros-args", "--params-file", parameters],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=2,  # standard output is for the summary alone
        start_new_session=True,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
    )


def _end(nodes: "dict[str, subprocess.Popen[bytes]]") -> None:
    for process in nodes.values():
        process.terminate()
    for process in nodes.values():
        try:
            process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
