"""Reading the deploy.yaml that unitree_rl_lab and unitree_rl_mjlab write beside a policy.

It has no names of joints. `joint_ids_map` gives the motor of each of the policy's joints, and the
gains are listed by motor.
"""

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from surefoot.control.policy.imported import MAX_HISTORY, SIZES, Description
from surefoot.core.errors import InputError, some, unknown
from surefoot.core.files import PlainConstructor, read_yaml
from surefoot.core.parameters import Schema, validate
from surefoot.core.signals import GRAVITY
from surefoot.robot.model.joints import MAX_CONTROLLED
from surefoot.robot.model.robot import Robot

_TERMS = {
    "base_ang_vel": "angular_velocity",
    "base_lin_vel": "linear_velocity",
    "projected_gravity": "gravity",
    "velocity_commands": "command",
    "joint_pos": "joint_positions",
    "joint_pos_rel": "joint_offsets",
    "joint_vel": "joint_velocities",
    "joint_vel_rel": "joint_velocities",
    "last_action": "last_action",
    "gait_phase": "clock",
}
_DOUBT = "is the policy for this robot? If so, give the order of its motors with --motors"
_ACTION = "JointPositionAction"
_SLICE = "object/apply:builtins.slice"

Numbers = Annotated[tuple[float, ...], Field(max_length=10 * MAX_CONTROLLED)]
_FAR = 1e9  # stands for no limit
Limit = Annotated[
    float, Field(allow_inf_nan=True), AfterValidator(lambda x: min(max(x, -_FAR), _FAR))
]
Range = tuple[Limit, Limit]
Index = Annotated[int, Field(ge=0, lt=10 * MAX_CONTROLLED)]


class _Constructor(PlainConstructor):
    def construct_python(self, suffix: str, node: Any) -> Any:
        """Take what follows a Python tag as plain data. Nothing is imported or called."""
        if node.id == "scalar":
            return self.construct_scalar(node)
        if node.id == "mapping":
            return self.construct_mapping(node, deep=True)
        items = self.construct_sequence(node, deep=True)
        return {"slice": items} if suffix == _SLICE else items


_Constructor.add_multi_constructor("tag:yaml.org,2002:python/", _Constructor.construct_python)


class _Section(Schema):
    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _spelt_right(cls, content: Any) -> Any:
        """The file has many keys that do not matter here. A misspelt one must not pass for such."""
        keys = {str(key).casefold() for key in content} if isinstance(content, dict) else set()
        for key in sorted(keys - cls.model_fields.keys()):
            if meant := difflib.get_close_matches(key, cls.model_fields.keys() - keys, 1, 0.85):
                raise InputError(unknown("key", key, meant))
        return content


class _Slice(_Section):
    slice: tuple[int | None, int | None, Annotated[int, Field(ge=1)] | None]


class _Choice(_Section):
    joint_ids: tuple[Index, ...] | _Slice | None = None
    joint_names: Any = None

    @field_validator("joint_ids", mode="before")
    @classmethod
    def _listed(cls, ids: object) -> object:
        if not isinstance(ids, list | dict | None):
            raise ValueError("should be a list of numbers, or null")
        return ids

    def of(self, joints: Sequence[str], where: str) -> tuple[str, ...]:
        if isinstance(ids := self.joint_ids, _Slice):
            return tuple(joints[slice(*ids.slice)])
        if not ids and self.joint_names not in (None, ".*", [".*"]):
            raise InputError(f"{where}: joint_names: cannot be matched; give the joint_ids too")
        if ids and max(ids) >= len(joints):
            raise InputError(f"{where}: joint_ids: no joint {max(ids)} among its {len(joints)}")
        return tuple(joints[index] for index in ids) if ids else tuple(joints)


class _Parameters(_Section):
    asset_cfg: _Choice = _Choice()
    period: float | None = None


class _Term(_Section):
    params: _Parameters = _Parameters()
    clip: Range | None = None
    scale: Numbers | float = 1.0
    history_length: Annotated[int, Field(ge=0, le=MAX_HISTORY)] = 1


class _Action(_Choice):
    scale: Numbers | float = 1.0
    offset: Numbers | float = 0.0
    clip: Annotated[tuple[Range, ...], Field(max_length=MAX_CONTROLLED)] | None = None


class _Ranges(_Section):
    lin_vel_x: Range
    lin_vel_y: Range
    ang_vel_z: Range


class _Velocity(_Section):
    ranges: _Ranges


class _Commands(_Section):
    base_velocity: _Velocity | None = None


class _Deploy(_Section):
    joint_ids_map: Annotated[tuple[Index, ...], Field(min_length=1, max_length=MAX_CONTROLLED)]
    step_dt: Annotated[float, Field(ge=0.001, le=0.1)]
    stiffness: Numbers
    damping: Numbers
    default_joint_pos: Numbers
    commands: _Commands = _Commands()
    actions: dict[str, _Action]
    observations: dict[str, Any]


def describe(path: Path, robot: Robot, motors: Sequence[str] = ()) -> Description:
    """`motors` names the joint of each motor. By default they follow the robot's own file."""
    deploy = validate(_Deploy, read_yaml(path, _Constructor), where := str(path))
    if not deploy.commands.base_velocity:
        raise InputError(f"{where}: commands: has no base_velocity, so it is no policy to walk by")
    joints = _joints(deploy.joint_ids_map, robot, motors, where)
    if strays := [name for name in deploy.actions if name.casefold() != _ACTION.casefold()]:
        raise InputError(f"{where}: actions: {unknown('action', strays[0], [_ACTION])}")
    if len(deploy.actions) != 1:
        raise InputError(f"{where}: actions: should have one {_ACTION}")
    (action,) = deploy.actions.values()
    driven = action.of(joints, f"{where}: actions")
    terms = _group(deploy.observations, where)
    by_turn, scale_first = terms.pop("use_gym_history", False), terms.pop("scale_first", False)
    observations = [
        _term(name, given, joints, driven, f"{where}: observations") | {"scale_first": scale_first}
        for name, given in terms.items()
    ]
    ranges = [limits for _, limits in deploy.commands.base_velocity.ranges]
    description = {
        "robot": robot.name,
        "mass": robot.weight / GRAVITY,
        "hip_height": robot.hip_height,
        "rate": 1 / deploy.step_dt,
        "joints": joints,
        "rest": _rest(deploy.default_joint_pos, joints, robot, f"{where}: default_joint_pos"),
        "stiffness": _by_joint(deploy.stiffness, deploy.joint_ids_map, f"{where}: stiffness"),
        "damping": _by_joint(deploy.damping, deploy.joint_ids_map, f"{where}: damping"),
        "driven": driven,
        "offset": _sized(action.offset, len(driven), f"{where}: actions: offset"),
        "scale": _sized(action.scale, len(driven), f"{where}: actions: scale"),
        "clip": action.clip,
        "lowest": [min(low, 0) for low, _ in ranges],
        "highest": [max(high, 0) for _, high in ranges],
        "observations": observations,
        "by_turn": by_turn,
    }
    return validate(Description, description, where)


def _joints(ids: Sequence[int], robot: Robot, motors: Sequence[str], where: str) -> list[str]:
    """A variant of a robot skips the numbers of the motors that it lacks."""
    if len(set(ids)) < len(ids):
        raise InputError(f"{where}: joint_ids_map: has a motor twice")
    names = motors or [name for name in robot.urdf.file_order if name in robot.joint_names]
    if len(names) == len(ids):
        joints = [names[sorted(ids).index(motor)] for motor in ids]
    elif len(names) > max(ids):
        joints = [names[motor] for motor in ids]
    else:
        raise InputError(
            f"{where}: joint_ids_map: has {len(ids)} joints and motors up to {max(ids)}, but "
            f"{'--motors' if motors else robot.name} has {len(names)}"
        )
    for name in joints:
        if name not in robot.joint_names:
            raise InputError(f"--motors: {unknown('joint', name, robot.joint_names)}")
    if undriven := [
        robot.joint_names[j] for j in robot.leg_joints if robot.joint_names[j] not in joints
    ]:
        raise InputError(
            f"{where}: joint_ids_map: its {len(ids)} joints leave out {some(undriven)}; {_DOUBT}"
        )
    return joints


def _rest(
    given: Sequence[float], joints: Sequence[str], robot: Robot, where: str
) -> Sequence[float]:
    for name, angle in zip(joints, rest := _sized(given, len(joints), where), strict=True):
        lower, upper = robot.stops[:, robot.joint_names.index(name)]
        if not lower - 1e-3 <= angle <= upper + 1e-3:
            raise InputError(f"{where}: {angle:g} is beyond the limits of {name}; {_DOUBT}")
    return rest


def _by_joint(gains: Sequence[float], ids: Sequence[int], where: str) -> Sequence[float]:
    """A list that is too short to go by motor follows the policy's joints."""
    if len(gains) > max(ids):
        return [gains[motor] for motor in ids]
    return _sized(gains, len(ids), where)


def _group(observations: dict[str, Any], where: str) -> dict[str, Any]:
    """Return the terms, which may lie one level down, under the name of the network's input."""
    given = {name.casefold(): value for name, value in observations.items()}
    groups = [
        name
        for name, value in given.items()
        if isinstance(value, dict) and any(str(key).casefold() in _TERMS for key in value)
    ]
    if len(groups) > 1:
        raise InputError(f"{where}: observations: has the groups {some(groups)}; one can be given")
    return {str(k).casefold(): v for k, v in given[groups[0]].items()} if groups else given


def _term(
    name: str, given: Any, joints: Sequence[str], driven: Sequence[str], where: str
) -> dict[str, Any]:
    if name not in _TERMS:
        raise InputError(f'{where}: cannot supply "{name:.60}", only {", ".join(_TERMS)}')
    term, ours = validate(_Term, given or {}, where := f"{where}: {name}"), _TERMS[name]
    if ours == "clock" and not term.params.period:
        raise InputError(f"{where}: params: should have a period")
    among = driven if ours == "last_action" else joints
    picked = () if SIZES[ours] else term.params.asset_cfg.of(among, where)
    return {
        "name": ours,
        "joints": picked,
        "scale": _sized(term.scale, SIZES[ours] or len(picked), f"{where}: scale"),
        "clip": term.clip,
        "history": max(term.history_length, 1),
        "period": term.params.period,
    }


def _sized(values: Sequence[float] | float, count: int, where: str) -> Sequence[float]:
    if not isinstance(values, Sequence):
        return [values] * count
    if len(values) != count:
        raise InputError(f"{where}: should have {count} values, not {len(values)}")
    return values
