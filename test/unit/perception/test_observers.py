"""The estimator's small observers, each on a signal whose truth is known."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surefoot.core.buffers import Readings
from surefoot.perception.estimation.drives import DriveObserver
from surefoot.perception.estimation.imu import Imu
from surefoot.perception.estimation.joint_filter import JointFilter
from surefoot.perception.estimation.level import LevelObserver

DT = 0.002
TIMES = np.arange(DT, 3, DT)
UP = np.array([0, 0, 9.81])


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def filtered(positions, velocities):
    (joints := JointFilter(1)).update(positions[:1], velocities[:1], np.inf)
    found = []
    for q, v in zip(positions[:, None], velocities[:, None], strict=True):
        joints.update(q, v, DT)
        found.append(joints.velocities[0])
    return np.array(found)


@pytest.mark.parametrize(("flaw", "share"), [("noise", 0.6), ("counts", 0.35)])
def test_a_joints_velocity_is_smoothed_without_much_lag(flaw, share):
    q, true = 0.3 * np.sin(6 * TIMES), 1.8 * np.cos(6 * TIMES)
    v = true + np.random.default_rng(0).normal(0, 0.1, len(q))
    if flaw == "counts":
        q = np.round(q * 4096 / (2 * np.pi)) * 2 * np.pi / 4096
        v = np.diff(q, prepend=0) / DT
    assert rms((filtered(q, v) - true)[250:]) < share * rms(v - true)


def test_a_clean_velocity_is_left_as_it_is_even_through_an_impact():
    v = np.where(TIMES < 2, 1.0, 0.0) + 0.5 * np.sin(6 * TIMES)
    errors = abs(filtered(DT * np.cumsum(v), v) - v)
    assert errors.max() < 0.2
    assert np.sum(errors > 0.02) < 10


def sample(rotation, gyro, accelerometer):
    (readings := Readings(0)).all[:] = *rotation.as_quat(), *gyro, *accelerometer
    return readings


def test_the_gyroscopes_bias_is_learnt_while_the_imu_turns():
    imu, rate, start = Imu(0.03), np.array([0.3, -0.5, 0.8]), Rotation.from_rotvec([1, 2, 0])
    turns = start * Rotation.from_rotvec(np.outer(np.arange(1200) * 0.01, rate))
    for index, rotation in enumerate(turns):
        imu.update(sample(rotation, np.add(rate, (0.02, -0.01, 0.03)), UP), 0.01 * bool(index))
    assert imu.gyroscope == pytest.approx(rate, abs=3e-4)


def test_the_accelerometers_bias_is_learnt_from_what_the_legs_take_back():
    imu, rotation = Imu(0.03), Rotation.from_rotvec([0.4, -1, 2])
    R = rotation.as_matrix()
    biased = sample(rotation, np.zeros(3), R.T @ UP + (0.2, -0.1, 0.3))
    for _ in range(1200):
        imu.update(biased, 0.01)
        imu.learn_bias(tuple(-0.01 * (R @ imu.accelerometer - UP)), R)
    assert imu.accelerometer == pytest.approx(R.T @ UP, abs=2e-3)


@pytest.mark.parametrize(("most", "left"), [(0.03, 0.0), (0.01, 0.015)])
def test_a_tilt_in_the_mount_is_taken_out_up_to_a_limit(most, left):
    imu, true = Imu(most), Rotation.from_euler("z", 1.0)
    tilted = true * Rotation.from_rotvec([0.015, -0.02, 0])
    imu.update(reading := sample(tilted, np.zeros(3), tilted.inv().apply(UP)), 0.0)
    x, y, z = (tilted * true.inv()).apply([0, 0, 1])  # the floor's normal, as it seems
    imu.level(-complex(x, y) / z, tilted.as_matrix())
    imu.update(reading, 0.0)
    found = Rotation.from_quat(imu.orientation)
    assert (found * true.inv()).magnitude() == pytest.approx(left, abs=1e-4)
    assert found.apply(imu.accelerometer) == pytest.approx(UP, abs=0.01)


@pytest.mark.parametrize(("seeming", "left"), [(0.02 - 0.01j, 0j), (0.15 + 0j, 0.15 + 0j)])
def test_a_floor_that_seems_to_slope_a_little_is_levelled_and_a_ramp_is_not(robot, seeming, left):
    observer, weight = LevelObserver(robot, 0.03), robot.weight
    for step in range(60):
        way = complex(0.3 * (-1) ** step, 0.2)
        apart = way.real, way.imag, (seeming * way.conjugate()).real
        for forces in [(weight / 2, weight / 2)] * 10 + [(weight, 0.0)] * 3:
            seeming -= observer.update(apart, 0.0, forces, 0.01)
    assert seeming == pytest.approx(left, abs=1e-3)


def test_a_drives_errors_are_learnt_only_while_its_leg_swings(robot):
    observer, rests = DriveObserver(robot, 0.008), []
    knees, ones = [leg.knees[0] for leg in robot.legs], np.ones(len(robot.stance))
    for time in TIMES:
        v = 3 * np.sin(8 * time) + np.sin(19 * time)
        a = 24 * np.cos(8 * time) + 19 * np.cos(19 * time)
        error = 0.05 * a + 1.5 * np.sign(v) + 0.1 * v - 1.0
        observer.explain(rest := error * ones, (a * ones, v * ones, 0 * ones), (True, False), DT)
        rests.append([*rest[knees], error])
    swinging, standing, errors = np.transpose(rests[-500:])
    assert rms(swinging) < 0.2 * rms(errors)
    assert standing == pytest.approx(errors)
    assert observer.errors[knees[0], [0, 3]] == pytest.approx([0.05, -1.0], rel=0.1)
    assert observer.doubts[knees[0]] < observer.doubts[knees[1]] / 2
