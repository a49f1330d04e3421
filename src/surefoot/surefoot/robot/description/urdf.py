"""A URDF as it was written, checked for the faults that cannot be repaired."""

import atexit
import copy
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from surefoot.core.errors import InputError, some, unknown
from surefoot.core.files import atomic
from surefoot.core.memo import file_stamp
from surefoot.robot.description.lfs import PULL
from surefoot.robot.description.markup import number, read_robot_element
from surefoot.robot.description.packages import find_mesh
from surefoot.robot.description.parts import read_joint, read_link
from surefoot.robot.description.writing import replace_capsules

MAX_LINKS = 1000
_WORLDS = "world", "map", "odom", "ground"
_WEIGHTLESS = 0.01  # share of the robot's mass


class Urdf:
    """`links` and `joints` are the robot's own: not a world that it is tied to, and no strays.

    `notes` tells what was left out.
    """

    def __init__(self, source: Path, xacro_args: Mapping[str, str] | None = None) -> None:
        self.source, self.notes = source, list[str]()
        self._element, self._expanded = read_robot_element(source, xacro_args or {})
        if self._element.tag == "mujoco":
            from surefoot.robot.description.mjcf import read_mjcf  # MuJoCo takes long to import

            (self._element, self.notes), self._expanded = read_mjcf(source), True
        palette = {
            material.get("name"): color
            for material in self._element.iter("material")
            if (color := material.find("color")) is not None
        }
        self.joints = {name: read_joint(j, source) for name, j in self._named("joint").items()}
        worlds = {j.parent: Element("link") for j in self.joints.values() if j.parent in _WORLDS}
        links = worlds | self._named("link")  # many a file never declares its world
        self.links = {name: read_link(link, palette, source) for name, link in links.items()}
        self.children: dict[str, list[str]] = {link: [] for link in self.links}  # their joints
        self.root_link = self._build_tree()
        if self.mass <= 0:
            raise InputError(
                f"{source}: none of its {len(self.links)} links has any mass; "
                "give each an <inertial> element"
            )
        self._cut_loose()
        if odd := [name for name, j in self.joints.items() if j.kind != "fixed" and not j.moves]:
            self.notes.append(f"no single axis in {some(odd)}; took that as fixed")
        shapes = [shape for link in self.links.values() for shape in link.collisions + link.visuals]
        if unpulled := sorted({Path(shape.uri).name for shape in shapes if shape.unpulled}):
            self.notes.append(f"only a Git LFS pointer for {some(unpulled)}; {PULL}")

    @property
    def mass(self) -> float:
        return sum(link.mass for link in self.links.values())

    @property
    def imu_links(self) -> list[str]:
        """Those that the file declares to hold an IMU, whatever their names."""
        declared = (each.get("imu_link", "") for each in self._element.findall("surefoot"))
        return [link for link in declared if link in self.links]

    @property
    def declared_servos(self) -> dict[str, dict[str, float]]:
        """The joints that it declares to take only positions, with any gains that it gives.

        The tags of ros2_control count, if a joint has any, and else its transmissions.
        """
        root, older = self._element, defaultdict[str, str](str)
        for transmission in root.iterfind("transmission"):
            words = "".join(each.text or "" for each in transmission.iter("hardwareInterface"))
            for joint in transmission.iterfind("joint"):
                older[joint.get("name", "")] += words
        newer = defaultdict[str, str](str)
        for joint in root.iterfind("ros2_control/joint"):
            for interface in joint.iterfind("command_interface"):
                newer[joint.get("name", "")] += interface.get("name", "")
        found: dict[str, dict[str, float]] = {
            name: {}
            for name, words in (older | newer).items()
            if "pos" in words.casefold() and not re.search("eff|torque", words.casefold())
        }
        for each in root.iterfind("surefoot[@servo]"):
            gains, where = ("stiffness", "damping"), f"{self.source}: surefoot"
            found[each.get("servo", "")] = {key: number(each, key, where, "0") for key in gains}
        return {name: found[name] for name, it in self.joints.items() if it.moves and name in found}

    @cached_property
    def file_order(self) -> list[str]:
        """The joints as the file lists them, which most often is the order of the motors."""
        return [name for it in self._element.findall("joint") if (name := it.get("name", ""))]

    @cached_property
    def path(self) -> Path:
        """A plain URDF. That of a xacro file or an MJCF lasts only as long as this process."""
        if not self._expanded:
            return self.source
        atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="surefoot-"), True)
        path = Path(folder, f"{self.source.name.partition('.')[0]}.urdf")
        with atomic(path) as partial:
            partial.write_text(self.portable(), encoding="utf-8")
        return path

    @cached_property
    def stamp(self) -> str:
        """All that was read, and what changes with any of its meshes."""
        shapes = (shape for link in self.links.values() for shape in link.collisions + link.visuals)
        return tostring(self._element, encoding="unicode") + "".join(
            file_stamp(it.path) for it in shapes
        )

    def portable(self) -> str:
        """Return the URDF without its world and with its meshes' full paths, for other programs."""
        robot = copy.deepcopy(self._element)
        for tag, kept in (("link", self.links), ("joint", self.joints)):
            for element in robot.findall(tag):
                if element.get("name") not in kept:
                    robot.remove(element)
        with suppress(InputError):  # a faulty visual shape is the other program's to refuse
            replace_capsules(robot)
        for mesh in robot.iter("mesh"):
            if path := find_mesh(mesh.get("filename", ""), self.source.resolve().parent):
                mesh.set("filename", f"file://{path}")
        return tostring(robot, encoding="unicode")

    def _named(self, tag: str) -> dict[str, Element]:
        elements = self._element.findall(tag)
        if len(elements) > MAX_LINKS or (tag == "link" and not elements):
            raise InputError(f"{self.source}: has {len(elements)} {tag}s; needs 1 to {MAX_LINKS}")
        names = [element.get("name", "") for element in elements]
        for name, count in Counter(names).items():
            if not name or count > 1:
                raise InputError(f'{self.source}: each {tag} needs a name of its own, not "{name}"')
        return dict(zip(names, elements, strict=True))

    def _build_tree(self) -> str:
        """Return the root link, after making sure that every other link hangs from it once."""
        for name, joint in sorted(self.joints.items()):
            for end, link in (("parent", joint.parent), ("child", joint.child)):
                if link not in self.links:
                    problem = unknown("link", link, self.links)
                    raise InputError(f'{self.source}: joint "{name}": {end}: {problem}')
            self.children[joint.parent].append(name)
        parents = Counter(joint.child for joint in self.joints.values())
        if twice := [link for link, count in parents.items() if count > 1]:
            raise InputError(f'{self.source}: link "{twice[0]}" is the child of two joints')
        roots = [link for link in self.links if not parents[link]]
        tree = sorted(roots, key=lambda link: not self.children[link])[:1]
        for link in tree:
            tree.extend(self.joints[joint].child for joint in self.children[link])
        for link in (strays := sorted(self.links.keys() - set(tree))):
            if self.links.pop(link).mass or self.children.pop(link) or parents[link]:
                raise InputError(f'{self.source}: link "{link}" is not joined to the other links')
        if strays:
            self.notes.append(f"nothing joins {some(strays)} to the robot; left that out")
        return tree[0]

    def _cut_loose(self) -> None:
        """Drop the weightless stem, up to its last joint that is not a plain fixed one."""
        stem, cut, link, light = [], 0, self.root_link, _WEIGHTLESS * self.mass
        while len(self.children[link]) == 1 and (link in _WORLDS or self.links[link].mass < light):
            stem.append(link)
            joint = self.joints[self.children[link][0]]
            cut = len(stem) if joint.kind != "fixed" or link in _WORLDS else cut
            link = joint.child
        for link in stem[:cut]:
            del self.links[link]
            self.root_link = self.joints.pop(self.children.pop(link)[0]).child
        if cut:
            self.notes.append(f"dropped {some(stem[:cut])}, so that {self.root_link} floats freely")
