"""Our serialisation against the one that ROS generates from the same definitions."""

import math
from dataclasses import astuple, replace

import numpy as np
import pytest
import surefoot_msgs.msg
from rclpy.serialization import deserialize_message, serialize_message

import surefoot
from surefoot.control.manipulation.commands import trajectory_command
from surefoot.core.poses import pose
from surefoot.core.signals import (
    Event,
    Fault,
    GaitStatus,
    Gesture,
    JointCommand,
    ManipulationCommand,
    ManipulationStatus,
    Mode,
    RobotEnergy,
    SafetyStatus,
    Sensors,
    State,
    TerrainMap,
)
from surefoot.io import cdr
from surefoot.io.messages import codec, decode, encode
from surefoot.io.topics import TOPICS
from surefoot_ros.conversions import from_pose, from_twist, to_pose, to_twist
from trial import Trial


@pytest.fixture(scope="module")
def signals(robot):
    trial, latest = Trial(robot, {"sim.foot_sensors": True, "impedance.arms": True}), {}
    trial.controller.walk(0.3, 0.1, 0.2)
    trial.controller.play(gesture := trial.controller.rehearse("wave"))
    for _ in range(400):
        trial.tick()
        found = trial.sim.sense(), trial.sim.truth(), trial.commands[-1], *trial.last_tick.trace()
        latest |= {type(signal): signal for signal in found}
    latest[RobotEnergy], latest[Gesture] = trial.sim.energy(), gesture
    trial.controller.move_hand("left", (0.3, 0.2, 1.0))
    latest[ManipulationStatus] = replace(trial.controller.manipulation, time=0.5, reason="why")
    latest[ManipulationCommand] = trajectory_command(["l_elbow"], [1, 2], [[-1], [-0.5]])
    latest[Event] = Event.push(0.5, 0.25, 0)
    latest[JointCommand].fallback = "because"
    layers = np.array([[np.nan, 1], [2, 3]], np.float32), np.array([[0, 1], [2, 4]], np.uint8)
    latest[TerrainMap] = TerrainMap(0.5, 1 - 2j, 0.02, *layers)
    return latest | {SafetyStatus: SafetyStatus(1.8e9 + 0.002, Mode.DAMPING, Fault.FALL, "it fell")}


def as_ros(signal):
    return deserialize_message(encode(signal), getattr(surefoot_msgs.msg, type(signal).__name__))


@pytest.mark.parametrize("kind", TOPICS, ids=TOPICS.get)
def test_a_signal_survives_the_way_through_ros(signals, kind):
    returned = cdr.loads(codec(kind), serialize_message(as_ros(signals[kind])))
    np.testing.assert_equal(astuple(returned), astuple(signals[kind]))


def test_ros_finds_each_value_under_its_name(signals):
    state, status = signals[State], signals[GaitStatus]
    message = as_ros(state)
    assert (message.stamp.sec, message.stamp.nanosec) == (0, 798_000_000)
    assert complex(*message.dcm) == state.dcm
    assert tuple(message.feet[6:10]) == state.feet[1].flat()
    assert list(message.contact) == [False, True]
    assert as_ros(status).phase == surefoot_msgs.msg.GaitStatus.SINGLE_SUPPORT
    assert as_ros(status).step.side == surefoot_msgs.msg.Footstep.LEFT


def test_missing_foot_sensors_are_an_empty_array(robot):
    sensors = Trial(robot).sim.sense()
    assert len(as_ros(sensors).foot_wrenches) == 0
    assert decode(Sensors, encode(sensors)).foot_wrenches is None


def test_commands_convert_both_ways():
    assert from_twist(to_twist(1, -2, 3)) == (1, -2, 3)
    message = to_pose(pose(1, -2, 0.5, math.pi / 2))
    assert message.orientation.z == pytest.approx(math.sqrt(0.5))
    assert from_pose(message).flat() == pytest.approx((1, -2, 0.5, math.pi / 2))


def test_a_message_that_is_no_signal_is_refused():
    wrenches = surefoot_msgs.msg.Sensors(foot_wrenches=[1.0] * 5)
    with pytest.raises(surefoot.InputError, match="size 5"):
        decode(Sensors, serialize_message(wrenches))
    with pytest.raises(surefoot.InputError, match="77 is not a valid Phase"):
        decode(GaitStatus, serialize_message(surefoot_msgs.msg.GaitStatus(phase=77)))
