"""A robot's motors, sensors and physics."""

import mujoco
import numpy as np
from scipy.linalg.blas import dasum
from transforms3d.euler import euler2quat

from surefoot.model.multibody import BASE
from surefoot.model.robot import Robot
from surefoot.poses import Feet, Pose, heading, midpoint, pose, yaw_of
from surefoot.signals import Array, Cloud, GroundTruth, JointCommand, RobotEnergy, Sensors, Side
from surefoot.sim.camera import DepthCamera
from surefoot.sim.config import PHYSICS_STEP, SimConfig
from surefoot.sim.gantry import Gantry
from surefoot.sim.gap import Gap
from surefoot.sim.layout import Layout, body_name
from surefoot.sim.meter import EnergyMeter
from surefoot.sim.motors import Motors
from surefoot.sim.scene import FLAT, Scene
from surefoot.sim.world import build_world

PUSH_TIME = 0.1  # [s]
_FALLEN_HEIGHT = 0.6  # share of the base's standing height
_FALLEN_TILT = 1.0  # [rad]
_SCENE, _FOOT, _OTHER = 1, 2, 4  # bits for what a geom belongs to


class Simulator:
    """Starts in the robot's stance. Each tick is `sense`, `command`, `step`."""

    def __init__(
        self,
        robot: Robot,
        config: SimConfig,
        period: float,
        seed: int = 0,
        visuals: bool = False,
        scene: Scene = FLAT,
        camera: DepthCamera | None = None,
    ) -> None:
        self._robot, self._config, self._camera, self._seed = robot, config, camera, seed
        self._period, self._substeps = period, round(period / PHYSICS_STEP)
        self.model = build_world(robot, gap := Gap(robot, config, seed), visuals, scene)
        self.data = mujoco.MjData(self.model)
        self.layout = Layout(robot, self.model)
        self._rng = np.random.default_rng(seed)
        self._joints, self._pelvis = len(robot.stance), self.model.body(body_name(robot.pelvis)).id
        joint_noise = config.angle_noise, config.velocity_noise, config.torque_noise
        imu_noise = config.angle_noise, config.gyro_noise, config.accelerometer_noise
        self._noise = np.repeat(joint_noise + imu_noise, [self._joints] * 3 + [3] * 3)
        self._xyzw = np.array([1, 2, 3, 0])
        self._bias = np.r_[np.zeros(len(self._noise) - 6), gap.imu_bias]
        self._imu_heading = euler2quat(0.0, 0.0, config.imu_yaw)
        self._sole_sites = [self.model.site(side.name).id for side in Side]
        self._feet = self.model.site_bodyid[self._sole_sites]
        parts = self.model.geom_bodyid
        self._parts = np.select(
            [parts == 0, np.isin(parts, self._feet)], [_SCENE, _FOOT], _OTHER
        ).tolist()
        self._compile()
        self.reset()

    def reset(self) -> None:
        """Go back to the stance at time zero, with limp motors and no gantry."""
        robot = self._robot
        mujoco.mj_resetData(self.model, self.data)
        self._motors = Motors(robot, self._config, self._substeps, self.model, self._seed)
        self.gantry = Gantry(robot, self.model, self.data)
        self._pushes: list[tuple[int, Array]] = []  # the last physics step, and the force
        self._steps = self._leg_contacts = self._bumps = 0
        self.time = self._work = 0.0
        self._torques = np.zeros(self._joints)
        self.layout.place(self.data, robot.standing.configuration)
        mujoco.mj_forward(self.model, self.data)
        self._meter: EnergyMeter | None = None

    def sense(self) -> Sensors:
        data, n = self.data, self._joints
        imu = data.sensordata
        noise = self._rng.standard_normal(len(self._noise)) * self._noise + self._bias
        orientation = np.empty(4)
        mujoco.mju_mulQuat(orientation, self._imu_heading, imu[:4])
        mujoco.mju_quatIntegrate(orientation, noise[-9:-6], 1.0)
        return Sensors(
            time=self.time,
            joint_positions=data.qpos[self.layout.positions] + noise[:n],
            joint_velocities=data.qvel[self.layout.velocities] + noise[n : 2 * n],
            joint_torques=self._torques + noise[2 * n : 3 * n],
            imu_orientation=orientation[self._xyzw],
            imu_angular_velocity=imu[4:7] + noise[-6:-3],
            imu_linear_acceleration=imu[7:10] + noise[-3:],
            foot_wrenches=self._sense_feet() if self._config.foot_sensors else None,
        )

    def look(self) -> Cloud | None:
        """Return the depth sensor's cloud, if it has one at this tick."""
        return self._camera.look(self.model, self.data, self.time) if self._camera else None

    def loses_sample(self) -> bool:
        """Draw whether this tick's sample fails to reach the controller. The first never does."""
        rate = self._config.drop_rate
        return bool(rate and self.time and self._rng.random() < rate)

    def command(self, command: JointCommand | None) -> None:
        """With None, the motors keep to the last command."""
        if command:
            self._motors.send(command, self._steps)

    def push(self, forward: float, leftward: float) -> None:
        """Change the robot's velocity by this much [m/s], along the way that it now faces."""
        change = heading(midpoint(self._true_feet()).yaw) * complex(forward, leftward)
        force = self.model.body_subtreemass[BASE] / PUSH_TIME * np.array([change.real, change.imag])
        self._pushes.append((self._steps + round(PUSH_TIME / PHYSICS_STEP), force))

    def step(self) -> None:
        """Advance one control period. The motors' own loop runs at the physics rate."""
        model, data, pelvis = self.model, self.data, self._pelvis
        start, self._torques = data.qvel.copy(), np.zeros(self._joints)
        for left in reversed(range(self._substeps)):
            self._motors.drive(data, self._steps)
            if self._pushes or self.gantry.attached:
                self._pushes = [push for push in self._pushes if push[0] > self._steps]
                data.xfrc_applied[pelvis] = 0.0
                data.xfrc_applied[BASE] = self.gantry.wrench()
                data.xfrc_applied[pelvis, :2] += sum(force for _, force in self._pushes)
            # In this order, positions and velocities are up to date when the sensors are read.
            mujoco.mj_step2(model, data)
            if self._meter:
                self._meter.count()
            self._motors.count(data, self._torques, self._substeps)
            if not left:
                self._feel_acceleration((data.qvel - start) / self._period)
            mujoco.mj_step1(model, data)
            self._steps += 1
        self.time = round(self._steps * PHYSICS_STEP, 6)
        self._work += dasum(data.actuator_force * data.actuator_velocity) * self._period
        touching = {
            self._parts[one] | self._parts[other] for one, other in data.contact.geom.tolist()
        }
        self._leg_contacts += any(not pair & _SCENE for pair in touching)
        self._bumps += _SCENE | _OTHER in touching

    def truth(self) -> GroundTruth:
        data = self.data
        upright = data.xmat[BASE, 8] > np.cos(_FALLEN_TILT)
        high = (
            data.qpos[2] - data.site_xpos[self._sole_sites, 2].min()
            > _FALLEN_HEIGHT * self._robot.stance_base_position[2]
        )
        diverged = data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number > 0
        return GroundTruth(
            time=self.time,
            configuration=self.layout.configuration(data),
            com=data.subtree_com[BASE].copy(),
            feet=self._true_feet(),
            foot_forces=data.cfrc_ext[self._feet, 5],
            work=float(self._work),
            leg_contacts=self._leg_contacts,
            bumps=self._bumps,
            fallen=bool(diverged or not (upright and high)),
        )

    def energy(self) -> RobotEnergy:
        """Return the balance since the first call."""
        self._meter = self._meter or EnergyMeter(self.model, self.data, self.layout)
        return self._meter.read(self.time)

    def _compile(self) -> None:
        """Run every kernel once, so that none is compiled or loaded while a robot's time runs."""
        self.reset()
        self.energy()
        self.step()

    def _feel_acceleration(self, mean: Array) -> None:
        """Sensors give a tick's mean. MuJoCo's own would leave out its implicit dampers."""
        self.data.qacc = mean
        mujoco.mj_rnePostConstraint(self.model, self.data)
        mujoco.mj_sensorAcc(self.model, self.data)

    def _true_feet(self) -> Feet:
        left, right = map(self._true_sole, self._sole_sites)
        return left, right

    def _true_sole(self, site: int) -> Pose:
        x, y, z = self.data.site_xpos[site].tolist()
        return pose(x, y, z, yaw_of(self.data.site_xmat[site].reshape(3, 3)))

    def _sense_feet(self) -> Array:
        data, wrenches = self.data, np.empty((2, 6))
        for wrench, foot, site in zip(wrenches, self._feet, self._sole_sites, strict=True):
            # MuJoCo gives (torque, force) about the robot's CoM, along world axes.
            about_com, com = data.cfrc_ext[foot], data.subtree_com[BASE]
            mujoco.mju_transformSpatial(
                wrench, about_com, 1, data.site_xpos[site], com, data.site_xmat[site]
            )
        noise = np.repeat([self._config.force_noise, self._config.torque_noise], 3)
        return np.roll(wrenches, 3, axis=1) + noise * self._rng.standard_normal((2, 6))
