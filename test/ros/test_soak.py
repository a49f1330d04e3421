"""Two hours of random commands over ROS 2: one in lockstep, and one free-running in the field."""

import cmath
import os
import random
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from geometry_msgs.msg import Twist

from graphs import UNHURRIED, attached, new_namespace, restarted, running, time_of
from surefoot.core.parameters import bounds, declarations, flatten
from surefoot.io.topics import Throttle
from surefoot_ros import CommandError
from surefoot_ros.conversions import to_twist

DURATION = float(os.environ.get("SOAK_SECONDS", 3600))
HARDEST_PUSH = 0.4  # [m/s]
OWNERS = {
    "planner": "footstep_planner",
    "pattern": "pattern_generator",
    "balance": "balance_controller",
    "whole_body": "whole_body_controller",
}
CHOICES = {
    "balance.law": ("lqr", "pid"),
    "balance.cross_over": (True, False),
    "pattern.generator": ("mpc", "dcm", "preview"),
    "whole_body.solver": ("daqp", "quadprog"),
}


def own_memory(process):
    """Return it in MB, without the libraries' pages, which the kernel may drop at any time."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


class Monkey:
    def __init__(self, robot, probe, publish, config):
        self.robot, self.probe, self.publish = robot, probe, publish
        self.rng, self.config, self.velocity = random.Random(0), config, None
        self.repeats = Throttle(0.05)
        self.numbers = {
            name: field
            for name, field in declarations(type(config)).items()
            if name.partition(".")[0] in OWNERS and field.annotation is float
        }

    def command(self):
        rng, limits, self.velocity = self.rng, self.config.planner, None
        if (draw := rng.random()) < 0.1:
            self.velocity = to_twist(0, 0, 0)
        elif draw < 0.25:
            goal = rng.uniform(-2, 2), rng.uniform(-2, 2), rng.uniform(-3, 3)
            self.robot.go_to(*goal, frame="base_footprint", wait=False)
        elif draw < 0.3:
            steps = [("left", 0.2, 0.1, 0), ("right", 0.4, -0.1, 0)]
            self.robot.follow_footsteps(steps, frame="base_footprint", wait=False)
        else:
            tops = limits.max_forward, limits.max_sideways, limits.max_yaw_rate
            shares = [rng.uniform(least, 1) * (rng.random() < 0.7) for least in (-0.4, -1, -1)]
            self.velocity = to_twist(*np.multiply(tops, shares))

    def push(self):
        change = cmath.rect(self.rng.uniform(0, HARDEST_PUSH), self.rng.uniform(0, cmath.tau))
        self.robot.push(change.real, change.imag)

    def tune(self):
        """A number goes to within a quarter of its default, but a top speed not above it."""
        if self.rng.random() < 0.3:
            name = self.rng.choice(list(CHOICES))
            value = self.rng.choice(CHOICES[name])
        else:
            name = self.rng.choice(list(self.numbers))
            factor = self.rng.uniform(0.75, 1 if name.startswith("planner.max") else 1.25)
            usual = flatten(self.config.model_dump())[name]
            value = float(np.clip(usual * factor, *bounds(self.numbers[name])))
        print(name, value)
        assert self.probe.set(OWNERS[name.partition(".")[0]], name, value).successful

    def repeat_velocity(self):
        if self.velocity and self.repeats.due(time.monotonic()):
            self.publish(self.velocity)

    def weights(self):
        return {self.command: 3, self.push: 1, self.tune: 2}

    def act(self):
        """Do one thing, and return the true state a while later."""
        (action,) = self.rng.choices(*zip(*self.weights().items(), strict=True))
        action()
        truth = self.probe.after(self.rng.uniform(0.5, 3), self.repeat_velocity)
        print(f"{time_of(truth):.1f} s: {action.__name__}", flush=True)
        return truth


class FieldMonkey(Monkey):
    """It also moves the hands, stalls the nodes' processes, and knocks the robot over."""

    def __init__(self, nodes, *others):
        super().__init__(*others)
        self.nodes, self.counts, self.toppled = nodes, Counter(), False

    def weights(self):
        return {self.command: 15, self.push: 5, self.reach: 8, self.stall: 3, self.topple: 1}

    def reach(self):
        side, left = self.rng.choice([("left", 1), ("right", -1)])
        if self.rng.random() < 0.3:
            self.robot.release_hand(side)
        else:
            x, y, z = (self.rng.uniform(*span) for span in ((0, 0.6), (0, 0.6), (-0.2, 0.6)))
            self.robot.move_hand(side, (x, left * y, z), frame="base")

    def stall(self):
        (node := self.rng.choice(self.nodes)).suspend()
        time.sleep(self.rng.uniform(0.02, 0.1))
        node.resume()

    def topple(self):
        change, self.toppled = cmath.rect(3.5, self.rng.uniform(0, cmath.tau)), True
        self.robot.push(change.real, change.imag)
        self.probe.after(2)

    def recover(self):
        """After a fault, have the robot get up. Only if it cannot is the simulation reset."""
        print(self.robot.fault_reason)
        self.counts["toppled" if self.toppled else self.robot.fault] += 1
        self.velocity, self.toppled = None, False
        self.probe.after(4)
        try:
            self.robot.get_up()
        except CommandError as error:
            print(error)
            self.counts["reset"] += 1
            restarted(self.robot)


@contextmanager
def soaking(log_folder, *flags):
    """Yield the nodes' processes, a commander, a probe, and what publishes a velocity."""
    namespace = new_namespace()
    flags = "--namespace", namespace, "--record", log_folder, *flags
    with (
        running("-m", "surefoot", "sim", *flags) as command,
        attached(namespace) as (robot, probe),
        probe.speaking(Twist, "cmd_vel") as publish,
    ):
        robot.wait_until_standing()
        yield (nodes := command.children(recursive=True)), robot, probe, publish
    assert not psutil.wait_procs(nodes, timeout=0)[1]


def expect_flat(memory):
    growth = np.subtract(memory[-1], memory[len(memory) // 10])
    print("MB at the end:", np.round(memory[-1]), "and since the first tenth:", growth.round(1))
    assert growth.max() < 10


@pytest.mark.sweep
def test_an_hour_in_the_field_with_falls_neither_fills_the_memory_nor_leaves_anything(
    config, tmp_path
):
    memory = []
    flags = "--composed", "--set=sim.preset=field", "--set=pace.lockstep=false"
    with soaking(tmp_path, *flags) as (nodes, robot, probe, publish):
        monkey, end = FieldMonkey(nodes, robot, probe, publish, config), time.monotonic() + DURATION
        while time.monotonic() < end:
            with suppress(CommandError):  # it may be falling just now
                monkey.act()
            if robot.fault:
                monkey.recover()
            memory.append(list(map(own_memory, nodes)))
        mapped = {Path(it.path) for node in nodes for it in node.memory_maps()}
        shared = [path for path in mapped if path.match("/dev/shm/*fast*")]  # of Fast DDS
    print(counts := monkey.counts)
    assert not list(filter(Path.exists, shared))
    expect_flat(memory)
    assert counts["reset"] <= 0.1 * counts["toppled"] > 0


@pytest.mark.sweep
def test_an_hour_neither_fells_the_robot_nor_fills_the_memory_nor_leaves_a_process(
    config, tmp_path
):
    memory = []
    flags = [f"--set={name}={value}" for name, value in UNHURRIED.items()]
    with soaking(tmp_path, *flags) as (nodes, robot, probe, publish):
        monkey = Monkey(robot, probe, publish, config)
        while time_of(truth := monkey.act()) < DURATION:
            assert not truth.fallen
            assert not robot.fault
            memory.append(list(map(own_memory, nodes)))
        robot.stop()
        assert not probe.truth().fallen
    expect_flat(memory)
