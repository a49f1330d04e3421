"""The environment, and all else of training that needs no PyTorch."""

import mujoco
import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from learning_cases import PLAIN, defaults, episode
from morphs import Morph
from policy_cases import trained
from surefoot.control.policy.clock import PolicyClock
from surefoot.control.policy.observer import Observer
from surefoot.control.policy.trim import VelocityTrim
from surefoot.core.errors import InputError
from surefoot.core.poses import Pose, compose, travel
from surefoot.core.signals import Side, sensors_at_rest
from surefoot.gym import WalkEnv
from surefoot.robot.model.posture import Posture
from surefoot.tools.learning.config import TrainingConfig
from surefoot.tools.learning.curriculum import LEVELS, Curriculum, Difficulty, Script
from surefoot.tools.learning.mirror import Mirror
from surefoot.tools.learning.worlds import _draw_conditions
from trial import load


def test_a_policy_that_stays_up_but_ignores_its_commands_has_no_success():
    env = WalkEnv(g1 := load("g1"), config=PLAIN | {"environment.episode": 8}, level=5)
    policy = trained("g1", g1)
    info, _, fell = episode(
        env, lambda seen: policy.act(np.r_[seen[:-6], 0, 0, 0, seen[-3:]].astype("f"))
    )
    assert (fell, info["is_success"]) == (False, False)


def test_a_new_level_has_a_new_world_around_the_given_one(robot):
    env = WalkEnv(robot, config={"sim.payload": 0.5}, level=0)
    env.reset(seed=0)
    worlds = [env._sim]
    for env.level in (0, 1):
        env.reset()
        worlds.append(env._sim)
    assert worlds[0] is worlds[1] is not worlds[2]
    assert mujoco.mj_getTotalmass(worlds[2].model) * 9.81 > 1.4 * robot.weight


@pytest.mark.parametrize("action", [np.zeros(11), np.full(12, np.nan), np.zeros((1, 12))])
def test_a_bad_action_is_refused(robot, action):
    (env := WalkEnv(robot)).reset(seed=0)
    with pytest.raises(InputError, match="12 finite numbers"):
        env.step(action)


def test_gravity_and_spin_are_seen_along_the_bases_axes_whatever_the_yaw(each_robot):
    observer, rng = Observer(each_robot, defaults(each_robot)[1]), np.random.default_rng(0)
    posture = Posture(each_robot.model, each_robot.standing.configuration)
    mount = Rotation.from_matrix(posture.link(each_robot.imu_link).rotation)
    for base in Rotation.random(10, rng=rng):
        sensors, spin = sensors_at_rest(each_robot.stance), rng.normal(size=3)
        sensors.imu_orientation = (base * mount).as_quat()
        sensors.imu_angular_velocity = mount.inv().apply(spin)
        seen = observer.observe(sensors, None)
        np.testing.assert_allclose(seen[:6], np.r_[base.inv().apply((0, 0, -1)), spin], atol=1e-6)


def test_a_waist_that_turns_the_imu_is_not_taken_for_a_fall():
    talos = load("talos")
    observer, model, q = (
        Observer(talos, defaults(talos)[1]),
        talos.model,
        talos.crouch.configuration,
    )
    waist, data = talos.joint_names.index("torso_2_joint"), model.createData()
    mount = Posture(model, q).link(talos.imu_link).rotation
    sensors = sensors_at_rest(talos.crouch.joints)
    sensors.imu_orientation = Rotation.from_matrix(mount).as_quat()
    sensors.imu_angular_velocity = mount.T @ (0, 1.0, 0)
    sensors.joint_velocities = np.eye(len(talos.stance))[waist]
    pin.centerOfMass(model, data, q, np.r_[np.zeros(6), sensors.joint_velocities])
    assert data.vcom[0][0] / talos.omega < talos.sole_corner.real / 2  # the true capture point
    observer.observe(sensors, None)
    assert not observer.clock.running
    sensors.joint_velocities[waist] = 0  # now the whole robot tips
    observer.observe(sensors, None)
    assert observer.clock.running


@pytest.mark.parametrize("standing", Side)
def test_the_clock_hurries_only_past_the_outer_edge_of_the_standing_sole(robot, standing):
    def advance(outward):
        observer = Observer(robot, defaults(robot)[1], haste=2)
        observer.clock.running, observer.clock.phase = True, (start := standing.other + 0.3)
        dcm = standing.outward(1j * outward * robot.sole_corner.imag)
        observer.observe(sensors_at_rest(robot.stance), np.zeros(3), dcm)
        return observer.clock.phase - start

    assert advance(1.1) == pytest.approx(2 * advance(0.9))
    assert advance(-1.1) == advance(0.9) > 0


def test_stepping_costs_only_where_no_command_asks_for_it(monkeypatch):
    env = WalkEnv(g1 := load("g1"), config=PLAIN | {"environment.episode": 1}, level=0)
    costs = []
    for wanted, push in ((None, 0), (np.zeros(3), 0.5), (None, 0.5)):

        def play(_, sim, wanted=wanted, push=push):
            if not sim.time:
                sim.push(push, 0)
            return wanted

        monkeypatch.setattr(Script, "play", play)
        costs.append(episode(env, trained("g1", g1).act)[0]["rewards"]["stumbling"])
    assert costs[0] == costs[1] == 0 > costs[2]


def test_the_clock_leads_in_alternates_and_stops_with_both_feet_down():
    clock, swings = PolicyClock(1 / 20), []
    for tick in range(200):
        clock.advance(tick < 66, 0j)
        swings.append(clock.side if 0 < clock.swing < 1 else None)
    changes = [now for before, now in zip(["", *swings], swings, strict=False) if now != before]
    assert changes == [None, *[Side.LEFT, None, Side.RIGHT, None] * 2]
    assert clock.reading == (0, 0, 0)


@pytest.mark.parametrize("scrambled", [False, True])
def test_mirrored_joints_give_mirrored_feet(tmp_path, scrambled):
    robot = Morph(3).scrambled().load(tmp_path) if scrambled else load("g1")
    interface = defaults(robot)[1]
    driven, mirror = Observer(robot, interface).driven, Mirror.of(robot, interface)
    offsets, posture = np.random.default_rng(0).uniform(-0.3, 0.3, 12), Posture(robot.model)
    soles = []
    for moved, side in ((offsets, Side.LEFT), (mirror.action @ offsets, Side.RIGHT)):
        posture.move(driven, robot.stance[driven] + moved)
        soles.append(posture.frame(robot.sole_frames[side]).homogeneous)
    flip = np.diag([1, -1, 1, 1])
    np.testing.assert_allclose(flip @ soles[0] @ flip, soles[1], atol=1e-3)


def test_the_curriculum_advances_on_success_alone():
    curriculum = Curriculum(0.6)
    for number in range(500):
        curriculum.record(0, 750, number % 2 == 0)
    assert curriculum.level == 0
    for _ in range(500):
        curriculum.record(0, 750, True)
    assert curriculum.level == 1
    for _ in range(5000):
        curriculum.record(curriculum.level, 750, True)
    assert curriculum.level == LEVELS


@pytest.mark.parametrize("level", [0, 3, LEVELS])
def test_commands_fill_the_trained_range_and_keep_within_it(robot, level):
    (config, whole), difficulty = defaults(robot), Difficulty.at(level)
    script = Script(whole, config.environment, difficulty, np.random.default_rng(0))
    interface = difficulty.commands_of(whole)
    assert (interface == whole) == (level == LEVELS)
    commands = [script._draw_command() for _ in range(2000)]
    moving = np.array([command for command in commands if command is not None])
    assert 0.8 < len(moving) / len(commands) < 0.9
    np.testing.assert_allclose(moving.min(axis=0), interface.lowest, rtol=0.03)
    np.testing.assert_allclose(moving.max(axis=0), interface.highest, rtol=0.03)


def test_a_policy_of_a_low_level_speeds_up_as_it_did_in_training(robot):
    _, whole = defaults(robot)
    trained_with, used_with = np.zeros((2, 3))
    Observer(robot, whole).ramp(trained_with, np.ones(3))
    Observer(robot, Difficulty.at(0).commands_of(whole)).ramp(used_with, np.ones(3))
    assert used_with == pytest.approx(trained_with)


def test_physics_that_diverges_ends_the_episode(robot, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # MuJoCo leaves its log there
    (env := WalkEnv(robot, config=PLAIN)).reset(seed=0)
    env._sim.data.qvel[9] = np.nan
    _, reward, fell, *_ = env.step(np.zeros(env.action_space.shape))
    assert fell
    assert reward < 0


def test_a_name_in_the_place_of_a_robot_is_refused():
    with pytest.raises(InputError, match=r"should be what Robot\.load returns, not 'g1'"):
        WalkEnv("g1")


def trimmed(command, response):
    """Return the trim after ten strides of a robot whose velocity is `response(told, stride)`."""
    trim = VelocityTrim(np.array([-0.4, -0.3, -0.8]), np.array([1.2, 0.3, 0.8]))
    body, command = Pose(0j), np.array(command)
    for stride in range(10):
        trim.on_stride(0.7 * stride, body, command)
        body = compose(body, travel(response(command + trim.offset(command), stride), 0.7))
    return lambda other=command: trim.offset(np.array(other))


def a_tenth_slow(told, _):
    return 0.9 * told


@pytest.mark.parametrize("command", [(0.5, 0, 0), (-0.3, 0.1, 0), (0.8, 0, 0.6)], ids=str)
def test_the_trim_makes_up_for_a_policy_that_is_a_tenth_slow(command):
    assert 0.9 * (command + trimmed(command, a_tenth_slow)()) == pytest.approx(command, abs=1e-3)


def test_the_trim_makes_up_for_a_turn_that_is_a_quarter_slow():
    offset = trimmed((0, 0, 0.5), lambda told, _: 0.75 * told)()
    assert 0.75 * (0.5 + offset[2]) == pytest.approx(0.5, abs=1e-3)


def test_slow_knees_get_longer_steps_of_the_same_length():
    (g1, _), (talos, _) = defaults(load("g1")), defaults(load("talos"))
    scale = load("talos").com_height / load("g1").com_height
    assert talos.policy.step_time > 1.2 * np.sqrt(scale) * g1.policy.step_time
    lengths = [each.policy.step_time * each.policy.max_forward for each in (g1, talos)]
    assert lengths[1] == pytest.approx(scale * lengths[0])
    assert talos.policy.max_yaw_rate == pytest.approx(g1.policy.max_yaw_rate / np.sqrt(scale))


def test_the_trim_keeps_within_a_tenth_of_the_trained_commands():
    assert trimmed((-0.4, 0, 0), lambda told, _: 0.7 * told)() == pytest.approx((-0.04, 0, 0))


def test_the_trim_of_a_fast_walk_does_not_outlive_it():
    offset = trimmed((0.9, 0, 0), a_tenth_slow)
    assert offset((0.45, 0, 0)) == pytest.approx((0.05, 0, 0), abs=1e-3)
    for command in (0, 0, 0.5), (-0.3, 0, 0):
        assert offset(command) == pytest.approx(0, abs=1e-3)


def test_the_trim_ignores_a_push_and_does_not_wind_up_against_a_wall():
    push = np.array([0, 0.5, 0])
    pushed = trimmed((0.5, 0, 0), lambda told, stride: told + push * (stride == 8))
    assert pushed() == pytest.approx(0, abs=1e-9)
    assert trimmed((0.3, 0, 0), lambda told, _: 0 * told)() == pytest.approx((0.18, 0, 0))


@pytest.mark.parametrize(("given", "stalls"), [({}, True), ({"sim.stall": 0}, False)])
def test_what_the_user_sets_holds_in_a_field_world(robot, given, stalls):
    training = TrainingConfig.for_robot(robot, {"environment.field": 1} | given)
    drawn = _draw_conditions(training, Difficulty.at(0), np.random.default_rng(0))
    assert bool(drawn.stall) == stalls


def test_the_motors_keep_their_command_through_a_stall(robot):
    env = WalkEnv(robot, config=PLAIN, level=0)
    env.reset(seed=0)
    before, *_ = env.step(action := np.zeros(env.action_space.shape))
    sent, env._sim.sense = [], lambda: None
    assert env.step(action)[0] == pytest.approx(before)
    env._sim.command = sent.append
    env.step(action + 1)
    assert not sent
