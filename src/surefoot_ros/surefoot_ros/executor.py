"""The quickest executor that this ROS has."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from inspect import iscoroutine, iscoroutinefunction
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.task import Task

_ROUND_PERIOD = 0.02  # [s]


def make_executor() -> Any:
    if not find_spec("rclpy.experimental"):
        return LeanExecutor()
    from rclpy.experimental import EventsExecutor

    return EventsExecutor()


class LeanExecutor(SingleThreadedExecutor):
    """For Humble, which has no `EventsExecutor`.

    rclpy's own gathers all entities anew for each message, which takes longer than a stage's work.
    This one waits on the subscriptions, and calls those itself. It leaves the rest to a round of
    rclpy's, every 20 ms and as soon as a service is called.
    """

    def __init__(self) -> None:
        super().__init__()
        self._woken = GuardCondition(None, None, context=self.context)
        self._new_tasks: deque[Task] = deque()
        self._round_at, self._sizes = 0.0, (-1, -1)

    def create_task(self, callback: Callable[..., Any], *args: Any, **kwargs: Any) -> Task:
        """Any thread may call this. A coroutine goes on in the rounds."""
        if iscoroutinefunction(callback) or iscoroutine(callback):
            task = super().create_task(callback, *args, **kwargs)
            self.wake()
            return task
        self._new_tasks.append(task := Task(callback, args, kwargs, executor=self))
        self._woken.trigger()
        return task

    def wake(self) -> None:
        self._round_at = 0.0
        self._woken.trigger()

    def spin_once(self, timeout_sec: float | None = None) -> None:
        left = max(self._round_at - time.monotonic(), 0.0)
        for subscription in self._wait(left if timeout_sec is None else min(left, timeout_sec)):
            taken = None
            with suppress(InvalidHandle), subscription.handle:  # the last callback may destroy it
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken:
                subscription.callback(taken[0])
        for _ in range(len(self._new_tasks)):
            _run(self._new_tasks.popleft())
        if (now := time.monotonic()) >= self._round_at:
            self._round_at = now + _ROUND_PERIOD
            with suppress(TimeoutException):  # with which each round ends
                while True:
                    _run(self.wait_for_ready_callbacks(timeout_sec=0)[0])

    def spin_until_future_complete(self, future: Any, timeout_sec: float | None = None) -> None:
        self.spin_once(timeout_sec)

    def _wait(self, timeout: float) -> list[Any]:
        """Return the subscriptions that have a message."""
        nodes = self.get_nodes()
        subscriptions = [each for node in nodes for each in node.subscriptions]
        services = [each for node in nodes for each in node.services]
        if (sizes := (len(subscriptions), len(services))) != self._sizes:
            counts, self._sizes = (sizes[0], 1, 0, 0, sizes[1], 0), sizes
            self._set = rclpy_implementation.WaitSet(*counts, self.context.handle)
        self._set.clear_entities()
        self._set.add_guard_condition(self._woken.handle)
        for subscription in subscriptions:
            self._set.add_subscription(subscription.handle)
        for service in services:
            self._set.add_service(service.handle)
        self._set.wait(round(1e9 * timeout))
        if self._set.get_ready_entities("service"):
            self._round_at = 0.0
        ready = self._set.get_ready_entities("subscription")
        return [each for each in subscriptions if each.handle.pointer in ready]


def _run(task: Task) -> None:
    task()
    if error := task.exception():
        raise error
