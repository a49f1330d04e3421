"""Playing a motion on the floor, with feedback, and noticing when the robot leaves its course."""

import numpy as np

from surefoot.control.safety.attitude import Attitude
from surefoot.core.blending import smooth
from surefoot.core.signals import Array
from surefoot.planning.recovery.file import Keyframe, Motion
from surefoot.planning.recovery.keyframes import HOLD_TIME, Keyframes, stance_lead
from surefoot.robot.model.anatomy import Flexion, flexed, floor_limits
from surefoot.robot.model.gains import floor_gains
from surefoot.robot.model.robot import Robot

_OFF_PITCH, _OFF_ROLL, _BLOCKED = 0.5, 0.6, 0.9  # [rad] beyond what the search saw
_WEAK = 0.1  # share of the strongest joint's torque
_POISED, _UPRIGHT = 0.5, 0.1  # share of the sole that the sway covers; [rad] of pitch
_NEAR, _LOW = 0.12, 0.15  # [leg lengths] of lead, and a share of the height, for being on the feet
_LEVER = 0.3  # [leg lengths] of a bent knee
_SIDE_TURNING, _SIDE_DAMPING, _MOST_BEND = 0.3, 0.4, 0.25  # the last in radians


class MotionPlayer:
    """It is `done` at the end of a motion, or as soon as there is a `flaw`.

    One that ends on the feet is held until the sway has died down. Only the `telling` joints are
    strong enough for their errors to show that something is in the way.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot, self._limits = robot, floor_limits(robot)
        self._keyframes, self._stance_lead = Keyframes(self._limits), stance_lead(robot)
        self.telling = robot.torque_limits > _WEAK * robot.torque_limits.max()
        bent, straightened = Flexion(0.05, 0.1, 0.05), Flexion(-0.05, -0.1, -0.05)
        self._leaning = (flexed(robot, straightened, bent) - robot.crouch.joints) / bent.knee
        knee = floor_gains(robot).stiffness[robot.legs[0].knees[0]]
        give = _LEVER * robot.weight * robot.leg_length**2 / (robot.stance_width * knee)
        self._side_gain = _SIDE_TURNING + 2 * give

    def start(self, motion: Motion, pose: Array, tempo: float = 1.0) -> None:
        feedback = np.array([0.0, *(frame.feedback for frame in motion.keyframes)])
        gains = np.array(motion.gains or np.zeros((2, len(pose))))
        durations = motion.durations / tempo
        self._keyframes.load(np.vstack([pose, motion.poses]), durations, feedback, gains)
        self._end = durations.sum() + (feedback[-1] == 1) * HOLD_TIME / self._robot.omega
        self._motion, self._time, self._reached = motion, 0.0, 0
        self.done, self.flaw = False, ""

    def advance(self, dt: float, attitude: Attitude, positions: Array) -> tuple[Array, Array]:
        """Return the joints' set-points, and their velocities."""
        robot, keyframes, frames = self._robot, self._keyframes, self._motion.keyframes
        lead = (attitude.lean.real - self._stance_lead) / robot.leg_length
        lead_rate = attitude.rate.real / (robot.omega * robot.leg_length)
        self._time += dt
        before, self._reached = self._reached, keyframes.sample(self._time, lead, lead_rate)
        if (keyframe := frames[min(before, len(frames) - 1)]).lag:
            if abs(attitude.roll) > _OFF_ROLL:
                self.flaw = "it tipped to one side"
            elif self._reached > before:
                self.flaw = self._flaw_at(keyframe, attitude, positions)
        sway = (abs(lead) + abs(lead_rate)) * robot.leg_length
        is_poised = sway < _POISED * robot.sole_corner.real and abs(attitude.pitch) < _UPRIGHT
        has_ended = self._reached == len(frames) and (is_poised or self._time >= self._end)
        self.done = has_ended or bool(self.flaw)
        sideways = self._upright(attitude, lead) if self._motion.gains else 0.0
        return keyframes.position + sideways, keyframes.velocity

    def _upright(self, attitude: Attitude, lead: float) -> Array:
        """Return a change of the legs' lengths that keeps the CoM between the feet, once on them.

        Bent legs are so springy that the robot would sag to one side, which no half model shows.
        """
        robot = self._robot
        share = smooth(2 - abs(lead) / _NEAR) * smooth(attitude.height / _LOW - 1)
        aside = attitude.lean.imag + _SIDE_DAMPING * attitude.rate.imag / robot.omega
        bend = np.clip(share * self._side_gain * aside / robot.leg_length, -_MOST_BEND, _MOST_BEND)
        least, most = self._limits - self._keyframes.position
        return np.clip(bend * self._leaning, np.minimum(least, 0), np.maximum(most, 0))

    def _flaw_at(self, keyframe: Keyframe, attitude: Attitude, positions: Array) -> str:
        low, high = keyframe.pitch
        excess = self.telling * (abs(positions - self._keyframes.position) - keyframe.lag)
        if excess.max() > _BLOCKED:
            return f"{self._robot.joint_names[excess.argmax()]} was blocked"
        if not low - _OFF_PITCH < attitude.pitch < high + _OFF_PITCH:
            return "its trunk did not come up as it should"
        return ""
