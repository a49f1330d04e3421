"""The payload observer, on the wrenches that a load and a push leave unexplained."""

import numpy as np
import pytest

from surefoot.perception.estimation.payload import PayloadObserver

DT = 0.002


def settled(robot, config):
    observer = PayloadObserver(robot, config)
    for _ in range(3000):
        observer.update(np.zeros(6), robot.weight, DT)
    return observer


def shift_of(observer, robot):
    return observer.estimate[1] * 9.81 / robot.weight


def test_it_keeps_up_with_a_load_that_slides(robot, config):
    observer = settled(robot, config)
    for shift in np.arange(0, 0.06, 0.06 * DT):  # of the CoM, within a second
        observer.update(np.array([0, 0, 0, 0, -robot.weight * shift, 0]), robot.weight, DT)
    assert shift_of(observer, robot) == pytest.approx(0.06, abs=0.015)


def test_a_push_at_the_shoulders_is_not_taken_for_such_a_load(robot, config):
    observer = settled(robot, config)
    for _ in range(100):
        observer.update(-robot.weight * np.array([0.3, 0, 0, 0, 0.12, 0]), robot.weight, DT)
    assert abs(shift_of(observer, robot)) < 0.015


def test_the_sample_after_a_stall_does_not_count_for_all_of_it(robot, config):
    observer = settled(robot, config)
    observer.update(robot.weight * np.array([0, 0, 1, 0, 0.3, 0]), robot.weight, 0.1)
    assert observer.estimate == (0, 0, 0)
