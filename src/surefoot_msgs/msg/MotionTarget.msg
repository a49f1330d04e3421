# What balance asks of the whole body for one tick, in the odometry frame.
builtin_interfaces/Time stamp
float64[] configuration        # as in the State that this answers
float64[] velocity
float64 vertical_acceleration  # m/s^2, of the CoM
float64 ground_height          # m, at the ZMP
float64[2] zmp                 # m, the point through which the ground is to push
float64[2] zmp_reference       # m, the pattern's ZMP before feedback
float64[8] feet                # left then right sole: x, y, z, yaw
float64[4] swing_velocity      # of the foot that is not in contact
float64[4] swing_acceleration
bool[2] contact                # the feet that may bear weight
uint8 fault                    # as in SafetyStatus; if nonzero, nothing is asked
