# The estimated state, in the odometry frame unless said otherwise.
builtin_interfaces/Time stamp
float64[3] base_position          # m
float64[4] base_orientation       # x, y, z, w
float64[3] base_linear_velocity   # m/s, in the base's frame
float64[3] base_angular_velocity  # rad/s, in the base's frame
float64[] joint_positions         # rad
float64[] joint_velocities        # rad/s
float64[3] com                    # m
float64[3] com_velocity           # m/s
float64[2] zmp                    # m
float64[2] dcm                    # m, the capture point
float64[8] feet                   # left then right sole: x, y, z, yaw
float64[2] foot_forces            # N, vertical
bool[2] contact
