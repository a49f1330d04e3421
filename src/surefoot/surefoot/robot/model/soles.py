"""The soles: flat rectangles on which the robot stands."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin
import scipy
from transforms3d.euler import euler2mat

from surefoot.core.errors import InputError, some
from surefoot.core.memo import remembered
from surefoot.core.signals import Array
from surefoot.robot.description.lfs import PULL
from surefoot.robot.description.robot_file import FootEntry, Triple
from surefoot.robot.description.shapes import Shape
from surefoot.robot.model.legs import Leg
from surefoot.robot.model.skeleton import Skeleton, square_to, unit

# Shares of the distance from hip to ankle.
_FLAT = 0.002  # a face is what lies this near to its plane
_SOLE_DEPTH = 0.008  # and a sole what lies this near, so that a rounded edge counts in part
_SHORTEST = 0.05  # anything shorter is a point foot
_LONGEST = 3.0
_NARROWEST = 0.02  # the width that a line foot is given
_MISPLACED = 0.015
_SIDEWAYS = 1.5  # no foot is so much wider than it is long, but some meshes are turned
_STEEPEST = 0.35  # least cosine between the sole's normal and the leg
_ACROSS = 0.7  # and between its y axis and the ankle's
_UNTILTED = math.cos(0.02)
_FACETS = 6  # of the foot's convex hull, so many of the largest are tried as its sole
_UNALIGNED = 0.7  # what a face's area counts for, if it is square to no frame of the URDF


@dataclass(frozen=True, eq=False)
class Sole:
    """`size` is (length, width). `pose` is 4 × 4 in `link`: at the centre, x forward, z up."""

    link: str
    size: tuple[float, float]
    pose: Array


@dataclass(frozen=True, eq=False)
class Footprint:
    """A sole in the root link's frame, before it is known which of its ends is the front."""

    centre: Array
    normal: Array
    across: Array
    size: tuple[float, float]

    def rotation(self, leftward: Array) -> Array:
        y = np.copysign(1.0, self.across @ leftward) * self.across
        return np.column_stack([np.cross(y, self.normal), y, self.normal])

    @property
    def lies_sideways(self) -> bool:
        return self.size[1] > _SIDEWAYS * self.size[0]

    def turned(self, ankle: Array, leftward: Array) -> "Footprint":
        """Return it turned by a right angle about the ankle, with its longer end in front."""
        R_root_sole = self.rotation(leftward)
        x, y, z = (self.centre - ankle) @ R_root_sole
        centre = ankle + R_root_sole @ (abs(y), -np.sign(y) * x, z)
        return replace(self, centre=centre, size=self.size[::-1])

    def sole(self, skeleton: Skeleton, link: str, leftward: Array) -> Sole:
        T_root_sole = pin.SE3(self.rotation(leftward), self.centre)
        return Sole(link, self.size, skeleton.T_root_links[link].actInv(T_root_sole).homogeneous)


class Foot:
    """The geometry below the ankle's last joint, toes included."""

    def __init__(self, skeleton: Skeleton, leg: Leg) -> None:
        self._skeleton, self._link = skeleton, skeleton.link(leg.foot)
        self._ankle, self._pitch_axis = skeleton.origins[leg.ankle], skeleton.axes[leg.ankle]
        along = square_to(skeleton.origins[leg.hip] - self._ankle, self._pitch_axis)
        self._up, self._scale = unit(along), float(np.linalg.norm(along))
        links = [skeleton.urdf.links[name] for name in skeleton.links(skeleton.subtrees[leg.foot])]
        self._collisions = [shape for link in links for shape in link.collisions]
        self._visuals = [shape for link in links for shape in link.visuals]
        # Collision shapes come first, unless some are missing and the visual ones are whole.
        roles = sorted(
            (self._collisions, self._visuals), key=lambda shapes: not all(s.exists for s in shapes)
        )
        self._shapes, self._measured = roles[0], self._measure(roles[0])
        if self._measured is None:
            self._shapes, self._measured = roles[1], self._measure(roles[1])

    def footprint(self, given: FootEntry | None, where: str, notes: list[str]) -> Footprint:
        """Return the sole as given, with whatever is not given measured."""
        if given and given.xyz and given.size:
            return self._as_given(given, given.xyz, given.size, where, notes)
        if (measured := self._measured) is None:
            raise InputError(f"{where}: {self._why_unmeasured()}")
        if (size := max(measured.size)) > _LONGEST * self._scale:
            raise InputError(f'{where}: "{self._link}" is {size:.3g} m long; scale it to metres')
        notes += self._doubts()
        if given is None:
            return measured
        xyz = self._skeleton.T_root_links[given.link].actInv(measured.centre).tolist()
        return self._as_given(given, given.xyz or xyz, given.size or measured.size, where, notes)

    def _as_given(
        self, given: FootEntry, xyz: Triple, size: tuple[float, float], where: str, notes: list[str]
    ) -> Footprint:
        measured, T_root_link = self._measured, self._skeleton.T_root_links[given.link]
        if given.rpy is None:
            normal = measured.normal if measured else self._aligned()[0]
            across = unit(square_to(self._pitch_axis, normal))
        else:
            _, across, normal = (T_root_link.rotation @ euler2mat(*given.rpy)).T
            if normal @ self._up < _STEEPEST or abs(across @ self._pitch_axis) < _ACROSS:
                raise InputError(f"{where}: rpy: should turn x forward and z up; or leave it out")
        centre = T_root_link.act(np.array(xyz, float))
        gap = float((measured.centre - centre) @ normal) if measured else 0.0
        if abs(gap) > _MISPLACED * self._scale:
            ends = f"ends {abs(gap):.3f} m {'above' if gap > 0 else 'below'} the given sole"
            notes.append(f"the shape of {self._link} {ends}; delete feet to measure it anew")
        return Footprint(centre, normal, across, size)

    def _why_unmeasured(self) -> str:
        shapes, found = self._collisions + self._visuals, "has no shape"
        if unpulled := [shape.path for shape in shapes if shape.unpulled]:
            return f'the mesh of "{self._link}", {unpulled[0]}, is a Git LFS pointer; {PULL}'
        if any(shape.exists for shape in shapes):
            found = "is a point foot"
        if missing := [shape.uri for shape in shapes if not shape.exists]:
            found = f'has no mesh "{missing[0]}" that can be read'
        return (
            f'"{self._link}" {found}, and Surefoot needs a flat sole. If it has one, give both '
            "feet in a robot file as {link: …, xyz: [the sole's centre], size: [length, width]}"
        )

    def _doubts(self) -> Iterator[str]:
        """Say what the measured sole rests on, if that is not plainly what the URDF meant."""
        sole = f"the sole of {self._link}"
        if missing := sorted({f'"{shape.uri}"' for shape in self._shapes if not shape.exists}):
            yield f"measured {sole} without {some(missing)}, which cannot be read"
        for shape in self._shapes:
            if shape.moved and shape.path and shape.path.parent.name not in shape.uri:
                folder = shape.path.parent
                yield f"the feet's meshes are not where the URDF says; took those in {folder}"
        if self._measured and (np.dot(self._aligned(), self._measured.normal) < _UNTILTED).all():
            yield f"{sole} is tilted against its frame; took the largest flat face"

    def _measure(self, shapes: list[Shape]) -> Footprint | None:
        """The sole is the largest flat face that looks away from the leg."""
        if not (shapes := [shape for shape in shapes if shape.exists]):
            return None
        margin = _NARROWEST * self._scale

        def area(normal: Array) -> float:
            length, width = self._face(shapes, normal, _FLAT).size
            return (length + margin) * (width + margin)

        candidates = [(area(normal), normal) for normal in self._aligned()]
        candidates += [(_UNALIGNED * area(normal), normal) for normal in self._facets(shapes)]
        face = self._face(shapes, max(candidates, key=lambda pair: pair[0])[1], _SOLE_DEPTH)
        if face.size[0] < _SHORTEST * self._scale:
            return None
        return replace(face, size=(face.size[0], max(face.size[1], margin)))

    def _aligned(self) -> list[Array]:
        """Return the axes of the foot's link and of the root that could be normal, best first."""
        axes = np.vstack([self._skeleton.T_root_links[self._link].rotation.T, np.eye(3)])
        likely = sorted(filter(self._faces_up, np.vstack([axes, -axes])), key=self._up.dot)
        return [*reversed(likely), self._up]

    def _facets(self, shapes: list[Shape]) -> list[Array]:
        points = self._points(shapes, self._up)
        points = np.vstack([points, points + 1e-6, [self._ankle] * 3])
        normals = np.array(remembered([points.tobytes()], lambda: _largest_facets(points)))
        return [normal for normal in normals if self._faces_up(normal)][:_FACETS]

    def _faces_up(self, normal: Array) -> bool:
        return bool(normal @ self._up > _STEEPEST and abs(normal @ self._pitch_axis) < 0.2)

    def _points(self, shapes: list[Shape], normal: Array) -> Array:
        placed = [(shape, self._skeleton.T_root_links[shape.link]) for shape in shapes]
        return np.vstack([s.extremes(T.rotation, -normal) + T.translation for s, T in placed])

    def _face(self, shapes: list[Shape], normal: Array, depth: float) -> Footprint:
        """Return the rectangle around all that lies within `depth` of the lowest point."""
        across = unit(square_to(self._pitch_axis, normal))
        R_root_face = np.column_stack([np.cross(across, normal), across, normal])
        points = self._points(shapes, normal) @ R_root_face
        bottom = points[:, 2].min()
        outline = points[points[:, 2] < bottom + depth * self._scale, :2]
        low, high = outline.min(axis=0), outline.max(axis=0)
        length, width = (high - low).round(6).tolist()
        return Footprint(
            R_root_face @ np.r_[(low + high) / 2, bottom], normal, across, (length, width)
        )


def _largest_facets(points: Array) -> Array:
    """Return their inward normals."""
    hull = scipy.spatial.ConvexHull(points, qhull_options="QJ")
    a, b, c = hull.points[hull.simplices].swapaxes(0, 1)
    by_area = np.argsort(-np.linalg.norm(np.cross(b - a, c - a), axis=1))
    return -hull.equations[by_area[: 50 * _FACETS], :3]
