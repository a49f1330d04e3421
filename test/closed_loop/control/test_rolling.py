"""Heel-to-toe walking in closed loop, under the standard conditions."""

import itertools

import mujoco
import numpy as np
import pytest

from surefoot.robot.config import Config
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.tools.bench.speed import walk_at
from surefoot.tools.bench.subject import Subject
from trial import Trial, load

TOP_SPEEDS = {"reference": 1.3, "talos": 1.1, "g1": 0.8}


def two_strides(robot, speed, read, settings=None):
    """Return what `read` makes of each tick of a steady walk."""
    trial, rows = Trial(robot, settings), []
    trial.controller.walk(speed, 0, 0)
    trial.run(2.5)
    for _ in range(round(4 * trial.config.gait.step_time / trial.controller.period)):
        trial.tick()
        rows.append(read(trial))
    return rows


def contact_of_left_foot(trial):
    """Return where along the sole its corners touch the ground: −1 at the heel, 1 at the toe."""
    model, data = trial.sim.model, trial.sim.data
    sole, foot = data.site("LEFT"), model.site("LEFT").bodyid[0]
    points = [contact.pos for contact in data.contact if model.geom_bodyid[contact.geom2] == foot]
    return frozenset(np.sign((point - sole.xpos) @ sole.xmat[::3]) for point in points)


@pytest.mark.parametrize("duration", [2, pytest.param(20, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", TOP_SPEEDS)
@pytest.mark.slow
def test_the_top_speed_is_held_within_the_joints_limits(name, duration):
    walk = walk_at(Subject(name), Config.for_robot(load(name)).planner.max_forward, duration)
    assert (walk.failure, walk.leg_contacts) == ("", 0)
    assert walk.speed > TOP_SPEEDS[name]


@pytest.mark.slow
def test_rolling_sways_less_spares_the_knees_lands_softer_and_costs_less():
    rolling, flat = (
        walk_at(Subject("reference", {"gait.heel_to_toe": on}), 0.6, 3) for on in (True, False)
    )
    assert rolling.sway < 0.8 * flat.sway
    assert rolling.knee_torque < 0.8 * flat.knee_torque
    assert rolling.landing_load < 0.9 * flat.landing_load
    assert rolling.cost_of_transport < flat.cost_of_transport


def test_the_true_contact_goes_from_heel_to_sole_to_toe(robot):
    contacts = two_strides(robot, 0.8, contact_of_left_foot)
    lasting = [contact for contact, ticks in itertools.groupby(contacts) if len([*ticks]) > 5]
    phases = [set(contact) for contact, _ in itertools.groupby(lasting)]
    first = phases.index({-1})
    assert phases[first : first + 5] == [{-1}, {-1, 1}, {1}, set(), {-1}]


@pytest.mark.parametrize(("speed", "settings"), [(0.2, {}), (0.6, {"gait.heel_to_toe": False})])
def test_the_feet_stay_flat_when_slow_or_told_to(robot, speed, settings):
    rises = two_strides(robot, speed, lambda trial: trial.sim.data.site("LEFT").xmat[6], settings)
    assert np.abs(rises).max() < 0.02


def test_the_roll_sets_in_gradually_with_speed(robot, config):
    shapes = [GaitShape.at(robot, config.gait, speed) for speed in np.linspace(0, 1.3, 131)]
    toe_offs = np.array([shape.pitches(0.3)[0] for shape in shapes])
    assert toe_offs[0] == 0
    assert 0 <= np.diff(toe_offs).min() < np.diff(toe_offs).max() < 0.05 * toe_offs[-1]


def test_flat_feet_get_a_lower_top_speed(robot, config):
    flat = Config.for_robot(robot, {"gait.heel_to_toe": False})
    assert flat.planner.max_forward < 0.6 * config.planner.max_forward


def test_no_torque_jumps_when_a_foot_lands_or_lifts(each_robot):
    rows = two_strides(
        each_robot,
        0.6,
        lambda trial: trial.last_tick.target.contact + tuple(trial.commands[-1].torque),
    )
    changes = abs(np.diff(np.array(rows, float), axis=0))
    switches, jumps = (
        changes[:, :2].any(axis=1),
        (changes[:, 2:] / each_robot.torque_limits).max(axis=1),
    )
    assert switches.sum() >= 7
    assert jumps[switches].max() < 0.05
    assert jumps.max() < 0.2


def test_the_arms_cancel_yaw_momentum(robot):
    def yaw_momentum(trial):
        mujoco.mj_subtreeVel(trial.sim.model, trial.sim.data)
        return trial.sim.data.subtree_angmom[1, 2]

    swinging = np.std(two_strides(robot, 0.6, yaw_momentum))
    assert swinging < 0.75 * np.std(
        two_strides(robot, 0.6, yaw_momentum, {"whole_body.arm_swing": 0})
    )
