import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surefoot
from plans import first_plan, standing, take_steps
from shapes import outline
from surefoot.core.poses import midpoint, pose, relative, with_foot
from surefoot.planning.footsteps.planner import FootstepPlanner
from surefoot.robot.config import Config

velocities = st.tuples(*[st.floats(-2, 2)] * 3).filter(any)


@given(commands=st.lists(velocities, min_size=1, max_size=3))
def test_steps_alternate_within_reach_and_apart(each_robot, commands):
    planner = FootstepPlanner(each_robot, Config.for_robot(each_robot))
    statuses, size = [standing(each_robot)], each_robot.soles[0].size
    for velocity in commands:
        planner.walk(*velocity)
        planner._origin = None
        statuses += take_steps(planner, statuses[-1], 5)
    assert len(statuses) == 1 + 5 * len(commands)
    for before, after in itertools.pairwise(statuses[1:]):
        left, right = after.feet
        assert after.step.side != before.step.side
        assert outline(left, size).distance(outline(right, size)) > 0.02
        assert abs(left.xy - right.xy) < 0.9 * each_robot.leg_length


@given(velocity=velocities)
def test_every_plan_ends_with_the_feet_side_by_side(robot, config, velocity):
    plan = first_plan(robot, config, velocity)
    feet = plan.origin.feet
    for step in plan.steps:
        feet = with_foot(feet, step.side, step.pose)
    apart = relative(feet[1], feet[0])
    assert abs(apart.xy - 1j * robot.stance_width) < 0.04
    assert abs(apart.yaw) < 0.06


def test_a_constant_command_traces_its_circle(robot, config):
    planner = FootstepPlanner(robot, config)
    planner.walk(0.3, 0, 0.3)
    first, *_, last = (midpoint(s.feet) for s in take_steps(planner, standing(robot), 15)[6:])
    turn = 8 * config.gait.step_time * 0.3
    assert last.yaw - first.yaw == pytest.approx(turn)
    assert abs(last.xy - first.xy) == pytest.approx(2 * math.sin(turn / 2), rel=0.05)


@given(goal=st.tuples(st.floats(-3, 3), st.floats(-3, 3), st.floats(-7, 7)))
def test_the_steps_lead_to_any_goal_and_end_there(robot, config, goal):
    planner = FootstepPlanner(robot, config)
    planner.go_to(*goal)
    statuses = [standing(robot), *take_steps(planner, standing(robot), 70)]
    assert len(statuses) < 70
    error = relative(pose(*goal[:2], 0, goal[2]), midpoint(statuses[-1].feet))
    assert abs(error.xy) < config.planner.goal_tolerance
    assert abs(error.yaw) < config.planner.goal_yaw_tolerance


@pytest.mark.parametrize(("distance", "turns"), [(1, False), (12, True)])
def test_it_turns_round_for_a_goal_behind_only_if_that_is_quicker(robot, config, distance, turns):
    planner = FootstepPlanner(robot, config)
    planner.go_to(-distance, 0.3, 0)
    yaws = [abs(status.step.pose.yaw) for status in take_steps(planner, standing(robot), 20)]
    assert (max(yaws) > 2) == turns


def test_too_high_a_speed_is_clamped_with_one_warning(robot, config, caplog):
    planner = FootstepPlanner(robot, config)
    for _ in range(3):
        planner.walk(5, 0, 0)
    last = take_steps(planner, standing(robot), 12)[-1].step
    np.testing.assert_allclose(last.velocity, (config.planner.max_forward, 0, 0))
    assert ["clamped" in message for message in caplog.messages] == [True]


def test_a_clamp_too_small_to_show_gets_no_warning(robot, config, caplog):
    FootstepPlanner(robot, config).walk(0, 1.002 * config.planner.max_sideways, 0)
    assert not caplog.messages


@pytest.mark.parametrize("command", ["walk", "go_to"])
def test_a_command_that_is_not_finite_leaves_the_last_one_standing(robot, config, command):
    planner = FootstepPlanner(robot, config)
    planner.walk(0.2, 0, 0)
    with pytest.raises(surefoot.InputError, match="should be finite"):
        getattr(planner, command)(0, math.inf, 0)
    assert take_steps(planner, standing(robot), 4)[-1].step.velocity[0] == 0.2
