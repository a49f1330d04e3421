"""Watching a run in MuJoCo's viewer."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mujoco

from surefoot.core.errors import InputError

_FRAME_TIME = 1 / 50  # [s]


def require_screen(flag: str = "--view", remedy: str = "use --video FILE") -> None:
    import glfw

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if not glfw.init():
            raise InputError(f"{flag}: there is no screen to open (check DISPLAY); {remedy}")


def follow_robot(camera: mujoco.MjvCamera, height: float, body: int = 1) -> None:
    camera.type, camera.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, body
    camera.distance, camera.azimuth, camera.elevation = 3.4 * height, 135, -14


@contextmanager
def open_viewer(
    model: mujoco.MjModel, data: mujoco.MjData, body: int, height: float
) -> Iterator[Callable[[], bool]]:
    """Yield a function that shows the present at its real time, and says if the window is open."""
    from mujoco.viewer import launch_passive

    others = set(threading.enumerate())
    viewer = launch_passive(model, data, show_left_ui=False, show_right_ui=False)
    its_threads = set(threading.enumerate()) - others
    follow_robot(viewer.cam, height, body)
    started, shown = time.monotonic(), 0.0

    def show() -> bool:
        nonlocal shown
        time.sleep(max(started + data.time - time.monotonic(), 0.0))
        if time.monotonic() > shown + _FRAME_TIME:
            shown = time.monotonic()
            viewer.sync()
        return viewer.is_running()

    try:
        yield show
    finally:
        viewer.close()
        for thread in its_threads:  # Python crashes if it exits while the window is still drawing
            thread.join()
