"""What the bridges make of a robot's own messages."""

import math
import re
import struct
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pinocchio as pin
import pytest
from geometry_msgs.msg import WrenchStamped
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

from surefoot import Robot
from surefoot.core.errors import InputError
from surefoot.core.signals import JointCommand, Side
from surefoot_ros.bridges import broadcasts as bridged
from surefoot_ros.bridges import ros2_control_wire
from surefoot_ros.bridges import unitree_wire as wire
from surefoot_ros.bridges.springs import JointReader, for_drives
from surefoot_ros.bridges.timing import RobotClock
from surefoot_ros.bridges.unitree_variants import MOTOR_JOINTS, misfit, variant_of
from surefoot_ros.bridges.unitree_vitals import Vitals
from surefoot_ros.conversions import header
from surefoot_ros.interfaces import OWN_JOINTS
from trial import REFERENCE_URDF, Trial, load

NOW = 1_798_000_000.0


class Broadcasts(bridged.Broadcasts):
    """Takes the messages of `rclpy`, by way of their bytes."""

    def on_imu(self, imu):
        super().on_imu(received(imu))

    def on_wrench(self, side, message):
        super().on_wrench(side, received(message))

    def sample(self, joints):
        return super().sample(received(joints))


def received(message):
    kind = getattr(ros2_control_wire, type(message).__name__)
    return ros2_control_wire.deserialize(kind, serialize_message(message))


def broadcasts(robot, foot_sensors=False):
    made = Broadcasts(robot, foot_sensors, period=0.002)
    made.on_imu(Imu(header=header(NOW, "")))
    return made


def joint_state(names, time=NOW, **fields):
    """Each field is a function of a joint's name."""
    values = {field: list(map(value, names)) for field, value in fields.items()}
    return JointState(header=header(time), name=list(names), **values)


@given(st.text("abc", max_size=9), st.lists(st.text("xyz", max_size=9), max_size=4))
def test_the_messages_of_ros2_control_go_back_to_what_rclpy_made(frame, names):
    imu, wrench = Imu(header=header(NOW, frame)), WrenchStamped(header=header(NOW, frame))
    imu.orientation.y, imu.angular_velocity.z, imu.linear_acceleration.x = 0.1, 0.2, 0.3
    wrench.wrench.force.y, wrench.wrench.torque.z = 4.0, 5.0
    joints = joint_state(names, position=lambda name: 0.5 * len(name), effort=lambda _: 2.0)
    joints.header.frame_id = frame
    array = Float64MultiArray(data=joints.position)
    array.layout.dim = [MultiArrayDimension(label=name, size=3, stride=4) for name in names]
    for message in (imu, wrench, joints, array):
        again = ros2_control_wire.serialize(received(message))
        assert deserialize_message(again, type(message)) == message


@given(st.integers(0, 60))
def test_a_message_that_is_cut_short_is_refused(size):
    data = serialize_message(joint_state(["a", "b"], position=lambda _: 1.0))
    with pytest.raises(InputError, match="it is no sensor_msgs/msg/JointState"):
        ros2_control_wire.deserialize(ros2_control_wire.JointState, data[:size])


@given(st.randoms())
def test_joints_are_matched_by_name(robot, random):
    value = {name: float(index) for index, name in enumerate([*robot.joint_names, "fan", "wheel"])}
    receiver = broadcasts(robot)
    for time in (NOW, NOW + 0.002):  # the order may change from one message to the next
        names = random.sample(list(value), len(value))
        sample = receiver.sample(joint_state(names, time, position=value.get, effort=value.get))
        assert list(sample.joint_positions) == list(sample.joint_torques) == list(range(28))


@pytest.mark.parametrize(
    "lacking", [{}, {"effort": lambda _: math.nan, "velocity": lambda _: math.nan}]
)
def test_velocities_and_efforts_that_a_driver_lacks_are_made_up_for(robot, lacking):
    receiver, names = broadcasts(robot), robot.joint_names
    receiver.sample(joint_state(names, position=lambda _: 0.1, **lacking))
    sample = receiver.sample(joint_state(names, NOW + 0.002, position=lambda _: 0.104, **lacking))
    np.testing.assert_allclose(sample.joint_velocities, 2, rtol=1e-3)
    np.testing.assert_array_equal(sample.joint_torques, 0)  # which the supervisor fills in


def test_a_reading_that_fails_later_is_not_covered_up(robot):
    receiver, names = broadcasts(robot), robot.joint_names
    receiver.sample(joint_state(names, position=lambda _: 0.0, effort=lambda _: 1.0))
    failed = joint_state(names, NOW + 0.002, position=lambda _: 0.0, effort=lambda _: math.nan)
    sample = receiver.sample(failed)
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


def test_a_drive_whose_angle_has_wrapped_is_not_sent_a_whole_turn():
    joints = JointReader(["hip", "knee"])
    joints.positions = np.array([math.tau - 0.3, 0.5])
    command = JointCommand.springs(0.0, np.array([-0.31, 0.9]), np.array([100.0, 0.0]), 1.0)
    data = for_drives(command, joints, np.eye(2), [[0, 1]] * 5)
    positions = deserialize_message(data[1], Float64MultiArray)
    assert list(positions.data) == pytest.approx([math.tau - 0.31, 0.5])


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


def test_the_crc_of_a_state_runs_over_unitrees_struct():
    """The layout is the one that unitree_sdk2_python packs."""
    state = np.zeros((), wire.LOW_STATE)
    state["tick"], state["imu_state"]["temperature"], state["wireless_remote"] = 9, 40, 3
    state["motor_state"]["mode"], state["motor_state"]["temperature"] = 1, (30, 50)
    motor = 1, 0, 0, 0, 0, 30, 50, *[0] * 8
    values = 0, 0, 0, 0, 9, *[0] * 13, 40, *motor * 35, *[3] * 40, *[0] * 5
    packed = struct.pack("<2I2B2xI13fh2x" + "B3x4f2hf7I" * 35 + "40B5I", *values)
    assert bytes(wire.deserialize(wire.LOW_STATE, wire.serialize(state)).data)[:-4] == packed[:-4]


def test_we_read_the_charge_from_ros():
    message = pytest.importorskip("unitree_hg.msg").BmsState(current=-1, soc=57, soh=99)
    assert wire.deserialize(wire.BMS_STATE, serialize_message(message))["soc"] == 57


@pytest.mark.parametrize("early", [0.0019, 0.003, 0.04, 5.0])
def test_one_sample_out_of_order_disturbs_no_velocity(robot, early):
    receiver, samples = Broadcasts(robot, False, period=0.002), []
    for tick in range(6):
        time = NOW + 0.002 * tick - early * (tick == 3)
        receiver.on_imu(Imu(header=header(time, "")))
        with suppress(InputError):  # long ago, there was no IMU
            joints = joint_state(robot.joint_names, time, position=lambda _, t=tick: 0.004 * t)
            samples += filter(None, [receiver.sample(joints)])
    assert [round((sample.time - NOW) / 0.002) for sample in samples] == [0, 1, 2, 4, 5]
    for sample in samples[1:]:
        np.testing.assert_allclose(sample.joint_velocities, 2, rtol=1e-3)


def test_a_clock_that_stays_back_is_followed():
    clock = RobotClock(period=0.002)
    ticks = [9900, 9902, 100, 9904, *range(0, 22, 2)]
    stamps = [(clock.stamp(tick / 1000, NOW), clock.went_back) for tick in ticks]
    assert [stamp is None for stamp, _ in stamps] == [0, 0, 1, 0, *[1] * 9, 0, 0]
    assert [went_back for _, went_back in stamps] == [*[0] * 13, 1, 0]
    times = [stamp for stamp, _ in stamps if stamp]
    np.testing.assert_allclose(np.diff(times), 0.002, atol=2e-6)


def test_the_g1_walks_on_200_states_a_second_that_are_timed_as_they_arrive():
    """As from Unitree's Python simulator, with up to a millisecond of jitter."""
    trial, clock = Trial(load("g1")), RobotClock(period=0.002)
    sim, random, due = trial.sim, np.random.default_rng(0), 0.0
    trial.controller.walk(0.3, 0, 0)
    while sim.time < 4:
        if sim.time >= due:
            due, now = due + 0.005, NOW + sim.time + random.uniform(0, 0.001)
            sim.command(trial.controller.tick(replace(sim.sense(), time=clock.stamp(now, now))))
        sim.step(sim.period)
    assert (sim.truth().fallen, trial.controller.fault_reason) == (False, "")
    assert sim.truth().com[0] > 0.7


def test_a_simulations_joint_states_are_not_taken_for_the_robots(robot):
    message = joint_state(robot.joint_names, position=lambda _: 0.0)
    assert broadcasts(robot).sample(message)
    message.header.frame_id = OWN_JOINTS
    assert broadcasts(robot).sample(message) is None


def test_an_imu_in_another_frame_of_the_same_body_is_moved(tmp_path):
    """Pinocchio says what an IMU reads at each frame, as the base spins up about a slanted axis."""
    mount = f"""<link name="elsewhere"/><joint name="mount" type="fixed">
      <parent link="{load("reference").imu_link}"/><child link="elsewhere"/>
      <origin xyz="0.1 -0.05 0.2" rpy="2.5 0.4 -1"/></joint></robot>"""
    (urdf := tmp_path / "a.urdf").write_text(REFERENCE_URDF.read_text().replace("</robot>", mount))
    robot = Robot.load(urdf)
    model, data = robot.model, robot.model.createData()
    receiver, spin = Broadcasts(robot, False, period=0.002), np.zeros(model.nv)
    spin[3:6] = 3.0, -4.0, 5.0

    def readings(link, time):
        q = pin.integrate(model, pin.neutral(model), spin * time**2 / 2)
        pin.forwardKinematics(model, data, q, spin * time, spin)
        frame = model.getFrameId(link, pin.FrameType.BODY)
        R = pin.updateFramePlacement(model, data, frame).rotation
        felt = pin.getFrameClassicalAcceleration(model, data, frame).linear + 9.81 * R[2]
        return pin.Quaternion(R).coeffs(), pin.getFrameVelocity(model, data, frame).angular, felt

    for time in (0.5, 0.502):
        imu = Imu(header=header(time, "elsewhere"))
        fields = imu.orientation, imu.angular_velocity, imu.linear_acceleration
        for field, values in zip(fields, readings("elsewhere", time), strict=True):
            for axis, value in zip("xyzw", values.tolist(), strict=False):
                setattr(field, axis, value)
        receiver.on_imu(imu)
        sample = receiver.sample(joint_state(robot.joint_names, time, position=lambda _: 0.0))
    orientation, rate, acceleration = readings(robot.imu_link, 0.502)
    assert abs(sample.imu_orientation @ orientation) == pytest.approx(1)
    np.testing.assert_allclose(sample.imu_angular_velocity, rate, atol=1e-9)
    np.testing.assert_allclose(sample.imu_linear_acceleration, acceleration, atol=1e-6)


def test_an_imu_in_any_other_frame_is_refused_by_name():
    receiver = broadcasts(load("g1"))
    for frame, complaint in [
        ("imu_in_torso", '"imu_in_torso" is not fixed to "imu_in_pelvis"'),
        ("xsens", '"xsens" is no link of the URDF'),
    ]:
        with pytest.raises(InputError, match=complaint):
            receiver.on_imu(Imu(header=header(NOW, frame)))


def g1_model(without="$^", hip_pitch=88.0):
    """Stands for a variant's URDF, of which only the joints and their limits count."""
    g1 = load("g1")
    limits = dict(zip(g1.joint_names, g1.torque_limits, strict=True))
    limits |= {"left_hip_pitch_joint": hip_pitch, "right_hip_pitch_joint": hip_pitch}
    names = [name for name in limits if not re.search(without, name)]
    return SimpleNamespace(joint_names=names, torque_limits=[limits[name] for name in names])


def test_a_model_fits_the_variants_that_have_its_joints_and_its_strength():
    locked, short = g1_model("waist_(roll|pitch)"), g1_model("waist_(roll|pitch)|wrist_(pitch|yaw)")
    for model, machines in [
        (load("g1"), [5, 11, 13, 15]),
        (g1_model(hip_pitch=139.0), [11, 15]),
        (locked, [6, 12, 14, 16]),
        (short, [4, 10]),
    ]:
        assert [machine for machine in range(256) if not misfit(model, machine)] == machines
        assert variant_of(model) == machines[0]
    assert misfit(locked, 5, named=5) == (
        "the robot's mode_machine is 5, and the model would leave waist_roll_joint and "
        "waist_pitch_joint limp; load g1_29dof_rev_1_0.urdf"
    )
    assert "the parameter mode_machine is 5" in misfit(load("g1"), 11, named=5)
    assert not misfit(load("g1"), 99, named=99)


def stages(vitals):
    return bool(vitals.warning), bool(vitals.halt), bool(vitals.overheated)


@pytest.mark.parametrize(("part", "limit"), [(0, 85), (1, 120)])
def test_heat_brings_a_warning_then_a_stand_and_only_then_damping(part, limit):
    vitals, temperatures, seen = Vitals(["hip", "knee"]), np.full((2, 2), 40), []
    for time, heat in enumerate([*range(40, limit + 5), *range(limit + 5, 40, -1)]):
        temperatures[1, part] = heat
        vitals.on_temperatures(time, temperatures, walking=not vitals.halt)
        assert "hip" not in vitals.warning + vitals.halt + vitals.overheated
        seen.append(sum(stages(vitals)))
    assert [stage for stage, _ in groupby(seen)] == [0, 1, 2, 3, 2, 0]


def test_sudden_heat_leaves_the_robot_time_to_stand_but_not_for_ever():
    vitals, hot = Vitals(["knee"]), np.array([[99, 99]])
    for time, expected in [(0, (1, 1, 0)), (9, (1, 1, 0)), (10, (1, 1, 1))]:
        vitals.on_temperatures(time, hot, walking=True)
        assert stages(vitals) == expected


def test_a_battery_that_runs_down_brings_a_warning_and_then_a_stand():
    vitals = Vitals([])
    for charge, stage in [(30, 0), (29, 1), (20, 1), (19, 2), (21, 2), (0, 2), (95, 0)]:
        vitals.on_charge(charge)
        assert sum(stages(vitals)) == stage
