"""The whole stack in one process."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surefoot.control.impedance.layer import Impedance
from surefoot.control.loop import Loop
from surefoot.control.manipulation.commands import Manipulator
from surefoot.control.tick import Tick
from surefoot.control.whole_body.gestures import GRASPING
from surefoot.core.errors import InputError, unknown
from surefoot.core.parameters import flatten, validate
from surefoot.core.poses import pose
from surefoot.core.signals import (
    Cloud,
    Fault,
    Gesture,
    JointCommand,
    ManipulationCommand,
    ManipulationStatus,
    Mode,
    Sensors,
    Walls,
    placements,
)
from surefoot.planning.footsteps.route import Route
from surefoot.planning.gestures.rehearsal import rehearse
from surefoot.planning.gestures.rendition import Rendition
from surefoot.planning.primitives.primitive import Primitive
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot, expect_robot

_FRAMES = "odom", "base_footprint"


class Controller(Manipulator):
    """Walks a robot. Call `tick` every `period` seconds, starting with the robot in its stance.

    `config` overrides parameters, as `{"gait.step_time": 0.5}` or `{"gait": {"step_time": 0.5}}`.
    With a `policy`, an .onnx file, "g1" or a `Policy` class, that one walks the robot.
    """

    def __init__(
        self,
        robot: Robot,
        *,
        config: Mapping[str, Any] | None = None,
        policy: str | Path | type | None = None,
    ) -> None:
        expect_robot(robot)
        if policy is not None:
            config = flatten(config or {}) | {"control.policy": policy}
        self._robot, self._config = robot, Config.for_robot(robot, config)
        self._loop = loop = Loop(robot, self._config)
        self._supervisor, self._planner = loop.supervisor, loop.planner
        self._locomotion, self._whole_body = loop.locomotion, loop.locomotion.walking.whole_body

    @property
    def period(self) -> float:
        """The time between ticks [s]."""
        return self._config.control.period

    @property
    def arrived(self) -> bool:
        """Whether the robot stands at its goal or its last footstep, and has stopped swaying."""
        return self._supervisor.status.mode is Mode.STANDING and self._planner.arrived

    @property
    def mode(self) -> str:
        """One of "passive", "rising", "standing", "walking", "holding", "damping", "falling",
        "getting_up" and "lying_down".
        """
        return self._supervisor.status.mode.name.lower()

    @property
    def fault(self) -> str:
        """The kind of fault for which the motors hold or damp, such as "fall", or else empty."""
        return self._supervisor.status.fault.label

    @property
    def fault_reason(self) -> str:
        """That fault in words, or else empty."""
        return self._supervisor.status.reason if self.fault else ""

    @property
    def lying(self) -> str:
        """The side on which the robot lies: "back", "front", "left" or "right", or else empty."""
        return self._supervisor.lying

    @property
    def refusal(self) -> str:
        """Why the last command was given up, or else empty. The robot then stands."""
        return str(self._planner.failure or "")

    @property
    def impedance(self) -> Impedance:
        """The virtual springs. They take over the joints that they act on."""
        return self._whole_body.impedance

    @property
    def gesturing(self) -> bool:
        """Whether a gesture is under way, up to the return of the arms."""
        return self._whole_body.gestures.busy

    @property
    def manipulation(self) -> ManipulationStatus:
        """The posture, the hands' places and shortfalls, and the grasp, as of the last tick."""
        return self._locomotion.walking.stabilizer.manipulation.status()

    @property
    def using_policy(self) -> bool:
        """Whether a policy has the robot."""
        return self._locomotion.active is self._locomotion.policy

    @property
    def behaviour(self) -> str:
        """The one that has the robot: "walking", "policy" or a plugin, or else the `mode`."""
        return self._locomotion.active.name if self._supervisor.status.mode.balancing else self.mode

    def switch_to(self, behaviour: str) -> None:
        """Give the robot to "walking", to "policy" or to a plugin, with no jump in torque.

        Raises `InputError` while it walks or gestures.
        """
        self._locomotion.switch_to(behaviour)

    def use_policy(self, enabled: bool = True) -> None:
        """Give the robot to its policy, or else to the model-based stages, within half a second.

        Raises `InputError` while it walks or gestures.
        """
        self._locomotion.use_policy(enabled)

    def reset(self) -> None:
        """Start anew, once a simulator has put the robot back in its stance.

        The command, the map and any fault are gone. Only an emergency stop stays, until `arm`.
        """
        self._loop.reset()

    def emergency_stop(self) -> None:
        """Damp the motors until `arm`. A robot that nothing holds falls."""
        self._supervisor.trip(Fault.EMERGENCY_STOP, "emergency stop")

    def arm(self) -> None:
        """After a fault, rise to the stance, and balance once the feet bear weight.

        A robot that holds its pose on its feet goes straight back to balance.
        Raises `InputError` unless it is upright, with sound sensors.
        Commands are refused until it stands.
        """
        self._supervisor.arm()

    def get_up(self) -> None:
        """Get up from the floor. `mode` ends at "standing", or at "damping" with a `fault_reason`.

        Raises `InputError` in an emergency stop, or if the robot has no motions that fit it.
        """
        self._supervisor.get_up()

    def lie_down(self) -> None:
        """Lie down from a stand. `mode` ends at "passive", in which the power may be cut.

        Raises `InputError` unless the robot stands with its hands free, and has a motion for this.
        """
        if self.mode == "standing" and (busy := self._locomotion.active.busy):
            raise InputError(f"cannot lie down: {busy}")
        self._supervisor.lie_down()

    def release_stop(self) -> None:
        """End the emergency stop of a robot on the floor, so that it can `get_up`."""
        self._supervisor.release_stop()

    def walk(self, vx: float, vy: float, yaw_rate: float) -> None:
        """Walk at this velocity [m/s, m/s, rad/s] in the robot's frame, until the next command."""
        self._planner.walk(vx, vy, yaw_rate)

    def go_to(self, x: float, y: float, yaw: float) -> None:
        """Walk to this pose [m, m, rad]. The origin is the robot's pose at the first tick."""
        self._planner.go_to(x, y, yaw)

    def follow_footsteps(
        self, footsteps: Iterable[tuple[str, float, float, float]], *, frame: str = "odom"
    ) -> None:
        """Take footsteps such as ("left", x, y, yaw), in "odom" or "base_footprint".

        Raises `InputError` if one cannot be taken from the one before. The first is judged once
        the robot stands, and sets `refusal` instead.
        """
        if frame not in _FRAMES:
            raise InputError(unknown("frame", str(frame), _FRAMES))
        self._planner.follow(
            Route(self._robot, self._config, placements(footsteps), frame != "odom")
        )

    def avoid(
        self, walls: ArrayLike, resolution: float, origin: tuple[float, float, float] = (0, 0, 0)
    ) -> None:
        """Add walls to the map, until the next call: the cells that are true in a grid.
        `walls` is indexed by x and then y, and each cell is `resolution` metres wide. `origin` is
        the x, y and yaw of the first cell's corner. It needs `terrain.use_map`, and so `see`.
        """
        if not self._planner.terrain_planner:
            raise InputError("avoid: the controller walks blind; set terrain.use_map")
        if np.shape(origin) != (3,):
            raise InputError("origin: should be x, y and yaw")
        try:
            (x, y, yaw), occupied = origin, np.array(walls, bool)
            if occupied.ndim != 2 or not np.array_equal(occupied, walls):
                raise InputError("should have two dimensions, and hold only true and false")
            self._planner.terrain_planner.avoid(Walls(pose(x, y, 0.0, yaw), resolution, occupied))
        except (TypeError, ValueError) as error:
            raise InputError(f"walls: {error}") from None

    def stop(self) -> None:
        """Come to a stand within a few steps."""
        self._planner.stop()

    def rehearse(self, primitive: Primitive | str | Path, **how: Any) -> Gesture:
        """Return a primitive as a gesture for `play`. This takes many ticks' time: do it ahead.

        `how` may give hand, start, goal, size, duration and cycles. If reach, a joint's limit or
        a collision forbids the motion, an `InputError` gives the time and the cause.
        """
        loaded = primitive if isinstance(primitive, Primitive) else Primitive.load(primitive)
        return rehearse(self._robot, loaded, validate(Rendition, how, ""))

    def play(self, gesture: Gesture) -> None:
        """Raise the arms, make the gesture and lower them, whatever the legs do meanwhile."""
        if not isinstance(gesture, Gesture):
            raise InputError("play: takes what `rehearse` returns")
        if len(gesture.joints) and self._locomotion.arms_held:
            raise InputError(f"play: {self._locomotion.arms_held}")
        if len(gesture.joints) and self.manipulation.phase:
            arms = {self._robot.joint_names[j] for j in np.flatnonzero(self._robot.hand_sides >= 0)}
            if arms & set(gesture.joints):
                raise InputError(f"play: {GRASPING}")
        self._whole_body.gestures.play(gesture)

    def stop_gesture(self) -> None:
        """Lower the arms from where they are."""
        self.play(Gesture())

    def see(self, time: float, points: ArrayLike, link: str | None = None) -> None:
        """Add a depth cloud to the map, after the tick of its `time` and at most 1 s later.

        `points` has x, y, z along its last axis, in a link's frame: by default the URDF's root.
        It needs `terrain.use_map`. An unusable cloud raises `InputError`, and changes nothing.
        """
        try:
            points = np.asarray(points, float)
        except (TypeError, ValueError):
            raise InputError("points: should be an array of numbers") from None
        if points.shape[-1:] == (3,) or not points.size:
            points = points.reshape(-1, 3)
        self._loop.see(Cloud(time, link or self._robot.urdf.root_link, points))

    def tick(self, sensors: Sensors) -> JointCommand:
        """Return the motors' command. Arrays of the wrong size raise `InputError`.

        A sample that is out of order is ignored. When the clock is reset, the controller starts
        anew, as from its first tick.
        """
        return self._loop.tick(sensors).command

    def step(self, sensors: Sensors) -> Tick:
        """Do as `tick` does, and return all that happened, the command and the state included."""
        return self._loop.tick(sensors)

    def _manipulate(self, command: ManipulationCommand) -> None:
        self._loop.manipulate(command)
