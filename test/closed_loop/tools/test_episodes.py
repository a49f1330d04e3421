"""The environment, and all else of training that needs no PyTorch."""

import warnings

import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from command import run
from learning_cases import PLAIN, defaults, episode
from policy_cases import trained
from surefoot.control.policy.observer import Observer
from surefoot.core.poses import Pose, relative
from surefoot.core.signals import GRAVITY, Side
from surefoot.gym import WalkEnv
from surefoot.tools.learning.config import RATE, TrainingConfig
from surefoot.tools.learning.curriculum import LEVELS, Difficulty
from surefoot.tools.learning.dagger_labels import Teacher
from surefoot.tools.learning.rewards import TERMS
from surefoot.tools.learning.worlds import draw_world
from trial import load


def test_gymnasium_finds_no_fault(each_robot):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(WalkEnv(each_robot), skip_render_check=True)


def test_a_policy_that_walks_succeeds_and_one_that_does_nothing_falls():
    env = WalkEnv(g1 := load("g1"), config={"environment.episode": 8}, level=3)
    info, total, fell = episode(env, trained("g1", g1).act)
    assert (fell, info["is_success"], info["length"], info["level"]) == (False, True, 8 * RATE, 3)
    assert tuple(info["rewards"]) == TERMS
    assert sum(info["rewards"].values()) == pytest.approx(total)
    idle, idle_total, fell = episode(env, lambda _: np.zeros(12))
    assert (fell, idle["is_success"], idle["rewards"]["fall"]) == (True, False, -2)
    assert idle_total < 0.4 * total


def test_each_cost_answers_to_its_cause_and_its_weight(robot):
    rng = np.random.default_rng(0)
    settings = PLAIN | {"environment.episode": 0.3}
    calm = episode(WalkEnv(robot, config=settings), lambda _: np.zeros(12))[0]["rewards"]
    actions = rng.uniform(-1, 1, (15, 12))

    def flail(changes):
        rows = iter(actions)
        return episode(WalkEnv(robot, config=settings | changes), lambda _: next(rows))[0][
            "rewards"
        ]

    wild = flail({})
    for term in ("effort", "power", "smoothness", "slip", "impact", "limits", "overspeed"):
        assert wild[term] < 5 * calm[term] <= 0
    assert flail({"reward.slip": 0}) == wild | {"slip": 0}


@pytest.mark.parametrize(("bend", "cost"), [(0.3, 0), (0.05, 0.3)])
def test_only_knees_that_are_nearly_straight_cost_for_locking(robot, bend, cost):
    env = WalkEnv(robot, config=PLAIN)
    env.reset(seed=0)
    for leg in robot.legs:
        env._engine.data.qpos[env._engine.layout.positions[leg.knees]] = bend
    env._rewards.reward()
    assert env._rewards.terms[TERMS.index("locking")] == pytest.approx(cost, abs=0.01)


def test_the_cost_of_power_adds_up_to_the_work_of_the_motors():
    settings = PLAIN | {"environment.episode": 4, "reward.power": 1}
    env = WalkEnv(g1 := load("g1"), config=settings, level=5)
    info, _, _ = episode(env, trained("g1", g1).act, seed=1)
    work = -info["rewards"]["power"] * g1.weight * np.sqrt(GRAVITY * g1.com_height)
    assert work == pytest.approx(env._engine.truth().work, rel=0.2)
    assert work > 20


def test_the_clock_is_hurried_by_the_same_capture_point_as_in_use():
    env = WalkEnv(g1 := load("g1"), config=PLAIN, level=5)
    policy, (seen, _), errors = trained("g1", g1), env.reset(seed=1), []
    before = env._engine.truth().com
    for _ in range(4 * RATE):
        seen = env.step(policy.act(seen))[0]
        truth = env._engine.truth()
        dcm = Pose(complex(*(truth.com + (truth.com - before) * RATE / g1.omega)[:2]))
        errors += [env._rewards.dcm_from(s) - relative(truth.feet[s], dcm).xy for s in Side]
        before = truth.com
    assert np.abs(np.imag(errors)).mean() < 0.015  # the soles do not quite point as the base does


def test_the_two_steps_after_a_push_need_be_neither_gentle_nor_frugal():
    env = WalkEnv(g1 := load("g1"), config=PLAIN, level=0)
    policy, (seen, _), free = trained("g1", g1), env.reset(seed=0), []
    env._script._next_push = 1.0
    for _ in range(2 * RATE):
        seen = env.step(policy.act(seen))[0]
        if not env._rewards.terms[TERMS.index("power")]:
            free.append(env._engine.time)
    steps = 2 * defaults(g1)[1].step_time
    assert (free[0], free[-1]) == pytest.approx((1, 1 + steps), abs=2.1 / RATE)


def test_the_benchmark_times_the_environment_and_its_physics(capsys):
    status, result, _ = run(capsys, "bench", "environment", "--steps=40")
    assert (status, result["robot"]) == (0, "reference")
    assert result["share"] == pytest.approx(
        result["steps_per_second"] / result["mujoco_steps_per_second"]
    )


@pytest.mark.parametrize(
    ("push", "first"),
    [((0.08, 0), None), ((0, 0.1), None), ((0, 0.7), Side.RIGHT), ((0, -0.7), Side.LEFT)],
)
def test_only_a_hard_push_starts_the_clock_with_the_foot_that_it_unloads(push, first):
    interface = defaults(g1 := load("g1"))[1]
    plain = TrainingConfig.for_robot(g1, PLAIN)
    sim, policy = (
        draw_world(g1, plain, Difficulty.at(0), np.random.default_rng(0))[1],
        trained("g1", g1),
    )
    observer = Observer(g1, interface)
    while sim.time < 1.5 and not observer.clock.running:
        if sim.time == 1:
            sim.push(*push)
        sim.command(observer.command(sim.time, policy.act(observer.observe(sim.sense(), None))))
        sim.step(0.02)
    assert (observer.clock.side if observer.clock.running else None) is first


def test_worlds_differ_only_if_randomized_and_are_rough_only_late(robot):
    config, rng = defaults(robot)[0], np.random.default_rng(0)

    def kinds(config, level):
        models = [draw_world(robot, config, Difficulty.at(level), rng)[0].model for _ in range(12)]
        return len({mujoco.mj_getTotalmass(m) for m in models}), {m.nhfield for m in models}

    assert kinds(TrainingConfig.for_robot(robot, PLAIN), LEVELS // 2) == (1, {0})
    masses, fields = kinds(config, LEVELS)
    assert (masses > 6, fields) == (True, {0, 1})


def test_the_teachers_labels_unload_the_foot_that_the_clock_swings(robot):
    config, interface = defaults(robot)
    seen, actions, falls = Teacher(robot, config).teach(4, None, 0, seed=1)
    assert (len(seen), falls) == (4 * RATE, 0)
    deflections = interface.reach * actions - seen[:, 6:18]
    rolls = [index for index, name in enumerate(interface.driven) if "hip_roll" in name]
    left, right = abs(deflections[:, rolls]).T
    for swinging, swung, standing in (
        (seen[:, -3] > 0.95, left, right),
        (seen[:, -3] < -0.95, right, left),
    ):
        assert swinging.sum() > 5
        assert swung[swinging].mean() < 0.4 * standing[swinging].mean()
