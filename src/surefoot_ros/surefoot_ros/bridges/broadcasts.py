"""From the messages of ros2_control's broadcasters to `Sensors`."""

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError
from surefoot.core.signals import Sensors, Side
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.robot import Robot
from surefoot_ros.bridges.imu_mount import ImuMount
from surefoot_ros.bridges.ros2_control_wire import Imu, JointState, WrenchStamped
from surefoot_ros.bridges.springs import JointReader
from surefoot_ros.bridges.timing import Succession
from surefoot_ros.interfaces import OWN_JOINTS

_NOT_REPORTED = -1  # REP-145
_OLDEST = 0.05  # [s] that a reading may be, to go into a sample


class Broadcasts:
    """Each `JointState` makes a sample, with the latest IMU and wrenches.

    Efforts that are absent are zero, for the supervisor to fill in. `joints` goes on reading while
    another source is silent.
    """

    def __init__(self, robot: Robot, foot_sensors: bool, period: float) -> None:
        self._robot, self.joints = robot, JointReader(robot.joint_names)
        self._imu: Imu | None = None
        self._wrenches = np.zeros((2, 6)) if foot_sensors else None
        sources = ["the IMU", *["the left wrench", "the right wrench"] * foot_sensors]
        self._sources = {source: Succession(period, all_new=True) for source in sources}
        self._samples, self._mount = Succession(period), ImuMount(robot, "")
        self.latest: Sensors | None = None

    def on_imu(self, imu: Imu) -> None:
        if imu.orientation_covariance[0] == _NOT_REPORTED:
            raise InputError("it has no orientation; run a filter such as imu_filter_madgwick")
        if imu.frame != self._mount.frame:
            self._mount = ImuMount(self._robot, imu.frame)
        if self._sources["the IMU"].admit(imu.time):
            self._imu = imu

    def on_wrench(self, side: Side, message: WrenchStamped) -> None:
        """Move the ground's wrench from the sensor's frame to the sole's."""
        model, link = self._robot.model, message.frame
        sole = model.frames[self._robot.sole_frames[side]]
        sensor = link_frame(model, link) if link in self._robot.urdf.links else None
        if self._wrenches is None or sensor is None or sensor.parentJoint != sole.parentJoint:
            raise InputError(f'frame_id: "{link:.60}" is no link of the {side.name.lower()} foot')
        wrench = pin.Force(message.wrench)
        if self._sources[f"the {side.name.lower()} wrench"].admit(message.time):
            self._wrenches[side] = sole.placement.actInv(sensor.placement).act(wrench).vector

    def sample(self, joints: JointState) -> Sensors | None:
        """Return None for a message that is late, too soon, or a simulation's own."""
        if joints.frame == OWN_JOINTS:
            return None
        time, imu = joints.time, self._imu
        positions, efforts = self.joints.check(joints), self.joints.field(joints, "effort")
        if not self._samples.admit(time):
            return None
        self.joints.read(joints, positions)
        for source, succession in self._sources.items():
            if abs(time - succession.time) > _OLDEST:
                raise InputError(f"nothing from {source} within {_OLDEST:g} s of it")
        assert imu is not None
        if self.latest and time == self.latest.time:
            return self.latest
        before = self.latest if self.latest and self.latest.time < time else None
        sensors = Sensors(
            time=time,
            joint_positions=positions,
            joint_velocities=self.joints.velocities,
            joint_torques=np.zeros(len(positions)) if efforts is None else efforts,
            imu_orientation=imu.orientation,
            imu_angular_velocity=imu.angular_velocity,
            imu_linear_acceleration=imu.linear_acceleration,
            foot_wrenches=None if self._wrenches is None else self._wrenches.copy(),
        )
        self.latest = self._mount.moved(sensors, before)
        return self.latest
