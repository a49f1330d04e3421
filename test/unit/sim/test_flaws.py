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
from surefoot.sim.mujoco.mjcf.plant import MjcfPlant
from surefoot.sim.mujoco.plant import MujocoPlant

QUIET = {key: 0 for key in FLAWS if key.endswith("noise")}
TRUE = Rotation.from_quat(ORIENTATION)


class Turning(Still):
    """Its joints, its gyroscope and its accelerometer read the time. It keeps the last command."""

    def sense(self):
        now, still = self.time, super().sense()
        imu = {"imu_angular_velocity": np.full(3, now), "imu_linear_acceleration": np.full(3, now)}
        return replace(still, joint_positions=still.joint_positions + now, **imu)

    def command(self, command):
        self.last = command


def flawed(robot, kind=Still, seed=0, period=0.002, **settings):
    return make_plant(robot, period, config={"sim": QUIET | settings | {"plant": kind}}, seed=seed)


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
    physics = {*MujocoPlant.honours, *MjcfPlant.honours} - {"scene"}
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


@pytest.mark.parametrize("period", [0.001, 0.002, 0.004, 0.005])
def test_in_the_field_commands_come_6_ms_late_at_any_period(robot, period):
    run(plant := flawed(robot, period=period, preset="field"), 20)
    assert set(lateness(plant)) == {6}


def test_the_ticks_that_a_transport_takes_come_off_the_delay_and_then_the_latency():
    for settings in ({"preset": "field"}, {"delay": 3}, {"delay": 1, "latency": 0.004}):
        assert SimConfig(**settings).sooner(2, 0.002).lateness(0.002) == pytest.approx(0.002)


@pytest.mark.parametrize("period", [0.001, 0.002, 0.003, 0.005])
def test_the_imu_is_behind_the_encoders(robot, period):
    plant = flawed(robot, Turning, period=period, imu_delay=0.004)
    for _ in range(2):
        for sample in run(plant, 12)[4:]:
            assert sample.joint_positions - robot.stance == pytest.approx(sample.time)
            assert sample.imu_angular_velocity == pytest.approx(sample.time - 0.004)
            assert sample.imu_linear_acceleration == pytest.approx(sample.time - 0.004)
        plant.reset()


def stalls(plant, duration):
    """Return when each began, and how long it lasted [s]."""
    lost = [sample is None for sample in run(plant, round(duration / plant.period))]
    edges = plant.period * (1 + np.flatnonzero(np.diff(lost)))
    return edges[::2], edges[1::2] - edges[:-1:2]


def test_stalls_have_their_length_and_interval(robot):
    plant = flawed(robot, preset="field", stall=0.1, stall_interval=1.4)
    starts, lengths = stalls(plant, 3)
    assert (starts, lengths) == (pytest.approx([1.4, 2.8]), pytest.approx([0.1, 0.1]))


def test_the_seed_draws_each_interval_between_stalls(robot):
    plant = flawed(robot, stall=0.01, stall_interval=0.05, stall_interval_up_to=0.1)
    starts, lengths = stalls(plant, 2)
    assert lengths == pytest.approx(0.01)
    assert 0.047 < np.diff(starts).min() < 0.06 < 0.09 < np.diff(starts).max() < 0.103
    plant.reset()
    assert stalls(plant, 2)[0].tolist() == starts.tolist()


def test_the_yaw_drifts_in_the_orientation_and_in_the_gyroscope(robot):
    rates = set()
    for seed in range(4):
        sample = run(flawed(robot, seed=seed, imu_yaw_drift=0.5), 51)[-1]
        rate = (Rotation.from_quat(sample.imu_orientation) * TRUE.inv()).as_rotvec() / 0.1
        assert TRUE.apply(sample.imu_angular_velocity - SPIN) == pytest.approx(rate)
        rates.add(tuple(rate.round(6)))
    assert rates == {(0, 0, 0.5), (0, 0, -0.5)}


def test_the_seed_draws_the_tilt_up_to_its_most(robot):
    samples = [flawed(robot, seed=seed, imu_tilt_up_to=0.02).sense() for seed in range(20)]
    tilts = (TRUE.inv() * Rotation.from_quat([s.imu_orientation for s in samples])).magnitude()
    assert tilts.min() < 0.005 < 0.015 < tilts.max() <= 0.02


def test_a_spring_goes_by_its_encoders_zero(robot):
    plant = flawed(robot, Turning, delay=0, encoder_offset=0.01)
    read = plant.sense().joint_positions
    errors = read - robot.stance
    assert -0.01 <= errors.min() < -0.005 < 0.005 < errors.max() <= 0.01
    plant.command(JointCommand.springs(0, read, 10, 1))
    plant.step(plant.period)
    assert plant.last.position == pytest.approx(robot.stance)


def test_velocities_are_differenced_from_whole_counts(robot):
    samples, count = run(flawed(robot, Turning, encoder_bits=12), 101), 2 * np.pi / 4096
    counts = np.array([sample.joint_positions for sample in samples]) / count
    velocities = np.array([sample.joint_velocities for sample in samples[1:]])
    assert counts == pytest.approx(counts.round())
    assert set((velocities * 0.002 / count).round(6).flat) == {1, 2}
    assert velocities.mean(axis=0) == pytest.approx(1, abs=0.01)


def test_each_torque_reads_high_or_low_by_its_offset(robot):
    shares = flawed(robot, torque_offset=0.1).sense().joint_torques / robot.torque_limits
    assert set(shares.round(9)) == {-0.1, 0.1}


def test_velocities_that_are_not_measured_stay_absent(robot):
    class Blind(Still):
        def sense(self):
            return replace(super().sense(), joint_velocities=None)

    for plant in flawed(robot, Blind, preset="field"), flawed(robot, velocity_sensors=False):
        sample = run(plant, 5)[-1]
        assert sample.joint_velocities.size == 0
        assert sample.joint_torques == pytest.approx(0 * robot.stance)
