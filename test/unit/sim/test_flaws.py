"""Each flaw, around a plant with no physics."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from still_plant import ACCELERATION, ORIENTATION, SPIN, Still
from surefoot import JointCommand
from surefoot.plugins import make_plant
from surefoot.sim.config import SimConfig
from surefoot.sim.flaws import FLAWS
from surefoot.sim.flaws.imu import ImuTilt
from surefoot.sim.mujoco.plant import MujocoPlant

QUIET = {key: 0 for key in FLAWS if key.endswith("noise")}
TRUE = Rotation.from_quat(ORIENTATION)


def flawed(robot, kind=Still, seed=0, **settings):
    return make_plant(robot, 0.002, config={"sim": QUIET | settings | {"plant": kind}}, seed=seed)


def run(plant, ticks):
    samples = []
    for _ in range(ticks):
        samples.append(plant.sense())
        plant.command(JointCommand.springs(plant.time, plant.robot.stance, 0, 0))
        plant.step(plant.period)
    return samples


def lateness(plant):
    sent, came = np.transpose(plant.received)
    return np.round(1000 * (came - sent), 6)  # [ms]


def test_each_parameter_is_a_flaw_or_physics():
    physics = set(MujocoPlant.honours) - {"scene"}
    names = {name.removesuffix("_up_to") for name in SimConfig.model_fields}
    assert names - {"plant", "preset", *FLAWS} == physics


@pytest.mark.parametrize("ticks", [0, 1, 3])
def test_commands_come_so_many_ticks_late(robot, ticks):
    run(plant := flawed(robot, delay=ticks), 10)
    assert lateness(plant).tolist() == [2 * ticks] * (10 - ticks)


def test_jitter_acts_within_a_tick_and_drops_what_is_overtaken(robot):
    run(plant := flawed(robot, jitter=0.004), 300)
    assert set(lateness(plant)) == {2, 3, 4, 5, 6}
    assert (np.diff(plant.received, axis=0) > 0).all()
    assert 150 < len(plant.received) < 280
    assert plant.time == pytest.approx(0.6)


def test_a_plant_that_steps_by_whole_ticks_gets_jitter_in_whole_ticks(robot):
    class Coarse(Still):
        physics_step = 0.002

    run(plant := flawed(robot, Coarse, jitter=0.004), 100)
    assert set(lateness(plant)) == {2, 4, 6}
    with pytest.raises(ValueError, match=r"sim\.jitter: has no effect"):
        flawed(robot, Coarse, jitter=0.001)


def test_a_reset_drops_the_commands_under_way(robot):
    run(plant := flawed(robot, delay=5, jitter=0.002), 20)
    before = plant.received
    plant.reset()
    run(plant, 20)
    assert plant.received == before


def test_samples_are_lost_at_their_rate_but_never_the_first(robot):
    assert run(flawed(robot, drop_rate=0.2), 1000).count(None) == pytest.approx(200, abs=40)
    plant = flawed(robot, drop_rate=0.5)
    assert all(plant.sense() for _ in range(30))


@pytest.mark.parametrize(
    ("key", "reading", "true"),
    [
        (
            "angle_noise",
            lambda s: (TRUE.inv() * Rotation.from_quat(s.imu_orientation)).as_rotvec(),
            0,
        ),
        ("velocity_noise", lambda s: s.joint_velocities, 0),
        ("torque_noise", lambda s: np.r_[s.joint_torques, s.foot_wrenches[:, 3:].ravel()], 0),
        ("force_noise", lambda s: s.foot_wrenches[:, :3], 0),
        ("gyro_noise", lambda s: s.imu_angular_velocity, SPIN),
        ("accelerometer_noise", lambda s: s.imu_linear_acceleration, ACCELERATION),
    ],
)
def test_each_noise_has_its_spread_about_the_truth(robot, key, reading, true):
    plant = flawed(robot, **{key: 0.05})
    errors = np.array([reading(plant.sense()) - true for _ in range(300)])
    assert errors.std(axis=0) == pytest.approx(0.05, rel=0.2)
    assert abs(errors.mean(axis=0)).max() < 0.012
    assert not (reading(plant.unwrapped.sense()) - true).round(12).any()


def test_torques_that_are_not_measured_get_no_noise(robot):
    class Numb(Still):
        def sense(self):
            return replace(super().sense(), joint_torques=None, foot_wrenches=None)

    sensors = flawed(robot, Numb, torque_noise=1).sense()
    assert (sensors.joint_torques.size, sensors.foot_wrenches) == (0, None)


def test_a_bias_has_its_size_and_stays(robot):
    first, second = run(flawed(robot, gyro_bias=0.1, accelerometer_bias=0.3), 2)
    assert np.linalg.norm(first.imu_angular_velocity - SPIN) == pytest.approx(0.1)
    assert np.linalg.norm(first.imu_linear_acceleration - ACCELERATION) == pytest.approx(0.3)
    assert (first.imu_angular_velocity == second.imu_angular_velocity).all()


def test_the_imus_yaw_turns_its_orientation_about_the_vertical(robot):
    sensors = flawed(robot, imu_yaw=2.0).sense()
    turn = Rotation.from_quat(sensors.imu_orientation) * TRUE.inv()
    assert turn.as_rotvec() == pytest.approx([0, 0, 2])
    assert sensors.imu_angular_velocity == pytest.approx(SPIN)


def test_a_tilted_imu_feels_the_same_motion_in_another_frame(robot):
    sensors = ImuTilt(flawed(robot), np.array([0.1, -0.2, 0.0])).sense()
    tilted = Rotation.from_quat(sensors.imu_orientation)
    assert (TRUE.inv() * tilted).as_rotvec() == pytest.approx([0.1, -0.2, 0], abs=1e-6)
    assert tilted.apply(sensors.imu_angular_velocity) == pytest.approx(TRUE.apply(SPIN))
    assert tilted.apply(sensors.imu_linear_acceleration) == pytest.approx(TRUE.apply(ACCELERATION))
