"""Gazebo's child process."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from command import wait_for
from surefoot.core.errors import RunError
from trial import simulator

PARENT = """
import os, surefoot, surefoot.plugins
robot = surefoot.Robot.load("reference")
plant = surefoot.plugins.make_plant(robot, 0.002, config={"sim.plant": "gazebo"})
plant.step(0.002)
print(plant.engine.process.child.pid, flush=True)
os.kill(os.getpid(), 9)
"""


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_gazebo_that_cannot_start_says_why_in_one_line(robot, tmp_path, monkeypatch):
    (modules := tmp_path / "lib/python3/site-packages/gz").mkdir(parents=True)
    for name in ("sim.so", "math.so"):
        (modules / name).touch()
    (python := tmp_path / "bin/python3").parent.mkdir()
    python.write_text("#!/bin/sh\necho banner\necho ImportError: libgz >&2\nexit 3")
    python.chmod(0o755)
    monkeypatch.setenv("SUREFOOT_GAZEBO", str(tmp_path))
    with pytest.raises(RunError, match=r"^Gazebo stopped \(exit status 3\).*: ImportError: libgz$"):
        simulator(robot, plant="gazebo")


@pytest.mark.gazebo
def test_it_keeps_to_loopback_and_its_death_is_told(robot):
    plant = simulator(robot, plant="gazebo")
    plant.step(0.01)
    child = psutil.Process(plant.engine.process.child.pid)
    network = Path(f"/proc/{child.pid}/net")
    sockets = [row.split() for row in (network / "tcp").read_text().splitlines()[1:]]
    held = {os.readlink(path) for path in Path(f"/proc/{child.pid}/fd").iterdir()}  # noqa: PTH115
    addresses = {row[1].split(":")[0] for row in sockets if f"socket:[{row[9]}]" in held}
    assert addresses == {"0100007F"}
    child.kill()
    with pytest.raises(RunError, match=r"^Gazebo stopped \(Killed\)"):
        plant.step(0.01)


@pytest.mark.gazebo
def test_it_ends_with_its_plant(robot):
    plant = simulator(robot, plant="gazebo")
    pid = plant.engine.process.child.pid
    del plant
    assert has_ended(pid)


@pytest.mark.gazebo
def test_it_ends_with_a_parent_that_is_killed_and_leaves_no_file(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    parent = subprocess.run([sys.executable, "-c", PARENT], capture_output=True, env=environment)
    assert not parent.stderr
    wait_for(lambda: has_ended(int(parent.stdout)))
    assert not list(tmp_path.iterdir())
