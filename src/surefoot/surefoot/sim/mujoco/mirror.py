"""A picture in MuJoCo of a robot that another engine moves. No physics runs in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mujoco

from surefoot.core.signals import Array, Cloud
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.camera import DepthCamera
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.layout import Layout
from surefoot.sim.mujoco.viewer import open_viewer
from surefoot.sim.mujoco.world import build_world
from surefoot.sim.plant import Conditions


class Mirror:
    """It casts the depth sensor's rays, and fills the window."""

    def __init__(self, robot: Robot, conditions: Conditions) -> None:
        gap = Gap(robot, conditions.sim, conditions.seed)
        self._model = build_world(robot, gap, conditions.visuals, conditions.scene)
        self._data = mujoco.MjData(self._model)
        self._layout = Layout(robot, self._model)
        self._camera = conditions.camera and DepthCamera(robot, conditions.camera, conditions.seed)
        self._height = robot.com_height

    def look(self, time: float, configuration: Array) -> Cloud | None:
        self._follow(time, configuration)
        return self._camera.look(self._model, self._data, time) if self._camera else None

    @contextmanager
    def view(self, present: Callable[[], tuple[float, Array]]) -> Iterator[Callable[[], bool]]:
        """`present` gives the time and the configuration to show."""
        self._follow(*present())
        with open_viewer(self._model, self._data, BASE, self._height) as redraw:

            def show() -> bool:
                self._follow(*present())
                return redraw()

            yield show

    def _follow(self, time: float, configuration: Array) -> None:
        self._data.time = time
        self._layout.place(self._data, configuration)
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
