"""The executor for Humble, and how a process ends."""

import signal
import subprocess
import sys

import pytest

import missions
from command import PATIENCE
from graphs import STAGES, attached, new_namespace, running

LEAN = """
import surefoot_ros.executor as executors
from surefoot_ros.process import main
executors.make_executor = executors.LeanExecutor
main()
"""
STUCK = """
import ctypes, signal, threading
from surefoot_ros.deadline import Deadline

def save():
    input()
    print("saved")
    deadline.free.set()

deadline = Deadline()
signal.signal(signal.SIGINT, lambda *_: None)
deadline.free.clear()
threading.Thread(target=save).start()
print("ready", flush=True)
library, lock = ctypes.CDLL(None), ctypes.create_string_buffer(64)
for _ in range(2):  # a call into C that never returns, so that no handler of Python's runs
    library.pthread_mutex_lock(lock)
"""


@pytest.mark.essential
@pytest.mark.slow
def test_the_graph_walks_and_takes_goals_and_parameters_on_the_lean_executor():
    namespace = new_namespace()
    flags = ["--ros-args", "-r", f"__ns:=/{namespace}", "-p", "pace.real_time:=false"]
    flags += ["-p", f"pace.patience:={PATIENCE}"]
    with running("-c", LEAN, "sim_bridge", *STAGES, *flags), attached(namespace) as (robot, probe):
        missions.walk_to_a_goal(robot, probe)
        assert probe.set("balance_controller", "balance.law", "pid").successful
        probe.transit("pattern_generator", "deactivate", "activate")
        missions.cancel(robot, probe)


def test_a_stuck_process_ends_on_a_signal_but_only_once_it_has_saved():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", STUCK], **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            process.send_signal(signal.SIGINT)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(2.5)
            assert process.communicate("\n", PATIENCE)[0] == "saved\n"
            assert process.returncode == 0
        finally:
            process.kill()
