"""The soles: flat rectangles on which the robot stands."""

import itertools
import logging
from dataclasses import dataclass

import numpy as np
import pinocchio as pin
from transforms3d.euler import euler2mat

from surefoot.errors import InputError
from surefoot.model.robot_file import FootEntry
from surefoot.model.urdf import Shape
from surefoot.signals import Array

_log = logging.getLogger(__name__)

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_MOST_TURNED = 1.2  # [rad] more than any leg that is bent at zero
_ON_SOLE = 0.005  # [m] a corner this near the sole's plane touches the ground


@dataclass(frozen=True, eq=False)
class Sole:
    """`size` is (length, width). `pose` is 4 × 4 in `link`: at the centre, x forward, z up."""

    link: str
    size: tuple[float, float]
    pose: Array


def link_frame(model: pin.Model, link: str) -> pin.Frame:
    return model.frames[model.getFrameId(link, pin.FrameType.BODY)]


def find_sole(model: pin.Model, entry: FootEntry, shapes: list[Shape], where: str) -> Sole:
    """Return the sole as given, or else spanning the bottom of the foot's collision boxes."""
    T_link_sole = pin.SE3(euler2mat(*entry.rpy), np.array(entry.xyz, dtype=float))
    foot = link_frame(model, entry.link)
    _check_axes(model, foot, T_link_sole, where)
    T_sole_joint = (foot.placement * T_link_sole).inverse()
    own = [s for s in shapes if link_frame(model, s.link).parentJoint == foot.parentJoint]
    corners = [
        (T_sole_joint * link_frame(model, box.link).placement * box.T_link_shape).act(corner)
        for box in own
        if box.kind == "box"
        for corner in _CORNERS * box.size
    ]
    bottom = min((corner[2] for corner in corners), default=0.0)
    misplaced = (
        f"{where}: the foot's collision box ends {abs(bottom):.3f} m "
        f"{'below' if bottom < 0 else 'above'} the sole; set xyz to its bottom face"
    )
    if entry.size is not None:
        if abs(bottom) > 2 * _ON_SOLE and all(shape.kind == "box" for shape in own):
            _log.warning("%s", misplaced)
        return Sole(entry.link, entry.size, T_link_sole.homogeneous)

    if abs(bottom) > _ON_SOLE:
        raise InputError(misplaced)
    outline = np.array([corner[:2] for corner in corners if abs(corner[2]) < _ON_SOLE])
    if len(outline) < 4:
        raise InputError(
            f'{where}: no collision box lies flat at "{entry.link}"; '
            "give the sole's xyz and size: [length, width] in a robot file"
        )
    low, high = outline.min(axis=0), outline.max(axis=0)
    T_link_sole *= pin.SE3(np.eye(3), np.append((low + high) / 2, 0.0))
    length, width = (high - low).round(9).tolist()
    return Sole(entry.link, (length, width), T_link_sole.homogeneous)


def _check_axes(model: pin.Model, foot: pin.Frame, T_link_sole: pin.SE3, where: str) -> None:
    pin.forwardKinematics(model, data := model.createData(), pin.neutral(model))
    R_root_sole = (data.oMi[foot.parentJoint] * foot.placement * T_link_sole).rotation
    if (angle := np.linalg.norm(pin.log3(R_root_sole))) > _MOST_TURNED:
        raise InputError(
            f"{where}: with all joints at zero the sole is turned by {np.degrees(angle):.0f}° from "
            "the root link; set rpy in a robot file, so that it has x forward and z up"
        )


def add_sole_frame(model: pin.Model, sole: Sole, name: str) -> int:
    foot = link_frame(model, sole.link)
    placement = foot.placement * pin.SE3(sole.pose)
    return model.addFrame(pin.Frame(name, foot.parentJoint, placement, pin.FrameType.OP_FRAME))
