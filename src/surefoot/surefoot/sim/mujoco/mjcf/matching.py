"""Finding a robot in a MuJoCo model by the names of its joints.

Nothing else has to agree: not the bodies' names, nor their frames, nor which body is the root.
"""

import math

import mujoco
import numpy as np
import pinocchio as pin
from scipy.spatial.transform import Rotation

from surefoot.core.errors import InputError, some
from surefoot.core.signals import Array
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot

_JOINT = mujoco.mjtJoint
_ASKEW = 0.35  # [rad] between a joint's axis in the model and in the robot
_ASTRAY = 0.15  # [leg lengths] between those two lines
_NAMED = 8  # joints in a message
_SUFFIX = "_joint"
_GROUPS = 31  # of actuators, that MuJoCo can disable


class Matching:
    """`joints` are the model's for `robot.joint_names`, and `held` those that the robot locks.

    `passive` names the joints that only the model has. `free` is the joint on which it floats.
    `displaced` names those outside the legs that have another axis or place than in the URDF.
    `bodies` gives the model's body for each joint of `robot.model`, and `owners` gives that joint
    for each of the model's bodies, or 0 outside the robot.
    """

    def __init__(self, robot: Robot, model: mujoco.MjModel) -> None:
        self._robot, self._model = robot, model
        self._match_joints()
        self._match_bodies()
        self._data = data = mujoco.MjData(model)
        data.qpos[model.jnt_qposadr[np.r_[self.joints, self.held]]] = 0.0
        mujoco.mj_kinematics(model, data)
        self._zero = robot.model.createData()
        twists = pin.computeJointJacobians(robot.model, self._zero, pin.neutral(robot.model))
        self._T_world_base = self._align(twists[:, 6:].T)

    def placement(self, joint: int, body: int) -> pin.SE3:
        """Return the frame of a joint of `robot.model` in a body that moves with it."""
        T_world_body = pin.SE3(self._data.xmat[body].reshape(3, 3), self._data.xpos[body])
        return T_world_body.actInv(self._T_world_base * self._zero.oMi[joint])

    def _match_joints(self) -> None:
        robot, model = self._robot, self._model
        names = _as_in_urdf([model.joint(joint).name for joint in range(model.njnt)], robot)
        roots = model.body_rootid[model.jnt_bodyid]
        found = [names.index(name) for name in robot.joint_names if name in names]
        # Some makers park the joints that a variant lacks on bodies outside the robot.
        ours = roots == np.bincount(roots[found]).argmax() if found else roots > 0
        found = [joint for joint in found if ours[joint]]
        free = model.jnt_type == _JOINT.mjJNT_FREE
        others = [int(joint) for joint in np.flatnonzero(ours & ~free) if joint not in found]
        held = [joint for joint in others if names[joint] in robot.urdf.joints]
        extra = {joint: names[joint] or f"joint {joint}" for joint in others if joint not in held}
        missing = [name for name in robot.joint_names if name not in {names[j] for j in found}]
        driven = set(motorised_joints(model))
        strange = [name for joint, name in extra.items() if missing or joint in driven]
        if missing or strange:
            lacks = {"it": missing, "the robot": strange}
            faults = [f"{who} lacks {some(what, _NAMED)}" for who, what in lacks.items() if what]
            raise InputError(f"its joints are not those of {robot.name}: {'; '.join(faults)}")
        if not (ours & free).any():
            raise InputError("the robot is fixed in place; its first body needs a <freejoint/>")
        self.joints, self.held = np.array(found), np.array(held, int)
        self.passive = list(extra.values())
        self.free = int(np.flatnonzero(ours & free)[0])
        self.root = int(model.jnt_bodyid[self.free])

    def _match_bodies(self) -> None:
        """A joint is reversed if the model's root lies on the side that the URDF has as child."""
        model, tree = self._model, self._robot.model
        children = model.jnt_bodyid[self.joints].tolist()
        line = [[0] for _ in range(model.nbody)]  # each body, and those that it hangs from
        for body in range(1, model.nbody):
            line[body] = [body, *line[model.body_parentid[body]]]
        self._reversed = np.zeros(len(children), bool)
        self.bodies = np.zeros(tree.njoints, int)
        for index, child in enumerate(children):
            below = {other + 2 for other, body in enumerate(children) if child in line[body][1:]}
            self._reversed[index] = bool(below - set(tree.subtrees[index + 2]))
            near, far = line[child][1::-1][:: -1 if self._reversed[index] else 1]
            self.bodies[index + 2] = far
            if tree.parents[index + 2] == BASE:
                self.bodies[BASE] = near
        # Bodies with none of the robot's joints between them are one part, named by its first.
        firsts = {self.root, *children}
        parts = [next((body for body in bodies if body in firsts), 0) for bodies in line]
        owner = {parts[body]: joint for joint, body in enumerate(self.bodies)}
        self.owners = np.array([owner.get(part, 0) for part in parts])

    def _align(self, twists: Array) -> pin.SE3:
        """Return the base's pose that lays the legs' axes on the model's, with all joints at 0."""
        robot, data, legs = self._robot, self._data, self._robot.leg_joints
        turns = np.linalg.norm(twists[:, 3:], axis=1) > 0
        axes = np.where(turns[:, None], twists[:, 3:], twists[:, :3])
        theirs = data.xaxis[self.joints] * np.where(self._reversed, -1.0, 1.0)[:, None]
        R = Rotation.align_vectors(theirs[legs], axes[legs])[0].as_matrix()
        origins = np.array([T.translation for T in self._zero.oMi])[2:] @ R.T
        across = turns[:, None, None] * (np.eye(3) - theirs[:, :, None] * theirs[:, None])
        offsets = np.einsum("jab,jb->ja", across, data.xanchor[self.joints] - origins)
        shift = np.linalg.lstsq(np.vstack(across[legs]), offsets[legs].ravel(), rcond=None)[0]

        kinds = np.where(turns, int(_JOINT.mjJNT_HINGE), int(_JOINT.mjJNT_SLIDE))
        differs = (theirs * (axes @ R.T)).sum(axis=1) < math.cos(_ASKEW)
        differs |= np.linalg.norm(offsets - across @ shift, axis=1) > _ASTRAY * robot.leg_length
        unfit = self._model.jnt_type[self.joints] != kinds
        unfit[legs] |= differs[legs]
        if unfit.any():
            names = some([robot.joint_names[index] for index in np.flatnonzero(unfit)], _NAMED)
            raise InputError(f"these joints have another axis or place in {robot.name}: {names}")
        self.displaced = [robot.joint_names[index] for index in np.flatnonzero(differs)]
        return pin.SE3(R, shift)


def _as_in_urdf(names: list[str], robot: Robot) -> list[str]:
    """Some models add a suffix to the names of the URDF's joints, or leave it out."""
    unused = {name.removesuffix(_SUFFIX): name for name in robot.urdf.joints if name not in names}
    return [
        name if name in robot.urdf.joints else unused.get(name.removesuffix(_SUFFIX), name)
        for name in names
    ]


def motorised_joints(model: mujoco.MjModel) -> list[int]:
    """Return the joint of each actuator, or -1 if it acts on something else or is disabled."""
    direct = int(mujoco.mjtTrn.mjTRN_JOINT), int(mujoco.mjtTrn.mjTRN_JOINTINPARENT)
    joints = np.where(np.isin(model.actuator_trntype, direct), model.actuator_trnid[:, 0], -1)
    disabled = [group for group in range(_GROUPS) if model.opt.disableactuator >> group & 1]
    joints[np.isin(model.actuator_group, disabled)] = -1
    return list(map(int, joints))
