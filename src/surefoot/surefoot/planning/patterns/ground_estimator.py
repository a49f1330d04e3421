"""The ground estimator for blind walking: height, slope and unevenness, from the footfalls."""

import functools

from surefoot.core.poses import Feet, Pose, dot, heading
from surefoot.core.signals import Side, State
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

# Each pair is the most that level ground explains, and the least that calls for all care.
_SURPRISES = 0.012, 0.026  # [leg lengths] in the height of a landing
_SLOPES = 0.04, 0.08
_IMPACT = 1.8  # factor on the first pair in a run, whose landings the odometry follows less well
_FADING = 0.08  # of the unevenness, with each step on level ground
_ANKLE_ROOM = 0.12  # [rad] left of an ankle's range, at which its foot begins to give way
_LOOKAHEAD = 0.07  # [s]


class GroundEstimator:
    """The ground is expected to go on as it lies under both feet."""

    def __init__(self, robot: Robot) -> None:
        self.unevenness = 0.0  # from 0 to 1
        self._leg_length = robot.leg_length
        self._ankles = [_ankle(robot, side) for side in Side]

    def expect(self, feet: Feet, side: Side, landing: Pose) -> Pose:
        """Return the landing of a foot that lifts off, with the height and the slope to expect."""
        stance, gradient = feet[side.other], (feet[0].gradient + feet[1].gradient) / 2
        height = stance.z + dot(gradient, landing.xy - stance.xy)
        return Pose(landing.xy, height, landing.yaw, gradient / heading(landing.yaw))

    def levelled(self, landing: Pose, stance: Pose) -> Pose:
        """Return a landing on the map, less a slope or a rise that is likely the map's own error.

        A foot on position servos would keep to that, and never lie flat.
        """
        slope = landing.slope * (abs(landing.slope) > _SLOPES[0])
        level = not slope and abs(landing.z - stance.z) < _SURPRISES[1] * self._leg_length
        return Pose(landing.xy, stance.z if level else landing.z, landing.yaw, slope)

    def learn(self, expected: Pose, feet: Feet, side: Side, running: bool = False) -> None:
        """Take a foot that has landed. Soft ground rolls both soles outward, which is no slope."""
        surprise = abs(feet[side].z - expected.z) / (self._leg_length * (_IMPACT if running else 1))
        across = (feet[0].slope.imag + feet[1].slope.imag) / 2
        surprise = _share(surprise, *_SURPRISES)
        slope = _share(abs(complex(feet[side].slope.real, across)), *_SLOPES)
        self.unevenness = max(self.unevenness - _FADING, surprise, slope, 0.0)

    def strains(self, state: State) -> tuple[float, float]:
        return self._strain(state, Side.LEFT), self._strain(state, Side.RIGHT)

    def _strain(self, state: State, side: Side) -> float:
        """Return by how much an ankle is about to bend too far toward the shin [rad]."""
        joint, sign, limit = self._ankles[side]
        angle = state.configuration.item(7 + joint) + _LOOKAHEAD * state.velocity.item(6 + joint)
        return sign * (angle - limit) + _ANKLE_ROOM


def _share(value: float, least: float, most: float) -> float:
    return min((value - least) / (most - least), 1.0)


@functools.lru_cache(maxsize=16)
def _ankle(robot: Robot, side: Side) -> tuple[int, float, float]:
    """Return its index, the sign of its turn that lifts the toe, and its limit that way."""
    joint, posture = robot.legs[side].ankle, Posture(robot.model, robot.standing.configuration)
    posture.move([joint], robot.stance[[joint]] + 0.1)
    lifts = posture.frame(robot.sole_frames[side]).rotation[2, 0] > 0
    return joint, 1.0 if lifts else -1.0, float(robot.position_limits[int(lifts)][joint])
