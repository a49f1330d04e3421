from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad, solve_ivp

from plans import first_plan, status_of
from shapes import supports
from surefoot.core.poses import Pose, relative
from surefoot.core.signals import Footstep, Phase, Side
from surefoot.planning.footsteps.planner import FootstepPlanner
from surefoot.planning.patterns.mpc import dcm_weights, jerk_weights
from surefoot.planning.patterns.stage import PatternStage
from surefoot.robot.config import Config
from surefoot.robot.model.reach import Reach

OMEGA, TIMES = 3.5, np.array([0, 0.2, 0.3, 0.55, 0.7])
KNOTS = np.array([0.0, 0.05, 0.2, 0.25, 0.4])


def zmp(time):
    return np.interp(time, TIMES, KNOTS)


def swings(pattern):
    return [phase for phase in pattern.phases if phase.kind is Phase.SINGLE_SUPPORT]


def after_a_push(robot, config, error):
    """Return the plan and the pattern from the left foot's touchdown, with the DCM this far off."""
    feet = Pose(0.1j), Pose(-0.1j)
    status = replace(
        status_of(feet, Footstep(Side.LEFT, feet[0], np.zeros(3))),
        phase=Phase.DOUBLE_SUPPORT,
        remaining=0.08,
        dcm=0.05j,
        dcm_error=error,
        stumbling=True,
    )
    plan = FootstepPlanner(robot, config).update(status)
    return plan, PatternStage(robot, config).generate(plan)


def test_the_dcm_is_the_discounted_mean_of_the_coming_zmp():
    expected, _ = quad(lambda t: OMEGA * np.exp(-OMEGA * t) * zmp(t), 0, 10, points=TIMES)
    assert dcm_weights(TIMES, OMEGA) @ KNOTS == pytest.approx(expected)


def test_the_jerk_is_that_of_an_integrated_pendulum():
    com, middles = 0.03, (TIMES[1:] + TIMES[:-1]) / 2
    start = com, OMEGA * (dcm_weights(TIMES, OMEGA) @ KNOTS - com)
    _, speed = solve_ivp(
        lambda t, x: (x[1], OMEGA**2 * (x[0] - zmp(t))), (0, 1), start, t_eval=middles, rtol=1e-9
    ).y
    per_knot, per_com = jerk_weights(TIMES, OMEGA)
    expected = speed - np.diff(KNOTS) / np.diff(TIMES)
    np.testing.assert_allclose(per_knot @ KNOTS + per_com * com, expected, atol=1e-3)


def test_an_undisturbed_plan_keeps_its_steps_and_their_times(robot, config):
    plan = first_plan(robot, config, (0.25, 0.05, 0.2))
    pattern = PatternStage(robot, config).generate(plan)
    assert pattern.dcm[0] == pytest.approx(plan.origin.dcm, abs=1e-3)
    for phase, step in zip(swings(pattern), plan.steps, strict=True):
        assert phase.step.pose.xy == pytest.approx(step.pose.xy, abs=2e-3)
        assert phase.end - phase.start == pytest.approx(0.8 * config.gait.step_time)


def test_smoothing_lowers_the_jerk(robot):
    def jerk(smoothing):
        config = Config.for_robot(robot, {"pattern.mpc_smoothing": smoothing})
        pattern = PatternStage(robot, config).generate(first_plan(robot, config, (0.25, 0, 0)))
        return np.linalg.norm(np.diff(pattern.com[:160], 3))

    assert jerk(0.05) < 0.8 * jerk(0)


def test_a_push_lengthens_and_hurries_the_next_steps(robot, config):
    plan, pattern = after_a_push(robot, config, 0.19 + robot.sole_corner.real)
    first, second = swings(pattern)[:2]
    assert abs(plan.steps[0].pose.xy.real) < 1e-9
    assert 0.2 < first.step.pose.xy.real < second.step.pose.xy.real
    assert first.end - first.start < 0.9 * 0.8 * config.gait.step_time
    assert pattern.dcm[0] == pytest.approx(0.19 + 0.05j, abs=0.01)


@settings(max_examples=25)
@given(error=st.complex_numbers(max_magnitude=1.5))
def test_any_push_gets_steps_within_reach_and_a_stop(robot, config, error):
    _, pattern = after_a_push(robot, config, error)
    times = np.arange(len(pattern.zmp)) * pattern.period
    for phase in swings(pattern):
        side = phase.step.side
        step = side.outward(relative(phase.feet[side.other], phase.feet[side]).xy)
        assert Reach(robot).clamp(step, 0.0, False) == pytest.approx(step, abs=1e-6)
        for point in pattern.zmp[(phase.start <= times) & (times <= phase.end)][::4]:
            assert supports([phase.feet[side.other]], robot.soles[0].size, point)
    left, right = pattern.phases[-1].feet
    assert pattern.dcm[-1] == pytest.approx((left.xy + right.xy) / 2, abs=1e-3)


def test_a_failed_solve_leaves_the_steps_as_planned(robot, config, monkeypatch):
    monkeypatch.setattr("daqp.solve", lambda H, g, *_: (np.full(len(g), 0.02), 0.0, -1, {}))
    plan, pattern = after_a_push(robot, config, 0.2)
    planned = [step.pose.xy for step in plan.steps]
    assert [phase.step.pose.xy for phase in swings(pattern)] == pytest.approx(planned)
