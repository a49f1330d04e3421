"""Where the robot's coordinates lie among MuJoCo's, which also has springs and a payload."""

import mujoco
import numpy as np

from surefoot.core.signals import Array, Side
from surefoot.robot.model.robot import Robot


def body_name(joint: int) -> str:
    """Name the body that a Pinocchio joint moves."""
    return f"body{joint}"


def geom_name(link: str, number: int) -> str:
    """Name a geom after its link. The number sets it apart from the link's others."""
    return f"{number}:{link}"


def link_of(name: str) -> str:
    """Return the link that a geom is named after, or "" if there is none."""
    return name.partition(":")[2]


def spring_name(index: int) -> str:
    """Name the spring between a motor and its link."""
    return f"surefoot:spring{index}"


def play_name(index: int) -> str:
    """Name the backlash between a motor and its link."""
    return f"surefoot:play{index}"


class Layout:
    """`positions` and `velocities` index the motors' side of the joints, which encoders read.

    `soles` are sites, and `feet` their bodies.
    """

    def __init__(self, robot: Robot, model: mujoco.MjModel) -> None:
        motors = model.actuator_trnid[:, 0]
        self.positions = model.jnt_qposadr[motors].astype(np.intp)  # NumPy's quickest index
        self.velocities = model.jnt_dofadr[motors].astype(np.intp)
        self.soles = np.array([model.site(side.name).id for side in Side])
        self.feet = model.site_bodyid[self.soles]
        self._configuration = np.r_[:3, 4:7, 3, self.positions]  # MuJoCo puts w first
        names = {model.joint(joint).name for joint in range(model.njnt)}
        self._in_series = []  # for springs and for play: the joints that have it, and where it is
        for name in (spring_name, play_name):
            if joints := [i for i in range(len(robot.stance)) if name(i) in names]:
                places = [model.joint(name(i)).qposadr[0] for i in joints]
                self._in_series.append((7 + np.array(joints), np.array(places)))

    def configuration(self, data: mujoco.MjData) -> Array:
        """Return the base's pose and the links' true angles."""
        q = data.qpos[self._configuration]
        for joints, places in self._in_series:
            q[joints] += data.qpos[places]
        return q

    def place(self, data: mujoco.MjData, configuration: Array) -> None:
        data.qpos[self._configuration] = configuration
