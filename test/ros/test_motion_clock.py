"""The time of Unitree's Python simulator, which repeats, skips and tears its states."""

import numpy as np
import pytest

from surefoot_ros.bridges.motion_clock import MotionClock
from trial import Trial, load


@pytest.fixture(scope="module")
def states():
    """The velocities of G1's joints, as it stands and sets off."""
    trial, found = Trial(load("g1")), []
    for tick in range(1500):
        trial.controller.walk(0.4 * (tick > 500), 0, 0)
        trial.tick()
        found.append(trial.sim.data.qvel[6:].copy())
    return np.array(found)


@pytest.mark.parametrize("step", [0.002, 0.005])
def test_it_keeps_to_the_simulators_time(states, step):
    velocities = states
    positions = (0.3 + step * velocities.cumsum(axis=0)).astype("f4").astype(float)
    velocities = velocities.astype("f4").astype(float)
    rng, clock, index, errors = np.random.default_rng(0), MotionClock(), 0, []
    while index < len(positions) - 4:
        whole = positions[index], velocities[index]
        if (time := clock.time_of(*whole)) is not None:
            errors.append(time - index * step)
        assert clock.time_of(*whole) == time
        if index > 700 and rng.random() < 0.1:
            torn = (np.r_[each[index, :9], each[index + 1, 9:]] for each in (positions, velocities))
            assert clock.time_of(*torn) is None
        index += rng.choice([1, 2, 3], p=[0.8, 0.15, 0.05])
    assert len(errors) > 1000
    assert np.mean(abs(np.diff(errors)) > 1e-6) < 0.03
    assert abs(errors[-1]) < 0.02 * index * step
