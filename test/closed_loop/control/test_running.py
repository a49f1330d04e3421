"""Running, judged by the simulator's true state."""

import cmath
import logging

import numpy as np
import pytest

from morphs import Morph
from surefoot.core.signals import Phase
from surefoot.robot.config import Config
from surefoot.sim.scenes.scene import SceneFile
from surefoot.tools.bench.speed import walk_at
from surefoot.tools.bench.subject import Subject
from surefoot.tools.porting.checkup import run_limit
from surefoot.tools.runs.drive import Drive
from trial import load

RUNNING = {"gait.running": True}


def running(name="reference", speed=2.0, settings=None, seed=0, scene="flat"):
    """Return a robot that has reached this speed."""
    drive = Drive(load(name), RUNNING | (settings or {}), seed, scene)
    drive.controller.walk(speed, 0, 0)
    drive.run(2.3 + 1.1 * speed)
    return drive


def watch(drive, duration):
    """Return the true speed, and the share of the time with no foot on the ground."""
    start, forces = drive.position, []
    drive.run(duration, lambda: forces.append(max(drive.truth.foot_forces)), ticks=2)
    return abs(drive.position - start) / duration, np.mean(np.array(forces) < 1)


@pytest.mark.parametrize(("name", "speed"), [("reference", 3.05), ("g1", 2.55)])
def test_it_runs_through_pushes_and_stops(name, speed):
    drive = running(name, speed)
    drive.run(1)
    pace, flight = watch(drive, 1.8)
    assert pace == pytest.approx(speed, rel=0.04)
    assert flight > 0.2
    for direction in (1j, 1, -1j, -1):
        drive.sim.push(0.6 * direction.real, 0.6 * direction.imag)
        drive.run(1.7)
    assert drive.stop_and_stand()


def test_without_the_parameter_it_only_walks(robot):
    drive = Drive(robot, {}, 0)
    drive.controller.walk(2.5, 0, 0)
    drive.run(3)
    pace, flight = watch(drive, 1)
    assert pace < drive.config.planner.max_forward
    assert flight < 0.02


def test_a_goal_is_walked_at_any_pace():
    drive = Drive(load("g1"), RUNNING | {"planner.cruise": 1}, 0)
    drive.controller.go_to(20, 0, 0)
    drive.run(3)
    pace, flight = watch(drive, 1.5)
    assert pace > 1
    assert flight < 0.02


def test_a_run_becomes_a_fast_walk_and_a_run_again():
    drive = running(speed=1.8)
    drive.controller.walk(1.1, 0, 0)
    drive.run(4)
    assert watch(drive, 1.9) == (pytest.approx(1.1, rel=0.06), pytest.approx(0, abs=0.01))
    drive.controller.walk(1.8, 0, 0)
    drive.run(2.5)
    assert watch(drive, 1)[1] > 0.2


def test_it_turns_as_it_runs():
    drive = running(speed=1.8)
    drive.controller.walk(1.8, 0, 0.4)
    drive.run(2.5)
    before = drive.turned
    assert watch(drive, 2.4)[1] > 0.2
    assert (drive.turned - before) / 2.4 == pytest.approx(0.4, rel=0.15)


def test_with_no_more_plans_a_run_ends_in_a_stand():
    drive = running(speed=2.5)
    drive.controller._loop._plans = False
    assert drive.run(9, lambda: drive.controller.mode == "standing")
    drive.run(1.5)
    assert min(drive.truth.foot_forces) > 0.3 * drive.robot.weight


def test_a_posture_brings_it_down_to_a_walk_and_the_reason_is_told(caplog):
    drive = running(speed=1.8)
    with caplog.at_level(logging.WARNING):
        drive.controller.set_posture(height=-0.05)
        drive.run(4)
    assert watch(drive, 1)[1] < 0.02
    assert caplog.text.count("the run is slowed: the posture or the hands") == 1


def test_on_a_map_it_walks_and_stops_before_a_wall(caplog):
    wall = SceneFile(boxes=[{"center": (6, 0), "size": (0.2, 6), "height": 1.5}])
    drive, phases = Drive(load("reference"), RUNNING, 0, wall), set()
    drive.watch = lambda _, tick: phases.add(tick.gait_status and tick.gait_status.phase)
    drive.controller.walk(3, 0, 0)
    with caplog.at_level(logging.WARNING):
        assert drive.run(25, lambda: bool(drive.controller.refusal))
    assert Phase.FLIGHT not in phases
    assert "a map does not reach" in caplog.text
    assert 4.5 < drive.position.real < 5.9
    assert not drive.truth.bumps


@pytest.mark.parametrize("flaw", [{"sim.friction": 0.3}, {"sim.friction": 0.4}], ids=str)
def test_a_run_on_slippery_ground_is_slowed(flaw, caplog):
    with caplog.at_level(logging.WARNING):
        drive = running(speed=3.1, settings=flaw)
        drive.run(4)
    assert 0.8 < watch(drive, 1.5)[0] < 2.9
    assert "the run is slowed" in caplog.text
    assert drive.stop_and_stand()


def test_a_runner_on_a_rope_is_hoisted_and_has_not_fallen():
    drive = running(speed=1.5, settings={"sim.gantry_speed": 0.5})
    drive.sim.hoist()
    assert drive.run_until(3, lambda: drive.controller.fault)
    assert drive.controller.fault == "hoisted"


def test_weak_knees_allow_no_run_and_the_check_up_names_them(tmp_path):
    weak = Morph().limited("_knee", effort=130).load(tmp_path)
    config = Config.for_robot(weak, RUNNING)
    assert config.top_speed == config.planner.max_forward
    assert run_limit(weak, config).startswith("none")
    assert "torque of the knee (l_knee)" in run_limit(weak, config)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "speed"), [("reference", 3.0), ("g1", 2.5)])
@pytest.mark.parametrize("world", [{"sim.preset": "field"}, {"sim.plant": "pybullet"}], ids=str)
def test_the_speed_holds_in_other_worlds(name, speed, world):
    drive = running(name, speed, world)
    drive.run(4)  # soft soles may first pass for uneven ground
    assert watch(drive, 4)[0] > 0.85 * speed
    assert drive.stop_and_stand()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "speed"), [("reference", 3.03), ("g1", 2.53)])
def test_a_minutes_run_keeps_within_the_joints_speeds(name, speed):
    load(name)
    run = walk_at(Subject(name, RUNNING), speed, duration=60)
    assert not run.failure
    assert run.speed > speed - 0.03
    assert run.flight > 0.2


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "speed"), [("reference", 3.0), ("g1", 2.5)])
@pytest.mark.parametrize("eighth", range(8))
def test_a_push_from_any_side_at_any_phase_is_caught(name, speed, eighth):
    drive, push = running(name, speed), cmath.rect(0.6, eighth * np.pi / 4)
    for _ in range(6):
        drive.sim.push(push.real, push.imag)
        drive.run(2.05)
    assert drive.stop_and_stand()
