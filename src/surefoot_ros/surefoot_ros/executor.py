"""The quickest executor that this ROS has."""

from importlib.util import find_spec
from typing import Any

from rclpy.executors import SingleThreadedExecutor


def make_executor() -> Any:
    if not find_spec("rclpy.experimental"):
        return _HumbleExecutor()
    from rclpy.experimental import EventsExecutor

    return EventsExecutor()


class _HumbleExecutor(SingleThreadedExecutor):
    """Always waits alike. With each new timeout the executor would start its round again, and an
    action that is under way would then starve every other callback."""

    def spin_once(self, timeout_sec: float | None = None) -> None:
        super().spin_once(0.001)

    def spin_until_future_complete(self, future: Any, timeout_sec: float | None = None) -> None:
        self.spin_once()
