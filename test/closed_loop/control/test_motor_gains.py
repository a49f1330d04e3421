"""The springs and dampers that the controller gives to the motors."""

import mujoco
import numpy as np
import pytest

import surefoot
from surefoot.cli import main
from trial import REFERENCE_URDF, Trial, simulator

# Shares of the rotors' inertia, each with a period [s] for which a motor holds its torque.
MOTORS = (0, 0.002), (0.4, 0.002), (3, 0.002), (0.4, 0.005), (3, 0.005)


def growth(sim, configuration, stiffness, damping, rotors, period):
    """Return the spectral radius of a period, for a robot afloat with MuJoCo's mass matrix."""
    model, data, n = sim.model, sim.data, len(stiffness)
    data.qpos[7:], model.dof_armature[6:] = configuration[7:], rotors
    mujoco.mj_forward(model, data)
    inverse = np.zeros((model.nv, model.nv))
    mujoco.mj_solveM(model, data, inverse, np.eye(model.nv))
    feedback = -inverse[6:, 6:] @ np.c_[np.diag(stiffness), np.diag(damping)]
    step = np.kron([[1, period], [0, 1]], np.eye(n)) + np.kron(
        [[period**2 / 2], [period]], feedback
    )
    return abs(np.linalg.eigvals(step)).max()


def test_they_are_stable_whatever_the_rotors_standing_and_walking(each_robot):
    trial, sim, samples = Trial(each_robot), simulator(each_robot, mass_scale=1), []
    for duration in (0.4, 0.02, 0.6, 0.2, 0.2):
        trial.run(duration)
        command = trial.commands[-1]
        samples.append((trial.states[-1].configuration, command.stiffness, command.damping))
        trial.controller.walk(each_robot.walking_speed, 0, 0)
    assert trial.status.step_count
    assert samples[0][1].sum() > 2 * samples[-1][1].sum()
    for q, stiffness, damping in samples:
        for share, period in MOTORS:
            assert growth(sim, q, stiffness, damping, share * each_robot.armature, period) < 1
        assert growth(sim, q, 10 * stiffness, 10 * damping, 0, 0.005) > 1


@pytest.mark.first_case
def test_a_standing_robot_stays_up_on_one_frozen_command(each_robot):
    trial = Trial(each_robot)
    trial.run(1)
    trial.sim.step(5.0)
    after = trial.sim.truth()
    assert after.time == pytest.approx(6)
    assert not after.fallen
    assert np.linalg.norm(after.com - trial.truths[-1].com) < 0.02


def with_actuators(folder, block):
    (path := folder / "my.yaml").write_text(f"urdf: {REFERENCE_URDF}\nactuators: {block}\n")
    return path


def test_a_robot_files_actuators_reach_the_model_and_the_command(robot, tmp_path):
    block = '{"*_KNEE": {mode: torque, stiffness: 90, damping: 4, rotor_inertia: 0.05}, '
    path = with_actuators(tmp_path, block + "r_knee: {damping: 6}}")
    assert main(["import", str(path), "-o", str(tmp_path / "again.yaml")]) == 0
    given = surefoot.Robot.load(tmp_path / "again.yaml")
    assert given.given.actuators == surefoot.Robot.load(path).given.actuators
    knees = np.char.endswith(robot.joint_names, "_knee")
    assert given.armature == pytest.approx(np.where(knees, 0.05, robot.armature))
    trial = Trial(given)
    trial.controller.walk(0.3, 0, 0)
    trial.run(1)
    assert trial.commands[-1].stiffness[knees] == pytest.approx([90, 90])
    assert trial.commands[-1].damping[knees] == pytest.approx([4, 6])


@pytest.mark.parametrize(
    ("block", "named"),
    [
        ("{l_kne: {damping: 1}}", "l_knee"),
        ('{"*tail*": {damping: 1}}', "*tail*"),
        ("{l_knee: {mode: velocity}}", "position"),
        ("{l_knee: {stiffness: -1}}", "stiffness"),
    ],
)
def test_a_bad_actuator_is_refused_in_one_line(complaint, tmp_path, block, named):
    line = complaint("--robot", str(with_actuators(tmp_path, block)))
    assert "actuators" in line
    assert named in line
