"""The robot, its scene and its plans in three dimensions."""

import math
from typing import Any

import numpy as np
import pinocchio as pin
import viser

from surefoot.core.errors import InputError
from surefoot.core.poses import Pose, heading, midpoint
from surefoot.core.signals import Array, FootstepPlan, GroundTruth, Mark, State, TerrainMap
from surefoot.robot.model.robot import Robot
from surefoot.sim.scenes.scene import Scene, ground_at
from surefoot.tools.view.feed import Feed
from surefoot.tools.view.meshes import meshes

_POINTS = {"com": (40, 40, 40), "zmp": (214, 39, 40), "dcm": (31, 119, 180)}
_PIN = 0.25  # [leg lengths]
_FEET = (255, 127, 14), (148, 103, 189)
_FIT, _UNFIT = (150, 205, 150), (230, 110, 90)
_GLASS, _GRID = (110, 160, 200), (190, 190, 190)
_TILE, _TILES = 0.5, 16  # [m], and how many the floor has to each side of the robot
_OUTLINE = np.array([1 + 1j, 1 - 1j, 1 - 1j, -1 - 1j, -1 - 1j, -1 + 1j, -1 + 1j, 1 + 1j])
_FOLLOWING = 0.08  # share of the way to the robot that the camera goes in a frame
_UNSEEN = 1e-3  # a change that is not worth a message
_FURTHEST = 50.0  # [leg lengths] of a click


class Picture:
    """The world moves under a camera that stays, so that the user can turn that freely.

    The robot is drawn in its true pose where that is known. What it believes is in the odometry
    frame, which is placed so that the two agree at its base.
    """

    def __init__(self, server: viser.ViserServer, robot: Robot, scene: Scene) -> None:
        self._server, self._robot, self._scene = server, robot, scene
        self._data, api, size = robot.model.createData(), server.scene, robot.leg_length
        self._world = api.add_frame("/world", show_axes=False)
        self._odometry = api.add_frame("/world/odom", show_axes=False)
        self._T_world_odom, self._centre = pin.SE3.Identity(), np.zeros(3)
        self._shown: dict[Any, Any] = {}
        self._ground = 0.0
        self.following = True
        self._add_bodies()
        self._add_floor()
        self._points = {  # as pins, since a dot would lie under a foot
            name: api.add_cylinder(f"/world/odom/{name}", 0.012 * size, _PIN * size, colour)
            for name, colour in _POINTS.items()
        }
        none = np.zeros((1, 2, 3))
        self._steps = api.add_line_segments("/world/odom/steps", none, none, thickness=0.01 * size)
        self._map = api.add_point_cloud(
            "/world/odom/map", none[:, 0], none[:, 0], point_size=0.018 * size, precision="float32"
        )
        api.configure_default_lights(cast_shadow=False)
        api.configure_environment_map(None)
        api.add_light_hemisphere("/sky", intensity=1.2, position=(0, 0, 1))
        server.initial_camera.position = tuple(robot.com_height * np.array([-2.2, -2.6, 2.0]))
        server.initial_camera.look_at = 0.3 * robot.com_height, 0.0, 0.8 * robot.com_height
        self._pose(robot.standing.configuration)

    def draw(self, feed: Feed) -> None:
        state, truth = feed.get(State), feed.get(GroundTruth)
        if not (body := truth or state):
            return
        if (count := len(body.configuration) - 7) != len(self._robot.stance):
            raise InputError(f"it has {count} joints, unlike {self._robot.name}; check --robot")
        with self._server.atomic():
            self._pose(body.configuration)
            self._follow(np.r_[body.configuration[:2], midpoint(body.feet).z])
            for frame, pose in zip(
                self._objects, truth.objects.reshape(-1, 7) if truth else (), strict=False
            ):
                self._place(frame, pin.XYZQUATToSE3(pose))
                frame.visible = True
            if state:
                self._draw_estimate(state, truth)
            if (plan := feed.get(FootstepPlan)) is not self._shown.get(FootstepPlan, ...):
                self._draw_plan(plan)
            if (terrain := feed.get(TerrainMap)) is not self._shown.get(TerrainMap, ...):
                self._draw_map(terrain)

    def pick(self, origin: Array, direction: Array) -> complex | None:
        """Return where a ray from the camera meets the ground, in the odometry frame."""
        ways = np.arange(0, _FURTHEST, 0.02) * self._robot.leg_length
        for point in np.add(origin, self._centre) + np.outer(ways, direction):
            known = self._scene.solids or self._scene.floor
            if point[2] <= (ground_at(self._scene, complex(*point[:2])) if known else self._ground):
                return complex(*self._T_world_odom.actInv(point)[:2])
        return None

    def _add_floor(self) -> None:
        """Plain lines, as viser's grid and its lighting halve the frame rate with no GPU."""
        marks = range(-_TILES, _TILES + 1)  # a long line would be drawn through nearer things
        lines = np.array([[(x, y - 1, 0), (x, y, 0)] for x in marks for y in marks[1:]])
        self._floor = self._server.scene.add_line_segments(
            "/world/floor",
            _TILE * np.r_[lines, lines[:, :, [1, 0, 2]]],
            _GRID,
            thickness=1.5,
            thickness_units="screen",
        )

    def _add_bodies(self) -> None:
        """Each is a child of the one before, so that a frame has to send only the turns."""
        model, api = self._robot.model, self._server.scene
        self._frames = [self._world]
        for joint in range(1, model.njoints):
            name = f"{self._frames[model.parents[joint]].name}/{joint}"
            self._frames.append(api.add_frame(name, show_axes=False))
        self._objects = [
            api.add_frame(f"/world/object{index}", show_axes=False, visible=False)
            for index in range(len(self._scene.moving))
        ]
        parents = self._frames + self._objects
        for number, mesh in enumerate(meshes(self._robot, self._scene)):
            name, colour = f"{parents[mesh.joint].name}/mesh{number}", np.array(mesh.rgba[:3])
            if (
                not mesh.joint and mesh.rgba[3] < 1
            ):  # a pane of glass would hide what lies behind it
                api.add_line_segments(
                    name, mesh.creases(), _GLASS, thickness=1.5, thickness_units="screen"
                )
            else:
                api.add_mesh_simple(
                    name, mesh.vertices, mesh.faces, color=colour, flat_shading=True
                )

    def _pose(self, configuration: Array) -> None:
        pin.forwardKinematics(self._robot.model, self._data, configuration)
        for frame, T in zip(self._frames[1:], list(self._data.liMi)[1:], strict=True):
            self._place(frame, T)

    def _place(self, node: Any, T: pin.SE3) -> None:
        x, y, z, qx, qy, qz, qw = pin.SE3ToXYZQUATtuple(T)
        self._set(node, "position", (x, y, z))
        self._set(node, "wxyz", (qw, qx, qy, qz))

    def _set(self, node: Any, name: str, values: tuple[float, ...]) -> None:
        before = self._shown.get(key := (id(node), name))
        if before is None or math.dist(before, values) > _UNSEEN:
            self._shown[key] = values
            setattr(node, name, values)

    def _follow(self, place: Array) -> None:
        self._ground = place[2]
        self._set(
            self._floor, "position", (*_TILE * np.round(place[:2] / _TILE), self._scene.floor)
        )
        if self.following:
            jumped = np.linalg.norm(place - self._centre) > 2 * self._robot.leg_length
            self._centre = self._centre + (1 if jumped else _FOLLOWING) * (place - self._centre)
            self._set(self._world, "position", tuple(-self._centre))

    def _draw_estimate(self, state: State, truth: GroundTruth | None) -> None:
        if truth:
            turn = midpoint(truth.feet).yaw - midpoint(state.feet).yaw
            R = pin.exp3(np.array([0, 0, turn]))
            self._T_world_odom = pin.SE3(R, truth.configuration[:3] - R @ state.configuration[:3])
            self._place(self._odometry, self._T_world_odom)
        middle = min(foot.z for foot in state.feet) + _PIN * self._robot.leg_length / 2
        for name, node in self._points.items():
            point = getattr(state, name)
            self._set(node, "position", (point.real, point.imag, middle))

    def _draw_plan(self, plan: FootstepPlan | None) -> None:
        self._shown[FootstepPlan] = plan
        steps = plan.steps if plan and not plan.origin.learned else ()
        self._steps.visible = bool(steps)
        if not steps:
            return
        outlines = [self._outline(step.pose) for step in steps]
        colours = np.repeat([_FEET[step.side] for step in steps], len(_OUTLINE), axis=0)
        self._steps.points = np.reshape(outlines, (-1, 2, 3)).astype(np.float32)
        self._steps.colors = colours.reshape(-1, 2, 3).astype(np.uint8)

    def _outline(self, sole: Pose) -> Array:
        corner = self._robot.sole_corner
        local = _OUTLINE.real * corner.real + 1j * _OUTLINE.imag * corner.imag
        points = sole.xy + heading(sole.yaw) * local
        return np.column_stack([points.real, points.imag, np.full(len(points), sole.z + 0.004)])

    def _draw_map(self, terrain: TerrainMap | None) -> None:
        self._shown[TerrainMap] = terrain
        self._map.visible = terrain is not None
        if terrain:
            known = (terrain.marks >= Mark.UNFIT) & np.isfinite(terrain.heights)
            known[1::2] = known[:, 1::2] = False  # every other cell is enough to see
            cells = np.argwhere(known) + 0.5
            places = terrain.resolution * cells + (terrain.origin.real, terrain.origin.imag)
            fit = terrain.marks[known][:, None] == Mark.FIT
            self._map.points = np.column_stack([places, terrain.heights[known]]).astype(np.float32)
            self._map.colors = np.where(fit, _FIT, _UNFIT).astype(np.uint8)
