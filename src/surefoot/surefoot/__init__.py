"""Humanoid locomotion: `simulate` a walk, or load a `Robot` and feed `Sensors` to a `Controller`.

The names in `__all__` are the public interface. Submodules may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from surefoot.core.bindings import prefer_wheels

if TYPE_CHECKING:
    from surefoot.control.controller import Controller
    from surefoot.control.impedance.layer import Impedance
    from surefoot.control.impedance.spring import Spring
    from surefoot.core.errors import InputError
    from surefoot.core.signals import Gesture, JointCommand, ManipulationStatus, Sensors
    from surefoot.io.log.arrays import Log, read_log
    from surefoot.planning.primitives.primitive import Primitive
    from surefoot.robot.calibration import Calibration
    from surefoot.robot.model.hands import Hand
    from surefoot.robot.model.robot import Robot
    from surefoot.tools.playing.simulation import Simulation, simulate
    from surefoot.tools.porting.calibrating import calibrate

prefer_wheels()

__version__ = "0.1.0"
__all__ = [
    "Calibration",
    "Controller",
    "Gesture",
    "Hand",
    "Impedance",
    "InputError",
    "JointCommand",
    "Log",
    "ManipulationStatus",
    "Primitive",
    "Robot",
    "Sensors",
    "Simulation",
    "Spring",
    "calibrate",
    "read_log",
    "simulate",
]

# Imported on first use, so that `surefoot --help` does not wait for Pinocchio and SciPy.
_HOMES = {
    "Calibration": "robot.calibration",
    "Controller": "control.controller",
    "Gesture": "core.signals",
    "Hand": "robot.model.hands",
    "Impedance": "control.impedance.layer",
    "InputError": "core.errors",
    "JointCommand": "core.signals",
    "Log": "io.log.arrays",
    "ManipulationStatus": "core.signals",
    "Primitive": "planning.primitives.primitive",
    "Robot": "robot.model.robot",
    "Sensors": "core.signals",
    "Simulation": "tools.playing.simulation",
    "Spring": "control.impedance.spring",
    "calibrate": "tools.porting.calibrating",
    "read_log": "io.log.arrays",
    "simulate": "tools.playing.simulation",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'surefoot' has no attribute {name!r}")
    return getattr(import_module(f"surefoot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
