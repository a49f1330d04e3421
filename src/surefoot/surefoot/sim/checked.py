"""Holding a user's plant to the interface."""

from typing import TypeVar

import numpy as np

from surefoot.core.errors import PluginError
from surefoot.core.signals import Cloud, GroundTruth, RobotEnergy, Sensors
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper

T = TypeVar("T")
_LOADING_TIME = 0.5  # [s] within which the feet of a standing robot bear weight
_ON_THE_GROUND = 0.005  # [leg lengths]
_IN_STANCE = 0.1  # [rad]


class Checked(Wrapper):
    """Asks for one sample a tick, and copies it. Whether it is finite is for the supervisor."""

    def __init__(self, plant: Plant) -> None:
        super().__init__(plant)
        self._name = type(plant).__name__
        steps = self.period / self.physics_step if self.physics_step > 0 else 0
        if steps < 0.5 or abs(steps - round(steps)) > 1e-6:
            raise PluginError(f"{self._name}.physics_step: should divide {self.period:g} s")
        self._samples: dict[float, Sensors | None] = {}  # the latest, by its time

    @property
    def unwrapped(self) -> Plant:
        return self

    def reset(self) -> None:
        self.plant.reset()
        self._samples.clear()
        self._expect_time("reset", 0.0)
        self._has_stood = False
        if (truth := self.truth()) and truth.fallen:
            pose = "a root at `start_pose`, with a quaternion as x, y, z, w"
            raise PluginError(f"{self._name}.truth: is of a fallen robot after reset; give {pose}")
        if (sample := self.sense()) and abs(
            sample.joint_positions - self.robot.stance
        ).max() > _IN_STANCE:
            stance = "`robot.stance` after reset, in the order of `robot.joint_names`"
            raise PluginError(f"{self._name}.sense: joint_positions should be {stance}")
        self._samples.clear()  # a gantry may yet move the robot

    def step(self, duration: float) -> None:
        end = self.time + duration
        self.plant.step(duration)
        self._expect_time("step", end)

    def sense(self) -> Sensors | None:
        if self.time not in self._samples:
            sensors = self._expect("sense", self.plant.sense(), Sensors, optional=self.time > 0)
            self._samples = {self.time: sensors and self.distort(sensors)}
        return self._samples[self.time]

    def distort(self, sensors: Sensors) -> Sensors:
        if sensors.time != self.time:
            raise PluginError(f"{self._name}.sense: the sample's time should be self.time")
        n = len(self.robot.stance)
        shapes: dict[str, tuple[int, ...]] = {
            "joint_positions": (n,),
            "imu_orientation": (4,),
            "imu_angular_velocity": (3,),
            "imu_linear_acceleration": (3,),
        }
        optional = {"joint_velocities": (n,), "joint_torques": (n,), "foot_wrenches": (2, 6)}
        for name, shape in optional.items():
            if (values := getattr(sensors, name)) is not None and np.array(values, object).size:
                shapes[name] = shape
        shaped = self.plant._shaped
        arrays = {key: shaped(key, getattr(sensors, key), *shape) for key, shape in shapes.items()}
        return Sensors(time=sensors.time, **{"joint_velocities": np.zeros(0)} | arrays)

    def truth(self) -> GroundTruth | None:
        optional = type(self.plant).truth is Plant.truth
        truth = self._expect("truth", self.plant.truth(), GroundTruth, optional)
        if truth and not self._has_stood:
            self._has_stood = bool(truth.foot_forces.any())
            down = max(foot.z for foot in truth.feet) < _ON_THE_GROUND * self.robot.leg_length
            if down and self.time > _LOADING_TIME and not (self._has_stood or truth.fallen):
                raise PluginError(f"{self._name}.truth: the feet stand, but have no foot_forces")
        return truth

    def energy(self) -> RobotEnergy | None:
        return self._expect("energy", self.plant.energy(), RobotEnergy)

    def look(self) -> Cloud | None:
        if not (cloud := self._expect("look", self.plant.look(), Cloud)):
            return None
        points = self.plant._shaped("points", cloud.points, len(cloud.points), 3)
        return Cloud(cloud.time, cloud.link, points)

    def _expect(self, method: str, found: object, kind: type[T], optional: bool = True) -> T | None:
        if isinstance(found, kind) or (found is None and optional):
            return found
        wrong = type(found).__name__
        raise PluginError(f"{self._name}.{method}: should return {kind.__name__}, not {wrong}")

    def _expect_time(self, method: str, time: float) -> None:
        if not abs(self.time - time) < self.physics_step / 100:
            raise PluginError(f"{self._name}.{method}: time should be {time:g}, not {self.time:g}")
