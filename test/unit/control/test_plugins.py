"""A user's own balance law and pattern generator."""

import importlib
import math

import numpy as np
import pytest

import surefoot
from plans import first_plan
from shapes import supports
from surefoot.core.poses import heading
from surefoot.core.signals import Phase
from surefoot.planning.patterns.stage import PatternStage
from surefoot.plugins import BalanceLaw, PatternGenerator
from surefoot.robot.config import Config
from trial import ROOT


@pytest.fixture(autouse=True)
def own(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module("own_classes")


def pattern_by(robot, generate):
    own = type("Own", (PatternGenerator,), {"generate": generate})
    config = Config.for_robot(robot, {"pattern.generator": own})
    return PatternStage(robot, config).generate(first_plan(robot, config, (0.3, 0.05, 0.5)))


def test_the_horizons_bounds_lie_on_the_feet_and_hold_its_reference(robot, own):
    horizons = []

    def generate(self, start, horizon):
        horizons.append(horizon)
        return own.LeastChange.generate(self, start, horizon)

    pattern = pattern_by(robot, generate)
    (horizon,), times = horizons, np.arange(len(pattern.zmp)) * pattern.period
    local = (horizon.zmp - horizon.centre) * np.exp(-1j * horizon.yaw)
    assert abs(local.real).max() < horizon.corner.real
    assert abs(local.imag).max() < horizon.corner.imag
    for phase in pattern.phases:
        swinging = phase.kind is Phase.SINGLE_SUPPORT
        feet = [phase.feet[phase.step.side.other]] if swinging else phase.feet
        for k in np.flatnonzero((phase.start <= times) & (times <= phase.end))[::4]:
            for corner in (horizon.corner, -horizon.corner.conjugate()):
                point = horizon.centre[k] + 0.95 * corner * heading(horizon.yaw[k])
                assert supports(feet, robot.soles[0].size, point)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda zmp: None, "should return the CoM"),
        (lambda zmp: (zmp, zmp, zmp[1:]), "should return the CoM"),
        (lambda zmp: (zmp, zmp * math.nan, zmp), "finite"),
        (lambda zmp: (zmp + 2, zmp, zmp), "ends 2 m from it"),
        (lambda zmp: (zmp, zmp, zmp), "is the order CoM, DCM, ZMP"),
    ],
)
def test_a_pattern_that_cannot_be_played_is_refused(robot, answer, message):
    with pytest.raises(surefoot.InputError, match=f"pattern.generator: Own: .*{message}"):
        pattern_by(robot, lambda _, start, horizon: answer(horizon.zmp))


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("lq", "should be lqr, pid, or a class of your own"),
        ("laws/own.py:Law", "as module:Class"),
        ("no_such_module:Law", "No module named 'no_such_module'; install it, or .* PYTHONPATH"),
        ("own_classes.py:CapturePoint", "leave out .py"),
        ("own_classes:Capturepoint", 'did you mean "CapturePoint"'),
        (type("Own", (BalanceLaw,), {"zmp": 0, "__init__": lambda _: None}), "should take"),
        ("own_classes:LeastChange", "subclass of surefoot.plugins.BalanceLaw"),
        ("sys:exit", "subclass of"),
        (type("Empty", (BalanceLaw,), {}), "Empty lacks the method zmp"),
    ],
)
def test_a_class_that_cannot_serve_is_refused_with_the_cause(robot, law, message):
    with pytest.raises(surefoot.InputError, match=f"config: balance.law: .*{message}"):
        surefoot.Controller(robot, config={"balance.law": law})


def test_a_forgotten_base_and_a_syntax_error_are_named(robot, monkeypatch, tmp_path):
    law = type("Own", (BalanceLaw,), {"zmp": 0, "__init__": lambda *_: None})
    with pytest.raises(surefoot.InputError, match="should call super"):
        surefoot.Controller(robot, config={"balance.law": law})
    (tmp_path / "broken.py").write_text("class Law(")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(surefoot.InputError, match=r"broken\.py, line 1"):
        surefoot.Controller(robot, config={"balance.law": "broken:Law"})
