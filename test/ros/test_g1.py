"""What the G1's bridge makes of the remote, other controllers, bad states, heat and the battery."""

import itertools
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Vector3
from std_srvs.srv import Trigger
from surefoot_msgs.msg import JointCommand, SafetyStatus

from command import PATIENCE
from graphs import STAGES, Probe, attached, has_ended, new_namespace, nodes, place_of, time_of
from surefoot.control.safety.statics import Statics
from surefoot.robot.model.gains import holding_gains
from surefoot_ros import CommandError
from surefoot_ros.bridges import unitree_wire as wire
from surefoot_ros.qos import BEST_EFFORT, LATCHED
from trial import load

unitree = pytest.importorskip("unitree_hg.msg")
TOPICS = {"state_topic": "lowstate", "command_topic": "lowcmd", "battery_topic": "bmsstate"}
L1, SELECT, L2, B = 0x0002, 0x0008, 0x0020, 0x0200  # as in unitree_sdk2's gamepad.hpp


class HangingG1:
    """The test plays a real G1 in its stance, one state at a time."""

    def __init__(self, commander, probe, say, answers):
        self.commander, self.probe, self._say, self._answers = commander, probe, say, answers
        self.state, self._ticks = np.zeros((), wire.LOW_STATE), itertools.count(5000, 2)
        self.state["mode_machine"] = 5
        self.state["imu_state"]["quaternion"][0] = 1
        self.state["motor_state"]["q"][:29] = load("g1").stance

    def message(self, tick=None):
        self.state["tick"] = tick or next(self._ticks)
        self.state["imu_state"]["accelerometer"][2] = 9.81 + self.state["tick"] % 10 / 1000
        return wire.serialize(self.state)

    def say(self, message):
        self._say(message)

    def sample(self):
        """Return the controller's answer, if one comes."""
        self._answers.clear()
        self._say(self.message())
        deadline = monotonic() + 1
        self.probe.until(lambda: self._answers or monotonic() > deadline)
        return self._answers and self._answers[-1]

    def press(self, keys):
        self.state["wireless_remote"][2:4] = keys & 0xFF, keys >> 8

    def arm(self):
        """Return the refusal, if any."""
        self.probe.until(self.sample)
        return self.probe.call(
            Trigger, f"/real/{self.probe.namespace}/arm", Trigger.Request()
        ).message

    def until(self, condition, every=lambda: None):
        self.probe.until(lambda: every() or (self.sample() and condition()))


@contextmanager
def hanging(silence=60.0):
    namespace = new_namespace()
    parameters = {"robot": "g1", "safety.silence_timeout": silence, "safety.rise_time": 30.0}
    parameters |= TOPICS
    with (
        nodes(namespace, ["unitree_bridge", *STAGES], parameters) as process,
        attached(namespace, real=True) as (commander, probe),
        probe.speaking(unitree.LowState, "lowstate") as say,
        probe.hearing(JointCommand, f"/real/{namespace}/joint_command", 100) as answers,
    ):
        robot = HangingG1(commander, probe, say, answers)
        robot.process = process
        yield robot


@pytest.fixture(scope="module")
def shared_g1():
    with hanging() as robot:
        yield robot


@pytest.fixture
def g1(shared_g1):
    """Damping, and free to be armed."""
    shared_g1.commander.emergency_stop()
    shared_g1.until(lambda: shared_g1.commander.fault)
    return shared_g1


together = pytest.mark.xdist_group("g1")


@together
@pytest.mark.parametrize(("keys", "named"), [(SELECT, "select"), (L2 | B, "L2+B")])
def test_the_remote_is_an_emergency_stop(g1, keys, named):
    assert not g1.arm()
    for harmless in (L2, B, 0xFFFF & ~SELECT & ~B):
        g1.press(harmless)
        g1.probe.until(g1.sample)
    g1.until(lambda: g1.commander.mode == "rising")
    g1.press(keys)
    g1.until(lambda: g1.commander.fault == "emergency_stop")
    assert g1.commander.fault_reason == f"emergency stop by {named} on the remote"
    motors = g1.probe.next(unitree.LowCmd, "lowcmd", every=g1.sample).motor_cmd
    assert {(motor.kp, motor.kd, motor.tau) for motor in motors[:29]} == {(0, 8, 0)}
    assert g1.arm() == f"cannot arm: {named} is held on the remote"
    g1.press(0)


@together
def test_the_sticks_of_the_remote_count_while_l1_is_held(g1):
    left_x, right_x, left_y = 0.25, -0.5, 0.75  # each is positive to the right, or up
    sticks = np.float32([left_x, right_x, 1, 0, left_y])
    g1.state["wireless_remote"][4:24] = sticks.view("u1")
    with g1.probe.hearing(Vector3, f"/real/{g1.probe.namespace}/sticks") as heard:
        g1.press(L1)
        g1.until(lambda: heard)
        assert heard[0] == Vector3(x=0.75, y=-0.25, z=0.5)
        g1.press(0)
        g1.until(lambda: heard[-1] == Vector3())
        for _ in range(60):
            g1.sample()
    assert heard.count(Vector3()) == 1


@together
def test_it_is_not_armed_while_another_program_writes_but_once_that_is_silent(g1):
    with g1.probe.speaking(unitree.LowCmd, "lowcmd") as command:
        theirs = unitree.LowCmd(mode_machine=5)

        def refused():
            g1.commander.emergency_stop()
            command(theirs)
            return g1.arm()

        refusal = g1.probe.until(refused)
        assert "another program writes lowcmd" in refusal
        assert "L2+R2" in refusal
        g1.probe.until(lambda: not g1.arm())


@together
def test_only_a_variant_that_the_model_fits_is_armed(g1):
    g1.state["mode_machine"] = 4
    assert "mode_machine is 4, and it cannot move waist_roll_joint" in g1.arm()
    g1.state["mode_machine"] = 15
    assert not g1.arm()
    g1.probe.next(unitree.LowCmd, "lowcmd", lambda sent: sent.mode_machine == 15, g1.sample)
    g1.state["mode_machine"] = 5


@together
def test_a_corrupt_or_late_state_is_dropped_without_a_trace(g1):
    assert not g1.arm()
    before, tick = time_of(g1.probe.until(g1.sample)), int(g1.state["tick"])
    g1.state["motor_state"]["q"][3] += 9  # far past the knee's limit
    sound = g1.message(tick + 1000)
    for message in (sound[:-4] + b"1234", sound[:-4] + bytes(4), *map(g1.message, [tick - 1, 7])):
        g1.say(message)
    g1.state["motor_state"]["q"][3] -= 9
    after = time_of(g1.probe.until(g1.sample))
    assert after - before == pytest.approx((g1.state["tick"] - tick) / 1000, abs=1e-5)
    g1.until(lambda: g1.commander.mode == "rising")


@together
def test_a_run_of_corrupt_states_is_the_named_cause_of_the_fault(g1):
    assert not g1.arm()
    g1.until(lambda: not g1.commander.fault)
    for _ in range(130):
        g1.say(g1.message()[:-4] + b"1234")
    g1.until(lambda: g1.commander.fault)
    assert g1.commander.fault_reason.endswith("lowstate rejected: crc: does not match")


@together
def test_it_is_not_armed_on_a_flat_battery(g1):
    with g1.probe.speaking(unitree.BmsState, "bmsstate") as say:

        def refusal(charge):
            g1.commander.emergency_stop()
            say(unitree.BmsState(soc=charge))
            return g1.arm()

        g1.probe.until(lambda: "the battery is below 20%" in refusal(19))
        g1.probe.until(lambda: not refusal(90))


@pytest.mark.slow
def test_the_link_damps_a_hanging_robot_when_the_bridge_is_killed():
    with hanging() as g1:
        assert not g1.arm()
        with g1.probe.hearing(unitree.LowCmd, "lowcmd", 10) as sent:
            g1.until(lambda: sent and sent[-1].motor_cmd[3].kp > 0)
            (link,) = g1.process.children()
            g1.process.kill()
            g1.probe.until(lambda: sent[-1].motor_cmd[3].kp == 0)
        assert {(motor.kp, motor.kd, motor.tau) for motor in sent[-1].motor_cmd[:29]} == {(0, 8, 0)}
        g1.probe.until(lambda: has_ended(link))


@pytest.mark.slow
def test_the_link_leaves_a_standing_robot_on_stiff_springs_when_the_bridge_is_killed():
    with hanging() as g1:
        robot = load("g1")
        g1.state["motor_state"]["tau_est"][:29] = Statics(robot).torques(robot.stance, np.zeros(2))
        assert not g1.arm()
        g1.until(lambda: g1.commander.mode == "standing")
        with g1.probe.hearing(unitree.LowCmd, "lowcmd", 10) as sent:
            g1.until(lambda: sent)
            (link,) = g1.process.children()
            g1.process.kill()
            g1.probe.until(lambda: has_ended(link))
            stiffness = pytest.approx(holding_gains(robot).stiffness)
            g1.probe.until(lambda: [motor.kp for motor in sent[-1].motor_cmd[:29]] == stiffness)
        assert [motor.q for motor in sent[-1].motor_cmd[:29]] == pytest.approx(robot.stance)


@pytest.mark.slow
def test_the_remote_does_not_take_the_robot_from_its_built_in_controller():
    with (
        hanging() as g1,
        g1.probe.speaking(unitree.LowCmd, "lowcmd") as command,
        g1.probe.hearing(unitree.LowCmd, "lowcmd", 1000) as sent,
    ):

        def built_in():
            command(unitree.LowCmd())

        diagnostics = f"/real/{g1.probe.namespace}/diagnostics"
        with g1.probe.hearing(DiagnosticArray, diagnostics, 100) as told:
            g1.until(lambda: any("another" in each.status[0].message for each in told), built_in)
        g1.press(L2 | B)
        g1.until(lambda: g1.commander.fault, built_in)
        for _ in range(10):
            g1.until(lambda: True, built_in)
        assert not any(message.motor_cmd[0].kd for message in sent)
        g1.until(lambda: sent[-1].motor_cmd[0].kd == 8)  # once that is silent


@pytest.mark.slow
def test_a_simulator_with_no_tick_keeps_its_own_time_and_may_pause():
    with hanging(silence=2.0) as g1:
        motors = g1.state["motor_state"][:29]
        motors["dq"] = 0.01

        def message(step=0.005):
            motors["q"] += step * motors["dq"]
            g1.state["imu_state"]["accelerometer"][2] = 9.81 + motors["q"][0] % 0.001
            return wire.serialize(g1.state)[:-4] + bytes(4)

        g1.message = message
        assert not g1.arm()
        before, paused_at = time_of(g1.probe.until(g1.sample)), monotonic()
        g1.probe.until(lambda: monotonic() > paused_at + 3, lambda: g1.say(message(0)))
        g1.message = lambda: message(0.01)
        assert time_of(g1.sample()) - before == pytest.approx(0.01, abs=1e-4)
        assert g1.commander.mode == "rising"


@pytest.mark.slow
def test_an_emulated_robot_waits_until_commands_can_reach_it():
    namespace, parameters = new_namespace(), {"robot": "g1", "simulated": True}
    with (
        nodes(namespace, ["sim_unitree"], parameters),
        nodes(namespace, ["unitree_bridge", *STAGES], parameters | {"command_topic": "astray"}),
        attached(namespace) as (_, probe),
        probe.hearing(JointCommand, "joint_command", 100) as answers,
    ):
        probe.until(lambda: len(answers) > 10)
        assert len(set(map(time_of, answers))) == 1
        with probe.speaking(unitree.LowCmd, "sim/lowcmd"):
            probe.until(lambda: time_of(answers[-1]) > time_of(answers[0]))


@contextmanager
def like_unitrees_simulator(namespace):
    """Pass on the states with no CRC, and yield temperatures to put into them."""
    probe, done, temperatures = Probe(namespace), Event(), np.zeros((wire.MOTORS, 2))
    states = probe.node.create_publisher(unitree.LowState, "sim/bare", 10)

    def strip(data):
        state = wire.deserialize(wire.LOW_STATE, data)
        state["motor_state"]["temperature"] = temperatures
        states.publish(wire.serialize(state)[:-4] + bytes(4))

    def spin():
        while not done.is_set():
            rounds = itertools.count()
            probe.until(lambda rounds=rounds: next(rounds))

    probe.node.create_subscription(unitree.LowState, "sim/lowstate", strip, BEST_EFFORT, raw=True)
    (thread := Thread(target=spin)).start()
    try:
        yield temperatures
    finally:
        done.set()
        thread.join(PATIENCE)
        probe.close()


@pytest.mark.slow
def test_with_no_crc_it_walks_and_a_flat_battery_or_heat_bring_it_to_a_stand():
    namespace = new_namespace()
    parameters = {"robot": "g1", "simulated": True, "sim.joint_damping": 0.03}
    bare = parameters | {"state_topic": "bare"}
    with (
        like_unitrees_simulator(namespace) as temperatures,
        nodes(namespace, ["sim_unitree"], parameters),
        nodes(namespace, ["unitree_bridge"], bare),
        nodes(namespace, STAGES, parameters),
        attached(namespace) as (robot, probe),
        probe.speaking(unitree.BmsState, "sim/lf/bmsstate") as charge,
    ):

        def walk_until_halted(cause, reason):
            start = place_of(probe.truth()).xy.real
            goal = robot.go_to(100, 0, 0, wait=False)
            probe.truth(lambda truth: place_of(truth).xy.real > start + 0.2)
            probe.next(SafetyStatus, "safety", lambda status: status.reason, cause, qos=LATCHED)
            with pytest.raises(CommandError, match=reason):
                goal.wait()
            robot.wait_until_standing()
            with pytest.raises(CommandError, match=reason):
                robot.walk(0.2, 0, 0, duration=1)
            assert not probe.after(1.0).fallen
            assert (robot.mode, robot.fault_reason) == ("standing", "")

        robot.arm()
        robot.lower()
        robot.wait_until_standing()
        with probe.speaking(unitree.LowCmd, "sim/lowcmd") as command:
            probe.next(
                SafetyStatus,
                "safety",
                lambda status: "another program writes" in status.reason,
                lambda: command(unitree.LowCmd()),
                qos=LATCHED,
            )
        probe.next(SafetyStatus, "safety", lambda status: not status.reason, qos=LATCHED)
        walk_until_halted(lambda: charge(unitree.BmsState(soc=15)), "battery is below 20%")
        probe.next(
            SafetyStatus,
            "safety",
            lambda status: not status.reason,
            lambda: charge(unitree.BmsState(soc=95)),
            qos=LATCHED,
        )
        walk_until_halted(lambda: temperatures[3].fill(80), "left_knee_joint is hot")
        temperatures[3] = 86
        probe.until(lambda: robot.fault)
        assert (robot.fault, robot.fault_reason) == ("motor", "left_knee_joint is too hot")
