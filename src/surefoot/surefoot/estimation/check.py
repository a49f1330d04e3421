"""Refusing a sensor sample before it can spoil the estimate."""

import math

import numpy as np

from surefoot.errors import InputError
from surefoot.model.robot import Robot
from surefoot.signals import Sensors

MAX_GAP = 1  # [s] between two samples


class SensorCheck:
    def __init__(self, robot: Robot) -> None:
        joints = (len(robot.joint_names),)
        self._shapes: dict[str, tuple[int, ...]] = {
            "joint_positions": joints,
            "joint_velocities": joints,
            "joint_torques": joints,
            "imu_orientation": (4,),
            "imu_angular_velocity": (3,),
            "imu_linear_acceleration": (3,),
            "foot_wrenches": (2, 6),
        }
        self._time = -math.inf

    def __call__(self, sensors: Sensors) -> Sensors:
        """Return the sample in float arrays, or raise an `InputError`."""
        if not math.isfinite(sensors.time):
            raise InputError(f"sensors.time: should be finite, not {sensors.time}")
        if sensors.time <= self._time:
            raise InputError(f"sensors.time: should increase, but {sensors.time} does not")
        if self._time + MAX_GAP < sensors.time and math.isfinite(self._time):
            raise InputError(
                f"sensors.time: jumped by {sensors.time - self._time:.3g} s, over {MAX_GAP} s; "
                "count in seconds, and make a new Controller after a pause"
            )
        arrays = {}
        for name, shape in self._shapes.items():
            if (values := getattr(sensors, name)) is None and name == "foot_wrenches":
                continue
            arrays[name] = array = np.asarray(values, float)
            if array.shape != shape:
                raise InputError(f"sensors.{name}: needs shape {shape}, not {array.shape}")
            if not math.isfinite(sum(array.ravel().tolist())):
                raise InputError(f"sensors.{name}: should be finite")
        if not 0.5 < math.hypot(*arrays["imu_orientation"].tolist()) < 2:
            raise InputError("sensors.imu_orientation: should be a unit quaternion")
        self._time = sensors.time
        return Sensors(time=sensors.time, **arrays)
