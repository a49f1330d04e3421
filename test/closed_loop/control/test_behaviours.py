from itertools import pairwise

import numpy as np
import pytest

import manual
from surefoot import Controller, InputError, JointCommand
from surefoot.core.signals import sensors_at_rest
from surefoot.plugins import Behaviour
from trial import Trial

Freeze = manual.example("behaviours.md")["Freeze"]


class Collapse(Behaviour):
    """Takes a robot that is lost, and lets it sink."""

    tolerates = ("fall", "hoisted")

    def claims(self, tick):
        return abs(tick.state.dcm - tick.state.com) > 0.5

    def update(self, tick):
        damping = 0.05 * self.robot.torque_limits
        return JointCommand.springs(tick.time, tick.sensors.joint_positions, 0, damping)


class Careless(Collapse):
    tolerates = ()


def frozen(robot, **how):
    trial = Trial(robot, {"control.behaviours": [Freeze]}, **how)
    trial.run(0.3)
    trial.controller.switch_to("freeze")
    trial.run(0.5)
    return trial


def test_the_documented_behaviour_holds_the_robot_and_gives_it_back(each_robot):
    trial = frozen(each_robot)
    controller = trial.controller
    assert (controller.behaviour, controller.mode) == ("freeze", "standing")
    assert not trial.commands[-1].torque.any()
    trial.run(3)
    assert controller.behaviour == "walking"
    controller.walk(0.3, 0, 0)
    trial.run(2.5)
    assert trial.pose.xy.real > 0.3


def test_commands_are_refused_while_a_behaviour_holds_the_robot(robot):
    trial = frozen(robot)
    controller = trial.controller
    controller.walk(0.3, 0, 0)
    trial.run(0.05)
    assert controller.refusal == 'the robot is not ready: the behaviour "freeze" has it'
    with pytest.raises(InputError, match='the behaviour "freeze" has the robot'):
        controller.play(controller.rehearse("wave", cycles=1))
    controller.switch_to("walking")
    controller.walk(0.3, 0, 0)
    trial.run(1.5)
    assert (controller.mode, controller.refusal) == ("walking", "")
    with pytest.raises(InputError, match="the robot walks"):
        controller.switch_to("freeze")


def test_a_fault_ends_a_behaviour(robot):
    trial = frozen(robot, may_fall=True)
    trial.sim.push(1.0, 0)
    trial.run_until_limp()
    assert (trial.controller.behaviour, trial.controller.fault) == ("damping", "fall")
    with pytest.raises(InputError, match="does not balance"):
        trial.controller.switch_to("freeze")


@pytest.mark.parametrize(("kind", "ends_in"), [(Collapse, "collapse"), (Careless, "falling")])
def test_a_behaviour_may_claim_a_falling_robot_under_limits_of_its_own(robot, kind, ends_in):
    trial = Trial(robot, {"control.behaviours": kind, "safety.joint_margin": 1}, may_fall=True)
    trial.run(0.3)
    assert trial.controller.behaviour == "walking"
    trial.sim.push(3.0, 0)
    trial.run(1.2)
    assert trial.truths[-1].fallen
    assert trial.controller.behaviour == ends_in


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda stance: None, "should return a JointCommand"),
        (lambda stance: JointCommand.springs(0, stance[:3], 1, 1), "needs shape"),
        (lambda stance: JointCommand.springs(0, stance, np.nan, 1), "should be finite"),
        (lambda stance: JointCommand.springs(0, stance, 1, -1), "should not be negative"),
    ],
)
def test_an_unsound_command_is_refused_by_name(robot, answer, complaint):
    class Wrong(Behaviour):
        def update(self, tick):
            return answer(self.robot.stance)

    controller = Controller(robot, config={"control.behaviours": Wrong})
    controller.switch_to("wrong")
    with pytest.raises(InputError, match=f"Wrong: .*{complaint}"):
        controller.tick(sensors_at_rest(robot.stance))


@pytest.mark.parametrize(
    ("attribute", "complaint"),
    [
        ({"fade_time": np.nan}, "fade_time should be from 0 to 60"),
        ({"tolerates": ("falls",)}, "tolerates should be a part of"),
        ({"done": lambda self: True}, "not a method"),
        ({"successor": "walk"}, 'did you mean "walking"'),
    ],
)
def test_a_wrong_attribute_is_refused_at_the_start(robot, attribute, complaint):
    with pytest.raises(InputError, match=complaint):
        Controller(robot, config={"control.behaviours": type("Wrong", (Freeze,), attribute)})


def test_a_behaviour_that_raises_gives_the_robot_back(robot):
    class Buggy(Freeze):
        def update(self, tick):
            return [super().update(tick)][tick.time > 0.8]

    trial = Trial(robot, {"control.behaviours": Buggy})
    trial.controller.switch_to("buggy")
    with pytest.raises(InputError, match=r"Buggy: IndexError.* in .*test_behaviours.py, line"):
        trial.run(1)
    trial.run(1.5)
    assert (trial.controller.behaviour, trial.controller.mode) == ("walking", "standing")


def test_a_claim_counts_once_and_the_first_in_the_list_is_the_stronger(robot):
    class First(Freeze):
        def claims(self, tick):
            return tick.time > 0.3

        def update(self, tick):
            command, self.done = super().update(tick), tick.time > 0.6
            return command

    class Second(First):
        def claims(self, tick):
            return tick.time > 0.1

    trial, turns = Trial(robot, {"control.behaviours": [First, Second]}), []
    told = []
    for _ in range(750):
        trial.tick()
        told += [event.text for event in trial.last_tick.events]
        turns += [trial.controller.behaviour] * (turns[-1:] != [trial.controller.behaviour])
    assert turns == ["walking", "second", "first", "walking"]
    assert told == [f'"{new}" took the robot from "{old}"' for old, new in pairwise(turns)]


def test_a_reset_ends_a_walk_and_so_allows_a_switch(robot):
    trial = Trial(robot, {"control.behaviours": Freeze})
    trial.controller.walk(0.3, 0, 0)
    trial.run(0.5)
    trial.controller.reset()
    trial.controller.switch_to("freeze")
    assert trial.controller.behaviour == "freeze"
