"""Parameters that plugins declare."""

import pytest

import surefoot
from surefoot.core.parameters import flatten
from surefoot.core.plugin_loader import make_plugin
from surefoot.plugins import BalanceLaw, Parameter
from surefoot.robot.config import Config


class MyLaw(BalanceLaw):
    gain = Parameter(2, "1/s", [0, 10], "Of the error.")

    def __init__(self, robot, period):
        super().__init__(robot, period)
        self.doubled = 2 * self.gain

    def zmp(self, state, reference, support):
        return reference.zmp


@pytest.mark.parametrize(
    ("given", "gain"),
    [
        ({}, 2),
        ({"balance.my_law.gain": "3.5"}, 3.5),
        ({"Balance": {"My_Law": {"gain": 4}}}, 4),
    ],
)
def test_a_plugin_has_its_value_from_the_start(robot, given, gain):
    config = Config.for_robot(robot, {"balance.law": MyLaw} | given)
    assert make_plugin(MyLaw, robot, 0.002, config.balance).doubled == 2 * gain
    assert flatten(config.model_dump())["balance.my_law.gain"] == gain
    assert MyLaw(robot, 0.002).gain == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"balance.my_law.gain": 11},
            "balance.my_law.gain: should be less than or equal to 10 1/s",
        ),
        ({"balance.my_law.gian": 1}, 'did you mean "balance.my_law.gain"'),
        ({"balance.my_law.gain": 1, "balance.law": "lqr"}, "name the class in balance.law"),
    ],
)
def test_it_is_checked_like_any_other(robot, given, message):
    with pytest.raises(surefoot.InputError, match=message):
        Config.for_robot(robot, {"balance.law": MyLaw} | given)


def test_a_default_lies_within_its_limits():
    with pytest.raises(surefoot.InputError, match=r"3 should lie within \(0, 1\)"):
        Parameter(3, "", (0, 1), "")
