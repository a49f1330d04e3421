"""The plant of `sim.model`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import mujoco
import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError, some, warn_once
from surefoot.core.poses import midpoint
from surefoot.core.signals import GAP, GRAVITY, GroundTruth, JointCommand, Sensors
from surefoot.robot.model.multibody import BASE
from surefoot.sim.gantry import GANTRY
from surefoot.sim.mujoco.contacts import Contacts
from surefoot.sim.mujoco.mjcf.drives import Drives
from surefoot.sim.mujoco.mjcf.loading import MakersModel
from surefoot.sim.mujoco.outside import OutsideForces
from surefoot.sim.mujoco.plant import IMU, has_diverged
from surefoot.sim.mujoco.viewer import open_viewer
from surefoot.sim.plant import Conditions, Plant
from surefoot.sim.truth import ground_truth

_UNKNOWN_INERTIA = 0.5  # share of the inertia that a joint swings


class MjcfPlant(Plant):
    """A maker's model, with its own time step, integrator, contacts and motors.

    Its `period` is the whole number of physics steps that is nearest to the controller's, and at
    least one. Its IMU never averages, and its feet always have their own shapes.
    """

    honours = ("model", "timestep", "servo_period", "imu_averaging", "foot_shapes", *GANTRY)

    def build(self, conditions: Conditions) -> None:
        robot, self._config = self.robot, conditions.sim
        self._made = MakersModel(robot, path := Path(self._config.model))
        self.model, self._matching = model, matching = self._made.model, self._made.matching
        self.data = mujoco.MjData(model)
        self.physics_step = model.opt.timestep = step = self._config.timestep or model.opt.timestep
        if step > GAP:
            raise InputError(f"{path}: its time step should be at most {GAP:g} s; set sim.timestep")
        self._substeps = max(round(self.period / step), 1)
        self._servo_steps = max(round(self._config.servo_period / step), 1)
        self.period = self._substeps * step
        self.weight = model.body_subtreemass[matching.root] * GRAVITY
        self._drives = Drives(robot, model, self.data, matching, self._servo_steps * step)
        self._contacts = Contacts(robot, model, matching.owners)
        self._T_body_base = matching.placement(BASE, matching.bodies[BASE])
        feet = [robot.model.frames[frame].parentJoint for frame in robot.sole_frames]
        self._in_feet = np.equal.outer(feet, matching.owners)
        if bare := self._drives.unmotorised:
            warn_once(f"{path.name}: no actuator drives {some(bare)}; applied the torques directly")
        if moved := matching.displaced:
            warn_once(f"{path.name}: the URDF gives another axis or place to {some(moved)}")
        if matching.passive:
            warn_once(f"{path.name}: {robot.name} lacks {some(matching.passive)}; left to swing")
        self._compare_rotors(path.name)

    def _compare_rotors(self, file: str) -> None:
        """Heavy rotors that the controller does not know of make its legs lag."""
        robot, legs = self.robot, self.robot.leg_joints
        true = self.model.dof_armature[self.model.jnt_dofadr[self._matching.joints]]
        unknown = (true - robot.armature)[legs] / robot.locked_inertias[legs]
        if np.median(unknown) > _UNKNOWN_INERTIA:
            warn_once(
                f"{file}: the legs' rotors have {np.median(true[legs]):.2g} kg·m², and "
                f"{robot.name} counts on {np.median(robot.armature[legs]):.2g}; "
                "give their `rotor_inertia` under `actuators` in a robot file"
            )

    def reset(self) -> None:
        model, data = self.model, self.data
        mujoco.mj_resetData(model, data)
        data.qpos = self._made.start
        mujoco.mj_forward(model, data)
        self._drives.relax()
        bodies, origin = self._matching.bodies, self._made.origin
        self._outside = OutsideForces(self.robot, self._config, model, data, bodies, origin)
        self._steps = self._leg_contacts = self._bumps = 0
        self.time = self._work = 0.0
        self.collisions = frozenset()

    def sense(self) -> Sensors:
        imu = self.data.sensordata[IMU - len(IMU)]
        return Sensors(
            time=self.time,
            joint_positions=self._drives.positions(),
            joint_velocities=self._drives.velocities(),
            joint_torques=self._drives.torques(),
            imu_orientation=imu[:4],
            imu_angular_velocity=imu[4:7],
            imu_linear_acceleration=imu[7:],
        )

    def command(self, command: JointCommand) -> None:
        self._drives.take(command)

    def step(self, duration: float) -> None:
        model, data, drives = self.model, self.data, self._drives
        # The second half of a step is all that is left to do, but it knows no Runge-Kutta.
        runge_kutta = model.opt.integrator == mujoco.mjtIntegrator.mjINT_RK4
        finish = mujoco.mj_step if runge_kutta else mujoco.mj_step2
        for _ in range(round(duration / self.physics_step)):
            if not self._steps % self._servo_steps:
                drives.drive()
            self._outside.apply()
            finish(model, data)
            mujoco.mj_step1(model, data)
            self._steps += 1
            self._contacts.note(data)
            if not self._steps % self._substeps:
                self._work += np.abs(drives.torques() * drives.velocities()).sum() * self.period
                self.collisions, legs, bumped = self._contacts.collect()
                self._leg_contacts += legs
                self._bumps += bumped
        self.time = round(self._steps * self.physics_step, 9)

    def truth(self) -> GroundTruth:
        """Places count from the point of the floor at which the robot started."""
        data, body, origin = self.data, self._matching.bodies[BASE], self._made.origin
        T_origin_body = pin.SE3(data.xmat[body].reshape(3, 3), data.xpos[body] - origin)
        q = np.r_[pin.SE3ToXYZQUAT(T_origin_body * self._T_body_base), self._drives.positions()]
        counts = float(self._work), self._leg_contacts, self._bumps
        truth = ground_truth(self.robot, self.time, q, self._in_feet @ data.cfrc_ext[:, 5], counts)
        truth.com = data.subtree_com[self._matching.root] - origin
        truth.fallen |= has_diverged(data)
        return truth

    def push(self, forward: float, leftward: float) -> None:
        self._outside.push(forward, leftward, midpoint(self.truth().feet).yaw)

    def hoist(self, at_once: bool = False) -> None:
        self._outside.hoist(at_once)

    def lower(self) -> None:
        self._outside.gantry.lower()

    def view(self) -> AbstractContextManager[Callable[[], bool]]:
        return open_viewer(self.model, self.data, self._matching.root, self.robot.com_height)
