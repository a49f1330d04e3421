import mujoco
import numpy as np
import pinocchio as pin
import pytest

from simulator_cases import afloat, drive
from trial import simulator


def test_the_simulated_robot_is_the_model_but_three_percent_heavier(each_robot):
    sim, model = simulator(each_robot), each_robot.model
    q = np.r_[0, 0, 0, 0, 0, 0, 1, np.random.default_rng(0).normal(size=model.nv - 6)]
    sim.data.qpos[7:] = q[7:]
    mujoco.mj_forward(sim.model, sim.data)
    ours, theirs = pin.crba(model, model.createData(), q), np.zeros((model.nv, model.nv))
    for row, unit in zip(theirs, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(sim.model, sim.data, row, unit)
    rotors = np.diag(model.armature)
    np.testing.assert_allclose(theirs - rotors, 1.03 * (ours - rotors), atol=1e-5)


def test_a_command_acts_one_tick_late_and_within_the_torque_limits(robot):
    sim = afloat(robot)
    drive(sim, 1, torque=np.full(28, 1e4))
    assert not sim.data.actuator_force.any()
    drive(sim, 1)
    np.testing.assert_array_equal(sim.data.actuator_force, robot.torque_limits)


def test_the_sensors_have_the_standard_noise(robot):
    sim = afloat(robot)
    samples = [sim.sense() for _ in range(500)]
    for field, noise in {
        "joint_positions": 1e-4,
        "joint_velocities": 1e-2,
        "joint_torques": 0.1,
        "imu_angular_velocity": 3e-3,
        "imu_linear_acceleration": 5e-2,
    }.items():
        spread = np.std([getattr(sample, field) for sample in samples], axis=0)
        assert spread.mean() == pytest.approx(noise, rel=0.06)
    assert samples[0].foot_wrenches is None


def test_a_part_other_than_a_foot_on_the_ground_is_a_collision(robot):
    sim = simulator(robot)
    sim.step(0.02)
    assert sim.data.ncon
    assert (sim.collisions, sim.truth().bumps) == (frozenset(), 0)
    sim.step(1.2)  # limp
    grounded = {link for link, other in sim.collisions if not other}
    assert grounded
    assert grounded <= set(robot.urdf.links) - {sole.link for sole in robot.soles}
    assert 0 < sim.truth().bumps < 600
    sim.reset()
    assert not sim.collisions


@pytest.mark.parametrize("what", ["qpos", "qvel", "qfrc_applied"])
def test_physics_that_diverges_counts_as_a_fall(robot, what, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # MuJoCo leaves its log there
    sim = simulator(robot)
    assert not sim.truth().fallen
    getattr(sim.data, what)[9] = np.nan
    sim.step(sim.period)
    assert sim.diverged
    assert sim.truth().fallen


def test_a_robot_that_starts_on_the_gantry_touches_nothing(robot):
    sim = simulator(robot)
    sim.hoist(at_once=True)
    assert sim.data.ncon == 0
    assert min(foot.z for foot in sim.truth().feet) > 0.2 * robot.leg_length
