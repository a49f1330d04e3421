"""Which of MuJoCo's contacts should not be."""

from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import arm_bodies, body_links
from surefoot.sim.mujoco.layout import link_of
from surefoot.sim.mujoco.objects import Objects

_REMEMBERED = 1000  # lists of contacts; a walk has a few dozen


class Touches(NamedTuple):
    """A pair is two links, sorted, or a link other than a foot and "" for the scene."""

    pairs: frozenset[tuple[str, str]]
    legs: bool  # touched each other
    bumped: bool  # a part other than a foot touched the scene


_NONE = Touches(frozenset(), False, False)


class Contacts:
    """Gathers the contacts of each physics step. Each list of geoms is judged only once.

    `owners` gives the joint of `robot.model` that moves each of MuJoCo's bodies, or 0.
    """

    def __init__(self, robot: Robot, model: mujoco.MjModel, owners: NDArray[np.int_]) -> None:
        joints, first_links = owners[model.geom_bodyid], body_links(robot.model)
        named = [link_of(model.geom(geom).name) for geom in range(model.ngeom)]
        self._links = [
            name if joint and name in robot.urdf.links else first_links.get(joint, "")
            for name, joint in zip(named, joints.tolist(), strict=True)
        ]
        feet = [robot.model.frames[frame].parentJoint for frame in robot.sole_frames]
        self._in_foot = np.isin(joints, feet)
        self._in_leg = np.isin(joints, [joint + 2 for joint in robot.leg_joints])
        self._in_arm = np.isin(joints, list(set[int]().union(*arm_bodies(robot))))
        self._in_object = np.isin(model.geom_bodyid, Objects(model).bodies)
        self._judged: dict[bytes, Touches] = {}
        self._found = _NONE

    def note(self, data: mujoco.MjData) -> None:
        geoms = data.contact.geom
        if (touches := self._judged.get(key := geoms.tobytes())) is None:
            if len(self._judged) >= _REMEMBERED:
                self._judged.clear()
            touches = self._judged[key] = self._judge(geoms.tolist())
        if touches.pairs:
            pairs, legs, bumped = self._found
            self._found = Touches(
                pairs | touches.pairs, legs or touches.legs, bumped or touches.bumped
            )

    def collect(self) -> Touches:
        """Return all that was noted since the last call."""
        found, self._found = self._found, _NONE
        return found

    def _judge(self, contacts: list[list[int]]) -> Touches:
        pairs, legs, bumped = set[tuple[str, str]](), False, False
        for geoms in contacts:
            first, second = sorted(self._links[geom] for geom in geoms)
            if self._in_arm[geoms].any() and self._in_object[geoms].any():
                continue  # it is there to be handled
            if first:
                pairs.add((first, second))
                legs |= bool(self._in_leg[geoms].all())
            elif second and not self._in_foot[geoms].any():
                pairs.add((second, ""))
                bumped = True
        return Touches(frozenset(pairs), legs, bumped)
