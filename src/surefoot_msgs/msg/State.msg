# The estimated state, in the odometry frame unless said otherwise.
builtin_interfaces/Time stamp
float64[] configuration  # the base's x, y, z and quaternion x, y, z, w; then the joint positions
float64[] velocity       # the base's linear and angular velocity in its own frame; then the joints'
float64[2] com           # m
float64[2] com_velocity  # m/s
float64 com_height       # m
float64 com_climb        # m/s
float64[2] zmp           # m
float64[2] dcm           # m, the capture point
float64[12] feet         # left then right sole, laid flat about its lower edge: x, y, z, yaw,
                         # and the ground's rise for each metre along the sole's x and y
float64[2] foot_forces   # N, vertical
bool[2] contact
float64[3] payload       # kg that the model lacks; kg m of that, ahead and left of the trunk's CoM
float64[3] energy        # J: kinetic, potential, and the motors' work since the start
float64[6] hand_forces   # N, on the left and then the right hand; zero unless a hand has a target
float64[6] hand_torques  # N m, about their centres, likewise
