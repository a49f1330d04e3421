"""A robot's motors, ideal sensors and physics in MuJoCo."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import mujoco
import numpy as np

from surefoot.core.poses import Feet, midpoint
from surefoot.core.signals import (
    GRAVITY,
    Array,
    Cloud,
    GroundTruth,
    JointCommand,
    RobotEnergy,
    Sensors,
)
from surefoot.robot.model.multibody import BASE
from surefoot.sim.config import PHYSICS_STEP
from surefoot.sim.gantry import GANTRY
from surefoot.sim.mujoco.camera import DepthCamera
from surefoot.sim.mujoco.contacts import Contacts
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.layout import Layout, body_name
from surefoot.sim.mujoco.meter import EnergyMeter
from surefoot.sim.mujoco.motors import Motors
from surefoot.sim.mujoco.objects import Objects
from surefoot.sim.mujoco.outside import OutsideForces
from surefoot.sim.mujoco.soft_soles import SoftSoles
from surefoot.sim.mujoco.viewer import open_viewer
from surefoot.sim.mujoco.world import build_world
from surefoot.sim.plant import Conditions, Plant
from surefoot.sim.truth import has_fallen, level

IMU = np.array([1, 2, 3, 0, *range(4, 10)])  # in the sensor data, which has w first
_DIVERGED = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{what}"))
    for what in ("QPOS", "QVEL", "QACC", "CTRL")
]


def has_diverged(data: mujoco.MjData) -> bool:
    """Whether MuJoCo has met a value that is not finite. It then resets itself, and goes on."""
    return any(map(data.warning.number.item, _DIVERGED))


class MujocoPlant(Plant):
    """The energy balance needs the usual `physics_step`."""

    honours = (
        *("scene", "friction", "sole_sink", "foot_sensors", "torque_bandwidth", "torque_droop"),
        *("joint_friction", "joint_damping", "joint_compliance", "hip_sag"),
        *("rotor_inertia", "backlash", "servo_period", "foot_shapes", "imu_averaging"),
        *("mass_scale", "mass_error", "link_mass_error"),
        *("payload", "payload_ahead", "payload_left", "payload_above", "payload_sway"),
        *GANTRY,
    )
    physics_step = PHYSICS_STEP

    def build(self, conditions: Conditions) -> None:
        robot, seed, step = self.robot, conditions.seed, self.physics_step
        self._config = conditions.sim
        self._camera = conditions.camera and DepthCamera(robot, conditions.camera, seed)
        self._substeps = round(self.period / step)
        self._gap = gap = Gap(robot, self._config, seed)
        self.model = build_world(robot, gap, conditions.visuals, conditions.scene, step)
        self._soles = SoftSoles(robot, self._config, self.model) if self._config.sole_sink else None
        self.data = data = mujoco.MjData(self.model)
        self.layout = Layout(robot, self.model)
        self.weight = self.model.body_subtreemass[BASE] * GRAVITY
        self._objects = Objects(self.model)
        # Looking up one of MuJoCo's arrays takes longer than most of what is then done with it.
        self._qpos, self._qvel, self._qacc = data.qpos, data.qvel, data.qacc
        self._imu = data.sensordata
        self._motor_forces, self._motor_speeds = data.actuator_force, data.actuator_velocity
        joints = range(BASE, robot.model.njoints)
        self._bodies = np.array([0, *(self.model.body(body_name(joint)).id for joint in joints)])
        owners = np.zeros(self.model.nbody, int)
        owners[self._bodies[BASE:]] = joints
        self._contacts = Contacts(robot, self.model, owners)
        # Run every kernel once, so that none is compiled or loaded while a robot's time runs.
        self.reset()
        self.energy()
        self.step(self.period)
        self.reset()

    def reset(self) -> None:
        robot = self.robot
        mujoco.mj_resetData(self.model, self.data)
        self._motors = Motors(robot, self._gap, self.model, self.data)
        self._steps = self.leg_contacts = self._bumps = 0
        self.collisions = frozenset()
        self.time = self._work = 0.0
        self.torques = np.zeros(len(robot.stance))
        self.layout.place(self.data, robot.standing.configuration)
        mujoco.mj_forward(self.model, self.data)
        self._outside = OutsideForces(robot, self._config, self.model, self.data, self._bodies)
        self.gantry = self._outside.gantry
        self._wrenches = self._foot_wrenches()
        self._meter: EnergyMeter | None = None

    def sense(self) -> Sensors:
        """Torques are the last tick's mean, and so are accelerations with `imu_averaging`."""
        imu = self._imu[IMU]
        return Sensors(
            time=self.time,
            joint_positions=self._qpos[self.layout.positions],
            joint_velocities=self._qvel[self.layout.velocities],
            joint_torques=self.torques,
            imu_orientation=imu[:4],
            imu_angular_velocity=imu[4:7],
            imu_linear_acceleration=imu[7:],
            foot_wrenches=self._wrenches,
        )

    def look(self) -> Cloud | None:
        return self._camera.look(self.model, self.data, self.time) if self._camera else None

    def command(self, command: JointCommand) -> None:
        self._motors.take(command)

    def hoist(self, at_once: bool = False) -> None:
        self._outside.hoist(at_once)

    def lower(self) -> None:
        self.gantry.lower()

    def view(self) -> AbstractContextManager[Callable[[], bool]]:
        return open_viewer(self.model, self.data, BASE, self.robot.com_height)

    def push(self, forward: float, leftward: float) -> None:
        self._outside.push(forward, leftward, midpoint(self._true_feet()).yaw)

    def step(self, duration: float) -> None:
        """The motors' own loop runs at the physics rate."""
        model, data, substeps = self.model, self.data, self._substeps
        averaging = self._config.imu_averaging
        end = self._steps + round(duration / self.physics_step)
        while self._steps < end:
            if begins_tick := not self._steps % substeps:
                self.torques = np.zeros(len(self.torques))
            if begins_tick if averaging else self._steps + 1 == end:
                self._earlier_velocity = self._qvel.copy()
            self._motors.drive()
            self._outside.apply()
            # In this order, positions and velocities are up to date when the sensors are read.
            mujoco.mj_step2(model, data)
            self._steps += 1
            if self._meter:
                self._meter.count()
            self._motors.count(self.torques, substeps)
            ends_tick = not self._steps % substeps
            if ends_tick if averaging else self._steps == end:
                self._feel_acceleration(self.period if averaging else self.physics_step)
            mujoco.mj_step1(model, data)
            if self._soles:
                self._soles.share_out(data)
            self._contacts.note(data)
            if ends_tick:
                self._count_tick()
        self.time = round(self._steps * self.physics_step, 6)

    @property
    def diverged(self) -> bool:
        return has_diverged(self.data)

    def truth(self) -> GroundTruth:
        data = self.data
        configuration, feet = self.layout.configuration(data), self._true_feet()
        return GroundTruth(
            time=self.time,
            configuration=configuration,
            com=data.subtree_com[BASE].copy(),
            feet=feet,
            foot_forces=data.cfrc_ext[self.layout.feet, 5],
            work=float(self._work),
            leg_contacts=self.leg_contacts,
            bumps=self._bumps,
            fallen=self.diverged or has_fallen(self.robot, configuration, min(f.z for f in feet)),
            objects=self._objects.poses(data),
        )

    def energy(self) -> RobotEnergy:
        self._meter = self._meter or EnergyMeter(self.model, self.data, self.layout)
        return self._meter.read(self.time)

    def _count_tick(self) -> None:
        self._work += abs(self._motor_forces).dot(abs(self._motor_speeds)) * self.period
        self.collisions, legs, bumped = self._contacts.collect()
        self.leg_contacts += legs
        self._bumps += bumped

    def _feel_acceleration(self, span: float) -> None:
        """Take the mean over the last `span` [s]. MuJoCo's own leaves out its implicit dampers."""
        np.divide(self._qvel - self._earlier_velocity, span, self._qacc)
        mujoco.mj_rnePostConstraint(self.model, self.data)
        mujoco.mj_sensorAcc(self.model, self.data)
        self._wrenches = self._foot_wrenches()

    def _foot_wrenches(self) -> Array | None:
        """Call it while MuJoCo's positions are those that the wrenches were found at."""
        if not self._config.foot_sensors:
            return None
        data, layout, wrenches = self.data, self.layout, np.empty((2, 6))
        for wrench, foot, site in zip(wrenches, layout.feet, layout.soles, strict=True):
            # MuJoCo gives (torque, force) about the robot's CoM, along world axes.
            about_com, com = data.cfrc_ext[foot], data.subtree_com[BASE]
            mujoco.mju_transformSpatial(
                wrench, about_com, 1, data.site_xpos[site], com, data.site_xmat[site]
            )
        return np.roll(wrenches, 3, axis=1)

    def _true_feet(self) -> Feet:
        positions, rotations = self.data.site_xpos, self.data.site_xmat.reshape(-1, 3, 3)
        left, right = (level(positions[site], rotations[site]) for site in self.layout.soles)
        return left, right
