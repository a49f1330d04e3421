"""Reading a MuJoCo body's state, for the gantry."""

import mujoco
import numpy as np

from surefoot.sim.gantry import BodyState


def body_state(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> BodyState:
    """Return the state of a body's inertial frame, at which MuJoCo applies `xfrc_applied`."""
    twist = np.empty(6)
    mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_BODY, body, twist, 0)
    rotation = data.ximat[body].reshape(3, 3).copy()
    return BodyState(data.xipos[body].copy(), rotation, twist[3:], twist[:3])
