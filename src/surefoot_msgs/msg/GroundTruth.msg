# The simulator's true state, in the frame where the robot started. For logs and metrics only.
builtin_interfaces/Time stamp
float64[] configuration      # as in State
float64[3] com               # m
float64[8] feet              # left then right sole: x, y, z, yaw
float64[2] foot_forces       # N, vertical
float64 work                 # J: the integral of |torque * velocity| over all joints
uint32 leg_contacts          # ticks so far in which one leg touched the other
bool fallen
