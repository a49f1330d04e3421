"""The simulator's departures from the model, and the controller's answers to them."""

import math

import mujoco
import numpy as np
import pytest

from gap_cases import drive, floating
from surefoot.tools.bench.robustness import EFFECTS, Straight
from surefoot.tools.bench.subject import Subject
from trial import ROBOTS, Trial

TARGETS = {
    "delay": {"sim.delay": 5},
    "payload": {"sim.payload": 0.15},
    "heavier": {"sim.mass_scale": 1.15},
    "lighter": {"sim.mass_scale": 0.85},
    "friction": {"sim.friction": 0.4},
    "sag": {"sim.hip_sag": 0.02},
}


def test_jitter_delays_commands_but_never_reorders_them(robot):
    sent = 0.001 * np.arange(300)
    late = (sent - drive(floating(robot, delay=2, jitter=0.004), 17, sent))[10:] / 0.001
    assert (late.min(), late.max()) == pytest.approx((2, 4))
    assert np.diff(late).max() <= 1 + 1e-9


def test_a_torque_lags_by_its_bandwidth(robot):
    sensed = drive(floating(robot, delay=0, torque_bandwidth=1 / (math.tau * 0.02)), 17, [0.1] * 20)
    assert sensed[[9, 19]] / 0.1 == pytest.approx(1 - np.exp([-1, -2]), abs=0.02)


def test_dry_friction_holds_a_joint_until_it_is_overcome(robot):
    speeds = []
    for share in (0.08, 0.12):
        drive(
            sim := floating(robot, joint_friction=0.1), 17, [-share * robot.torque_limits[17]] * 50
        )
        speeds.append(-sim.data.qvel[23])
    assert speeds[0] < 0.2 * speeds[1]  # MuJoCo lets a joint creep


def test_a_carried_load_sways_at_its_frequency(robot):
    sim = floating(robot, payload=0.001, payload_sway=2)
    slide = np.flatnonzero(sim.model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE)[0]
    sim.data.qpos[sim.model.jnt_qposadr[slide]], places = 0.01, []
    for _ in range(200):
        drive(sim, 0, [0])
        places.append(sim.data.qpos[sim.model.jnt_qposadr[slide]])
    assert 0.002 * np.argmin(places) == pytest.approx(0.25, rel=0.1)


def test_soles_that_hardly_sink_stay_steady(robot):
    trial = Trial(robot, {"sim.sole_sink": 1e-6})
    trial.run(0.5)
    assert sum(trial.truths[-1].foot_forces) == pytest.approx(1.03 * robot.weight, rel=0.05)


def test_soft_soles_sink_by_their_share_of_the_weight(robot):
    trial = Trial(robot, {"sim.sole_sink": 0.004, "sim.mass_scale": 1})
    trial.run(0.6)
    assert trial.pose.z == pytest.approx(-0.002, rel=0.05)


def width(settings, robot):
    """Return the mean distance between the soles over a slow stride, with no step moved."""
    trial = Trial(robot, settings | {"balance.adjust_steps": False})
    trial.controller.walk(0.4, 0, 0)
    trial.run(3)
    return np.mean([(truth.feet[0].xy - truth.feet[1].xy).imag for truth in trial.last(0.9)])


@pytest.mark.slow
def test_the_legs_sag_inward_unless_the_controller_knows_or_steps_wider(robot):
    usual, sagging = width({}, robot), {"sim.hip_sag": 0.02}
    sag = usual - width(sagging, robot)
    assert sag == pytest.approx(0.015, abs=0.003)
    assert abs(usual - width(sagging | {"plant.hip_sag": 0.02}, robot)) < sag / 2
    wider = width(sagging | {"gait.extra_clearance": 0.02}, robot)
    assert wider == pytest.approx(usual - sag + 0.02, abs=0.003)


@pytest.mark.parametrize("sensors", [False, True])
def test_a_payload_is_found_and_leaves_the_stance_as_it_was(robot, sensors):
    load = {
        "sim.payload": 0.2,
        "sim.payload_left": -0.1,
        "sim.mass_scale": 1,
        "sim.foot_sensors": sensors,
    }
    knowing, blind = Trial(robot, load), Trial(robot, load | {"estimator.payload_filter": 0})
    knowing.run(3)
    blind.run(1)
    mass = 0.2 * robot.weight / 9.81
    true = mass * np.array([1, 0.15 * robot.leg_length, -0.1 * robot.leg_length])
    assert knowing.states[-1].payload == pytest.approx(true, rel=0.12)
    sags = [
        robot.stance_base_position[2] - each.truths[-1].configuration[2]
        for each in (knowing, blind)
    ]
    assert abs(sags[0]) < min(0.0015, sags[1] / 2.5)


def roughness(robot, settings):
    """Return the mean change of a torque in a tick, over its limit."""
    trial = Trial(robot, settings, may_fall=True)
    trial.controller.walk(0.4, 0, 0)
    trial.run(4)
    return np.mean(
        abs(np.diff([each.torque for each in trial.commands], axis=0)) / robot.torque_limits
    )


def test_a_known_delay_is_made_up_for(robot):
    """The set-points of a swinging knee are where it will be by the time that they act."""

    def miss(told):
        trial, angles, swinging = Trial(robot, {"sim.delay": 8, "plant.delay": told}), [], []
        trial.controller.walk(0.4, 0, 0)
        for _ in range(1200):
            trial.tick()
            angles.append(trial.sim.data.joint("l_knee").qpos[0])
            swinging.append(not trial.last_tick.target.contact[0])
        sent = np.array([command.position[robot.legs[0].knees[0]] for command in trial.commands])
        return np.mean(abs(sent[:-8] - angles[8:])[swinging[:-8]])

    assert miss(8) < 0.6 * miss(1)


def test_a_known_delay_does_no_harm_on_soft_soles(robot):
    trial = Trial(robot, {"sim.delay": 4, "plant.delay": 4, "sim.sole_sink": 0.004})
    trial.controller.walk(0.46, 0, 0)
    trial.run(7)  # it sets off too fast, until the odometer has learnt
    assert trial.mean_velocity(strides=2)[0] == pytest.approx(0.46, rel=0.07)


def test_the_motors_dampers_keep_a_compliant_hip_from_shaking(robot):
    soft = {"sim.hip_sag": 0.05}
    assert roughness(robot, soft) < 0.5 * roughness(robot, soft | {"whole_body.motor_damping": 0})


def test_known_friction_is_made_up_for(robot):
    def strays(told):
        trial, errors = Trial(robot, {"sim.joint_friction": 0.03, "plant.joint_friction": told}), []
        trial.controller.walk(0.4, 0, 0)
        for _ in range(1200):
            trial.tick()
            state, target = trial.last_tick.state, trial.last_tick.target
            errors += [
                abs(target.feet[i].xy - state.feet[i].xy) for i in (0, 1) if not target.contact[i]
            ]
        return np.mean(errors)

    assert strays(0.03) < 0.8 * strays(0)


@pytest.mark.parametrize("name", ROBOTS)
def test_it_walks_under_the_harsh_preset(name):
    walk = Straight(Subject(name), 0.4, 5, told=False).walk({"sim.preset": "harsh"}, seed=4)
    assert not walk.fell
    assert walk.speed == pytest.approx(0.4, rel=0.3)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.parametrize("effect", TARGETS)
def test_it_walks_with_each_effect(name, effect):
    walk = Straight(Subject(name), 0.4, 30, told=False).walk(TARGETS[effect], seed=0)
    assert (walk.failure, walk.speed) == (None, pytest.approx(0.4, rel=0.1))


def test_a_margin_lies_beside_the_first_flaw():
    margin, walks = Straight(Subject("reference"), 0.4, 2, told=False).seek_margin(
        EFFECTS["friction"], range(1)
    )
    ladder, flaws = (
        EFFECTS["friction"].ladder,
        {w.settings["sim.friction"]: w.failure for w in walks},
    )
    assert not flaws[margin]
    assert flaws[ladder[ladder.index(margin) + 1]]


@pytest.mark.slow
def test_it_damps_a_load_that_slides_almost_freely(each_robot):
    trial = Trial(each_robot, {"sim.payload": 0.14, "sim.payload_sway": 0.16})
    trial.controller.walk(0.4, 0, 0)
    trial.run(8)
    assert trial.mean_velocity(strides=4)[0] == pytest.approx(0.4, rel=0.25)
