"""What the bridges make of a robot's own messages."""

import math
import struct

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, JointState

from surefoot.errors import InputError
from surefoot.signals import Side
from surefoot_ros.bridges import unitree_wire as wire
from surefoot_ros.bridges.broadcasts import Broadcasts
from surefoot_ros.bridges.unitree import MOTOR_JOINTS
from surefoot_ros.conversions import header
from trial import load

NOW = 1_798_000_000.0


def broadcasts(robot, foot_sensors=False):
    made = Broadcasts(robot, foot_sensors, timeout=0.05)
    made.on_imu(Imu(header=header(NOW)))
    return made


def joint_state(names, time=NOW, **fields):
    """Each field is a function of a joint's name."""
    values = {field: list(map(value, names)) for field, value in fields.items()}
    return JointState(header=header(time), name=list(names), **values)


@given(st.randoms())
def test_joints_are_matched_by_name(robot, random):
    value = {name: float(index) for index, name in enumerate([*robot.joint_names, "fan", "wheel"])}
    receiver = broadcasts(robot)
    for _ in range(2):  # the order may change from one message to the next
        names = random.sample(list(value), len(value))
        sample = receiver.sample(joint_state(names, position=value.get, effort=value.get))
        assert list(sample.joint_positions) == list(sample.joint_torques) == list(range(28))


@pytest.mark.parametrize(
    "lacking", [{}, {"effort": lambda _: math.nan, "velocity": lambda _: math.nan}]
)
def test_velocities_and_efforts_that_a_driver_lacks_are_made_up_for(robot, lacking):
    receiver, names = broadcasts(robot), robot.joint_names
    receiver.commanded = np.full(28, 7.0)
    receiver.sample(joint_state(names, position=lambda _: 0.1, **lacking))
    sample = receiver.sample(joint_state(names, NOW + 0.002, position=lambda _: 0.104, **lacking))
    np.testing.assert_allclose(sample.joint_velocities, 2, rtol=1e-3)
    np.testing.assert_array_equal(sample.joint_torques, 7)


def test_a_reading_that_fails_later_is_not_covered_up(robot):
    receiver, names = broadcasts(robot), robot.joint_names
    receiver.sample(joint_state(names, position=lambda _: 0.0, effort=lambda _: 1.0))
    sample = receiver.sample(joint_state(names, position=lambda _: 0.0, effort=lambda _: math.nan))
    assert np.isnan(sample.joint_torques).all()


def test_what_is_missing_is_named(robot):
    names, zero = robot.joint_names, {"position": lambda _: 0.0}
    for message, complaint in [
        (joint_state(names[1:], **zero), f'lacks the joint "{names[0]}"'),
        (joint_state(names), "position: needs a value"),
        (JointState(name=list(names), position=[0.0]), "has 1 values for 28 names"),
        (joint_state(names, NOW + 0.1, **zero), "nothing from the IMU within 0.05 s"),
    ]:
        with pytest.raises(InputError, match=complaint):
            broadcasts(robot).sample(message)
    with pytest.raises(InputError, match="no orientation"):
        broadcasts(robot).on_imu(Imu(orientation_covariance=[-1.0] + [0.0] * 8))


def test_a_wrench_moves_from_the_ankle_to_the_sole():
    g1 = load("g1")  # each sole's centre lies 35 mm ahead of the ankle, and as much below
    receiver = broadcasts(g1, foot_sensors=True)
    for side in Side:
        message = WrenchStamped(header=header(NOW, g1.soles[side].link))
        message.wrench.force.x, message.wrench.force.z = 20.0, 100.0
        receiver.on_wrench(side, message)
    sample = receiver.sample(joint_state(g1.joint_names, position=lambda _: 0.0))
    np.testing.assert_allclose(
        sample.foot_wrenches, [(20, 0, 100, 0, 0.035 * 120, 0)] * 2, atol=1e-9
    )
    with pytest.raises(InputError, match="no link of the left foot"):
        receiver.on_wrench(Side.LEFT, message)


def numbered_command():
    command = np.zeros((), wire.LOW_CMD)
    command["mode_machine"], command["motor_cmd"]["mode"] = 5, 1
    for index, field in enumerate(("q", "dq", "tau", "kp", "kd")):
        command["motor_cmd"][field] = np.arange(35) * 0.25 - index
    return command


def test_the_crc_is_unitrees():
    """The values are from the library in unitree_sdk2_python, for these same commands."""
    assert wire.crc(np.zeros((), wire.LOW_CMD)) == 0xFE172F9F
    assert wire.crc(numbered_command()) == 0x58430E80


@given(st.binary(min_size=1004, max_size=1004))
def test_the_crc_is_the_remainder_of_a_division(data):
    remainder = 0xFFFFFFFF
    for word in struct.unpack("<251I", data)[:-1]:
        remainder ^= word
        for _ in range(32):
            remainder = remainder << 1 ^ 0x104C11DB7 * (remainder >> 31)
    assert wire.crc(np.frombuffer(data, wire.LOW_CMD).reshape(())) == remainder


def test_ros_reads_our_low_cmd():
    LowCmd = pytest.importorskip("unitree_hg.msg").LowCmd
    message = deserialize_message(wire.serialize(numbered_command()), LowCmd)
    assert (message.mode_pr, message.mode_machine, message.crc) == (0, 5, 0x58430E80)
    for index, motor in enumerate(message.motor_cmd):
        values = motor.q, motor.dq + 1, motor.tau + 2, motor.kp + 3, motor.kd + 4
        assert (motor.mode, set(values)) == (1, {index / 4})


def test_we_read_a_low_state_from_ros():
    message = pytest.importorskip("unitree_hg.msg").LowState(mode_machine=5, tick=123456, crc=77)
    message.imu_state.accelerometer[2], message.imu_state.temperature = 9.5, 40
    for index, motor in enumerate(message.motor_state):
        motor.mode, motor.q, motor.tau_est, motor.temperature[1] = 1, index / 4, -index / 2, index
    state = wire.deserialize(wire.LOW_STATE, data := serialize_message(message))
    assert (state["mode_machine"], state["tick"], state["crc"]) == (5, 123456, 77)
    assert (state["imu_state"]["accelerometer"][2], state["imu_state"]["temperature"]) == (9.5, 40)
    motors = state["motor_state"]
    for values in (4 * motors["q"], -2 * motors["tau_est"], motors["temperature"][:, 1]):
        np.testing.assert_array_equal(values * motors["mode"], np.arange(35))
    with pytest.raises(InputError, match="expected 2092 bytes"):
        wire.deserialize(wire.LOW_STATE, data[:1000])


def test_the_motors_are_in_unitrees_order():
    known = {
        3: "left_knee",
        11: "right_ankle_roll",
        12: "waist_yaw",
        18: "left_elbow",
        28: "right_wrist_yaw",
    }
    assert {index: MOTOR_JOINTS[index].removesuffix("_joint") for index in known} == known
    assert load("g1").joint_names == MOTOR_JOINTS  # Unitree's URDF lists them in the same order
