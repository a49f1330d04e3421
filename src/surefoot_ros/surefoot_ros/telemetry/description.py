"""The URDF as rviz2 can draw it."""

from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, tostring

import numpy as np
from numpy.typing import ArrayLike

from surefoot.core.errors import InputError
from surefoot.robot.description.lfs import is_pointer
from surefoot.robot.description.writing import add_shape, dimensions, replace_capsules
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.solids import solids

_FILE = "file://"
_GREY = np.array([0.55, 0.57, 0.6, 1.0])


def drawable(robot: Robot) -> str:
    """A missing mesh would be an error there, so it is left out.

    A body that has lost its looks so, or any of a robot that has none, shows how it collides.
    """
    urdf = fromstring(robot.urdf.portable())
    links = {link.get("name", ""): link for link in urdf.findall("link")}
    drawn, stripped = set(), set()
    for name, link in links.items():
        body = link_frame(robot.model, name).parentJoint
        for holder in list(filter(_lacks_its_mesh, link)):
            link.remove(holder)
            stripped.add(body)
        if link.find("visual") is not None:
            drawn.add(body)
    for body, shape, _ in solids(robot) if stripped or not drawn else ():
        if body not in drawn and shape.link in links:
            mesh: dict[str, ArrayLike] = {"filename": f"{_FILE}{shape.path}", "scale": shape.size}
            size = mesh if shape.kind == "mesh" else dimensions(shape.kind, shape.size)
            add_shape(links[shape.link], "visual", shape.T_link_shape, shape.kind, size, _GREY)
    for element in urdf.iter("mesh"):
        if (uri := element.get("filename", "")).startswith(_FILE):  # libcurl takes no bare space
            element.set("filename", Path(uri.removeprefix(_FILE)).as_uri())
    with suppress(InputError):  # a faulty shape of the file's own is rviz2's to refuse
        replace_capsules(urdf)
    return tostring(urdf, encoding="unicode")


def _lacks_its_mesh(holder: Element) -> bool:
    if (mesh := holder.find("geometry/mesh")) is None:
        return False
    if (uri := mesh.get("filename", "")).startswith(("http://", "https://")):  # rviz2 fetches it
        return False
    path = Path(uri.removeprefix(_FILE))
    return not (path.is_absolute() and path.is_file()) or is_pointer(path)
