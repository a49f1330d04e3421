"""Running graphs, and a plain rclpy node that looks at them from outside."""

import itertools
import math
import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import psutil
import rclpy
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from surefoot_msgs.msg import GroundTruth

from command import PATIENCE
from surefoot.core.poses import midpoint, pose
from surefoot_ros import Commander
from surefoot_ros.tf_wire import Transform

STAGES = ("state_estimator", "footstep_planner", "pattern_generator", "balance_controller")
STAGES += ("whole_body_controller", "telemetry")
# As fast as it goes, and never taking a node on a busy machine for dead.
UNHURRIED = {"pace.real_time": False, "pace.patience": PATIENCE}
_numbers = itertools.count()


def new_namespace():
    return f"robot_{os.getpid()}_{next(_numbers)}"


@contextmanager
def running(*arguments, start=()):
    """Yield a Python process, which must end cleanly on Ctrl-C unless the test has killed it."""
    with tempfile.TemporaryFile("w+") as output:
        command = [*start, sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, stdout=output, stderr=output)
        try:
            yield process
        finally:
            if process.poll() is None:
                process.send_signal(signal.SIGINT)
            status = process.wait(PATIENCE)
            output.seek(0)
            print(text := output.read())
        assert "Traceback" not in text
        assert status in (0, -signal.SIGKILL)


def nodes(namespace, names, parameters=None, start=(), remap=None):
    """Run nodes in one process, which spares a test the start-up of several."""
    arguments = ["--ros-args", "--remap", f"__ns:=/{namespace}"]
    arguments += ["--remap", remap] if remap else []
    for name, value in (UNHURRIED | (parameters or {})).items():
        arguments += ["--param", f"{name}:={value}"]
    return running("-m", "surefoot_ros", *names, *arguments, start=start)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Probe:
    def __init__(self, namespace):
        self.namespace, self._context = namespace, rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("probe", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def until(self, condition, every=lambda: None):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline
            every()
            self._executor.spin_once(0.05)
        return result

    @contextmanager
    def hearing(self, kind, topic, qos=qos_profile_sensor_data):
        """Yield a list that fills as the probe waits."""
        heard = []
        subscription = self.node.create_subscription(kind, topic, heard.append, qos)
        try:
            yield heard
        finally:
            self.node.destroy_subscription(subscription)

    @contextmanager
    def speaking(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 10)
        try:
            self.until(publisher.get_subscription_count)
            yield publisher.publish
        finally:
            self.node.destroy_publisher(publisher)

    def next(self, kind, topic, where=lambda message: True, every=lambda: None, **options):
        with self.hearing(kind, topic, **options) as heard:
            try:
                self.until(lambda: heard and where(heard[-1]), every)
            except AssertionError:
                raise AssertionError(f"{topic} ended with {heard[-20:]}") from None
            return heard[-1]

    def call(self, kind, name, request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        answer = client.call_async(request)
        self.until(answer.done)
        self.node.destroy_client(client)
        return answer.result()

    def set(self, node, name, value):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]

    def transit(self, node, *labels):
        for label in labels:
            request = ChangeState.Request()
            request.transition.label = label
            assert self.call(ChangeState, f"{node}/change_state", request).success

    def truth(self, where=lambda truth: True, every=lambda: None):
        return self.next(GroundTruth, "ground_truth", where, every)

    def after(self, duration, every=lambda: None):
        """Return the true state so much later in the robot's time."""
        end = time_of(self.truth(every=every)) + duration
        return self.truth(lambda truth: time_of(truth) >= end, every)


def restarted(robot):
    robot.reset()
    robot.wait_until_standing()
    return robot


def time_of(message):
    return message.stamp.sec + message.stamp.nanosec / 1e9


def transform(parent, child, x=0.0, y=0.0, yaw=0.0):
    turn = 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)
    return Transform(0.0, parent, child, np.array([x, y, 0, *turn]))


def place_of(truth):
    feet = truth.feet.tolist()
    return midpoint((pose(*feet[:6]), pose(*feet[6:])))


@contextmanager
def attached(namespace, real=False):
    """Yield a commander and a probe. For a real robot, the probe lies beside its link."""
    with ExitStack() as stack:
        stack.callback((probe := Probe(namespace)).close)
        yield stack.enter_context(Commander(namespace, timeout=PATIENCE, real=real)), probe


@contextmanager
def composed_sim():
    """Yield a commander and a probe on `surefoot sim --composed`."""
    namespace = new_namespace()
    settings = [f"--set={name}={value}" for name, value in UNHURRIED.items()]
    with (
        running("-m", "surefoot", "sim", "--composed", "--namespace", namespace, *settings),
        attached(namespace) as pair,
    ):
        yield pair
