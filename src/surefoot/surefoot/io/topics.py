"""The topic of each signal, in a ROS graph and in a log alike."""

from typing import Any

from surefoot.core import signals
from surefoot.io.messages import nanoseconds

TOPICS: dict[type, str] = {
    signals.Sensors: "sensors",
    signals.State: "state",
    signals.GaitStatus: "gait_status",
    signals.FootstepPlan: "footstep_plan",
    signals.Pattern: "pattern",
    signals.MotionTarget: "motion_target",
    signals.JointCommand: "joint_command",
    signals.SafetyStatus: "safety",
    signals.GroundTruth: "ground_truth",
    signals.RobotEnergy: "energy",
    signals.ImpedanceEnergy: "impedance_energy",
    signals.TerrainMap: "terrain_map",
    signals.Gesture: "gesture",
    signals.GestureStatus: "gesture_status",
    signals.ManipulationCommand: "manipulation_command",
    signals.ManipulationStatus: "manipulation_status",
    signals.Event: "events",
}
TRACE_PERIOD = 0.01  # [s]
# These are frequent or large, so they are logged and offered to onlookers once in so long [s].
STREAMS: dict[type, float] = {
    signals.State: TRACE_PERIOD,
    signals.MotionTarget: TRACE_PERIOD,
    signals.ImpedanceEnergy: TRACE_PERIOD,
    signals.TerrainMap: 0.5,
}


class Throttle:
    """Lets one sample through in each period of the robot's time."""

    def __init__(self, period: float) -> None:
        self._period = nanoseconds(period)
        self._slot: int | None = None

    def due(self, time: float) -> bool:
        before, self._slot = self._slot, nanoseconds(time) // self._period
        return self._slot != before


class Tracer:
    """Lets every event through, and each stream at its rate."""

    def __init__(self) -> None:
        self._throttles = {kind: Throttle(period) for kind, period in STREAMS.items()}

    def due(self, signal: Any) -> bool:
        return type(signal) not in STREAMS or self._throttles[type(signal)].due(signal.time)
