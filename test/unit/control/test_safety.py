"""The modes and the faults, in closed loop."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surefoot
from surefoot.control.supervisor import Supervisor
from surefoot.core.signals import Fault, Mode, sensors_at_rest


@pytest.fixture(scope="module")
def exchange(robot):
    sensors = sensors_at_rest(robot.stance)
    return sensors, surefoot.Controller(robot).tick(sensors)


def on_hardware(robot, config, exchange, times):
    """Return an armed supervisor, and a function that takes it through a tick."""
    supervisor, (sensors, command) = Supervisor(robot, config, standing=False), exchange

    def tick(time, fault=Fault.NONE, **changes):
        supervisor.admit(replace(sensors, time=time, **changes))
        return supervisor.filter(replace(command, time=time, fault=fault))

    for time in times:
        tick(time)
    supervisor.arm()
    return supervisor, tick


def test_a_slow_robot_is_not_armed(robot, config, exchange):
    with pytest.raises(surefoot.InputError, match="100 Hz; it should be 500 Hz"):
        on_hardware(robot, config, exchange, np.arange(0, 3, 0.01))


def test_a_joint_that_does_not_rise_is_a_fault(robot, config, exchange):
    supervisor, tick = on_hardware(robot, config, exchange, [0.0])
    for time in np.arange(0.002, 2, 0.002):
        tick(time, joint_positions=robot.stance * (time < 1))  # then the legs hang straight
    assert supervisor.status.reason.endswith("knee does not follow")


def test_the_handover_fades_back_if_the_feet_lose_the_weight(robot, config, exchange):
    supervisor, tick = on_hardware(robot, config, exchange, [0.0])
    times = np.arange(0.002, 2.6, 0.002)
    torques = [tick(time, Fault.HOISTED if time > 2.15 else Fault.NONE).torque for time in times]
    assert abs(np.diff(torques, axis=0)).max() < 0.02 * np.abs(torques).max()
    assert supervisor.status.mode is Mode.RISING
    assert torques[-1] == pytest.approx(torques[990], abs=0.01 * np.abs(torques).max())


@pytest.mark.parametrize(("back_to", "mode"), [(0.0, Mode.STANDING), (102.0, Mode.HOLDING)])
def test_on_hardware_only_a_clock_that_starts_again_is_a_reset(
    robot, config, exchange, back_to, mode
):
    supervisor, tick = on_hardware(robot, config, exchange, [100.0])
    for time in [*np.arange(100.002, 102.5, 0.002), *(back_to + 0.002 * np.arange(10))]:
        tick(time)
    assert supervisor.status.mode is mode


def test_a_burst_of_late_commands_is_no_fault_and_the_last_one_holds_meanwhile(
    robot, config, exchange
):
    supervisor, (sensors, command) = Supervisor(robot, config, standing=True), exchange
    supervisor.admit(sensors)
    supervisor.filter(command)
    for time in (times := np.arange(0.002, 0.2, 0.002)):
        supervisor.admit(replace(sensors, time=time))
        assert supervisor.reflex().torque is command.torque
    for time in times:
        assert supervisor.filter(replace(command, time=time)).time == time
    assert supervisor.status.mode is Mode.STANDING


EVENTS = ["tick", "unanswered", "nan", "gap", "rewind", "fall", "stop", "arm"]


@given(st.lists(st.sampled_from(EVENTS), max_size=30))
def test_on_hardware_only_arming_makes_the_motors_drive(robot, config, exchange, events):
    supervisor, (sensors, command), time = Supervisor(robot, config, standing=False), exchange, 99.0
    armed, limp = False, True
    for event in events:
        time += {"unanswered": 0.4, "gap": 1.0, "rewind": -2.0}.get(event, 0.002)
        torques = sensors.joint_torques * (math.nan if event == "nan" else 1)
        for earlier in {"unanswered": [0.398, 0.2], "rewind": 0.002 * np.arange(9, 0, -1)}.get(
            event, ()
        ):
            supervisor.admit(replace(sensors, time=time - earlier))
        admitted = supervisor.admit(replace(sensors, time=time, joint_torques=torques))
        if event == "stop":
            supervisor.trip(Fault.EMERGENCY_STOP, "stop")
        fault = Fault.FALL if event == "fall" else Fault.NONE
        output = admitted and supervisor.filter(replace(command, time=time, fault=fault))
        armed = armed and event in ("tick", "arm")
        assert (supervisor.status.mode is Mode.RISING) == armed
        limp |= event in ("stop", "fall")
        assert not limp or not output or not np.any([output.torque, output.stiffness])
        if event == "arm":
            with suppress(surefoot.InputError):  # after many gaps, for the rate
                supervisor.arm()
                armed, limp = True, False


@pytest.mark.parametrize(("lag", "fault"), [(0.02, Fault.NONE), (0.1, Fault.WATCHDOG)])
def test_commands_that_always_come_late_are_no_stall(robot, config, exchange, lag, fault):
    supervisor, (sensors, command) = Supervisor(robot, config, standing=True), exchange
    for time in np.arange(0.0, 0.8, 0.002):
        supervisor.admit(replace(sensors, time=time))
        supervisor.filter(replace(command, time=time - lag))
    assert supervisor.status.fault is fault
    if fault:
        with pytest.raises(surefoot.InputError, match="answers 100 ms late"):
            supervisor.arm()


def test_torques_that_hold_a_robot_before_it_is_armed_are_no_offsets(robot, config, exchange):
    supervisor, (sensors, command) = Supervisor(robot, config, standing=False), exchange
    for time in np.arange(0.0, 1.0, 0.002):
        sample = supervisor.admit(replace(sensors, time=time, joint_torques=command.torque))
        supervisor.filter(replace(command, time=time))
    assert sample.sensors.joint_torques == pytest.approx(command.torque)
