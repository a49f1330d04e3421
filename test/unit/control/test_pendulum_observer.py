"""The observer of balance, on an exact linear pendulum under a proportional law."""

import math

import numpy as np
import pytest

from surefoot.control.balance.observer import PendulumObserver
from surefoot.core.buffers import Estimate
from surefoot.robot.config import Config

DT = 0.002


def balance(robot, forces, noise=0.0, **settings):
    """Return the true DCM, the ZMP and the bias at each tick. The `forces` are in weights."""
    observer = PendulumObserver(robot, Config.for_robot(robot, {"balance": settings}).balance)
    state, rng = Estimate(), np.random.default_rng(0)
    dcm, zmp, rows = 0j, 0j, []
    for tick, force in enumerate(forces):
        state.time, state.dcm, state.zmp = tick * DT, dcm + rng.normal(0, noise), zmp
        observer.filter(state)
        observer.expect(state.time, zmp := 3 * state.dcm, 0.0)
        rows.append((dcm, zmp, observer.bias))
        dcm += math.expm1(robot.omega * DT) * (dcm + force * robot.com_height - zmp)
    return np.transpose(rows)


def test_it_leans_against_a_steady_force_until_the_zmp_is_back_in_the_middle(robot):
    forces, shift = [0.06j] * 2500, 0.06j * robot.com_height
    assert balance(robot, forces)[:, -1] == pytest.approx([-shift, 0, shift], abs=1e-3)
    assert balance(robot, forces, bias_filter=0)[1, -1] == pytest.approx(1.5 * shift, rel=0.15)


def test_a_push_is_hardly_learnt(robot):
    bias = balance(robot, [0.6] * 50 + [0] * 300)[2]
    assert abs(bias).max() < 0.02 * robot.com_height


def test_a_force_that_lets_go_is_forgotten_sooner_than_it_was_learnt(robot):
    bias = abs(balance(robot, [0.12] * 2500 + [0] * 200)[2]) / (0.12 * robot.com_height)
    assert bias[200] < 0.4 < 0.95 < bias[2499]
    assert bias[-1] < 0.35


def test_noise_is_kept_out_of_the_zmp(robot):
    assert balance(robot, [0] * 1000, noise=0.002)[1].std() < 0.35 * 3 * 0.002
