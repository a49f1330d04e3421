"""What is asked of a user's plant, and what it is refused."""

from dataclasses import replace

import numpy as np
import pytest

from still_plant import Still
from surefoot import InputError
from surefoot.plugins import Cloud, make_plant


def made(robot, settings=None, **members):
    kind = type("Mine", (Still,), members)
    return make_plant(robot, 0.002, config={"sim.plant": kind} | (settings or {}))


def sensing(**changes):
    return {"sense": lambda self: replace(Still.sense(self), **changes)}


def telling(root, force):
    def truth(self):
        return self.true_state(root(self.start_pose), self.robot.stance, (force, force))

    return {"truth": truth}


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (sensing(joint_positions=np.zeros(5)), r"joint_positions: needs shape \(28,\), not \(5,\)"),
        (sensing(imu_orientation=None), r"imu_orientation: needs shape \(4,\), not None"),
        (sensing(joint_torques=[1, [2]]), "joint_torques: should be numbers"),
        (sensing(foot_wrenches=np.zeros(12)), "foot_wrenches: needs shape"),
        (sensing(time=7.0), "time should be self.time"),
        ({"sense": lambda self: {}}, "sense: should return Sensors, not dict"),
        ({"sense": lambda self: None}, "sense: should return Sensors, not NoneType"),
        ({"step": lambda self, duration: None}, "step: time should be 0.002, not 0"),
        ({"reset": lambda self: None, "time": 3.0}, "reset: time should be 0, not 3"),
        ({"physics_step": 1 / 240}, "physics_step: should divide 0.002 s"),
        ({"truth": lambda self: None}, "truth: should return GroundTruth"),
        ({"truth": lambda self: self.true_state([0, 0, 1], [], [])}, "root_pose: needs shape"),
        ({"look": lambda self: Cloud(0, "head", np.zeros((9, 2)))}, "points: needs shape"),
        (sensing(joint_positions=np.ones(28)), "joint_positions should be `robot.stance` after"),
        (telling(lambda pose: pose[[0, 1, 2, 6, 3, 4, 5]], 300), "truth: is of a fallen robot"),
        (telling(lambda pose: pose, 0), "truth: the feet stand, but have no foot_forces"),
        ({"honours": "friction"}, "honours: should be a tuple"),
        ({"honours": ("frictoin",)}, 'honours: no parameter "frictoin"; did you mean "friction"'),
    ],
)
def test_a_wrong_result_gets_one_line_with_the_class(robot, members, expected):
    def tick():
        plant = made(robot, **members)
        plant.sense(), plant.truth(), plant.look(), plant.step(0.002)
        plant.step(0.6), plant.truth()

    with pytest.raises(InputError, match=f"^Mine.*{expected}"):
        tick()


def test_a_physical_parameter_is_refused_unless_the_plant_honours_it(robot):
    settings, given = {"sim.friction": 0.3, "sim.gyro_bias": 0.1}, []
    with pytest.raises(InputError, match=r"Mine does not honour sim\.friction$"):
        made(robot, settings)
    made(robot, settings, honours=("friction",), build=lambda self, it: given.append(it))
    assert given[0].sim.friction == 0.3


def test_what_a_plant_leaves_out_is_absent_or_refused(robot):
    plant = made(robot)
    assert (plant.truth(), plant.energy(), plant.look()) == (None, None, None)
    for call in (lambda: plant.push(1, 0), plant.hoist, plant.lower, plant.view):
        with pytest.raises(InputError, match="Mine has no"):
            call()


def test_a_sample_does_not_change_with_the_plants_own_arrays(robot):
    angles = robot.stance.copy()
    sensors = made(robot, **sensing(joint_positions=angles)).unwrapped.sense()
    angles += 1
    np.testing.assert_array_equal(sensors.joint_positions, robot.stance)


def test_the_true_state_of_the_start_is_the_stance(robot):
    plant = made(robot)
    truth = plant.true_state(plant.start_pose, robot.stance, (1, 2))
    left, right = truth.feet
    assert (left.xy - right.xy, left.z) == pytest.approx((1j * robot.stance_width, 0), abs=1e-6)
    assert truth.com == pytest.approx([0, 0, robot.standing.com_height], abs=0.02)
    assert (truth.fallen, truth.count("bumps")) == (False, None)
    on_its_side = [*plant.start_pose[:3], np.sin(0.6), 0, 0, np.cos(0.6)]
    truth = plant.true_state(on_its_side, robot.stance, (0, 0), counts=(1.0, 2, 3))
    assert (truth.fallen, truth.count("bumps")) == (True, 3)
