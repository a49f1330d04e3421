"""The next few stances of a pattern, as a steady run would take them."""

from typing import NamedTuple

from surefoot.core.compiled import Struct, entry
from surefoot.core.poses import Pose, Room, heading, mean_yaw
from surefoot.core.signals import GRAVITY, GaitPhase, Phase
from surefoot.planning.running.centroidal import (
    Response,
    Sole,
    StancePhase,
    mended,
    periodic,
    respond,
)
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_shape import RunShape
from surefoot.robot.sections.planning import GaitConfig

FIRM = 0.002  # [s] the slack of a whole stance's plan
_ANKLE_USE = 0.85  # share of its torque


class Landing(NamedTuple):
    """A planned step. `capture` is as in a `GaitPhase`."""

    pose: Pose
    room: Room
    capture: complex


class RunningStride(NamedTuple):
    """A stance, and the step that follows it. `speed` is u at its end, in the odometry frame."""

    stance: StancePhase
    shape: RunShape
    landing: Landing
    response: Response
    speed: complex


class Strides(Struct):
    """Only the steps' ways are taken from the pattern. Where the feet land is up to feedback."""

    now: RunningStride
    coming: RunningStride
    last: RunningStride
    sole: Sole

    def __init__(self, robot: Robot, gait: GaitConfig) -> None:
        self._robot, self._gait, ankle = robot, gait, robot.legs[0].ankle
        strength = _ANKLE_USE * robot.torque_limits[ankle] * GRAVITY / robot.weight
        self.sole = Sole(robot.sole_corner.real, robot.ankle_in_sole(0, ankle)[0], strength)

    def begin(self, phases: tuple[GaitPhase, ...], lands: bool) -> None:
        """Take the phases from the start of a stance on, which `lands` from a flight or not."""
        swings = _swings(phases)
        self._push(*self._lay_out(swings[0], swings[1], lands))
        self._look_ahead(swings)

    def follow(self, phases: tuple[GaitPhase, ...]) -> None:
        """Take a new pattern, but keep to the stance under way."""
        self._rewind()
        self._look_ahead(_swings(phases))

    def _look_ahead(self, swings: list[GaitPhase]) -> None:
        for index in (1, 2):
            lands = swings[index - 1].step.running
            self._push(*self._lay_out(swings[index], swings[index + 1], lands))

    def _lay_out(
        self, phase: GaitPhase, following: GaitPhase, lands: bool
    ) -> tuple[StancePhase, RunShape, Landing, complex, float, complex]:
        robot, step = self._robot, phase.step
        shape = RunShape.at(robot, self._gait, step.velocity.item(0))
        if step.running:
            times = shape.stance_time, shape.flight_time
            end = shape.take_off_height, shape.take_off_climb, shape.landing_height, shape.toe_off
        else:
            walk = GaitShape.of(robot, self._gait, step)
            times = walk.step_time - walk.transfer_time, walk.transfer_time
            height = min(shape.landing_height, robot.com_height)
            end = height, 0.0, height, 0.0
        way, axis = _way(phase)
        across = way.imag if following is phase else (way - _way(following)[0]).imag / 2
        edges = 2 * step.side.sign * robot.cop_region.offset.imag
        stance = StancePhase(*times, lands, step.running, *end)
        landing = Landing(step.pose, step.room, phase.capture)
        return stance, shape, landing, way - 1j * across, across + edges, axis

    @entry
    def _push(
        self,
        stance: StancePhase,
        shape: RunShape,
        landing: Landing,
        way: complex,
        across: float,
        axis: complex,
    ) -> None:
        """Add a stride at the end, and drop the first."""
        height, climb = shape.landing_height, -GRAVITY * shape.flight_time / 2 * stance.lands
        thrust = mended(stance, (GRAVITY, 0.0), stance.duration, height, climb, FIRM)
        response = respond(stance, self.sole, thrust, stance.duration, height, climb)
        speed = axis * periodic(response, stance.pause, way, across)
        self.now, self.coming = self.coming, self.last
        self.last = RunningStride(stance, shape, landing, response, speed)

    @entry
    def _rewind(self) -> None:
        self.last = self.now


def _swings(phases: tuple[GaitPhase, ...]) -> list[GaitPhase]:
    """Return the next four single supports. The last one of a plan stands in for any beyond it."""
    swings = [phase for phase in phases[:8] if phase.kind is Phase.SINGLE_SUPPORT]
    return swings + swings[-1:] * (4 - len(swings))


def _way(phase: GaitPhase) -> tuple[complex, complex]:
    """Return a step's way from the other foot, along the axis midway between, and that axis."""
    landing, stance = phase.feet[phase.step.side], phase.feet[phase.step.side.other]
    axis = heading(mean_yaw(stance.yaw, landing.yaw))
    return (landing.xy - stance.xy) / axis, axis
