"""state, terrain_map → odom, joint_states, tf, markers, terrain_points, clock, the description"""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from surefoot.control.safety.check import SignalCheck
from surefoot.core.signals import FootstepPlan, GaitStatus, SafetyStatus, State, TerrainMap
from surefoot.io.messages import decode, time_of
from surefoot.io.topics import TRACE_PERIOD, Throttle
from surefoot.perception.estimation.uncertainty import Uncertainty
from surefoot_ros import tf_wire
from surefoot_ros.conversions import header
from surefoot_ros.grids import map_to_point_cloud
from surefoot_ros.interfaces import OWN_JOINTS
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.qos import NEWEST
from surefoot_ros.telemetry.description import drawable
from surefoot_ros.telemetry.frames import Frames
from surefoot_ros.telemetry.markers import Markers

_PERIOD, _MARKER_PERIOD = 0.02, 0.04  # [s]


class TelemetryNode(SignalNode):
    """It builds only the messages that someone subscribes to.

    On a busy computer it skips to the present, since Nav2 steers by what it says.
    """

    reads, in_background = ("estimator", "gait", "terrain"), True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._describes = self.parameters.fixed("telemetry", "describe")
        if not self.parameters.fixed("telemetry", "_repairs_told"):
            for note in self.robot.notes:
                self.log(f"{self.robot.urdf.source.name}: {note}")

    def prepare(self) -> None:
        self._frames, self._check = Frames(self.robot, self._describes), SignalCheck(self.robot)
        self._markers, self._balancing = Markers(self.robot, self.config), False
        self._uncertainty = Uncertainty(self.robot, self.config)

    def connect(self) -> None:
        self._outputs: list[tuple[Any, Throttle, Callable[[State], Any]]] = []
        if self.parameters.simulated or self.get_parameter("use_sim_time").value:
            self._offer("clock", TRACE_PERIOD, lambda s: Clock(clock=header(s.time).stamp))
        self._offer("odom", _PERIOD, self._odometry)
        if self._describes:
            self._offer("joint_states", _PERIOD, self._joint_states)
            description = String(data=drawable(self.robot))
            self.offer("robot_description").publish(description)
        self.offer("tf_static").publish(tf_wire.serialize(self._frames.fixed()))
        self._offer("tf", _PERIOD, lambda s: tf_wire.serialize(self._frames.moving(s)))
        self._offer("markers", _MARKER_PERIOD, self._marker_array)
        self.listen(GaitStatus, self._on_status)
        self.listen(FootstepPlan, self._markers.on_plan)
        self.listen(SafetyStatus, self._on_safety)
        self.trace(State, self._on_state, NEWEST)
        if self.config.terrain.use_map:
            self._terrain = self.offer("terrain_points")
            self.trace(TerrainMap, self._on_map, NEWEST)

    def _offer(self, topic: str, period: float, make: Callable[[State], Any]) -> None:
        self._outputs.append((self.offer(topic), Throttle(period), make))

    def _on_status(self, status: GaitStatus) -> None:
        self._markers.on_status(status)
        self._uncertainty.update(status)

    def _on_safety(self, safety: SafetyStatus) -> None:
        self._balancing = safety.mode.balancing

    def _on_map(self, data: bytes) -> None:
        if self._terrain.get_subscription_count():
            self._terrain.publish(map_to_point_cloud(decode(TerrainMap, data)))

    def _on_state(self, data: bytes) -> None:
        time = time_of(data)
        due = [
            (publisher, make)
            for publisher, throttle, make in self._outputs
            if throttle.due(time) and publisher.get_subscription_count()
        ]
        if due:
            self._check.any(state := decode(State, data))
            for publisher, make in due:
                publisher.publish(make(state))

    def _odometry(self, state: State) -> Odometry:
        odometry = Odometry(header=header(state.time), child_frame_id=self._frames.base)
        p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        v, w = odometry.twist.twist.linear, odometry.twist.twist.angular
        pose, twist = self._frames.odometry(state)
        p.x, p.y, p.z, q.x, q.y, q.z, q.w = pose.tolist()
        v.x, v.y, v.z, w.x, w.y, w.z = twist.tolist()
        odometry.pose.covariance = self._uncertainty.pose.ravel()
        odometry.twist.covariance = self._frames.twist_covariance(self._uncertainty.twist).ravel()
        return odometry

    def _joint_states(self, state: State) -> JointState:
        return JointState(
            header=header(state.time, OWN_JOINTS),
            name=list(self.robot.joint_names),
            position=state.configuration[7:].tolist(),
            velocity=state.velocity[6:].tolist(),
        )

    def _marker_array(self, state: State) -> MarkerArray:
        return MarkerArray(markers=self._markers.draw(state, self._balancing))
