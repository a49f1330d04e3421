"""Footsteps that the user has placed."""

import numpy as np
import pytest

from surefoot.core.errors import InputError
from surefoot.core.poses import Pose, compose, pose, wrap
from surefoot.core.signals import Phase, Side
from surefoot.planning.footsteps.route import Route, UnreachableError
from trial import Trial

LEFT, RIGHT = Side


def boldest_route(robot, config, seed, count):
    """Each step goes in a random direction, as far as the check lets it."""
    rng, placements = np.random.default_rng(seed), [(LEFT, Pose(0.5j * robot.stance_width))]
    while len(placements) < count:
        before, stance = placements[-1]
        side, (x, y, yaw) = before.other, rng.normal(size=3) * (0.3, 0.2, 0.6)
        for share in np.arange(2, 0, -0.05):
            xy = share * complex(x, abs(y)) + 1j * robot.stance_width
            step = (
                side,
                compose(stance, Pose(side.outward(xy), 0, side.sign * share * max(yaw, -0.1))),
            )
            try:
                Route(robot, config, [placements[-1], step], relative=False)
            except UnreachableError:
                continue
            placements.append(step)
            break
    return placements


@pytest.mark.slow
def test_a_route_that_is_turned_about_the_robot_is_caught_up_with(robot):
    steps = [(Side(i % 2), pose(0.12 * (i + 1), 0.1 * (-1) ** i, 0, 0)) for i in range(24)]
    trial, frame = Trial(robot), Pose()
    route = Route(robot, trial.config, steps, relative=False)
    route.follow(lambda index: compose(frame, steps[index][1]))
    trial.controller._planner.follow(route)
    trial.run_until(lambda: route.taken == 1, within=3)
    frame = pose(0, 0, 0, 0.5)
    trial.run_until(lambda: trial.controller.arrived, within=16)
    assert abs(trial.truths[-1].feet[RIGHT].xy - compose(frame, steps[-1][1]).xy) < 0.05
    assert not trial.legs_touched


def walk_route(robot, seed):
    trial = Trial(robot)
    placements = boldest_route(robot, trial.config, seed, 10)
    trial.controller._planner.follow(
        route := Route(robot, trial.config, placements, relative=False)
    )
    for count, (side, place) in enumerate(placements, start=1):
        trial.run_until(lambda count=count: route.taken == count, within=2)
        foot = trial.truths[-1].feet[side]
        assert abs(foot.xy - place.xy) < 0.05
        assert abs(wrap(foot.yaw - place.yaw)) < 0.08
    trial.run_until(lambda: trial.controller.arrived, within=4)
    assert not trial.legs_touched


def test_whatever_passes_the_check_can_be_walked(each_robot):
    walk_route(each_robot, seed=0)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(1, 11))
def test_many_routes(each_robot, seed):
    walk_route(each_robot, seed)


def test_a_route_given_in_mid_walk_starts_from_the_stand(robot):
    trial = Trial(robot)
    trial.controller.walk(0.3, 0, 0.3)
    trial.run(2)
    route = Route(robot, trial.config, [(RIGHT, pose(0.2, -0.1, 0, 0))], relative=True)
    trial.controller._planner.follow(route)
    trial.run_until(lambda: trial.status.phase is Phase.STAND, within=4)
    expected = compose(trial.pose, pose(0.2, -0.1, 0, 0))
    trial.run_until(lambda: trial.controller.arrived, within=4)
    assert abs(trial.truths[-1].feet[RIGHT].xy - expected.xy) < 0.015


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        ((LEFT, 0.2, 0.1, 0), "take turns"),
        ((RIGHT, 0.8, -0.1, 0), "too far .* 0.6. m ahead"),
        ((RIGHT, -0.3, -0.1, 0), "too far"),
        ((RIGHT, 0, -0.6, 0), "too far"),
        ((RIGHT, 0.1, 0.1, 0), "lands -?0.00 m outside the other foot"),
        ((RIGHT, 0, -0.15, 0.5), "toes in"),
        ((RIGHT, np.nan, -0.1, 0), "finite"),
    ],
)
def test_a_footstep_out_of_reach_is_named(robot, config, second, complaint):
    side, x, y, yaw = second
    with pytest.raises(InputError, match=f"footstep 1: .*{complaint}"):
        Route(robot, config, [(LEFT, pose(0, 0.1, 0, 0)), (side, pose(x, y, 0, yaw))], False)
