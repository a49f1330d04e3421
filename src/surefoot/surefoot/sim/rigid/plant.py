"""A robot's motors and ideal sensors, around an engine that knows only rigid bodies."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pinocchio as pin

from surefoot.core.poses import heading, midpoint
from surefoot.core.signals import GRAVITY, Array, Cloud, GroundTruth, JointCommand, Sensors
from surefoot.robot.model.multibody import BASE
from surefoot.sim.config import PHYSICS_STEP
from surefoot.sim.gantry import GANTRY, BodyState, Gantry, harnessed_joint
from surefoot.sim.plant import PUSH_TIME, Conditions, Plant
from surefoot.sim.rigid.description import describe, true_model
from surefoot.sim.rigid.engine import Engine, World
from surefoot.sim.rigid.motors import Motors
from surefoot.sim.rigid.scenery import scenery
from surefoot.sim.truth import ground_truth

if TYPE_CHECKING:
    from surefoot.sim.mujoco.mirror import Mirror

_UP = np.array([0.0, 0.0, GRAVITY])


class RigidPlant(Plant):
    """The joints have no rotor inertia, and no sensor takes a mean over the tick."""

    honours = (
        *("scene", "friction", "torque_bandwidth", "torque_droop"),
        *("joint_friction", "joint_damping", "mass_scale", "mass_error", "link_mass_error"),
        *("imu_averaging", "servo_period", "foot_shapes"),
        *GANTRY,
    )
    physics_step = PHYSICS_STEP
    engine_class: type[Engine]

    @classmethod
    def require(cls) -> None:
        cls.engine_class.require()

    def build(self, conditions: Conditions) -> None:
        robot, config, scene = self.robot, conditions.sim, conditions.scene
        self._conditions, self._config = conditions, config
        if conditions.camera:
            _ = self._mirror  # built now, and not while a robot's time runs
        self._bodies = describe(robot, config, conditions.seed, self.engine_class.damps_servos)
        self._mass = sum(body.inertia.mass for body in self._bodies)
        self.weight = self._mass * GRAVITY
        self._data = robot.model.createData()
        self._imu = robot.model.getFrameId(robot.imu_link, pin.FrameType.BODY)
        self._harnessed = harnessed_joint(robot, config)
        self._substeps = round(self.period / self.physics_step)
        left, right = (leg.joints[-1] + 1 for leg in robot.legs)
        world = World(
            bodies=self._bodies,
            model=true_model(robot, self._bodies),
            feet=(left, right),
            gears=robot.gears,
            floor=scene.floor,
            scenery=scenery(scene),
            friction=config.friction,
            step=self.physics_step,
            servos=robot.servos.joints,
        )
        self.engine = self.engine_class(world)

    def reset(self) -> None:
        self._motors = Motors(self.robot, self._config, self.physics_step, self.engine.damps_servos)
        self._torques = np.zeros(len(self.robot.stance))
        self._pushes: list[tuple[int, Array]] = []  # the last physics step, and the force
        self._steps = self._leg_contacts = self._bumps = 0
        self.time = self._work = 0.0
        self.collisions = frozenset()
        self._diverged = False
        self._place(self.robot.standing.configuration)
        self.gantry = Gantry(self.robot, self._config, self._mass, self._harnessed_state())

    def sense(self) -> Sensors:
        """The torques and the acceleration are those of the last physics step."""
        R_before, twist_before = self._imu_motion(*self._before)
        R, twist = self._imu_motion(self._q, self._v)
        change = R.dot(twist[:3]) - R_before.dot(twist_before[:3])
        return Sensors(
            time=self.time,
            joint_positions=self._q[7:].copy(),
            joint_velocities=self._v[6:].copy(),
            joint_torques=self._torques.copy(),
            imu_orientation=pin.Quaternion(R).coeffs().copy(),
            imu_angular_velocity=twist[3:],
            imu_linear_acceleration=(change / self.physics_step + _UP).dot(R),
        )

    def command(self, command: JointCommand) -> None:
        self._motors.take(command)

    def step(self, duration: float) -> None:
        for _ in range(round(duration / self.physics_step)):
            if not self._diverged:
                self._advance()
            self._steps += 1
            if not self._steps % self._substeps:
                self._count_touches()
        self.time = round(self._steps * self.physics_step, 6)

    def truth(self) -> GroundTruth:
        counts = self._work, self._leg_contacts, self._bumps
        forces = self.engine.foot_forces()
        truth = ground_truth(self.robot, self.time, self._q.copy(), forces, counts)
        return replace(truth, fallen=True) if self._diverged else truth

    def look(self) -> Cloud | None:
        return self._mirror.look(self.time, self._q) if self._conditions.camera else None

    def view(self) -> AbstractContextManager[Callable[[], bool]]:
        return self._mirror.view(lambda: (self.time, self._q))

    def push(self, forward: float, leftward: float) -> None:
        change = heading(midpoint(self.truth().feet).yaw) * complex(forward, leftward)
        wrench = self._mass / PUSH_TIME * np.array([change.real, change.imag, 0, 0, 0, 0])
        self._pushes.append((self._steps + round(PUSH_TIME / self.physics_step), wrench))

    def hoist(self, at_once: bool = False) -> None:
        if lift := self.gantry.hoist(self._harnessed_state(), at_once):
            lifted = self._q.copy()
            lifted[2] += lift
            self._place(lifted)

    def lower(self) -> None:
        self.gantry.lower()

    @cached_property
    def _mirror(self) -> "Mirror":
        from surefoot.sim.mujoco.mirror import Mirror  # so that MuJoCo loads only when it is used

        return Mirror(self.robot, self._conditions)

    def _place(self, configuration: Array) -> None:
        self.engine.place(configuration)
        self._q = configuration.copy()
        self._v = np.zeros(self.robot.model.nv)
        self._before = self._q, self._v

    def _advance(self) -> None:
        """A world that has blown up stands still from then on, and its robot counts as fallen."""
        torques = self._motors.drive(self._q[7:], self._v[6:])
        if np.isfinite(torques.sum()):
            q, v = self.engine.advance(torques, self._wrenches())
            if np.isfinite(q.sum() + v.sum()):
                torques = torques - self._motors.implicit * v[6:]
                self._work += float(abs(torques).dot(abs(q[7:] - self._q[7:])))
                self._before = self._q, self._v
                self._q, self._v, self._torques = q, v, torques
                return
        self._diverged = True

    def _wrenches(self) -> dict[int, Array]:
        self._pushes = [push for push in self._pushes if push[0] > self._steps]
        wrenches, pelvis = {}, self.robot.pelvis - BASE
        if self.gantry.attached:
            pull = self.gantry.wrench(self._harnessed_state(), self.physics_step)
            wrenches[self._harnessed - BASE] = pull
        for _, push in self._pushes:
            wrenches[pelvis] = wrenches.get(pelvis, 0.0) + push
        return wrenches

    def _harnessed_state(self) -> BodyState:
        """Return it at the body's CoM, where the engine applies a force."""
        model, data, body = self.robot.model, self._data, self._harnessed
        pin.forwardKinematics(model, data, self._q, self._v)
        T, twist, com = data.oMi[body], data.v[body], model.inertias[body].lever
        R, velocity = T.rotation.copy(), twist.linear + np.cross(twist.angular, com)
        return BodyState(T.act(com), R, R.dot(velocity), R.dot(twist.angular))

    def _imu_motion(self, q: Array, v: Array) -> tuple[Array, Array]:
        """Return the IMU's rotation in the world, and its twist in its own frame."""
        model, data = self.robot.model, self._data
        pin.forwardKinematics(model, data, q, v)
        R = pin.updateFramePlacement(model, data, self._imu).rotation.copy()
        return R, pin.getFrameVelocity(model, data, self._imu, pin.LOCAL).vector.copy()

    def _count_touches(self) -> None:
        pairs = set()
        for one, other in self.engine.touches():
            if other is not None:
                first, second = sorted(self._bodies[body].link for body in (one, other))
                pairs.add((first, second))
            elif one not in self.engine.world.feet:
                pairs.add((self._bodies[one].link, ""))
        self.collisions = frozenset(pairs)
        self._leg_contacts += any(second for _, second in pairs)
        self._bumps += any(not second for _, second in pairs)
