import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm, solve_discrete_are

from shapes import supports
from surefoot.control.balance.laws import Lqr, Pid
from surefoot.control.balance.push import PushObserver
from surefoot.control.balance.stepping import StepAdjuster
from surefoot.control.balance.support import Support
from surefoot.core.poses import CopRegion, Pose
from surefoot.core.signals import Side, Swing
from surefoot.robot.sections.control import BalanceConfig

OMEGA, DT = 3.5, 0.002
ROBOT = SimpleNamespace(omega=OMEGA)
AT_REST = SimpleNamespace(com=0j, dcm=0j, zmp=0j)
TREADS = (CopRegion(0j, 0.1 + 0.05j),) * 2
points = st.complex_numbers(max_magnitude=0.6)
soles = st.builds(Pose, points, st.just(0.0), st.floats(-0.5, 0.5))


def support_of(feet, loads):
    (support := Support()).place(feet, tuple(map(float, loads)), TREADS, False)
    return support


ONE_FOOT = support_of((Pose(), Pose()), (1, 0))


def pendulum(law, duration, dcm=0j, bias=0j):
    """Return the CoM's path under a law, where the true ZMP is `bias` off the one asked for."""
    state, path = SimpleNamespace(com=0j, dcm=dcm, zmp=0j), []
    for _ in range(round(duration / DT)):
        state.zmp = ONE_FOOT.clamp(law.zmp(state, AT_REST, ONE_FOOT))
        state.com += DT * OMEGA * (state.dcm - state.com)
        state.dcm += DT * OMEGA * (state.dcm - state.zmp - bias)
        path.append(state.com)
    return np.array(path)


@pytest.mark.parametrize("weight", [1, 3, 20])
def test_lqr_gains_match_the_closed_form(weight):
    config = BalanceConfig(lqr_position_weight=weight, lqr_velocity_weight=weight)
    gain = 1 + math.sqrt(1 + weight)
    assert Lqr(ROBOT, 1e-4, config).gains == pytest.approx([gain, gain / OMEGA], rel=2e-3)


@given(st.floats(0.01, 100), st.floats(0.01, 100), st.floats(0.001, 0.01))
def test_lqr_gains_solve_the_riccati_equation(position, velocity, period):
    discrete = expm(np.array([[0, 1, 0], [OMEGA**2, 0, -(OMEGA**2)], [0, 0, 0]]) * period)
    A, B = discrete[:2, :2], discrete[:2, 2:]
    P = solve_discrete_are(A, B, np.diag([position, velocity / OMEGA**2]), 1.0)
    config = BalanceConfig.model_construct(
        lqr_position_weight=position, lqr_velocity_weight=velocity
    )
    expected = (-B.T @ P @ A / (1 + B.T @ P @ B)).ravel()
    assert Lqr(ROBOT, period, config).gains == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("law", [Lqr, Pid])
def test_a_law_recovers_whatever_the_sole_can_capture(law):
    assert abs(pendulum(law(ROBOT, DT, BalanceConfig()), 10, dcm=0.095 - 0.045j)[-1]) < 1e-3
    assert abs(pendulum(law(ROBOT, DT, BalanceConfig()), 3, dcm=0.105)[-1]) > 1


def test_the_integral_removes_a_steady_error():
    without = pendulum(Pid(ROBOT, DT, BalanceConfig(pid_integral=0)), 12, bias=0.02)
    assert abs(without[-1]) > 0.005
    assert abs(pendulum(Pid(ROBOT, DT, BalanceConfig()), 12, bias=0.02)[-1]) < 5e-4


def test_the_integral_does_not_wind_up():
    pid, far = Pid(ROBOT, DT, BalanceConfig()), SimpleNamespace(com=0.3, dcm=0.3, zmp=0.1)
    for _ in range(5000):
        assert pid.zmp(far, AT_REST, ONE_FOOT).real > 0.1
    assert pid.zmp(AT_REST, AT_REST, ONE_FOOT) == 0


@given(soles, soles, st.sampled_from([(True, True), (True, False), (False, True)]), points)
def test_the_clamped_zmp_lies_in_the_hull_of_the_loaded_soles(left, right, contact, point):
    right = right.shifted(-1.3j)
    loaded = [foot for foot, touching in zip((left, right), contact, strict=True) if touching]
    support = support_of((left, right), contact)
    assert supports(loaded, (0.2, 0.1), support.clamp(point))
    for foot in loaded:
        assert support.clamp(foot.xy) == pytest.approx(foot.xy)


def test_the_zmp_comes_no_nearer_to_a_foot_than_its_load_allows():
    support = support_of((Pose(0.1j), Pose(-0.1j)), (1, 0.25))
    assert support.clamp(-1j) == pytest.approx(0.75 * 0.1j - 0.25 * 0.1j - 0.05j)


def test_a_push_is_noticed_and_a_slight_one_ignored():
    def drift_under(acceleration):
        observer, dcm = PushObserver(OMEGA), 0j
        for time in np.arange(0, 0.1, DT):
            observer.update(time, dcm, 0.03 + 0j)
            dcm += DT * (OMEGA * (dcm - 0.03) + acceleration / OMEGA)
        return observer.drift()

    assert drift_under(1j) == 0
    assert drift_under(6j) == pytest.approx((6j - 0.14j * 9.81) / OMEGA, rel=0.01)


def test_a_noisy_estimate_is_soon_no_longer_taken_for_pushes():
    observer, rng, seen = PushObserver(OMEGA), np.random.default_rng(0), []
    for time in np.arange(0, 4, DT):
        observer.update(time, 0.004 * complex(*rng.normal(size=2)), 0j)
        seen.append(bool(observer.drift()))
    assert np.mean(seen[:200]) > 0.2
    assert not any(seen[1000:])


def test_feet_that_cannot_roll_go_on_heeding_a_lasting_drift():
    observer = PushObserver(OMEGA, habituates=False)
    for time in np.arange(0, 4, DT):
        observer.update(time, 1j * time, 1j * time)
    assert observer.drift() == pytest.approx(1j - 0.14j * 9.81 / OMEGA, rel=0.01)


@pytest.mark.parametrize("side", Side)
def test_a_step_moves_toward_the_fall_and_only_when_needed(robot, config, side):
    planned, at_touchdown = Pose(side.outward(0.2j)), side.outward(0.15j)
    swing = Swing(
        side=int(side),
        motion=(planned.shifted(0, 0.01), Pose(), Pose()),
        planned=planned,
        dcm_at_touchdown=at_touchdown,
        leverage=0.85,
        remaining=0.3,
        moved=False,
        hurried=0.0,
    )
    on_course = at_touchdown * math.exp(-robot.omega * 0.3)

    def adjust(error):
        return StepAdjuster(robot, config).adjust(on_course + side.outward(error), Pose(), swing)

    assert not adjust(0.05 + 0.02j).needed
    assert adjust(0.18).landing.real > 0.1
    assert adjust(0.18).remaining < 0.3
    assert side.outward(adjust(0.14j).landing).imag > 0.3
    assert side.outward(adjust(-0.3j).landing).imag > robot.soles[0].size[1]
