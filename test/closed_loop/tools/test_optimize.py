"""Optimal gaits: the planar dynamics against Pinocchio, the solutions, and walking after them."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from command import run
from surefoot import InputError
from surefoot.cli import optimize as command
from surefoot.robot.config import Config
from surefoot.robot.description.gait_file import read_library
from surefoot.robot.model.posture import Posture
from surefoot.tools.optimal.collocation import Collocation, Smoothness
from surefoot.tools.optimal.dynamics import SWAP, Dynamics
from surefoot.tools.optimal.reduction import reduce
from surefoot.tools.optimal.stages import optimize
from surefoot.tools.optimal.walker import HUMAN
from trial import ROOT, Trial, load


def published_human():
    """Return it as a model of Pinocchio's, from the figures of gait2d."""
    model = pin.Model()

    def add(parent, joint, drop, mass, inertia, x, y):
        index = model.addJoint(parent, joint, pin.SE3(np.eye(3), np.array([0, -drop, 0.0])), "")
        body = pin.Inertia(mass, np.array([x, y, 0.0]), inertia * np.eye(3))
        model.appendBodyToJoint(index, body, pin.SE3.Identity())
        return index

    model.gravity.linear = np.array([0, -9.81, 0.0])
    slide = add(add(0, pin.JointModelPX(), 0, 0, 0, 0, 0), pin.JointModelPY(), 0, 0, 0, 0, 0)
    trunk = add(slide, pin.JointModelRZ(), 0, 50.85, 3.1777, 0, 0.3155)
    for _ in range(2):
        thigh = add(trunk, pin.JointModelRZ(), 0, 7.5, 0.1522, 0, -0.191)
        shank = add(thigh, pin.JointModelRZ(), 0.441, 3.4875, 0.0624, 0, -0.1917)
        foot = add(shank, pin.JointModelRZ(), 0.4428, 1.0875, 0.0184, 0.0768, -0.0351)
        for x in (-0.06, 0.15):
            place = pin.SE3(np.eye(3), np.array([x, -0.07, 0]))
            model.addFrame(pin.Frame(f"{foot} {x}", foot, place, pin.FrameType.OP_FRAME))
    return model


MODEL, DYNAMICS = published_human(), Dynamics(HUMAN)


def published_residual(q, u, a, torques):
    data = MODEL.createData()
    residual = pin.rnea(MODEL, data, q, u, a).copy()
    pin.framesForwardKinematics(MODEL, data, q)
    for frame in range(1, 5):
        J = pin.computeFrameJacobian(MODEL, data, q, frame, pin.LOCAL_WORLD_ALIGNED)[:2]
        y, (vx, vy) = data.oMf[frame].translation[1], J @ u
        up = (5e7 * max(-y, 0) ** 2 - y) * (1 - 0.85 * vy)
        residual -= J.T @ [-up * (2 / (1 + np.exp(-vx / 0.01)) - 1), up]
    low, high = np.tile([[-1.5, -2.8, -1.5], [2.8, 0, 1.5]], 2)
    stretch = np.maximum(q[3:] - high, 0) ** 2 - np.maximum(low - q[3:], 0) ** 2
    residual[3:] -= torques - q[3:] - u[3:] - 5000 * stretch
    return residual


@given(st.integers(0, 1000))
def test_the_dynamics_are_the_published_ones(seed):
    q, u, a, torques = np.random.default_rng(seed).normal(0, [[0.3], [0.5], [9], [30]], (4, 9))
    q[1] = 0.93
    ours = DYNAMICS.residual(q, u, a, torques[:6], 0).full().ravel()
    assert ours == pytest.approx(published_residual(q, u, a, torques[:6]), rel=1e-8, abs=1e-8)


def test_a_reduced_robot_has_the_inertia_of_the_whole_one(each_robot):
    robot, leg = each_robot, each_robot.legs[0]
    walker, posture = (
        reduce(robot, Config.for_robot(robot)),
        Posture(robot.model, robot.standing.configuration),
    )
    joints = [leg.hip, leg.knees[0], leg.ankle]
    hip, knee, ankle = map(posture.origin, joints)
    turns = [np.arctan2(x, -z) for x, _, z in (knee - hip, ankle - knee)]
    q = np.r_[0, 9, 0, np.tile(np.diff([0, *turns, 0]), 2)]
    residual = partial(Dynamics(walker).residual, q, 0)
    planar = np.hstack([(residual(a, 0, 0) - residual(0, 0, 0)).full() for a in np.eye(9)])

    motions, axis = np.zeros((robot.model.nv, 6)), np.array([0, -1.0, 0])
    motions[[0, 2], [0, 1]] = 1
    motions[:6, 2] = np.r_[np.cross(axis, posture.q[:3] - hip), axis]
    axes = pin.computeJointJacobians(robot.model, posture.data, posture.q)[3:, 6:]
    motions[np.add(6, joints), [3, 4, 5]] = np.sign(axis @ axes[:, joints])
    whole = motions.T @ pin.crba(robot.model, robot.model.createData(), posture.q) @ motions
    scale = np.sqrt(np.outer(*2 * [np.diag(whole)]))
    assert planar[:6, :6] / scale == pytest.approx(whole / scale, abs=0.01)
    assert walker.height == pytest.approx(robot.hip_height, rel=0.02)


@pytest.mark.slow
def test_the_human_walks_with_less_torque_than_published(capsys, tmp_path):
    flags = "--robot", "planar-human", "--speed", 1.3, "--out", tmp_path
    status, result, _ = run(capsys, "optimize", *flags)
    assert (status, result["converged"]) == (0, True)
    assert result["step_length"] == pytest.approx(1.3 * result["step_time"])
    assert Image.open(result["animation"]).n_frames > 20

    (gait,) = read_library(tmp_path / "gait.json").file.gaits
    q, u, torques, h = (
        *map(np.array, (gait.positions, gait.rates, gait.torques)),
        gait.step_time / 49,
    )
    assert result["objective"] == pytest.approx(0.01 * np.mean(torques**2))
    assert result["objective"] < 2.4
    assert np.diff(q, axis=0) / h == pytest.approx(u[1:], abs=1e-4)
    residuals = map(published_residual, q[1:], u[1:], np.diff(u, axis=0) / h, torques[1:])
    assert abs(np.array(list(residuals))).max() < 1e-4
    assert q[-1] - q[0, SWAP] == pytest.approx([result["step_length"]] + 8 * [0], abs=1e-9)
    assert u[-1] == pytest.approx(u[0, SWAP])
    assert np.all(abs(np.degrees(q[:, 2:]) - [0, *2 * [0, -30, 0]]) <= [30, *2 * [40, 30, 30]])
    assert abs(torques).max() <= 60
    assert np.degrees(abs(u[:, 2:])).max() <= 400
    assert 0.005 <= h <= 0.015


@pytest.mark.sweep
def test_every_speed_of_a_human_converges(capsys, tmp_path):
    flags = "--robot", "planar-human", "--speed", *np.arange(2, 17) / 10, "--out", tmp_path
    status, result, _ = run(capsys, "optimize", *flags)
    assert (status, len(result["gaits"])) == (0, 15)


@pytest.mark.sweep
@pytest.mark.parametrize(("weights", "order"), [((0.01, 0), 1), ((0, 1e-6), 2)])
def test_a_term_of_smoothness_lessens_what_it_weighs(weights, order):
    def roughness(smoothness):
        (gait,), _ = optimize(Collocation(HUMAN, smoothness), [0.8], lambda *_: None)
        return np.std(np.diff(gait.rates[:, 3:], order, axis=0)) / gait.step_time**order

    assert roughness(Smoothness(*weights)) < 0.8 * roughness(Smoothness())


@pytest.mark.sweep
def test_a_speed_that_does_not_harden_is_reached_from_a_faster_one(capsys, tmp_path):
    flags = "--robot", "g1", "--speed", 0.3, 0.5, 0.7, 0.9, "--out", tmp_path
    status, result, _ = run(capsys, "optimize", *flags)
    assert (status, [gait["speed"] for gait in result["gaits"]]) == (0, [0.3, 0.5, 0.7, 0.9])


@pytest.mark.slow
def test_a_speed_out_of_reach_gives_the_highest_that_converged(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(command, "HUMAN", replace(HUMAN, rates=(0.6,) * 3))  # to fail sooner
    flags = "--robot", "planar-human", "--speed", 3, "--out", tmp_path
    status, result, errors = run(capsys, "optimize", *flags)
    assert (status, result["converged"], result["objective"]) == (1, False, None)
    (gait,) = read_library(tmp_path / "gait.json").file.gaits
    assert gait.violation < 1e-4
    assert 0.1 < gait.speed == result["highest_speed"] < 1
    assert f"the highest speed that did is {gait.speed:.3g} m/s" in errors


def torque(robot, speed, settings):
    trial = Trial(robot, settings)
    trial.controller.walk(speed, 0, 0)
    trial.run_to_lift_off(8)
    squares = []
    while trial.status.step_count < 12:
        trial.tick()
        squares.append(np.mean(trial.sim.sense().joint_torques ** 2))
    assert not trial.legs_touched
    return np.mean(squares), trial


@pytest.mark.first_case
@pytest.mark.parametrize("speed", [0.5, 1.0])
@pytest.mark.slow
def test_the_robot_walks_its_optimum_with_a_tenth_less_torque(capsys, robot, tmp_path, speed):
    _, result, _ = run(capsys, "optimize", "--speed", speed, "--out", tmp_path)
    optimal, trial = torque(robot, speed, {"gait.library": result["file"]})
    assert optimal < 0.9 * torque(robot, speed, {"gait.knee_bend": 0.85})[0]
    assert trial.mean_velocity(strides=2)[0] == pytest.approx(speed, rel=0.1)
    (gait,) = trial.config.gait.gaits.file.gaits
    began, first = trial.sim.time, len(trial.truths)
    trial.run_to_lift_off(14)
    assert (trial.sim.time - began) / 2 == pytest.approx(gait.step_time, abs=0.02)
    height = np.mean([truth.com[2] for truth in trial.truths[first:]])
    assert height == pytest.approx(gait.com_height, abs=0.01)
    trial.sim.push(0.4, 0)
    trial.run(1)
    trial.stop_and_stand()


def test_a_library_of_version_1_opens_and_is_only_for_its_robot(robot, tmp_path):
    path = ROOT / "test/formats/gait-1.json"
    gait = Config.for_robot(robot, {"gait.library": str(path)}).gait
    assert gait.optimum(0.5)[:2] == pytest.approx((1, gait.gaits.file.gaits[0].step_time))
    assert gait.optimum(-0.3).share == gait.optimum(1.3).share == 0
    with pytest.raises(InputError, match="holds the gaits of reference"):
        Config.for_robot(load("g1"), {"gait.library": str(path)})
    (empty := tmp_path / "empty.json").write_text(
        json.dumps(json.loads(path.read_text()) | {"gaits": []})
    )
    with pytest.raises(InputError, match="gaits"):
        Config.for_robot(robot, {"gait.library": str(empty)})
