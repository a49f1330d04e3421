# One sample of all that the robot can sense. Joint vectors follow the robot's joint_names.
builtin_interfaces/Time stamp
float64[] joint_positions           # rad
float64[] joint_velocities          # rad/s
float64[] joint_torques             # N m
float64[4] imu_orientation          # x, y, z, w; the yaw is arbitrary
float64[3] imu_angular_velocity     # rad/s, in the IMU's frame
float64[3] imu_linear_acceleration  # m/s^2, in the IMU's frame; +g upward at rest
float64[] foot_wrenches             # empty, or left then right: the ground's force and torque in the sole's frame
