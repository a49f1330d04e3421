# What balance asks of the whole body for one tick, in the odometry frame.
builtin_interfaces/Time stamp
float64 vertical_acceleration  # m/s^2, of the CoM
float64[3] zmp                 # m, the point through which the ground is to push
float64[2] zmp_reference       # m, the pattern's ZMP before feedback
float64[8] feet                # left then right sole: x, y, z, yaw
float64[8] foot_velocities
float64[8] foot_accelerations
bool[2] contact                # the feet that may bear weight
