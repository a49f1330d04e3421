from dataclasses import replace

import numpy as np
import pytest

from surefoot import Controller, InputError
from surefoot.plugins import make_plant
from surefoot.tools.runs.drive import Drive
from trial import Trial


def test_after_a_reset_the_controller_answers_as_a_new_one_does(robot):
    used, samples = Trial(robot), []
    used.controller.walk(0.4, 0, 0.2)
    for _ in range(700):
        used.tick()
        samples.append(used.last_sample)
    used.controller.tick(replace(used.last_sample, time=np.nan))
    assert used.controller.fault
    used.controller.reset()
    answers = []
    for controller in (used.controller, Controller(robot)):
        controller.walk(0.4, 0, 0.2)
        answers.append([controller.tick(sample).torque for sample in samples])
    np.testing.assert_allclose(*answers, atol=1e-4)


def test_a_reset_does_not_end_an_emergency_stop(robot):
    controller = Controller(robot)
    controller.emergency_stop()
    controller.reset()
    assert controller.fault == "emergency_stop"


def test_a_tick_tells_what_happened_and_that_a_repeat_was_ignored(robot):
    trial = Trial(robot)
    trial.controller.walk(0.4, 0, 0)
    trial.tick()
    status = trial.last_tick.gait_status
    trial.run_until(lambda: trial.last_tick.pattern, within=0.06)
    first, repeat = trial.last_tick, trial.controller.step(trial.last_sample)
    assert first.pattern.origin is status
    assert first.state.time == first.command.time == first.time
    assert (repeat.state, repeat.trace()) == (None, [])
    assert repeat.command is first.command


def test_python_takes_given_footsteps(robot):
    trial, half = Trial(robot), robot.stance_width / 2
    controller = trial.controller
    with pytest.raises(InputError, match="footstep 1: too far"):
        controller.follow_footsteps([("left", 0.2, half, 0), ("right", 2, -half, 0)])
    with pytest.raises(InputError, match='no side "hind"'):
        controller.follow_footsteps([("hind", 0.2, half, 0)])
    with pytest.raises(InputError, match="should be a list of such as"):
        controller.follow_footsteps([("left", 0.2, half)])
    controller.follow_footsteps([("left", 0.15, half, 0), ("Right", 0.3, -half, 0)])
    trial.run_until(lambda: controller.arrived, within=6)
    assert trial.truths[-1].feet[1].xy == pytest.approx(0.3 - 1j * half, abs=0.02)


def test_python_takes_walls_that_no_sensor_sees(robot):
    drive = Drive(robot, {"terrain.use_map": True}, 0)
    for unsound in ([True], [[0, -1]], [[np.nan]], [["no"]]):
        with pytest.raises(InputError, match="walls: should have two dimensions, and hold only"):
            drive.controller.avoid(unsound, 0.1)
    drive.controller.avoid(np.ones((2, 40)), 0.1, origin=(1.0, -2.0, 0.0))
    drive.controller.walk(0.4, 0, 0)
    assert drive.run(9, until=lambda: drive.controller.refusal)
    assert 0.2 < drive.position.real < 0.9


def test_a_plant_from_python_gives_clouds_and_takes_only_commands(robot):
    plant = make_plant(robot, 0.002, camera=True)
    controller = Controller(robot, config={"terrain.use_map": True})
    tick, cloud = controller.step(plant.sense()), plant.look()
    controller.see(cloud.time, cloud.points, cloud.link)
    with pytest.raises(InputError, match="should be a JointCommand, not Tick"):
        plant.command(tick)
    with pytest.raises(InputError, match=r"should be a surefoot\.Sensors"):
        controller.step(0.002)
    plant.step(plant.period)
    assert abs(np.nanmedian(controller.step(plant.sense()).terrain.heights)) < 0.01
