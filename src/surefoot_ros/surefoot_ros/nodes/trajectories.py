"""The action `follow_joint_trajectory`, as MoveIt calls it. Goals for other joints run together."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import surefoot_msgs.msg
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from surefoot.control.manipulation.commands import command_numbers, stop_command, trajectory_command
from surefoot.control.manipulation.trajectory import (
    GOAL_TIME,
    GOAL_TOLERANCE,
    OFF_GOAL,
    Trajectory,
    upper_joints,
)
from surefoot.core.errors import InputError
from surefoot.core.signals import Array, ManipulationCommand, ManipulationStatus, MotionTarget
from surefoot.io.messages import decode
from surefoot.io.topics import TOPICS, Throttle
from surefoot_ros.conversions import from_stamp, header
from surefoot_ros.interfaces import INTERFACES
from surefoot_ros.nodes.managed import ManagedNode
from surefoot_ros.qos import NEWEST

_NAME = "follow_joint_trajectory"
# The action's error codes.
_DONE, _INVALID, _INVALID_JOINTS, _OLD, _OFF_PATH, _OFF_GOAL = range(0, -6, -1)
_LOST = 30.0  # [s] of the robot's time past a goal's end, after which it cannot still be on its way
_FEEDBACK_PERIOD = 0.05  # [s]
_POLL, _SILENCE = 0.05, 15.0  # [s] of wall time


class _RefusedError(InputError):
    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


@dataclass
class _Goal:
    handle: Any
    joints: list[int]
    end: Array
    path_tolerances: Array
    goal_tolerances: Array
    grace: float
    duration: float
    begun: float = math.inf  # in the robot's time
    deadline: float = math.inf  # likewise, once the set-points have come to the last point
    feedback: Throttle = field(default_factory=lambda: Throttle(_FEEDBACK_PERIOD))
    outcome: Future = field(default_factory=Future)


class Trajectories:
    """A goal is always accepted, because a rejection could not carry its reason.

    Only the tolerances on positions count.
    """

    def __init__(self, node: ManagedNode, send: Callable[[ManipulationCommand], None]) -> None:
        self._node, self._send, self._numbers = node, send, command_numbers()
        self._goals: dict[int, _Goal] = {}
        self._watching: Any = None
        try:
            self._action = INTERFACES[_NAME].kind
        except ImportError:
            node.log(f"{_NAME} is not served, since control_msgs is not installed")
            return
        ActionServer(
            node,
            self._action,
            _NAME,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def connect(self) -> None:
        self._watching = None

    def command(self, message: JointTrajectory) -> ManipulationCommand:
        """Return it checked. One with no points stops its joints, or with none, all."""
        names, points, robot = tuple(message.joint_names), message.points, self._node.robot
        try:
            upper_joints(robot, names)
        except InputError as error:
            raise _RefusedError(str(error), _INVALID_JOINTS) from None
        if not points:
            return stop_command(names)
        times = np.array([from_stamp(point.time_from_start) for point in points])
        start = from_stamp(message.header.stamp)
        wait = start and start - self._node.get_clock().now().nanoseconds / 1e9
        if wait < 0 and wait + times.max() < -GOAL_TIME:
            raise _RefusedError(f"trajectory: ended {-wait - times.max():.3g} s ago", _OLD)
        rates = [[getattr(it, name) for it in points] for name in ("velocities", "accelerations")]
        given = [rows if all(map(len, rows)) else None for rows in rates]
        positions = [point.positions for point in points]
        command = trajectory_command(names, times + max(wait, 0.0), positions, *given)
        Trajectory(robot, command)
        return command

    def on_status(self, status: ManipulationStatus) -> None:
        """Whether a goal was reached is judged here, by its own tolerances."""
        if status.ended in self._goals and status.reason and not status.reason.endswith(OFF_GOAL):
            self._end(status.ended, _INVALID, status.reason)

    def abort(self, reason: str) -> None:
        for number in list(self._goals):
            self._stop(number, _INVALID, reason)

    async def _execute(self, handle: Any) -> Any:
        self._node.open_goals += 1
        try:
            code, reason = await self._begin(handle).outcome
        except InputError as error:
            code, reason = getattr(error, "code", _INVALID), str(error)
            self._node.log(f"{_NAME} rejected: {error}")
        ending = handle.abort if code else handle.succeed
        (handle.canceled if handle.is_cancel_requested else ending)()
        self._node.open_goals -= 1
        return self._action.Result(error_code=code, error_string=reason)

    def _begin(self, handle: Any) -> _Goal:
        request, node = handle.request, self._node
        if not node.active:
            raise InputError(f"{node.get_name()} is not active")
        if not request.trajectory.points:
            raise InputError("trajectory: has no points")
        command = self.command(request.trajectory)
        command.number, names = next(self._numbers), command.joints
        goal = self._goals[command.number] = _Goal(
            handle,
            upper_joints(node.robot, names),
            command.values[-len(names) :],
            _tolerances(request.path_tolerance, names, math.inf),
            _tolerances(request.goal_tolerance, names, GOAL_TOLERANCE),
            from_stamp(request.goal_time_tolerance) or GOAL_TIME,
            Trajectory(node.robot, command).duration,
        )
        self._heard_at = time.monotonic()
        if not self._watching:
            topic, kind = f"{TOPICS[MotionTarget]}/throttled", surefoot_msgs.msg.MotionTarget
            targets = node.create_subscription(kind, topic, self._on_target, NEWEST, raw=True)
            self._watching = targets, node.every(_POLL, self._poll)
        self._send(command)
        return goal

    def _poll(self) -> None:
        """The robot is watched only while a goal is open, since its topic is a busy one."""
        for number in [key for key, goal in self._goals.items() if goal.handle.is_cancel_requested]:
            self._stop(number, _DONE, "canceled")
        if time.monotonic() > self._heard_at + _SILENCE and not self._node.has_bridge:
            self.abort(f"the robot was silent for {_SILENCE:.0f} s")
        if self._watching and not self._goals:
            (targets, timer), self._watching = self._watching, None
            self._node.destroy_subscription(targets)
            self._node.destroy_timer(timer)

    def _on_target(self, data: bytes) -> None:
        target, self._heard_at = decode(MotionTarget, data), time.monotonic()
        for number, goal in list(self._goals.items()):
            self._judge(number, goal, target)

    def _judge(self, number: int, goal: _Goal, target: MotionTarget) -> None:
        robot, actual = self._node.robot, target.configuration[7:][goal.joints]
        names = [robot.joint_names[joint] for joint in goal.joints]
        goal.begun = min(goal.begun, target.time)
        late = target.time - goal.begun - goal.duration
        if late > _LOST + goal.grace:
            self._stop(number, _INVALID, "the robot did not take up the trajectory")
            return
        if target.joints is None or not target.joints[3, goal.joints].all():
            return
        desired = (robot.stance + target.joints[0])[goal.joints]
        if late >= 0 and np.allclose(desired, goal.end, rtol=0, atol=1e-4):
            goal.deadline = min(goal.deadline, target.time + goal.grace)
        due = goal.deadline < math.inf
        if goal.feedback.due(target.time):
            rows = desired, actual, desired - actual
            points = (JointTrajectoryPoint(positions=row.tolist()) for row in rows)
            fields = dict(zip(("desired", "actual", "error"), points, strict=True))
            goal.handle.publish_feedback(
                self._action.Feedback(header=header(target.time), joint_names=names, **fields)
            )
        excess = abs(desired - actual) - (goal.goal_tolerances if due else goal.path_tolerances)
        worst = int(excess.argmax())
        reason = f"{names[worst]} is {abs(desired - actual)[worst]:.3f} rad off"
        if excess[worst] <= 0 and due:
            self._end(number, _DONE, "")
        elif excess[worst] > 0 and not due:
            self._stop(number, _OFF_PATH, f"{reason} its path")
        elif target.time > goal.deadline:
            self._end(number, _OFF_GOAL, f"{reason} its goal")

    def _stop(self, number: int, code: int, reason: str) -> None:
        """A later goal for any of its joints has stopped it already, and must go on."""
        goal, later = self._goals[number], [it for key, it in self._goals.items() if key > number]
        if not any({*goal.joints} & {*each.joints} for each in later):
            self._send(stop_command(goal.handle.request.trajectory.joint_names))
        self._end(number, code, reason)

    def _end(self, number: int, code: int, reason: str) -> None:
        self._goals.pop(number).outcome.set_result((code, reason))
        self._node.executor.wake()


def _tolerances(given: list[Any], names: tuple[str, ...], default: float) -> Array:
    """As in ros2_control, 0 stands for the default, and −1 for none."""
    named = {each.name: each.position if each.position >= 0 else math.inf for each in given}
    return np.array([named.get(name) or default for name in names])
