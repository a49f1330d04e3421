"""A mission as a plain script."""

import math
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool, Trigger
from surefoot_msgs import msg
from surefoot_msgs.action import FollowFootsteps, GetUp, LieDown, PlayGesture, WalkTo
from surefoot_msgs.msg import FootPlacement, GaitStatus, GroundTruth, SafetyStatus
from surefoot_msgs.srv import Push, SwitchTo

from surefoot.control.manipulation.commands import Manipulator, command_numbers, stop_command
from surefoot.core import signals
from surefoot.core.errors import InputError
from surefoot.core.parameters import validate
from surefoot.core.poses import midpoint, pose, wrap
from surefoot.core.signals import Fault, Mode, placements
from surefoot.io.messages import decode, encode
from surefoot.io.topics import TOPICS
from surefoot.planning.gestures.rendition import Rendition
from surefoot_ros.client import Client
from surefoot_ros.conversions import (
    ODOMETRY_FRAME,
    from_stamp,
    header,
    to_pose,
    to_stamped,
    to_twist,
)
from surefoot_ros.qos import LATCHED, LOSSLESS, RELIABLE

_POLL = 0.05  # [s]
_ASKING = 0.5  # [s]
_RESTART_TIME = 0.2  # [s] of the robot's time
_CODES = {
    code: name
    for name, code in vars(FollowFootsteps.Result).items()
    if name.isupper() and isinstance(code, int)
}


class CommandError(RuntimeError):
    """A command was refused or came to nothing. `code` names an action's error code, if any."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def _as_invalid() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise CommandError(str(error), "INVALID") from None


class Commander(Manipulator):
    """Drives the simulated robot in `namespace`, or with `real` the real one.

    Use it in a `with` block; it needs no `rclpy.init`.
    Each call raises `CommandError` when it fails, or when a node is silent for `timeout` seconds.
    `grasp` and `follow_trajectory` return once they have ended.
    Leaving the block on an exception, such as Ctrl-C, brings the robot to a stand, and ends its
    gesture and its trajectories. The hands keep their targets, so that no load is dropped.
    """

    set_posture = _as_invalid()(Manipulator.set_posture)
    move_hand = _as_invalid()(Manipulator.move_hand)
    release_hand = _as_invalid()(Manipulator.release_hand)
    look_at = _as_invalid()(Manipulator.look_at)
    follow_trajectory = _as_invalid()(Manipulator.follow_trajectory)
    release_joints = _as_invalid()(Manipulator.release_joints)
    grasp = _as_invalid()(Manipulator.grasp)

    def __init__(self, namespace: str = "", *, timeout: float = 60.0, real: bool = False) -> None:
        try:
            self._client = Client(f"commander_{uuid.uuid4().hex[:8]}", namespace, real)
        except InputError as error:
            raise CommandError(str(error).removeprefix("--"), "INVALID") from None
        node = self._node = self._client.node
        self._executor, self._timeout = self._client.executor, timeout
        self._latest: dict[type, Any] = {}
        latched = (SafetyStatus, "safety"), (GaitStatus, "gait_status"), (Bool, "arrived")
        for kind, topic in latched:
            node.create_subscription(kind, topic, self._remember, LATCHED)
        self._refusal = ""  # the latest since `walk` began
        node.create_subscription(String, "refusal", self._on_refusal, RELIABLE)
        self._velocities: Any = None  # made on first use, so as not to claim the topic's type
        self._clients = self._client.services
        self._walk_to = ActionClient(node, WalkTo, "walk_to")
        self._follow = ActionClient(node, FollowFootsteps, "follow_footsteps")
        self._gestures = ActionClient(node, PlayGesture, "play_gesture")
        self._get_up = ActionClient(node, GetUp, "get_up")
        self._lie_down = ActionClient(node, LieDown, "lie_down")
        self._gesture: Goal | None = None  # the last
        self._numbers, self._awaited = command_numbers(), 0
        self._answer: signals.ManipulationStatus | None = None
        commands, statuses = TOPICS[signals.ManipulationCommand], TOPICS[signals.ManipulationStatus]
        self._targets = node.create_publisher(msg.ManipulationCommand, commands, RELIABLE)
        node.create_subscription(
            msg.ManipulationStatus, statuses, self._on_hands, LOSSLESS, raw=True
        )

    def __enter__(self) -> "Commander":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error and self._gesture and not self._gesture._result.done():
            answer = self._gesture._handle.cancel_goal_async()
            self._executor.spin_until_future_complete(answer, timeout_sec=1.0)
        if error and self._awaited:
            self._targets.publish(encode(stop_command()))
        if error and self._clients["stop"].service_is_ready():
            answer = self._clients["stop"].call_async(Trigger.Request())
            self._executor.spin_until_future_complete(answer, timeout_sec=1.0)
        for client in (self._walk_to, self._follow, self._gestures, self._get_up, self._lie_down):
            client.destroy()
        self._client.close()

    @property
    def mode(self) -> str:
        """As `Controller.mode`: "passive", "standing", "walking", "damping" and so on."""
        return Mode(self._current(SafetyStatus).mode).name.lower()

    @property
    def fault(self) -> str:
        """The kind of fault for which the motors hold or damp, such as "fall", or else empty."""
        return Fault(self._current(SafetyStatus).fault).label

    @property
    def fault_reason(self) -> str:
        """That fault in words, or else empty."""
        safety = self._current(SafetyStatus)
        return safety.reason if safety.fault else ""

    @property
    def pose(self) -> tuple[float, float, float]:
        """The x, y and yaw of the point between the soles, in the odometry frame."""
        feet = self._current(GaitStatus).feet.tolist()
        xy, _, yaw, _ = midpoint((pose(*feet[:6]), pose(*feet[6:])))
        return xy.real, xy.imag, wrap(yaw)

    @property
    def manipulation(self) -> signals.ManipulationStatus:
        """The posture, the hands' places and shortfalls, and the grasp."""
        for _ in range(int(self._timeout / _ASKING) if not self._answer else 0):
            with suppress(CommandError):  # the first may go astray, while the nodes find each other
                return self._ask(signals.ManipulationCommand(0.0, 0, signals.Part.STATUS), _ASKING)
        return self._ask(signals.ManipulationCommand(0.0, 0, signals.Part.STATUS))

    def wait_until_standing(self) -> None:
        """Wait until the robot stands still and takes commands."""
        self._until(self._walk_to.server_is_ready, "walk_to")
        self._until(lambda: self._balancing(may_hang=True) and self._still(), "a standing robot")
        self._until(lambda: Bool in self._latest, "the planner to see the robot")

    def walk(self, vx: float, vy: float, yaw_rate: float, *, duration: float) -> None:
        """Publish `cmd_vel` for so many seconds of the robot's time, and then `stop`."""
        if not all(map(math.isfinite, (vx, vy, yaw_rate))):
            raise CommandError(f"velocity: should be finite, not {(vx, vy, yaw_rate)}", "INVALID")
        self._velocities = self._velocities or self._node.create_publisher(
            Twist, "cmd_vel", RELIABLE
        )
        self._until(self._velocities.get_subscription_count, "a listener to cmd_vel")
        now = self._time()
        self._refusal = ""
        while duration > 0:
            if not self._balancing():
                raise CommandError(f"the robot is {self.mode}", "NOT_READY")
            if halt := self._current(SafetyStatus).reason:
                raise CommandError(f"the robot is halted: {halt}", "NOT_READY")
            if self._refusal:
                raise CommandError(self._refusal)
            self._velocities.publish(to_twist(vx, vy, yaw_rate))
            self._until(lambda then=now: self._time() != then or self.fault, "gait_status")  # type: ignore[misc]
            before, now = now, self._time()
            duration -= max(now - before, 0.0)
        self.stop()

    def go_to(
        self, x: float, y: float, yaw: float, *, frame: str = ODOMETRY_FRAME, wait: bool = True
    ) -> "Goal":
        """Walk to a pose in any frame of tf, such as "map". Without `wait`, return at once."""
        goal = WalkTo.Goal(pose=to_stamped(pose(x, y, 0.0, yaw), frame=frame))
        return self._send(self._walk_to, "walk_to", goal, wait)

    def follow_footsteps(
        self,
        footsteps: Iterable[tuple[str, float, float, float]],
        *,
        frame: str = ODOMETRY_FRAME,
        wait: bool = True,
    ) -> "Goal":
        """Take footsteps such as ("left", x, y, yaw). `frame` and `wait` are as in `go_to`."""
        with _as_invalid():
            placed = placements(footsteps)
        steps = [FootPlacement(side=int(side), pose=to_pose(foot)) for side, foot in placed]
        goal = FollowFootsteps.Goal(header=header(0.0, frame), footsteps=steps)
        return self._send(self._follow, "follow_footsteps", goal, wait)

    def play(self, primitive: str | Path, *, wait: bool = True, **how: Any) -> "Goal":
        """Make a gesture. `how` may give hand, start, goal, size, duration and cycles.

        Without `wait`, return at once, so that the robot can be told to walk meanwhile.
        """
        source = str(Path(primitive).absolute() if Path(primitive).suffix else primitive)
        with _as_invalid():
            given = validate(Rendition, how, "").model_dump(mode="json", exclude_none=True)
        goal = PlayGesture.Goal(primitive=source, **given)
        self._gesture = self._send(self._gestures, "play_gesture", goal, wait=False)
        if wait:
            self._gesture.wait()
        return self._gesture

    def stop(self) -> None:
        """Come to a stand, and wait for that."""
        self._call("stop")
        self.wait_until_standing()

    def arm(self) -> None:
        """Bring the joints to the stance, and wait for that. Then the robot can be lowered."""
        self._await_the_controller()
        before = self._current(SafetyStatus)
        self._call("arm")
        if before.mode in (Mode.PASSIVE, Mode.HOLDING, Mode.DAMPING):
            self._until(lambda: self._current(SafetyStatus) != before, "the robot to rise")
        self._until(lambda: self._balancing() or self._current(SafetyStatus).ready, "the stance")

    def get_up(self) -> None:
        """Get up from the floor, and wait until the robot stands and takes commands."""
        self._await_the_controller()
        self._until(self._clients["start_get_up"].service_is_ready, "the bridge")
        self._send(self._get_up, "get_up", GetUp.Goal(), wait=True)
        self.wait_until_standing()

    def lie_down(self) -> None:
        """Lie down from a stand, and wait until the motors are passive."""
        self._send(self._lie_down, "lie_down", LieDown.Goal(), wait=True)

    def release_stop(self) -> None:
        """End the emergency stop of a robot on the floor, so that it can `get_up`."""
        self._call("release_stop")

    def emergency_stop(self) -> None:
        """Damp the motors until `arm`. A robot that nothing holds falls."""
        self._call("emergency_stop")

    def push(self, forward: float, leftward: float) -> None:
        """In simulation, change the robot's velocity by so many m/s."""
        self._call("push", Push.Request(forward=float(forward), leftward=float(leftward)))

    def reset(self) -> None:
        """In simulation, go back to the start, and wait until every node has."""
        times: list[float] = []
        subscription = self._node.create_subscription(
            GroundTruth, "ground_truth", lambda truth: times.append(from_stamp(truth.stamp)), 1000
        )

        def started_again() -> bool:
            went_back = any(after < before for before, after in pairwise(times))
            return went_back and times[-1] > _RESTART_TIME

        try:
            self._until(lambda: times and times[-1] > _RESTART_TIME, "the simulator")
            self._call("reset")
            self._until(started_again, "the simulator to start again")
        finally:
            self._node.destroy_subscription(subscription)

    def use_policy(self, enabled: bool = True) -> None:
        """Give the standing robot to its policy, or else to the model-based controller."""
        self._call("use_policy", SetBool.Request(data=bool(enabled)))

    def switch_to(self, behaviour: str) -> None:
        """Give the standing robot to "walking", to "policy" or to a plugin."""
        self._call("switch_to", SwitchTo.Request(name=behaviour))
        if behaviour in ("walking", "policy"):  # or the next command might yet be refused
            self._until(lambda: self.fault or not self._current(GaitStatus).held_by, behaviour)

    def hoist(self) -> None:
        """In simulation, start to lift the robot on the gantry."""
        self._call("hoist")

    def lower(self) -> None:
        """In simulation, start to set the robot down. The rope comes off once it is slack."""
        self._call("lower")

    def _await_the_controller(self) -> None:
        def is_there() -> bool:
            return self.mode != "passive" or self._current(SafetyStatus).ready

        with suppress(CommandError):  # the bridge's refusal will say what is missing
            self._until(is_there, "the controller")

    def _manipulate(self, command: signals.ManipulationCommand) -> None:
        if not self._answer:
            _ = self.manipulation
        if reason := self._ask(command, self._timeout + command.times.max(initial=0.0)).reason:
            raise CommandError(reason)

    def _ask(
        self, command: signals.ManipulationCommand, timeout: float | None = None
    ) -> signals.ManipulationStatus:
        command.time, command.number = self._time(), next(self._numbers)
        self._awaited = command.number
        self._targets.publish(encode(command))
        self._until(lambda: not self._awaited, "manipulation_status", timeout)
        assert self._answer
        return self._answer

    def _on_hands(self, data: bytes) -> None:
        status = self._awaited and decode(signals.ManipulationStatus, data)
        if status and status.ended == self._awaited:
            self._answer, self._awaited = status, 0

    def _remember(self, message: Any) -> None:
        self._latest[type(message)] = message

    def _on_refusal(self, refusal: String) -> None:
        """The next `cmd_vel` clears the topic again."""
        self._refusal = refusal.data or self._refusal

    def _current(self, kind: type) -> Any:
        for _ in range(4):  # enough to take what has come on each topic
            self._executor.spin_once(0.0)
        self._until(lambda: kind in self._latest, "the robot's status")
        return self._latest[kind]

    def _time(self) -> float:
        return from_stamp(self._current(GaitStatus).stamp)

    def _balancing(self, may_hang: bool = False) -> bool:
        safety = self._current(SafetyStatus)
        if safety.fault and not (may_hang and safety.fault == Fault.HOISTED):
            state = "robot is" if safety.mode == Mode.FALLING else "motors are"
            raise CommandError(f"the {state} {Mode(safety.mode).words}: {safety.reason}", "FAULT")
        return Mode(safety.mode).balancing

    def _still(self) -> bool:
        return self._current(GaitStatus).settled

    def _until(
        self, condition: Callable[[], object], what: str, timeout: float | None = None
    ) -> None:
        deadline = time.monotonic() + (timeout := timeout or self._timeout)
        while not condition():
            if time.monotonic() > deadline:
                where = self._node.get_namespace()
                raise CommandError(f"waited {timeout:g} s for {what} in {where}")
            self._executor.spin_once(_POLL)

    def _call(self, name: str, request: Any = None) -> None:
        self._until(self._clients[name].service_is_ready, f"the service {name}")
        answer = self._clients[name].call_async(request or Trigger.Request())
        self._until(answer.done, f"an answer from {name}")
        if not answer.result().success:
            raise CommandError(answer.result().message)

    def _send(self, client: ActionClient, name: str, request: Any, wait: bool) -> "Goal":
        self._until(client.server_is_ready, name)
        goal = Goal(self, client, request)
        if wait:
            goal.wait()
        return goal


class Goal:
    """A walk or a gesture under way."""

    def __init__(self, commander: Commander, client: ActionClient, request: Any) -> None:
        self._commander = commander
        self._feedback: Any = None
        answer = client.send_goal_async(request, self._on_feedback)
        commander._until(answer.done, "the goal to be taken")
        self._handle = answer.result()
        self._result = self._handle.get_result_async()

    def updates(self) -> Iterator[Any]:
        """Yield the action's feedback messages until it ends, and raise unless it succeeded."""
        while True:
            self._commander._until(lambda: self._feedback or self._result.done(), "feedback")
            if self._result.done():
                break
            feedback, self._feedback = self._feedback, None
            yield feedback
        if code := (result := self._result.result().result).error_code:
            raise CommandError(result.error_msg, _CODES.get(code, str(code)))

    def wait(self) -> None:
        """Wait until the robot stands at its goal, or its arms are back."""
        for _ in self.updates():
            pass

    def cancel(self) -> None:
        """Give up the goal, and wait until the robot stands, or its arms are back."""
        self._handle.cancel_goal_async()
        try:
            self.wait()
        except CommandError as error:
            if error.code != "CANCELED":
                raise

    def _on_feedback(self, message: Any) -> None:
        self._feedback = message.feedback
