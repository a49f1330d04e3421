"""The reference robot on position servos: stiff at its own size, or small on hobby servos."""

import functools
import tempfile
from pathlib import Path

import surefoot
from morphs import Morph

_FOLDER = tempfile.TemporaryDirectory(prefix="surefoot-")
KINDS = {
    "stiff": (75, '"*": {mode: position}'),
    "hobby": (4, '"*": {model: MX-106}'),
    "arms": (75, '"*_shoulder_*": {mode: position}\n  "*_elbow*": {mode: position}'),
    "ankles": (75, '"*_ankle_*": {mode: position}'),
}


def robot_file(folder, actuators, mass=75, more=""):
    Morph().scaled(mass).write(folder)
    path = folder / "servos.yaml"
    path.write_text(f"urdf: morph.urdf\nactuators:\n  {actuators}\n{more}")
    return path


@functools.cache
def on_servos(kind):
    (folder := Path(_FOLDER.name, kind)).mkdir()
    mass, actuators = KINDS[kind]
    return surefoot.Robot.load(robot_file(folder, actuators, mass))
