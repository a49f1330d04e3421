"""The state estimator: leg odometry, contact, and the DCM from angular momentum."""

from dataclasses import replace

import numpy as np

from surefoot.core.poses import Feet, Pose, heading, mean_yaw
from surefoot.core.signals import (
    GAP,
    GRAVITY,
    Contact,
    SafetyStatus,
    Sensors,
    State,
    sensors_at_rest,
)
from surefoot.core.stage import Stage
from surefoot.perception.estimation.base_filter import BaseFilter
from surefoot.perception.estimation.contact_estimator import ContactEstimator
from surefoot.perception.estimation.heading import HeadingHold
from surefoot.perception.estimation.imu import ACCELEROMETER, Imu
from surefoot.perception.estimation.joint_filter import JointFilter
from surefoot.perception.estimation.kinematics import (
    ORIGIN,
    ORIGIN_VELOCITY,
    SOLE_MOTION,
    SOLE_VELOCITIES,
    SOLES,
    Kinematics,
)
from surefoot.perception.estimation.level import LevelObserver
from surefoot.perception.estimation.links import LinkObserver
from surefoot.perception.estimation.payload import PayloadObserver
from surefoot.perception.estimation.slopes import SlopeObserver
from surefoot.robot.config import Config
from surefoot.robot.model.payload_model import PayloadModel
from surefoot.robot.model.robot import Robot

_UP = np.array([0.0, 0.0, GRAVITY])
_LEAST_FORCE = 0.05  # share of the weight below which there is no ZMP to speak of
_LONGEST_STEP = 0.3  # [s] of a gap that is integrated
_LONGEST_FLIGHT = 0.3  # [s] after this the robot hangs or lies, and is taken to be at rest
_OF_IMU = np.array([0, 0, 1, 1, 0, 1, 0, 1])  # which points add to its position, and its velocity


class StateEstimator(Stage):
    """The odometry frame is level, and starts between the soles with their heading.

    Samples must have passed a `SignalCheck`.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config, self._payload_model = robot, config, PayloadModel(robot)
        self._kinematics = Kinematics(robot, self._payload_model.model)
        self._slopes = SlopeObserver(robot, self._kinematics)
        self._least_force = _LEAST_FORCE * robot.weight
        # Turns the angular momentum about the CoM into its share of the DCM.
        self._spin_gain = GRAVITY / (robot.weight * robot.com_height)
        self._omega = robot.omega
        self._balancing = True
        self.reset()
        self._compile()

    def reset(self) -> None:
        self._ground = ContactEstimator(self._robot, self._config.estimator)
        self._links, self._work = LinkObserver(self._robot, self._config.plant), 0.0
        tilt = self._config.estimator.imu_tilt
        self._imu, self._level = Imu(tilt), LevelObserver(self._robot, tilt)
        self._heading = HeadingHold(self._robot)
        self._joints = JointFilter(len(self._robot.stance))
        self._payload = PayloadObserver(self._robot, self._config)
        self._started, self._time, self._flight = False, 0.0, 0.0
        self._filter: BaseFilter

    def on_safety_status(self, safety: SafetyStatus) -> None:
        self._balancing = safety.mode.balancing

    def update(self, sensors: Sensors) -> State:
        if not self._started:
            self._start(sensors)
        dt, self._time = float(min(sensors.time - self._time, _LONGEST_STEP)), sensors.time
        body, imu = self._kinematics, self._imu
        if dt > GAP:
            self._ground.restart()
        self._work += float(sensors.joint_torques.dot(sensors.joint_velocities)) * dt
        velocities = self._joints.update(sensors.joint_positions, sensors.joint_velocities, dt)
        positions, torques = self._links.update(sensors, velocities, self._ground.contact, dt)
        self._payload_model.carry(payload := self._payload.estimate)
        imu.update(sensors, dt)
        q, v = body.update(positions, velocities, imu.reading)
        acceleration = body.R_odom_imu.dot(imu.reading[ACCELEROMETER]) - _UP
        self._filter.update(acceleration, body.points[SOLE_MOTION], self._resting_feet(dt), dt)
        imu.learn_bias(self._filter.correction, body.R_odom_imu)
        points = body.points + self._filter.state.take(_OF_IMU, 0)
        q[:3], v[:3] = points[ORIGIN], points[ORIGIN_VELOCITY].dot(body.R_odom_base)

        if (wrenches := sensors.foot_wrenches) is not None:
            wrenches = wrenches.reshape(2, 2, 3) @ np.swapaxes(body.R_odom_soles, 1, 2)
        moving = v - self._links.rates
        self._ground.update(q, moving, torques, wrenches, points[SOLE_VELOCITIES], dt)

        left, right, _, _, (x, y, z), (vx, vy, vz), _, _ = points.tolist()
        yaws, gradients = body.yaws, body.gradients.tolist()
        feet = _foot(left, yaws[0], gradients[0]), _foot(right, yaws[1], gradients[1])
        self._slopes.update(self._ground.wrenches, self._filter.footprints, dt)
        com, com_velocity = complex(x, y), complex(vx, vy)
        foot_forces, zmp = self._ground_reaction(feet, com)
        imu.yaw += self._heading.update(yaws, foot_forces, dt)
        if self._balancing:  # else a rope may pull, and straight legs tell nothing of forces
            if gradient := self._level.update(body, foot_forces, dt):
                imu.level(gradient, body.R_odom_imu)
            self._payload.update(self._ground.surplus, sum(foot_forces), dt)
        return State(
            time=sensors.time,
            configuration=q,
            velocity=v,
            com=com,
            com_velocity=com_velocity,
            com_height=z - self._payload_model.rise,  # so that a load does not bend the knees
            com_climb=vz,
            zmp=zmp,
            # c + L/(m·h·ω), with L the angular momentum about the ground below the CoM. Unlike
            # c + ċ/ω it counts the spin of a swinging leg, so that ξ̇ = ω(ξ − z) holds far better
            # (Gong and Grizzle, 2020).
            dcm=com + (com_velocity - 1j * self._spin_gain * body.spin) / self._omega,
            feet=feet,
            foot_forces=foot_forces,
            contact=self._ground.contact,
            payload=payload,
            energy=(body.kinetic_energy(q, v), self._payload_model.weight * z, self._work),
        )

    def _compile(self) -> None:
        """Run every kernel once, so that none is compiled or loaded within a tick."""
        for time in (0.0, self._config.control.period):
            self.update(replace(sensors_at_rest(self._robot.stance), time=time))
        self.reset()

    def _start(self, sensors: Sensors) -> None:
        self._started, self._time = True, sensors.time - self._config.control.period
        body = self._kinematics
        body.gradients[:] = 0.0
        for _ in range(2):  # the second time, with the soles' heading as x
            self._imu.update(sensors, 0.0)
            body.update(sensors.joint_positions, sensors.joint_velocities, self._imu.reading)
            self._imu.yaw -= mean_yaw(*body.yaws)
        self._joints.restart(sensors.joint_positions, sensors.joint_velocities)
        soles = body.points[SOLES]
        imu = -soles.mean(axis=0)
        self._filter = BaseFilter(self._config.estimator, imu, imu + soles)

    def _resting_feet(self, dt: float) -> Contact:
        """Without them, the accelerometer alone would carry a hanging robot's odometry away."""
        self._flight = 0.0 if True in self._ground.contact else self._flight + dt
        return (True, True) if self._flight > _LONGEST_FLIGHT else self._ground.contact

    def _ground_reaction(self, feet: Feet, com: complex) -> tuple[tuple[float, float], complex]:
        """Return each foot's vertical force, and the ZMP. In flight that is the CoM's shadow."""
        wrenches = self._ground.wrenches.reshape(2, 6).tolist()
        load, moment = 0.0, 0j
        for foot, wrench, touching in zip(feet, wrenches, self._ground.contact, strict=True):
            if touching:
                load += wrench[2]
                moment += wrench[2] * foot.xy + complex(-wrench[4], wrench[3])
        return self._ground.forces, moment / load if load > self._least_force else com


def _foot(point: list[float], yaw: float, gradient: complex) -> Pose:
    x, y, z = point
    return Pose(complex(x, y), z, yaw, gradient and gradient / heading(yaw))
