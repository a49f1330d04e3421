"""Soles that give way like springs and dampers, by the same amount on any ground."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig
from surefoot.sim.mujoco.layout import Layout

_RELAXATION = 0.01  # [s] a sole's damping, over its stiffness
_STEADY = 0.5  # the most of a sole's speed that its damper may take in a physics step
_TOUCHING = 0.001  # [leg lengths] within which a point of a level foot counts as bearing
_STUD = 0.25  # [sole widths] the radius of a shape that touches the ground as one point
_CORNERS = 4


class SoftSoles:
    """The points on which a level foot rests share the weight, and sink by `sim.sole_sink`.

    At a depth r, MuJoCo pushes on each contact with (K·r + B·ṙ + r̈) / R. Here R is (1 − d)/d times
    the body's inverse mass, and d is the impedance. So a contact drags a mass of 1/R along, and a
    sole that lands in motion glides on for 1/B seconds, whatever its friction. To keep both small,
    K and B are as high as a physics step allows, and R sets the softness.

    MuJoCo gives a shape one contact on some steps and dozens on others, and most on rough ground.
    So those of a shape share the stiffness of its points, once they outnumber them.
    """

    def __init__(self, robot: Robot, config: SimConfig, model: mujoco.MjModel) -> None:
        feet, self._model = Layout(robot, model).feet, model
        geoms = np.flatnonzero(np.isin(model.geom_bodyid, feet) & (model.geom_contype != 0))
        bodies, bearing = model.geom_bodyid[geoms], _level_contacts(robot, model)[geoms]
        most = np.where(model.geom_rbound[geoms] < _STUD * robot.soles[0].size[1], 1, _CORNERS)
        bearing = np.minimum(bearing, most) if config.foot_shapes else most
        of_foot = np.bincount(bodies, bearing)[bodies]
        B = _STEADY / model.opt.timestep
        K = B / _RELAXATION
        R = K * np.where(of_foot, of_foot, _CORNERS) * config.sole_sink / robot.weight
        points = np.where(bearing, bearing, most)
        self._arrays = (
            *(geoms, points, R / model.body_invweight0[bodies, 0], K, B),
            *(model.geom_solimp, model.geom_solref),
        )
        model.geom_priority[geoms] = 1
        _share(np.zeros((0, 2), np.int32), *self._arrays)

    def share_out(self, data: mujoco.MjData) -> None:
        """Call it after `mj_step1`, which is run again if a contact's stiffness has changed."""
        if _share(data.contact.geom, *self._arrays):
            mujoco.mj_step1(self._model, data)


def _level_contacts(robot: Robot, model: mujoco.MjModel) -> NDArray[np.intp]:
    """Return how many contacts each geom has, in the stance on level ground."""
    data = mujoco.MjData(model)
    Layout(robot, model).place(data, robot.crouch.configuration)
    data.qpos[2] += model.geom_pos[0, 2] - _TOUCHING * robot.leg_length
    mujoco.mj_fwdPosition(model, data)
    ground, other = data.contact.geom.T
    return np.bincount(other[ground == 0], minlength=model.ngeom)


@compiled
def _share(
    contacts: NDArray[np.int32],
    geoms: NDArray[np.intp],
    points: NDArray[np.intp],
    odds: Array,
    K: float,
    B: float,
    solimp: Array,
    solref: Array,
) -> bool:
    """`odds` are each geom's (1 − d)/d for one point. Return whether anything has changed."""
    changed = False
    for i, geom in enumerate(geoms):
        count = 0
        for pair in contacts:
            count += pair[0] == geom or pair[1] == geom
        d = 1 / (1 + odds[i] * max(count / points[i], 1.0))
        changed |= count > 0 and d != solimp[geom, 0]
        solimp[geom, 0] = solimp[geom, 1] = d
        solref[geom, 0], solref[geom, 1] = -d * K, -d * B
    return changed
