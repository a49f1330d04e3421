# The simulator's true state, in the frame where the robot started. For logs and metrics only.
builtin_interfaces/Time stamp
float64[] configuration      # as in State
float64[3] com               # m
float64[12] feet             # left then right sole, each as Footstep.pose
float64[2] foot_forces       # N, vertical
float64 work                 # J: the integral of |torque * velocity| over all joints
uint32 leg_contacts          # ticks so far in which one leg touched the other
uint32 bumps                 # and in which a part other than a foot touched the scene
bool fallen
float64[] objects            # of each object and then each cart: x, y, z and quaternion x, y, z, w
