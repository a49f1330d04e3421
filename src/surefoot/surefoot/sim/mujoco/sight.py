"""Keeping a camera's line of sight clear of the scene."""

import mujoco
import numpy as np
import scipy

from surefoot.core.signals import Array
from surefoot.sim.mujoco.world import SCENE_GROUPS

_STEP, _STEEPEST = 4.0, -89.0  # [deg]
_EASING = 0.5  # [s] in which the camera rises, and for which it stays up
_SEEN = 0.0, 0.08  # [distances] below the base, of the points that have to be in sight


def clear_elevations(
    model: mujoco.MjModel, camera: mujoco.MjvCamera, bases: Array, rate: float
) -> Array:
    """Return each frame's elevation, which is steeper wherever a wall would hide the robot."""
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    tried = np.r_[np.arange(camera.elevation, _STEEPEST, -_STEP), _STEEPEST]
    around, hit = np.radians(camera.azimuth), np.zeros(1, np.int32)

    def is_clear(base: Array, elevation: float) -> bool:
        up = np.radians(elevation)
        looking = np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
        eye = base - camera.distance * looking
        points = (base - (0, 0, below * camera.distance) for below in _SEEN)
        shares = (mujoco.mj_ray(model, data, p, eye - p, SCENE_GROUPS, 1, -1, hit) for p in points)
        return not any(0 <= share < 1 for share in shares)

    needed = [next((it for it in tried if is_clear(base, it)), tried[0]) for base in bases]
    frames = 2 * round(_EASING * rate) + 1
    held = scipy.ndimage.minimum_filter1d(needed, frames, mode="nearest")
    return scipy.ndimage.uniform_filter1d(held, frames, mode="nearest")
