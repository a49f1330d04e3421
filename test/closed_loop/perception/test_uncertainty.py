"""The covariances of odometry, against the errors that the simulator shows."""

import numpy as np
import pinocchio as pin
import pytest

from surefoot.perception.estimation.uncertainty import Uncertainty
from trial import Trial, load


def errors_of_a_walk(robot, seed):
    """Return the squared errors of the last pose and of the twists, each over its variance."""
    trial, rng = Trial(robot, {"sim.preset": "field"}, seed), np.random.default_rng(seed)
    uncertainty, twists = Uncertainty(robot, trial.config), []
    for _ in range(3):
        trial.controller.walk(*rng.uniform((0.1, -0.1, -0.4), (0.5, 0.1, 0.4)))
        for _ in range(100):
            trial.run(0.04)
            uncertainty.update(trial.status)
            first, _, last = (pin.XYZQUATToSE3(it.configuration[:7]) for it in trial.truths[-3:])
            error = trial.states[-2].velocity[:6] - pin.log6(first.actInv(last)).vector / 0.02
            twists.append(error**2 / uncertainty.twist.diagonal())
    believed = pin.XYZQUATToSE3(trial.states[-1].configuration[:7])
    turn = pin.log3(believed.rotation @ last.rotation.T)
    error = np.r_[believed.translation - last.translation, turn]
    assert np.linalg.eigvalsh(uncertainty.pose).min() > 0
    return np.r_[error**2 / uncertainty.pose.diagonal(), np.mean(twists, axis=0)]


@pytest.mark.slow
def test_under_field_conditions_the_stated_deviations_are_the_true_ones():
    """These seeds had no part in choosing the deviations."""
    walks = [
        errors_of_a_walk(load(name), seed)
        for start, name in enumerate(("reference", "g1", "talos"))
        for seed in range(100 + start, 112, 3)
    ]
    print(ratios := np.sqrt(np.mean(walks, axis=0)).round(2))
    assert 0.5 < ratios.min() <= ratios.max() < 2


def test_doubt_grows_across_the_way_as_the_robot_walks_and_not_as_it_stands(robot):
    trial = Trial(robot)
    uncertainty = Uncertainty(robot, trial.config)

    def run(duration):
        for _ in range(round(duration / 0.04)):
            trial.run(0.04)
            uncertainty.update(trial.status)
        return uncertainty.pose.diagonal(), uncertainty.twist.diagonal()

    start, at_rest = run(0.2)
    first = trial.status
    assert run(0.4)[0] == pytest.approx(start)
    trial.controller.walk(0.6, 0, 0)
    later, walking = run(5)
    assert later[1] > 1.2 * later[0] > 3 * start[0]
    assert later[3:5] == pytest.approx(start[3:5])  # gravity keeps roll and pitch from drifting
    assert (walking > at_rest).all()
    uncertainty.update(first)  # as after a reset
    assert uncertainty.pose.diagonal() == pytest.approx(start)
