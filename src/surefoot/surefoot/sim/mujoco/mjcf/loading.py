"""Reading a maker's MJCF, and adding only what it takes to sense and to drive the robot."""

from pathlib import Path

import mujoco
import numpy as np
import pinocchio as pin
from transforms3d.quaternions import mat2quat

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.robot.description.mjcf_file import read_spec
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.mjcf.matching import Matching, motorised_joints

_IMU = "surefoot:imu"
_SENSOR, _DYNAMICS = mujoco.mjtSensor, mujoco.mjtDyn
_LAGS = _DYNAMICS.mjDYN_NONE, _DYNAMICS.mjDYN_FILTER, _DYNAMICS.mjDYN_FILTEREXACT
_EVERYTHING = 2**31 - 1  # collision bits
# In leg lengths: the search for the floor starts so high, and goes so far in such steps.
_ABOVE, _DEPTH, _STRIDE = 0.5, 10.0, 0.02


class MakersModel:
    """`model` has the robot where `matching` says. Its last ten sensor data are the IMU's.

    `start` is its `qpos` with the robot standing where the file has it, and facing along x.
    `origin` is the point of the floor under it.
    """

    def __init__(self, robot: Robot, path: Path) -> None:
        self._robot = robot
        try:
            spec = _read(path)
            if (ground := _missing_ground(spec)) is not None:
                _lay_floor(spec).name = ground
            self.model = spec.compile()
            self.matching = Matching(robot, self.model)
            self._add_imu(spec)
            self._make_motors(spec)
            self.model = spec.compile()
            if not self._stand():
                self._add_floor(spec)
        except ValueError as error:  # which MuJoCo raises, and an InputError is
            reason = " ".join(str(error).split()).removeprefix(f"{path}: ").removeprefix("Error: ")
            raise InputError(f"sim.model: {path}: {reason}") from None

    def _add_imu(self, spec: mujoco.MjSpec) -> None:
        frame = link_frame(self._robot.model, self._robot.imu_link)
        body = self.matching.bodies[frame.parentJoint]
        T = self.matching.placement(frame.parentJoint, body) * frame.placement
        owner = next(each for each in spec.bodies if each.id == body)
        owner.add_site(name=_IMU, pos=T.translation, quat=mat2quat(T.rotation), rgba=(0, 0, 0, 0))
        for kind in (_SENSOR.mjSENS_FRAMEQUAT, _SENSOR.mjSENS_GYRO, _SENSOR.mjSENS_ACCELEROMETER):
            spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=_IMU)
        spec.option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_SENSOR)

    def _make_motors(self, spec: mujoco.MjSpec) -> None:
        """A servo's gains give way to the command's. It keeps its gear and its limit of force."""
        ours = {*self.matching.joints, *self.matching.held}
        for actuator, joint in zip(spec.actuators, motorised_joints(self.model), strict=True):
            plain = actuator.gaintype == mujoco.mjtGain.mjGAIN_FIXED and actuator.dyntype in _LAGS
            unbiased = actuator.biastype == mujoco.mjtBias.mjBIAS_NONE or not any(actuator.biasprm)
            if joint in ours and not (plain and unbiased):
                actuator.set_to_motor()
                actuator.inheritrange = 0.0
                actuator.ctrllimited = actuator.actlimited = mujoco.mjtLimited.mjLIMITED_FALSE
        for key in list(spec.keys):  # which are not used, and may no longer fit
            spec.delete(key)

    def _add_floor(self, spec: mujoco.MjSpec) -> None:
        _lay_floor(spec)
        self.model = spec.compile()
        if not self._stand():
            raise InputError("the robot's feet have no shapes that collide with a floor")

    def _stand(self) -> bool:
        """Lower the robot in its stance until a foot touches, and return whether one does."""
        robot, model, matching = self._robot, self.model, self.matching
        data, at = mujoco.MjData(model), model.jnt_qposadr[matching.free]
        x, y, z = data.qpos[at : at + 3].tolist()
        data.qpos[model.jnt_qposadr[matching.joints]] = robot.stance
        data.qpos[model.jnt_qposadr[matching.held]] = 0.0
        data.qpos[at : at + 7] = 0, 0, 0, 1, 0, 0, 0
        mujoco.mj_kinematics(model, data)
        base = matching.bodies[BASE]
        T_root_body = pin.SE3(data.xmat[base].reshape(3, 3), data.xpos[base])
        T_root_base = T_root_body * matching.placement(BASE, base)
        T_origin_root = pin.XYZQUATToSE3(robot.standing.configuration[:7]) * T_root_base.inverse()
        data.qpos[at + 3 : at + 7] = mat2quat(T_origin_root.rotation)
        feet = [robot.model.frames[frame].parentJoint for frame in robot.sole_frames]
        in_foot = np.isin(matching.owners[model.geom_bodyid], feet)
        fixed = model.body_weldid[model.geom_bodyid] == 0

        def touches(height: float) -> bool:
            self.origin: Array = np.array([x, y, height])
            data.qpos[at : at + 3] = self.origin + T_origin_root.translation
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            geoms = data.contact.geom[data.contact.dist < data.contact.includemargin]
            return bool((in_foot[geoms].any(axis=1) & fixed[geoms].any(axis=1)).any())

        planes = data.geom_xpos[fixed & (model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE), 2]
        top = max([z - T_origin_root.translation[2], 0.0, *planes])
        heights = top + robot.leg_length * np.arange(_ABOVE, -_DEPTH, -_STRIDE)
        if (low := next(filter(touches, heights), None)) is None:
            return False
        high = low + _STRIDE * robot.leg_length
        while high - low > 1e-7:
            middle = (low + high) / 2
            low, high = (middle, high) if touches(middle) else (low, middle)
        touches(low)
        self.start: Array = data.qpos.copy()
        return True


def _lay_floor(spec: mujoco.MjSpec) -> mujoco.MjsGeom:
    floor = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    floor.contype = floor.conaffinity = _EVERYTHING
    floor.pos, floor.quat, floor.group = (0, 0, 0), (1, 0, 0, 0), 0
    return floor


def _missing_ground(spec: mujoco.MjSpec) -> str | None:
    """A file that is meant for a scene may name that scene's ground in its contact pairs."""
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    missing = paired - {geom.name for geom in spec.geoms}
    return str(missing.pop()) if len(missing) == 1 and not spec.worldbody.geoms else None


def _read(path: Path) -> mujoco.MjSpec:
    if not path.is_file():
        raise InputError("is a folder; name the scene in it" if path.is_dir() else "no such file")
    if path.suffix.casefold() != ".xml":
        raise InputError("should be an MJCF file that ends in .xml")
    return read_spec(path)[0]
