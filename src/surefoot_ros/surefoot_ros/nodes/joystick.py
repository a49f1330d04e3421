"""joy and sticks: driving by hand."""

from collections.abc import Callable

from sensor_msgs.msg import Joy

from surefoot.core.errors import InputError
from surefoot_ros.nodes.managed import ManagedNode

_AXES = "joy_forward_axis", "joy_leftward_axis", "joy_turn_axis"


class Joystick:
    """A gamepad counts only while its dead-man button is held. Letting go of that stops the robot.

    At all other times it says nothing, so that other commands get through.
    """

    def __init__(self, node: ManagedNode, steer: Callable[[float, float, float], None]) -> None:
        self._node, self._steer, self._held = node, steer, False
        self._axes = [node.parameters.fixed("footstep_planner", name) for name in _AXES]
        self._button = node.parameters.fixed("footstep_planner", "joy_dead_man_button")

    def connect(self) -> None:
        self._node.hear("sticks", lambda sticks: self._steer(sticks.x, sticks.y, sticks.z))
        self._node.hear("joy", self._on_joy)

    def _on_joy(self, joy: Joy) -> None:
        axes_fit = all(0 <= axis < len(joy.axes) for axis in self._axes)
        fits = axes_fit and 0 <= self._button < len(joy.buttons)
        was_held, self._held = self._held, fits and bool(joy.buttons[self._button])
        if self._held:
            self._steer(*(joy.axes[axis] for axis in self._axes))
        elif was_held:
            self._steer(0.0, 0.0, 0.0)
        if not fits:
            has = f"{len(joy.axes)} axes and {len(joy.buttons)} buttons"
            raise InputError(f"has only {has}; set the parameters joy_* to fit")
