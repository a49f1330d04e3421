"""The view of a robot that is running, with the controls to drive it."""

import cmath
import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, Protocol

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import State
from surefoot.planning.footsteps.sticks import LAPSE
from surefoot.robot.model.robot import Robot
from surefoot.sim.scenes.scene import Scene
from surefoot.tools.view.feed import Feed
from surefoot.tools.view.hands import HandControls
from surefoot.tools.view.page import Page, page_of

_HELP = (
    "**W S** or **↑ ↓** walk, **A D** or **← →** turn, **Q E** step aside. On a gamepad, hold "
    "the left shoulder button. **Shift**-click the ground for a goal."
)
_BUTTONS = {  # by the services that they call
    "stop": "Stop",
    "arm": "Arm",
    "reset": "Reset",
    "hoist": "Hoist",
    "lower": "Lower",
}
_FLOOR_BUTTONS = {
    "start_get_up": "Get up",
    "start_lie_down": "Lie down",
    "release_stop": "Release stop",
}
_PUSHES = {"Ahead": 1 + 0j, "Back": -1 + 0j, "Left": 1j, "Right": -1j}
_WAIT_FOR_A_BROWSER = 20.0  # [s]


class Remote(Protocol):
    """The public commands of a robot. Each returns at once, or raises an `InputError`.

    It is a `Manipulator` too.
    """

    def steer(self, forward: float, leftward: float, turn: float) -> None: ...
    def go_to(self, x: float, y: float, yaw: float) -> None: ...
    def push(self, forward: float, leftward: float) -> None: ...
    def call(self, service: str) -> None: ...


class LiveView:
    """Give its `feed` the robot's signals, and have it `carry_out` the user's commands often.

    `services` names those that the robot has, of "push" and the `_BUTTONS`.
    """

    def __init__(self, page: Page, robot: Robot, services: Collection[str]) -> None:
        self.feed, self.page, self.tell = Feed(), page, page.panel.tell
        self._commands: SimpleQueue[Callable[[Remote], None]] = SimpleQueue()
        self._lapses_at = math.inf
        self._driving = False  # whether the robot's last command came from here
        self._overruled = False  # by a button, until the sticks are let go
        gui, page.panel.live = page.server.gui, True
        gui.add_markdown(_HELP)
        names = {label: name for name, label in _BUTTONS.items() if name in services}
        self._on_click(gui.add_button_group("Robot", list(names)), lambda it: self._call(names[it]))
        floor = {label: name for name, label in _FLOOR_BUTTONS.items()}
        self._on_click(gui.add_button_group("Floor", list(floor)), lambda it: self._call(floor[it]))
        stop = gui.add_button(
            "Emergency stop", color="red", hint="A robot that nothing holds falls."
        )
        self._on_click(stop, lambda _: self._call("emergency_stop"))
        if "push" in services:
            size = gui.add_slider("Push [m/s]", 0.1, 3.0, 0.1, round(robot.walking_speed, 1) or 0.1)
            pushes = gui.add_button_group("Push it", list(_PUSHES))
            self._on_click(pushes, lambda way: self._push(size.value * _PUSHES[way]))
        self.hands = HandControls(page.server, robot, self.feed, self._commands.put)
        page.server.scene.on_click(modifier="shift")(self._on_goal)

    def carry_out(self, remote: Remote) -> None:
        if time.monotonic() > self._lapses_at:
            self.on_sticks([0.0, 0.0, 0.0])
        with suppress(Empty):
            while True:
                try:
                    self._commands.get_nowait()(remote)
                except InputError as error:
                    self.tell(str(error))

    def on_sticks(self, sticks: list[float] | None) -> None:
        """Take None for a page that has closed."""
        if sticks is None:
            if self._driving:
                self._call("stop")
            return
        self._lapses_at = time.monotonic() + LAPSE if any(sticks) else math.inf
        if self._overruled:
            self._overruled = any(sticks)
        else:
            self._driving = any(sticks)
            self._commands.put(lambda remote: remote.steer(*sticks))

    def wait_for_a_browser(self, interrupted: Event) -> None:
        """So that a short run is not over before anyone sees it."""
        deadline = time.monotonic() + _WAIT_FOR_A_BROWSER
        while not (self.page.watched or time.monotonic() > deadline or interrupted.wait(0.05)):
            pass

    def _on_click(self, control: Any, act: Callable[[Any], None]) -> None:
        async def clicked(_: object) -> None:  # in order, where a plain function would get a thread
            act(control.value)

        control.on_click(clicked)

    def _call(self, service: str) -> None:
        if service not in ("hoist", "lower"):
            self._driving, self._overruled = False, self._lapses_at < math.inf
        self._commands.put(lambda remote: remote.call(service))

    def _push(self, change: complex) -> None:
        self._commands.put(lambda remote: remote.push(change.real, change.imag))

    def _on_goal(self, click: Any) -> None:
        """The robot is to arrive facing the way that it has come."""
        goal = self.page.picture.pick(np.array(click.ray_origin), np.array(click.ray_direction))
        if goal is not None and (state := self.feed.get(State)):
            yaw = cmath.phase(goal - state.com)
            self._driving, self._overruled = True, self._lapses_at < math.inf
            self.tell(f"goal: {goal.real:.2f} m, {goal.imag:.2f} m")
            self._commands.put(lambda remote: remote.go_to(goal.real, goal.imag, yaw))


@contextmanager
def live_view(
    robot: Robot, scene: Scene, services: Collection[str], port: int | None
) -> Iterator[LiveView]:
    with page_of(robot, scene) as page:
        view = LiveView(page, robot, services)
        with page.served(lambda: view.feed, port, view.on_sticks):
            yield view
