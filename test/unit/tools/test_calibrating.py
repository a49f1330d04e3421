"""The guided calibration, with a simulated user who poses a robot whose encoders are off."""

import math
import re

import numpy as np
import pinocchio as pin
import pytest

import surefoot
from servo_robots import robot_file
from surefoot.core.signals import sensors_at_rest
from surefoot.robot.model.stride import place

VIEWS = {"the front": (1, 0, 0), "the robot's left": (0, 1, 0), "above": (0, 0, 1)}
VIEWS |= {"behind": (-1, 0, 0), "the robot's right": (0, -1, 0), "below": (0, 0, -1)}
# The feet's stagger, and the hips' drop and shift to the left [m].
STANCES = {"side by side": (0, 0, 0), "left foot": (0.2, 0, 0), "right foot": (-0.2, 0, 0)}
STANCES |= {"squat": (0, 0.15, 0), "to the left": (0, 0, 0.08), "to the right": (0, 0, -0.08)}


class User:
    """Poses by eye to within 3°, and sets the soles down flat. The encoders wrap at a turn."""

    def __init__(self, path, seed=0):
        self.robot, self.rng = surefoot.Robot.load(path), np.random.default_rng(seed)
        n = len(self.robot.stance)
        self.zeros, self.signs = self.rng.uniform(0, math.tau, n), self.rng.choice((-1, 1), n)
        self.q, self.told = np.zeros(n), []

    def raw(self):
        return sensors_at_rest((self.zeros + self.signs * self.q) % math.tau)

    def sense(self):
        return surefoot.Calibration(self.robot).read(self.raw())

    def ask(self, text):
        self.told.append(text)
        if text.startswith("Hold every joint"):
            self.q = self.rng.uniform(-0.05, 0.05, len(self.q))
        elif turn := re.match(r"Turn what hangs on (\w+) .* seen from (.*?)\.", text):
            self.turn(self.robot.joint_names.index(turn[1]), VIEWS[turn[2]])
        elif text.startswith("Stand it"):
            self.stand(*next(stance for words, stance in STANCES.items() if words in text))
        return ""

    def turn(self, joint, toward_viewer):
        model = self.robot.model
        axis = pin.computeJointJacobians(model, model.createData(), pin.neutral(model))[3:]
        self.q[joint] += math.copysign(0.35, axis[:, 6 + joint] @ toward_viewer)

    def stand(self, stagger, drop, shift):
        robot, feet = self.robot, np.zeros((2, 5))
        feet[:, :2] = np.outer((1, -1), (stagger / 2, robot.stance_width / 2))
        q = robot.standing.configuration.copy()
        q[2] -= drop + 0.02
        for _ in range(4):
            place(robot, robot.model.createData(), q, feet, 1j * shift)
        self.q = q[7:]

    def errors(self):
        """Return by how much each angle is off, once the robot is loaded again."""
        self.robot = surefoot.Robot.load(self.robot.path)
        return (self.sense().joint_positions - self.q + math.pi) % math.tau - math.pi


@pytest.fixture
def user(tmp_path):
    return User(robot_file(tmp_path, '"*": {mode: position}  # mine'))


@pytest.mark.parametrize("passes", [1, 2])
def test_it_finds_the_reversed_joints_and_zeros_that_leave_the_soles_level(user, passes):
    for _ in range(passes):
        surefoot.calibrate(user.robot, user.sense, user.ask)
        errors = user.errors()
    found = user.robot.given.calibration
    assert [found[name].reversed for name in user.robot.joint_names] == list(user.signs < 0)
    assert abs(errors).max() < 0.051
    for leg in user.robot.legs:  # by eye alone, these sums are off by 0.05 in the mean
        assert abs(errors[[leg.hip, *leg.knees, leg.ankle]].sum()) < 0.005
    assert "# mine" in user.robot.path.read_text()


def test_a_command_reaches_the_angle_that_was_meant(user):
    surefoot.calibrate(user.robot, user.sense, user.ask)
    user.errors()
    calibration = surefoot.Calibration(user.robot)
    angles = calibration.read(raw := user.raw()).joint_positions
    assert angles == pytest.approx(user.q, abs=0.051)
    sent = calibration.write(surefoot.JointCommand.springs(0.0, angles + 0.1, 1.0, 1.0))
    assert sent.position == pytest.approx(raw.joint_positions + 0.1 * user.signs)


def test_a_swapped_joint_is_named_and_giving_up_writes_nothing(user):
    before, turn = user.robot.path.read_bytes(), user.turn
    user.turn = lambda joint, view: turn(joint + 1, view)

    def ask(text):
        if "wiring" in text:
            raise KeyboardInterrupt(text)
        return user.ask(text)

    with pytest.raises(KeyboardInterrupt, match=f"{user.robot.joint_names[1]} turned"):
        surefoot.calibrate(user.robot, user.sense, ask)
    assert user.robot.path.read_bytes() == before


def test_a_built_in_robots_file_is_left_alone(robot):
    with pytest.raises(surefoot.InputError, match="a robot file of your own"):
        surefoot.calibrate(robot, lambda: sensors_at_rest(robot.stance), lambda _: "")
