"""An MJCF as the URDF that says the same, by way of the model that MuJoCo compiles from it.

The robot is the tree with the most joints. What a URDF has no word for goes into
`<dynamics armature>`, `<surefoot imu_link>` and `<surefoot servo>`.
"""

import itertools
import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

import mujoco
import numpy as np
import pinocchio as pin
from transforms3d.quaternions import quat2mat

from surefoot.core.errors import InputError, some
from surefoot.core.memo import file_stamp, remembered
from surefoot.robot.description.lfs import PULL, is_pointer
from surefoot.robot.description.mjcf_file import read_spec, refusal
from surefoot.robot.description.packages import find_mesh
from surefoot.robot.description.writing import add, add_inertial, add_joint, add_shape

_GEOM, _JOINT, _SENSOR = mujoco.mjtGeom, mujoco.mjtJoint, mujoco.mjtSensor
SPEED_LIMIT = "speed_limit:"  # begins the name of a <numeric>, and a joint's name follows
_SHOWN_GROUPS = 3  # as in MuJoCo's viewer
_UNPAINTED = 0.5, 0.5, 0.5, 1.0


def read_mjcf(path: Path) -> tuple[Element, list[str]]:
    """Return <robot>, and notes on what was left out."""
    spec, files = read_spec(path)
    meshes = {mesh.name: _locate(spec, mesh, path) for mesh in spec.meshes if mesh.file}

    def convert() -> tuple[str, list[str]]:
        conversion = _Conversion(spec, meshes, path)
        return tostring(conversion.robot, encoding="unicode"), conversion.notes

    stamps = map(file_stamp, [*(file.resolve() for file in files), *meshes.values()])
    urdf, notes = remembered([mujoco.__version__, *stamps], convert)
    return fromstring(urdf), notes


def _locate(spec: mujoco.MjSpec, mesh: Any, path: Path) -> Path | None:
    mesh.name = mesh.name or Path(mesh.file).stem
    folder = getattr(mesh, "compiler", spec.compiler).meshdir
    found = find_mesh(str(Path(folder, mesh.file)), path.resolve().parent)
    return None if found and is_pointer(found) else found


def _strip(spec: mujoco.MjSpec) -> None:
    """Leave out the scene, and whatever may name a file or a part that is not there."""
    for geom in spec.geoms:
        if geom.material and (material := spec.material(geom.material)):
            geom.rgba = material.rgba if np.allclose(geom.rgba, _UNPAINTED) else geom.rgba
    for each in itertools.chain(spec.geoms, spec.sites, spec.tendons, spec.meshes):
        each.material = ""
    scenery = [geom for geom in spec.geoms if geom.hfieldname or geom.parent.name == "world"]
    for each in [*spec.keys, *spec.sensors, *spec.pairs, *scenery]:
        spec.delete(each)
    for each in [*spec.materials, *spec.textures, *spec.hfields]:
        spec.delete(each)
    spec.compiler.fusestatic = spec.compiler.discardvisual = spec.strippath = False
    spec.memory = -1


class _Conversion:
    def __init__(self, spec: mujoco.MjSpec, meshes: dict[str, Path | None], path: Path) -> None:
        self._meshes, self._path, self.notes = meshes, path, list[str]()
        paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
        imus = [it.objname for it in spec.sensors if it.type == _SENSOR.mjSENS_GYRO]
        self._speeds = {
            each.name.removeprefix(SPEED_LIMIT): each.data[0]
            for each in spec.numerics
            if each.name.startswith(SPEED_LIMIT) and len(each.data)
        }
        self._find_meshes(spec)
        _strip(spec)
        try:
            self._model = model = spec.compile()
        except ValueError as error:
            raise refusal(path, error) from None
        self._spec, self._paired = spec, paired
        self._taken = {"world", *(model.body(body).name for body in range(model.nbody))}
        self._taken |= {model.joint(joint).name for joint in range(model.njnt)}
        if not model.njnt:
            raise InputError(f"{path}: has no joints")
        self._root = int(np.bincount(model.body_rootid[model.jnt_bodyid]).argmax())
        self.robot, self._links = Element("robot", name=spec.modelname), dict[int, str]()
        for body in np.flatnonzero(model.body_rootid == self._root).tolist():
            self._add_body(body)
        self._add_couplings()
        for name in imus:
            self._add_imu(name)

    def _find_meshes(self, spec: mujoco.MjSpec) -> None:
        """Point each to its file, and leave out those that have none."""
        lost = {name for name, file in self._meshes.items() if file is None}
        for geom in [geom for geom in spec.geoms if geom.meshname in lost]:
            if (body := geom.parent).name != "world" and not body.explicitinertial:
                raise InputError(
                    f'{self._path}: the mass of "{body.name}" follows from the mesh '
                    f'"{geom.meshname}", which is missing; if it is in Git LFS, {PULL}'
                )
            spec.delete(geom)
        for mesh in list(spec.meshes):
            if mesh.name in lost:
                spec.delete(mesh)
            elif mesh.file:
                mesh.file = str(self._meshes[mesh.name])
        if lost:
            self.notes.append(f"no file for the meshes {some(sorted(lost))}; left them out")

    def _new_name(self, wanted: str) -> str:
        names = itertools.chain([wanted], (f"{wanted}_{n}" for n in itertools.count(2)))
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return name

    def _add_body(self, body: int) -> None:
        """A URDF's link has one joint, at its origin. Weightless links make up the difference."""
        model = self._model
        self._links[body] = name = model.body(body).name or self._new_name(f"body_{body}")
        link = add(self.robot, "link", name=name)
        R = quat2mat(model.body_iquat[body])
        moments = R @ np.diag(model.body_inertia[body]) @ R.T
        add_inertial(link, pin.Inertia(model.body_mass[body], model.body_ipos[body], moments))
        self._add_shapes(link, np.flatnonzero(model.geom_bodyid == body).tolist())
        if body == self._root:
            return
        parent = self._links[model.body_parentid[body]]
        T_parent_body = _pose(model.body_pos[body], model.body_quat[body])
        joints = np.flatnonzero(model.jnt_bodyid == body).tolist()
        for joint in joints:
            T_body_joint = pin.SE3(np.eye(3), model.jnt_pos[joint])
            at_origin = joint == joints[-1] and not model.jnt_pos[joint].any()
            child = name if at_origin else self._new_name(f"{name}_{joints.index(joint) + 1}")
            self._add_joint(joint, (parent, child), T_parent_body * T_body_joint)
            if at_origin:
                return
            add(self.robot, "link", name=child)
            parent, T_parent_body = child, T_body_joint.inverse()
        add_joint(
            self.robot, self._new_name(f"{name}_fixed"), "fixed", (parent, name), T_parent_body
        )

    def _add_joint(self, joint: int, links: tuple[str, str], T: pin.SE3) -> None:
        model, kind = self._model, _JOINT(self._model.jnt_type[joint])
        name = model.joint(joint).name or self._new_name(f"joint_{joint}")
        if kind not in (_JOINT.mjJNT_HINGE, _JOINT.mjJNT_SLIDE):
            add_joint(self.robot, name, "floating", links, T)
            return
        # The file shows the body with its joint at `ref`, and a URDF with it at zero.
        axis, slides = model.jnt_axis[joint], kind == _JOINT.mjJNT_SLIDE
        back = -model.qpos0[model.jnt_qposadr[joint]] * axis
        T = T * (pin.SE3(np.eye(3), back) if slides else pin.SE3(pin.exp3(back), np.zeros(3)))
        turning = "revolute" if model.jnt_limited[joint] else "continuous"
        element = add_joint(self.robot, name, "prismatic" if slides else turning, links, T)
        add(element, "axis", xyz=axis)
        lower, upper = model.jnt_range[joint] * model.jnt_limited[joint]
        velocity = self._speeds.get(name, 0.0)
        add(
            element,
            "limit",
            lower=lower,
            upper=upper,
            effort=self._effort(joint),
            velocity=velocity,
        )
        dof = model.jnt_dofadr[joint]
        friction = {"friction": model.dof_frictionloss[dof], "damping": model.dof_damping[dof]}
        add(element, "dynamics", armature=model.dof_armature[dof], **friction)
        self._add_servo(joint, name)

    def _motors(self, joint: int) -> list[int]:
        direct = np.isin(self._model.actuator_trntype, (0, 1))  # to a joint, in either frame
        return np.flatnonzero(direct & (self._model.actuator_trnid[:, 0] == joint)).tolist()

    def _add_servo(self, joint: int, name: str) -> None:
        """Tell of a joint whose only actuator is a <position>. Its own damping is the servo's."""
        model = self._model
        if len(motors := self._motors(joint)) != 1:
            return
        _, spring, damper = model.actuator_biasprm[motors[0], :3]
        if spring < 0 and spring == -model.actuator_gainprm[motors[0], 0]:
            output = getattr(model, "actuator_outadr", range(model.nu))[motors[0]]
            squared = model.actuator_gear[output, 0] ** 2
            damping = model.dof_damping[model.jnt_dofadr[joint]] - squared * damper
            add(self.robot, "surefoot", servo=name, stiffness=-squared * spring, damping=damping)

    def _effort(self, joint: int) -> float:
        """Return the most torque of all a joint's actuators together, or 0 if it has no limit."""
        model = self._model
        limits = [sum(map(self._most_torque, self._motors(joint))) or math.inf]
        if model.jnt_actfrclimited[joint]:
            limits.append(abs(model.jnt_actfrcrange[joint]).max())
        return min(limits) if min(limits) < math.inf else 0.0

    def _most_torque(self, motor: int) -> float:
        """A damper has no gain of its own, and gives none."""
        model, forces = self._model, [math.inf]
        # Newer versions of MuJoCo let an actuator have several inputs and outputs.
        control = getattr(model, "actuator_ctrladr", range(model.nu))[motor]
        output = getattr(model, "actuator_outadr", range(model.nu))[motor]
        if model.actuator_forcelimited[motor]:
            forces.append(abs(model.actuator_forcerange[output]).max())
        if model.actuator_ctrllimited[control] and not model.actuator_biasprm[motor].any():
            forces.append(
                abs(model.actuator_gainprm[motor, 0] * model.actuator_ctrlrange[control]).max()
            )
        return abs(model.actuator_gear[output, 0]) * min(forces)

    def _add_shapes(self, link: Element, geoms: list[int]) -> None:
        """A body that has shapes only to be seen is drawn by those alone."""
        model = self._model
        solid = [
            geom
            for geom in geoms
            if model.geom_contype[geom]
            or model.geom_conaffinity[geom]
            or model.geom(geom).name in self._paired
        ]
        shown = [g for g in geoms if model.geom_group[g] < _SHOWN_GROUPS and model.geom_rgba[g, 3]]
        for role, own in (
            ("visual", [g for g in shown if g not in solid] or shown),
            ("collision", solid),
        ):
            for geom in own:
                add_shape(link, role, *self._shape(geom), model.geom_rgba[geom])

    def _shape(self, geom: int) -> tuple[pin.SE3, str, dict[str, Any]]:
        """What a URDF has no shape for becomes the box around it."""
        model = self._model
        T, size = _pose(model.geom_pos[geom], model.geom_quat[geom]), model.geom_size[geom]
        kind, mesh = _GEOM(model.geom_type[geom]), model.geom_dataid[geom]
        if kind == _GEOM.mjGEOM_SPHERE:
            return T, "sphere", {"radius": size[0]}
        if kind in (_GEOM.mjGEOM_CAPSULE, _GEOM.mjGEOM_CYLINDER):
            name = "capsule" if kind == _GEOM.mjGEOM_CAPSULE else "cylinder"
            return T, name, {"radius": size[0], "length": 2 * size[1]}
        if kind == _GEOM.mjGEOM_MESH and (file := self._meshes.get(model.mesh(mesh).name)):
            # MuJoCo has moved the vertices to the mesh's principal axes, and the geom with them.
            given = self._spec.mesh(model.mesh(mesh).name)
            T = T * _pose(model.mesh_pos[mesh], model.mesh_quat[mesh]).inverse()
            T = T * _pose(given.refpos * given.scale, given.refquat).inverse()
            return T, "mesh", {"filename": str(file), "scale": given.scale}
        centre, half = model.geom_aabb[geom].reshape(2, 3)
        return T * pin.SE3(np.eye(3), centre), "box", {"size": 2 * half}

    def _add_couplings(self) -> None:
        model, left_out = self._model, 0
        joints = {joint.get("name"): joint for joint in self.robot.findall("joint")}
        for index in np.flatnonzero(model.eq_active0):
            one, other = model.eq_obj1id[index], model.eq_obj2id[index]
            offset, ratio, *curved = model.eq_data[index, :5]
            of_joints = model.eq_type[index] == mujoco.mjtEq.mjEQ_JOINT and other >= 0
            if (
                not of_joints
                or any(curved)
                or (follower := joints.get(model.joint(one).name)) is None
            ):
                left_out += 1
                continue
            rest, leader_rest = model.qpos0[model.jnt_qposadr[[one, other]]]
            offset += rest - ratio * leader_rest
            add(follower, "mimic", joint=model.joint(other).name, multiplier=ratio, offset=offset)
        if left_out:
            self.notes.append(f"{left_out} equalities are no gears between joints; left them out")

    def _add_imu(self, name: str) -> None:
        if self._spec.site(name) is None:
            raise InputError(
                f'{self._path}: a gyro names the site "{name:.60}", which is not there'
            )
        site = self._model.site(name)
        if not (link := self._links.get(site.bodyid[0])):
            return
        if not (T := _pose(site.pos, site.quat)).isIdentity():
            parent, link = link, self._new_name(name)
            add(self.robot, "link", name=link)
            add_joint(self.robot, self._new_name(f"{link}_fixed"), "fixed", (parent, link), T)
        add(self.robot, "surefoot", imu_link=link)


def _pose(position: Any, quaternion: Any) -> pin.SE3:
    return pin.SE3(quat2mat(quaternion), np.array(position, float))
