"""A scene's objects and carts as MuJoCo's bodies. Only contact and its friction move them."""

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from surefoot.core.signals import Array
from surefoot.robot.description.shapes import CORNERS
from surefoot.sim.scenes.scene import Cart, Object, Scene, ground_at, top_at

_GEOM = mujoco.mjtGeom
_CARDBOARD, _STEEL = (0.8, 0.5, 0.2, 1.0), (0.25, 0.45, 0.6, 1.0)
_TWISTING = 4  # MuJoCo's dimensions of a contact whose patch also resists a turn about its normal
_POST = 0.015  # [m] the radius of a cart's legs, which are only drawn


def object_name(index: int) -> str:
    return f"surefoot:object{index}"


def add_object(spec: mujoco.MjSpec, scene: Scene, index: int) -> list[mujoco.MjsGeom]:
    """Return its geoms, the one that collides first."""
    piece = scene.moving[index]
    body = spec.worldbody.add_body(name=object_name(index), quat=euler2quat(0, 0, piece.yaw))
    geom = body.add_geom(type=_GEOM.mjGEOM_BOX, mass=piece.mass, condim=_TWISTING)
    if isinstance(piece, Object):
        body.pos = *piece.center, top_at(scene, complex(*piece.center)) + piece.size[2] / 2
        body.add_freejoint()
        geom.size, geom.rgba = np.divide(piece.size, 2), _CARDBOARD
        return [geom]
    body.pos = *piece.center, ground_at(scene, complex(*piece.center)) + 0.75 * piece.height
    body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(1, 0, 0), frictionloss=piece.resistance)
    geom.size, geom.rgba = np.array([*piece.size, piece.height / 2]) / 2, _STEEL
    return [geom, *_posts(body, piece)]


def _posts(body: mujoco.MjsBody, cart: Cart) -> list[mujoco.MjsGeom]:
    corners = CORNERS[::2] * (*(0.6 * np.array(cart.size)), cart.height)
    size, down = (_POST, cart.height / 4, 0), {"mass": 0, "rgba": _STEEL}
    return [body.add_geom(type=_GEOM.mjGEOM_CYLINDER, size=size, pos=at, **down) for at in corners]


class Objects:
    """`bodies` are those of a model's objects and carts."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self.bodies = model, list[int]()
        kind = mujoco.mjtObj.mjOBJ_BODY
        while (body := mujoco.mj_name2id(model, kind, object_name(len(self.bodies)))) >= 0:
            self.bodies.append(body)

    def poses(self, data: mujoco.MjData) -> Array:
        """Return each one's x, y, z and quaternion (x, y, z, w), one after another."""
        if not self.bodies:
            return np.zeros(0)
        return np.c_[data.xpos[self.bodies], np.roll(data.xquat[self.bodies], -1, axis=1)].ravel()

    def place(self, data: mujoco.MjData, poses: Array) -> None:
        model = self._model
        for body, pose in zip(self.bodies, poses.reshape(-1, 7), strict=False):
            joint = model.body_jntadr[body]
            first = model.jnt_qposadr[joint]
            if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE:
                data.qpos[first : first + 7] = pose[[0, 1, 2, 6, 3, 4, 5]]
            else:
                mujoco.mju_rotVecQuat(axis := np.empty(3), np.eye(3)[0], model.body_quat[body])
                data.qpos[first] = axis @ (pose[:3] - model.body_pos[body])
