"""Robots of other builds walk from their URDF alone, and the check-up knows their limits."""

import re

import pytest

from morphs import Morph
from surefoot.robot.config import Config, usual_defaults
from surefoot.robot.model.robot import load_quietly
from surefoot.tools.porting.checkup import check_up
from surefoot.tools.porting.trial import try_robot
from trial import REFERENCE_URDF


def findings(robot):
    return check_up(robot, Config.for_robot(robot))


@pytest.mark.parametrize(("fixed", "width"), [((), 0.7), (("ankle_roll",), 0.2)])
def test_ankle_roll_or_narrow_hips_keep_the_usual_step_time(tmp_path, fixed, width):
    robot = Morph().fixed(*fixed).straddling(width).load(tmp_path)
    assert Config.for_robot(robot).gait.step_time == usual_defaults(robot)["gait.step_time"]


@pytest.mark.parametrize(
    ("part", "limits", "cause"),
    [
        ("knee", {"effort": 110}, "the knee needs more than its 110 N·m"),
        ("knee", {"upper": 1.8}, "the knee nears its stop at 1.80 rad"),
        ("ankle", {"effort": 30}, "the ankle is too weak"),
    ],
)
def test_what_the_legs_lack_lowers_the_stairs_that_they_attempt(
    tmp_path, robot, part, limits, cause
):
    lesser = Morph().limited(part, **limits).load(tmp_path)
    terrain, usual = (Config.for_robot(each).terrain for each in (lesser, robot))
    assert terrain.max_rise < 0.7 * usual.max_rise
    assert terrain.max_slope_deg < usual.max_slope_deg
    told = f"on stairs of more than {100 * terrain.max_rise * lesser.leg_length:.0f} cm, {cause}"
    assert any(line.startswith(told) for line in findings(lesser))


def test_a_slow_hip_yaw_lowers_the_rate_of_turn_and_is_named(tmp_path, config):
    slow = Morph().limited("hip_yaw", velocity=0.5).load(tmp_path)
    planner = Config.for_robot(slow).planner
    # A quintic peaks at 15/8 of its mean speed, and a swing takes 0.8 of a step.
    assert planner.max_yaw_rate == pytest.approx(0.5 * 0.8 * 8 / 15, rel=0.1)
    assert planner.max_forward == config.planner.max_forward
    assert re.match(
        r"it turns at up to 0\.2\d rad/s; at 0\.2\d, left hip yaw needs .* has 0\.5",
        findings(slow)[0],
    )


def test_a_weak_waist_between_the_root_and_the_legs_is_named(tmp_path):
    weak = Morph().rooted_in_the_chest().limited("waist_pitch", effort=1).load(tmp_path)
    assert re.match(r"waist_pitch needs \S+ N·m .* and has 1$", findings(weak)[0])


def test_a_top_speed_that_is_set_beyond_the_joints_is_named(tmp_path):
    text = (
        f"urdf: {REFERENCE_URDF}\nsettings: {{planner.max_forward: 2.2, planner.max_yaw_rate: 0.2}}"
    )
    (file := tmp_path / "my.yaml").write_text(text)
    (only,) = findings(load_quietly(file))
    assert only.startswith("planner.max_forward is set to 2.20 m/s, at which ")


def test_the_fleets_check_up_heeds_the_settings():
    result = try_robot("reference", 1, 0, {"gait.swing_height": 0.2, "gait.step_time": 0.25})
    assert "rad/s" in result.check_up[0]


def test_weak_rolling_joints_do_not_slow_a_turn(tmp_path, config):
    weak = Morph().limited("hip_roll", effort=62).limited("ankle_roll", effort=3).load(tmp_path)
    assert Config.for_robot(weak).planner.max_yaw_rate == config.planner.max_yaw_rate


def test_legs_that_cannot_turn_are_said_to(tmp_path):
    assert (
        "the legs cannot reach their steps" in findings(Morph().fixed("hip_yaw").load(tmp_path))[0]
    )


def test_the_reference_robot_has_room_to_spare(robot):
    (only,) = findings(robot)
    assert only.startswith("nothing; closest to a limit: ")
