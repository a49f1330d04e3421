"""Where the feet land beside a virtual body that moves at the walking velocity."""

from surefoot.core.poses import Feet, Pose, compose, inverse, relative, travel
from surefoot.core.signals import Array, Footstep, Side
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_shape import RunShape
from surefoot.robot.sections.planning import GaitConfig

MISPLACED = 0.04  # [leg lengths] a foot this far from its place calls for another plan or step
_SKEWED = 0.06  # [rad] and so does a foot turned this far


class Stepper:
    def __init__(self, robot: Robot, gait: GaitConfig) -> None:
        self._robot, self._gait = robot, gait
        self._reach = Reach(robot, gait.extra_clearance)
        self._width = robot.gait_width + gait.extra_clearance
        self._untidy = MISPLACED * robot.leg_length + robot.step_scatter

    def landing(
        self, body: Pose, side: Side, velocity: Array, running: bool, gain: complex
    ) -> Pose:
        """Return a foot's pose one step on from the `body`, whose way is multiplied by `gain`."""
        way = travel(velocity, self._shape(velocity, running).step_time)
        body = compose(body, Pose(gain * way.xy, 0.0, way.yaw))
        return compose(body, self._offset(side, velocity, running))

    def body_beside(self, step: Footstep) -> Pose:
        return compose(step.pose, inverse(self._offset(step.side, step.velocity, step.running)))

    def reachable(self, pose: Pose, stance: Pose, side: Side) -> Pose:
        xy, _, yaw, _ = relative(stance, pose)
        xy = side.outward(self._reach.clamp(side.outward(xy), yaw, False))
        return compose(stance, Pose(xy, 0.0, yaw))

    def side_by_side(self, feet: Feet) -> bool:
        xy, _, yaw, _ = relative(feet[Side.RIGHT], feet[Side.LEFT])
        least, most = sorted((self._width, self._robot.stance_width))
        width = max(min(xy.imag, most), least, self._reach.min_width(0.0))
        return abs(xy - 1j * width) < self._untidy and abs(yaw) < _SKEWED

    def leading_side(self, velocity: Array | None) -> Side:
        rightward = (
            velocity is not None and velocity[1] + velocity[2] * self._robot.stance_width < 0
        )
        return Side.RIGHT if rightward else Side.LEFT

    def _offset(self, side: Side, velocity: Array, running: bool) -> Pose:
        """Return a foot's pose beside the body.

        Side-stepping widens the stance and turning toes the feet out, each by one step's worth.
        So the leading foot opens by two steps' worth, and the trailing foot only ever closes
        to the standing stance.
        """
        shape = self._shape(velocity, running)
        _, sideways, turn = (abs(part) * shape.step_time for part in velocity.tolist())
        width = shape.width + self._gait.extra_clearance
        width += sideways + turn * self._robot.sole_corner.real
        return Pose(side.outward(0.5j * width), 0.0, side.sign * turn / 2)

    def _shape(self, velocity: Array, running: bool) -> GaitShape | RunShape:
        return (RunShape if running else GaitShape).at(self._robot, self._gait, velocity[0])
