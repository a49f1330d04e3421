"""The footstep search on exact maps, judged by plane geometry."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plans import standing, status_of
from servo_robots import on_servos
from surefoot.core.poses import Pose, heading, midpoint, relative, with_foot
from surefoot.core.signals import Mark, Side, Walls
from surefoot.planning.footsteps.cost_to_go import find_cost_to_go, way
from surefoot.planning.footsteps.costmap import Costmap
from surefoot.planning.footsteps.goal_planner import _LAST_TRY, GoalPlanner
from surefoot.planning.footsteps.obstacles import obstacle
from surefoot.planning.footsteps.planner import FootstepPlanner
from surefoot.planning.footsteps.route import UnreachableError
from surefoot.planning.footsteps.steps import Steps
from surefoot.robot.config import Config
from surefoot.sim.scenes.scene import Box, Scene
from surefoot.tools.bench.maze import surveyed

GOAL = Pose(3 + 0j)
YAW = -0.3
BEFORE_IT = Pose(1.25 + 0.1j), Pose(1.25 - 0.1j)


def box(x, length, height, y=0.0, width=2.0):
    return Box(center=(x, y), size=(length, width), height=height)


def mapped(robot, config, *boxes, floor=0.0):
    return surveyed(robot, config, Scene(floor, boxes or (box(0, 1, floor),), (3, 0, 0)))


def footprint(robot, pose):
    half = robot.sole_corner
    corners = pose.xy + heading(pose.yaw) * np.array([half, -half.conjugate(), -half])
    corners = np.r_[corners, corners[0] + corners[2] - corners[1]]
    return shapely.Polygon(np.c_[corners.real, corners.imag])


def outline(piece):
    centre, half = np.array(piece.center), np.array(piece.size) / 2
    return shapely.box(*(centre - half), *(centre + half))


def travel(robot, config, maps, walls=None):
    """Take each plan's first step exactly, with the next of the maps, and return all steps."""
    costmap, status, steps = Costmap(robot, config), standing(robot), []
    if walls:
        costmap.set_walls(walls)
    goal_planner = GoalPlanner(robot, config, costmap, GOAL)
    for time, terrain in zip(range(120), maps, strict=False):
        if planned := goal_planner.steps(replace(status, time=time), terrain):
            steps.append(step := planned[0])
            status = status_of(with_foot(status.feet, step.side, step.pose), step, len(steps))
        elif abs(midpoint(status.feet).xy - GOAL.xy) < 0.01:
            return steps
        else:
            status = status_of(status.feet, None, len(steps))
        goal_planner.advance_search(80)
    raise AssertionError("it neither arrives nor gives up")


def plan(robot, config, terrain, walls=None):
    return travel(robot, config, itertools.repeat(terrain), walls)


def pursue(robot, config, goal_at):
    """Return where a robot ends that follows a goal, from before a block on the way to GOAL."""
    terrain, status, time = mapped(robot, config, box(3, 1, 1)), standing(robot), 0.0
    goal_planner = GoalPlanner(robot, config, Costmap(robot, config), GOAL)
    while time < 60:
        goal_planner.head_for(goal := goal_at(time, goal_planner))
        planned, count = goal_planner.steps(replace(status, time=time), terrain), status.step_count
        if not planned and abs(midpoint(status.feet).xy - goal.xy) < 0.02:
            break
        step = planned[0] if planned else None
        feet = with_foot(status.feet, step.side, step.pose) if step else status.feet
        status, time = status_of(feet, step, count + bool(step)), time + (0.5 if step else 0.04)
        goal_planner.advance_search(250 if step else 20)
    return midpoint(status.feet).xy


@pytest.mark.slow
def test_a_goal_that_moves_about_out_of_reach_is_refused(robot, config):
    with pytest.raises(UnreachableError):
        pursue(robot, config, lambda time, _: Pose(3 + 0.3j * np.sin(2 * time)))


def test_a_robot_that_is_about_to_give_up_can_be_called_back(robot, config):
    goals = [GOAL]

    def goal_at(_, goal_planner):
        if goal_planner.searching and goal_planner._patience == _LAST_TRY and goal_planner.search:
            goals.append(Pose(1 + 0j))
        return goals[-1]

    assert pursue(robot, config, goal_at) == pytest.approx(1, abs=0.02)


def test_the_cost_to_go_measures_the_way_round_a_wall(robot, config):
    costmap = Costmap(robot, config)
    list(costmap.absorb(mapped(robot, config, box(1.5, 0.1, 1)), GOAL.xy))
    finding = find_cost_to_go(costmap, 0j, GOAL.xy)
    with pytest.raises(StopIteration) as done:
        [next(finding) for _ in range(100)]
    cost_to_go = done.value.value
    assert way(cost_to_go, 4 + 1j)[:2] == pytest.approx((np.sqrt(2), -0.75 * np.pi), abs=0.1)
    assert (
        2 * np.hypot(1.5, 1.35) < way(cost_to_go, 0j)[0] < 2 * np.hypot(1.5, 2.2)
    )  # it keeps its distance


@settings(max_examples=6, phases=("explicit", "generate"))  # shrinking would take minutes
@example([(0.5, 0.625, 0.5, 0.5), (0.46875, 0.0, 0.875, 0.0)])  # where each search puts off a climb
@given(st.lists(st.tuples(*[st.floats(0, 1)] * 4), min_size=1, max_size=4))
@pytest.mark.slow
def test_every_foot_lies_whole_on_one_level_and_within_reach(robot, config, draws):
    boxes = [
        box(1 + x, 0.05 + 0.6 * size, 0.04 + 0.4 * top**2, y - 0.5, 0.3 + size)
        for x, y, size, top in draws
    ]
    steps = plan(robot, config, mapped(robot, config, *boxes))
    for step in steps:
        sole = footprint(robot, step.pose)
        inner = sole.buffer(-config.terrain.resolution)
        level = max((b.height for b in boxes if outline(b).intersects(inner)), default=0.0)
        assert step.pose.z == pytest.approx(level, abs=2 * config.terrain.roughness)
        under = [outline(b) for b in boxes if b.height > level - 2 * config.terrain.roughness]
        assert not level or shapely.union_all(under).contains(inner)
    for before, after in itertools.pairwise(steps):
        if before.side is not after.side:
            xy, rise, _, _ = relative(before.pose, after.pose)
            assert abs(xy.real) <= config.terrain.max_step * robot.leg_length
            assert abs(rise) <= config.terrain.max_rise * robot.leg_length
            assert not footprint(robot, before.pose).intersects(footprint(robot, after.pose))


def test_it_turns_on_a_stone_that_it_has_reached_askew(robot, config):
    stones = [box(x, 0.35, 0.0, width=0.35) for x in (0.0, 0.45, 0.9, 1.35)]
    terrain = mapped(robot, config, *stones, box(2.6, 2, 0.0), floor=-0.5)
    feet = tuple(Pose(heading(YAW) * y * 1j, 0.0, YAW) for y in (0.085, -0.085))
    goal_planner = GoalPlanner(robot, config, Costmap(robot, config), GOAL)
    goal_planner.steps(status_of(feet, None, 0), terrain)
    goal_planner.advance_search(2000)
    assert goal_planner.search.complete


def test_it_steps_over_what_is_low_and_goes_round_what_is_not(robot, config):
    over = plan(robot, config, mapped(robot, config, box(1.5, 0.05, 0.15)))
    assert max(abs(step.pose.xy.imag) for step in over) < 0.4
    assert [step.edges for step in over if any(step.edges)] == [pytest.approx((0.15, 0.15))] * 2
    around = plan(robot, config, mapped(robot, config, wall := box(1.5, 0.05, 0.8)))
    assert min(outline(wall).distance(footprint(robot, step.pose)) for step in around) > 0.15


@pytest.mark.parametrize("mark", [Mark.UNSEEN, Mark.VAGUE])
def test_it_never_steps_on_ground_that_it_is_not_sure_of(robot, config, mark):
    terrain = mapped(robot, config)
    low, high = (round((x - terrain.origin.real) / terrain.resolution) for x in (1.4, 1.6))
    terrain.marks[low:high] = mark
    strip = shapely.box(1.4, -9, 1.6, 9).buffer(-terrain.resolution)
    assert not any(footprint(robot, s.pose).intersects(strip) for s in plan(robot, config, terrain))
    terrain.marks[low:] = mark
    assert Steps(robot, config, terrain).careful(BEFORE_IT, Side.LEFT, Pose(1.55 + 0.1j)) is None


def test_the_walls_of_an_occupancy_grid_count(robot, config):
    occupied = np.zeros((60, 40), bool)
    occupied[:40, 19:21] = True  # turned by 90°, it lies across the way from y = -1 to 1
    walls = Walls(Pose(2.5 - 1j, 0.0, np.pi / 2), 0.05, occupied)
    steps = plan(robot, config, mapped(robot, config), walls)
    wall = shapely.box(1.45, -1, 1.55, 1)
    assert min(wall.distance(footprint(robot, step.pose)) for step in steps) > 0.15


def test_it_does_not_stride_through_a_wall_that_it_stands_close_to(robot, config):
    occupied = np.zeros((20, 20), bool)
    occupied[[0, -1]] = occupied[:, [0, -1]] = True
    with pytest.raises(UnreachableError, match="occupancy grid has a wall"):
        plan(robot, config, mapped(robot, config), Walls(Pose(-0.7 - 0.5j), 0.05, occupied))


def test_a_goal_far_beyond_its_memory_is_no_more_work_than_one_within(robot, config):
    def pauses(goal):
        list((costmap := Costmap(robot, config)).absorb(mapped(robot, config), goal))
        return len(list(find_cost_to_go(costmap, 0j, goal)))

    assert pauses(100 + 100j) < 3 * pauses(35 + 35j)


@pytest.mark.parametrize("plans", [1, 4])
@pytest.mark.slow
def test_a_step_fits_the_newest_map_though_an_older_one_was_searched(robot, config, plans):
    level, new = mapped(robot, config), box(0.45 + 0.25 * plans, 0.3, 0.5, width=0.8)
    maps = itertools.chain([level] * plans, itertools.repeat(mapped(robot, config, new)))
    assert not any(
        footprint(robot, s.pose).intersects(outline(new)) for s in travel(robot, config, maps)
    )


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        ([box(1, 1, 0.3)], r"a rise of 0.30 m at \(0.\d\d, 0.00\) is too high"),
        ([], r"a drop of 0.50 m at \(0.5\d, 0.00\)"),
        ([box(1.5, 1, 0)], r"a gap of 0.4\d m at \(0.5\d, 0.00\) is too wide"),
        ([box(0.75, 0.3, 0), box(1.4, 1, 0.4)], "a rise of 0.40 m"),  # after a gap that is no bar
    ],
)
def test_the_reason_names_what_is_in_the_way(robot, config, boxes, expected):
    on_map = Steps(robot, config, mapped(robot, config, box(0, 1, 0), *boxes, floor=-0.5))
    assert re.search(expected, obstacle(on_map, Costmap(robot, config), Pose(), GOAL.xy))


def test_servos_take_a_stair_slowly_and_with_both_feet(robot):
    def down(robot, other_foot):
        config = Config.for_robot(robot)
        stairs = mapped(robot, config, box(0, 1, 0), box(0.65, 0.3, -0.15), floor=-0.3)
        feet = Pose(0.3 + 0.1j), other_foot or Pose(0.36 - 0.1j)
        place = Pose((0.95 if other_foot else 0.66) + 0.1j)
        return Steps(robot, config, stairs).careful(feet, Side.LEFT, place)

    stiff, below = on_servos("stiff"), Pose(0.66 - 0.1j, -0.15)
    assert down(stiff, None).stretch > 1.4 * down(robot, None).stretch
    assert (down(stiff, below), down(robot, below).pose.z) == (None, pytest.approx(-0.3))


def test_a_goal_within_a_wall_is_refused(robot, config):
    with pytest.raises(UnreachableError, match=r"a rise of 1\.00 m"):
        plan(robot, config, mapped(robot, config, box(3, 1, 1)))


@pytest.mark.slow
def test_a_way_that_keeps_changing_sides_is_given_up(robot, config):
    sides = [mapped(robot, config, box(1.0, 0.2, 1.0, y=y, width=3)) for y in (0.8, -0.8)]
    maps = (sides[step // 3 % 2] for step in itertools.count())
    with pytest.raises(UnreachableError, match="no way leads to the goal"):
        travel(robot, config, maps)


def test_a_change_of_parameters_reaches_the_steps_on_a_map(robot):
    settings = {"terrain.use_map": True}
    planner = FootstepPlanner(robot, config := Config.for_robot(robot, settings))
    planner.terrain_planner._map = mapped(robot, config, box(0.8, 1, 0.1))
    status = standing(robot)
    up = (replace(status.step, pose=Pose(0.45 - 0.1j), care=1.0),)
    assert planner.terrain_planner.place(status, up)[0].pose.z == pytest.approx(0.1)
    planner.retune(Config.for_robot(robot, settings | {"terrain.max_rise": 0.05}))
    placed = planner.terrain_planner.place(status, up)
    assert not placed or placed[0].pose.z == 0
