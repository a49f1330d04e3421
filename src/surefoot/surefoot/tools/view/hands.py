"""The view's controls for the posture and the hands."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

import pinocchio as pin
import viser

from surefoot.core.signals import Side, State
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.tools.view.feed import Feed

Give = Callable[[Callable[[Any], None]], None]  # queues a command for the robot
_TURNS = {"Roll": 0.5, "Pitch": 1.0, "Yaw": 1.2}  # [rad] each way
_HANDLE = 0.25  # [leg lengths]


class HandControls:
    """Each hand gets a handle to drag, which stays in the room or goes with the base."""

    def __init__(self, server: viser.ViserServer, robot: Robot, feed: Feed, give: Give) -> None:
        self._server, self._robot, self._feed, self._give = server, robot, feed, give
        self.handles: list[Any] = []
        gui, leg = server.gui, robot.leg_length
        with gui.add_folder("Posture and hands", expand_by_default=False):
            low, high = round(-0.7 * leg, 2), round(0.07 * leg, 2)
            self._sliders = [gui.add_slider("Height [m]", low, high, 0.01, 0.0)]
            for name, most in _TURNS.items():
                self._sliders.append(gui.add_slider(f"{name} [rad]", -most, most, 0.05, 0.0))
            for slider in self._sliders:
                slider.on_update(self._on_posture)
            if robot.hands:
                self._mode = gui.add_dropdown(
                    "Drag the hands", ["no", "in the room", "on the base"]
                )
                self._mode.on_update(self._on_mode)
                self._grip = gui.add_button_group("Object", ["Grasp", "Let go"])
                self._grip.on_click(self._on_grip)

    async def _on_posture(self, _: object) -> None:
        values = [slider.value for slider in self._sliders]
        self._give(methodcaller("set_posture", *values))

    async def _on_grip(self, _: object) -> None:
        self._give(methodcaller("grasp" if self._grip.value == "Grasp" else "let_go"))

    async def _on_mode(self, _: object) -> None:
        while self.handles:
            self.handles.pop().remove()
        state, on_base = self._feed.get(State), self._mode.value == "on the base"
        if self._mode.value == "no" or not state:
            for side in Side:
                self._give(methodcaller("release_hand", side.name))
            return
        posture = Posture(self._robot.model, state.configuration)
        T_odom_frame = pin.XYZQUATToSE3(state.configuration[:7]) if on_base else pin.SE3.Identity()
        for side, hand in zip(Side, self._robot.hands, strict=True):
            handle = self._server.scene.add_transform_controls(
                f"/world/{'1' if on_base else 'odom'}/{side.name.lower()}_hand",
                scale=_HANDLE * self._robot.leg_length,
                disable_rotations=True,
                depth_test=False,
                position=T_odom_frame.actInv(posture.link(hand.link).act(hand.pose[:3, 3])),
            )
            self._follow(handle, side.name, "base" if on_base else "odom")

    def _follow(self, handle: Any, side: str, frame: str) -> None:
        async def moved(_: object) -> None:
            self._give(methodcaller("move_hand", side, tuple(handle.position), None, frame))

        handle.on_update(moved)
        self.handles.append(handle)
